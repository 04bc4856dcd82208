# Every setting of the first release.
gemini_api_key: first
GOOGLE_API_KEY: second
openai-api-key: third
openrouter_api_key: fourth

format: [text, json]
pages: 1,3,10-20
max-pages: 7
images: embed
keep-headers: yes
page-markers: true
chunk-size: 900
password: open sesame
report: run.json
quiet: on
log-format: json

recognizer: vlm
provider: ollama
model: my-ocr
base-url: http://127.0.0.1:1/v1
offline: true
dry-run: true
max-cost: 2.5
price: [0.3, 2.5]
flex: true
batch: true
fallback-model: ollama:other
fallback-base-url: http://127.0.0.1:2/v1
simple-model: small
detector: onnx
block-correction: true
page-correction: true
describe-figures: true
dpi: 150
lang: [de, en]
profiles: profiles.yaml
model-profile: mine

preprocess: none
ocr-engine: tesseract
ocr-tier: tiny
models-dir: models
onnxruntime: libonnxruntime.so
device: cpu
ocr-border: 0.5
ocr-merge: 1.5
ocr-min-score: 0.25
ocr-min-punctuation-score: 0.75

workers: 3
concurrency: 5
rpm: 60
tpm: 90000
retries: 2
timeout: 90s
page-timeout: 2m
worker-memory: 1GiB
file-size-limit: 500MB
page-limit: 300
pixel-limit: 1000000
object-limit: 5000
cache-dir: cache
cache-size: 2GiB
no-cache: no
force: true

listen: 127.0.0.1:9000
queue: 4
drain-timeout: 10s
