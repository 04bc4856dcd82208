# Every key of the first release.
defaults:
  ollama: my-ocr
prices:
  ollama/my-ocr:
    - {input: 0.05, output: 0.20}
    - {from: 2026-03-01, input: 0.10, output: 0.40}
profiles:
  mine:
    extends: generic
    match: ["my-ocr*"]
    crops: true
    format: grounded
    y_first: true
    image: {dpi: 150, max_pixels: 2000000, max_side: 1600}
    max_output_tokens: 3000
    sampling: {temperature: 0.1, top_p: 0.9, stop: [<end>], thinking: low, thinking_budget: 64, detail: high, extra: {top_k: 1}}
    prompts: {system: a, page: b, layout: c, regions: d, describe: e, table: f, formula: g, review: h, proofread: i}
