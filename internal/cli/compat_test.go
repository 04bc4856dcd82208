package cli

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

// clearSettings keeps the environment from overriding a config file.
func clearSettings(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix) || slices.Contains(provider.Variables(), name) {
			t.Setenv(name, "")
		}
	}
}

// The file sets every flag that is a setting, so this test also pins their names and meanings.
func TestConfigVersion1Loads(t *testing.T) {
	const path = "testdata/config-1.yaml"
	clearSettings(t)
	serve := newServeCommand().Flags()
	lookupKey, err := applySettings(serve, path)
	if err != nil {
		t.Fatal(err)
	}
	var others []string
	for _, name := range []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"} {
		others = append(others, lookupKey(name))
	}
	for _, name := range []string{"report", "quiet", "log-format", "listen", "queue", "drain-timeout"} {
		others = append(others, serve.Lookup(name).Value.String())
	}
	if got := strings.Join(others, " "); got != "first second third fourth run.json true json 127.0.0.1:9000 4 10s" {
		t.Errorf("got %s", got)
	}

	var flags conversionFlags
	cmd := &cobra.Command{}
	flags.register(cmd)
	if _, err := applySettings(cmd.Flags(), path); err != nil {
		t.Fatal(err)
	}
	got, err := flags.parse(cmd.Flags())
	pages, _ := engine.ParsePages("1,3,10-20")
	want := engine.Options{
		Pages: pages, MaxPages: 7, Password: "open sesame", Recognizer: recognition.VLM, ONNXLayout: true, DPI: 150, Preprocess: "none", Lang: "de,en",
		BlockCorrection: true, PageCorrection: true, DescribeFigures: true, Workers: 3, PageTimeout: 2 * time.Minute, Force: true,
		Model: engine.ModelOptions{
			Provider: "ollama", Name: "my-ocr", BaseURL: "http://127.0.0.1:1/v1", Offline: true, Simple: "small",
			Fallback: "ollama:other", FallbackBaseURL: "http://127.0.0.1:2/v1", ProfilesFile: "profiles.yaml", Profile: "mine",
			Price: &vlm.Price{Input: 0.3, Output: 2.5}, Concurrency: 5, RPM: 60, TPM: 90000, Timeout: 90 * time.Second, Retries: 2,
			MaxCost: 2.5, DryRun: true, Flex: true, Batch: true, CacheDir: "cache", CacheSize: 2 << 30,
		},
		OCR: recognition.LocalOptions{
			Engine: "tesseract", Tier: "tiny", ModelsDir: "models", Runtime: "libonnxruntime.so", Device: "cpu",
			Border: 0.5, Merge: 1.5, MinScore: 0.25, MinPunctuationScore: 0.75,
		},
		Output: output.Options{Formats: []output.Format{output.Text, output.JSON}, Images: output.ImagesEmbed, KeepHeaders: true, PageMarkers: true, ChunkSize: 900},
		Limits: input.Limits{FileBytes: 500e6, Pages: 300, Pixels: 1e6, Objects: 5000, WorkerMemory: 1 << 30},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
}

func TestConfigOfRelease02Loads(t *testing.T) {
	clearSettings(t)
	flags := newServeCommand().Flags()
	lookupKey, err := applySettings(flags, "testdata/config-0.2.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for _, name := range []string{"ANTHROPIC_API_KEY", "VERTEX_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"} {
		values = append(values, lookupKey(name))
	}
	for _, name := range []string{"verify", "comments", "math", "chunk-tokens", "worker-executable", "job-limit", "job-storage", "job-ttl"} {
		values = append(values, flags.Lookup(name).Value.String())
	}
	if got := strings.Join(values, " "); got != "fifth sixth account.json harbour europe-west4 true true plain 300 worker.sh 5 2.0 GiB 10m0s" {
		t.Errorf("got %s", got)
	}
}
