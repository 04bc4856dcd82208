package profiles

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"vlmocr/vlm"
)

var today = time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)

func load(t *testing.T, user string) (*Catalog, error) {
	file := filepath.Join(t.TempDir(), "profiles.yaml")
	if err := os.WriteFile(file, []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func TestModelsFindTheirProfiles(t *testing.T) {
	c, err := load(t, "") // which also checks every built-in profile
	if err != nil {
		t.Fatal(err)
	}
	for model, want := range map[string]string{
		c.DefaultModel("gemini"): "gemini-lite", c.DefaultModel("openai"): "openai-direct", c.DefaultModel("openrouter"): "gemini-lite",
		c.DefaultModel("ollama"): "generic", "gemini-3.8-flash": "gemini-thinking", "gemini-9": "gemini", "gpt-6.1-sol": "openai-reasoning",
		"PaddlePaddle/PaddleOCR-VL-1.6": "paddleocr-vl", "ibm/granite-docling:258m": "granite-docling", "glm-ocr": "glm-ocr",
		"deepseek-ai/DeepSeek-OCR": "deepseek-ocr", "lightonai/LightOnOCR-2-1B": "lightonocr", "lightonai/LightOnOCR-3-4B": "lightonocr-3",
	} {
		if p, err := c.Profile("openai", model, "", today); err != nil || p.Name != want {
			t.Errorf("%s: profile %s, %v; want %s", model, p.Name, err, want)
		}
	}
	if _, err := c.Profile("openai", "m", "nope", today); err == nil || !strings.Contains(err.Error(), "generic") {
		t.Errorf("an unknown profile gives %v", err)
	}
}

func TestSomeProfilesDependOnTheProvider(t *testing.T) {
	c, _ := Load("")
	for spec, want := range map[string]string{
		"ollama qwen2.5vl": "ollama/generic", "ollama glm-ocr": "glm-ocr", "openai qwen2.5vl": "generic",
		"anthropic claude-haiku-5-5": "anthropic/claude-haiku", "anthropic claude-haiku-4-5": "anthropic/claude-4",
		"anthropic claude-opus-5-6": "anthropic/claude", "openrouter anthropic/claude-haiku-5-5": "generic",
	} {
		provider, model, _ := strings.Cut(spec, " ")
		if p, err := c.Profile(provider, model, "", today); err != nil || p.Name != want {
			t.Errorf("%s: profile %s, %v; want %s", spec, p.Name, err, want)
		}
	}
	c, _ = load(t, "profiles: {generic: {image: {max_pixels: 900000}}}")
	if p, _ := c.Profile("ollama", "qwen2.5vl", "", today); p.Image.MaxPixels != 900000 {
		t.Errorf("the user's picture size became %+v", p.Image)
	}
}

func TestDocLangModelIsRefusedUnlessAProfileIsNamed(t *testing.T) {
	c, _ := Load("")
	const model = "ibm-granite/granite-docling-v2"
	if _, err := c.Profile("openai", model, "", today); err == nil || !strings.Contains(err.Error(), "DocLang") {
		t.Errorf("error = %v", err)
	}
	if _, err := c.Profile("openai", model, "granite-docling", today); err != nil {
		t.Error(err)
	}
}

func TestPrices(t *testing.T) {
	c, _ := Load("")
	for _, test := range []struct {
		provider, model string
		now             time.Time
		input           float64
	}{
		{"gemini", "gemini-3.8-flash", today, 0.75},
		{"gemini", "models/gemini-3.8-flash", today.AddDate(0, 0, 7), 1.5},
		{"openai", "gpt-6-luna-2026-10-01", today, 0.1},
		{"openrouter", "google/gemini-3.5-flash-lite", today, 0.3},
		{"openai", "gpt-6-sol", today, 2},
		{"openai", "gpt-6-astra", today, 10},
		{"openai", "gpt-5.6-luna", today, 0.2},
		{"openai", "gpt-5.4-mini", today, 0.75},
		{"gemini", "gemini-3.1-flash-lite", today, 0.25},
		{"gemini", "gemini-3.5-flash", today, 1.5},
		{"gemini", "gemini-3.6-flash", today, 0.75},
		{"vertex", c.DefaultModel("vertex"), today, 0.3},
		{"anthropic", c.DefaultModel("anthropic"), today, 0.1},
		{"anthropic", "claude-haiku-4-5-20251001", today, 1},
		{"ollama", "gpt-6-luna", today, 0},
		{"gemini", "gemini-3.8-flash-image", today, 0},
	} {
		p, _ := c.Profile(test.provider, test.model, "", test.now)
		if (p.Price == nil) != (test.input == 0) || p.Price != nil && p.Price.Input != test.input {
			t.Errorf("%+v: price %v", test, p.Price)
		}
	}
}

func TestUserFileOverridesBuiltIn(t *testing.T) {
	c, err := load(t, "\ufeff"+strings.ReplaceAll(`defaults: {ollama: mine}
prices: {ollama/mine: [{input: 1, output: 2}]}
profiles:
  generic:
    prompts: {page: Read.}
  mine:
    extends: glm-ocr
    match: [mine]
    crops: false
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if p, _ := c.Profile("gemini", "gemini-9", "", today); p.Prompts.Page != "Read." || p.Prompts.System == "" || Generic().Prompts.Page == "Read." {
		t.Errorf("prompts are %+v", p.Prompts)
	}
	p, _ := c.Profile("ollama", c.DefaultModel("ollama"), "", today)
	if p.Crops || p.Prompts.Table != "Table Recognition:" || p.Price == nil || *p.Price != (vlm.Price{Input: 1, Output: 2}) {
		t.Errorf("profile is %+v", p)
	}
}

func TestInvalidProfilesAreExplained(t *testing.T) {
	for user, want := range map[string]string{
		"profiles:\n  a:\n    promts: {}":                "line 3: unknown key promts",
		"profiles: {a: {max_output_tokens: many}}":       "wrong kind of value",
		"profiles: {a: {format: xml}}":                   `unknown format "xml"`,
		"profiles: {a: {extends: b}, b: {extends: a}}":   "extends itself",
		"profiles: {a: {extends: b}}":                    `unknown profile "b"`,
		"profiles: {a: {image: {dpi: 0}}}":               "above 0",
		"profiles: {a: {match: ['[']}}":                  "match",
		"prices: {model: [{input: 1, output: 1}]}":       "PROVIDER/MODEL",
		"prices: {openai/m: [{input: -1, output: 1.5}]}": "below 0",
	} {
		if _, err := load(t, user); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gives %v, want %s", user, err, want)
		}
	}
}

func TestVersion1IsReadWhole(t *testing.T) {
	c, err := Load("testdata/profiles-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	got, err := c.Profile("ollama", c.DefaultModel("ollama"), "", today)
	want := vlm.Profile{
		Name: "mine", Price: &vlm.Price{Input: 0.10, Output: 0.40}, Crops: true, Format: vlm.FormatGrounded, YFirst: true,
		Image: vlm.ImageSize{DPI: 150, MaxPixels: 2000000, MaxSide: 1600}, MaxOutputTokens: 3000,
		Sampling: vlm.Sampling{
			Temperature: new(0.1), TopP: new(0.9), Stop: []string{"<end>"}, Thinking: "low", ThinkingBudget: new(64), Detail: "high", Extra: map[string]any{"top_k": 1},
		},
		Prompts: vlm.Prompts{System: "a", Page: "b", Layout: "c", Regions: "d", Describe: "e", Table: "f", Formula: "g", Review: "h", Proofread: "i"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
}

func TestProfilesOfRelease02Load(t *testing.T) {
	c, err := Load("testdata/profiles-0.2.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for provider, want := range map[string]string{"ollama": "local-only", "openai": "generic"} {
		if got, err := c.Profile(provider, "my-ocr", "", today); err != nil || got.Name != want {
			t.Errorf("%s: got %q, %v", provider, got.Name, err)
		}
	}
	if _, err := c.Profile("ollama", "my-chat", "", today); err == nil || !strings.Contains(err.Error(), "my-chat reads no pictures") {
		t.Errorf("an unsupported model gave %v", err)
	}
}
