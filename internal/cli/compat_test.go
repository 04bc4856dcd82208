package cli

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

// The file sets every flag that is a setting, so this test also pins their names and meanings.
func TestConfigVersion1Loads(t *testing.T) {
	const path = "testdata/config-1.yaml"
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix) || strings.HasSuffix(name, "_API_KEY") {
			t.Setenv(name, "")
		}
	}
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
