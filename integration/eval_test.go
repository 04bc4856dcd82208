//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
)

// Of these names, the hash holds out only "mill".
func TestMakeEvalScoresEveryLayout(t *testing.T) {
	needPrograms(t, "python3", "chromium")
	folder := t.TempDir()
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, "The channel was dredged in the spring.")
	page := string(pdf.Bytes())
	for name, content := range map[string]string{
		"mine/docs/mill.pdf": page, "mine/docs/harbour.pdf": page, "unlabelled/docs/harbour.pdf": page,
		"mine/facts.jsonl": `{"pdf":"mill.pdf","type":"present","text":"was dredged"}
			{"pdf":"harbour.pdf","type":"present","text":"was widened"}`,
		"bench/pdfs/prose/mill.pdf": page, "bench/pdfs/prose/harbour.pdf": page,
		"bench/prose.jsonl": `{"pdf":"prose/mill.pdf","page":1,"id":"1","type":"present","text":"was dredged"}
			{"pdf":"prose/harbour.pdf","page":1,"id":"2","type":"absent","text":"was dredged"}`,
		"bench/pdfs/maths/harbour.md": "The sum is $$\\frac{a}{b}+x^{2}$$\n",
		"bench/maths.jsonl": `{"pdf":"maths/harbour.md","page":1,"id":"3","type":"math","math":"{a \\over b} + x^2"}
			{"pdf":"maths/harbour.md","page":1,"id":"4","type":"math","math":"\\frac{b}{a}"}`,
	} {
		path := filepath.Join(folder, "corpus", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Dir(path), filepath.Base(path), []byte(content))
	}
	out := mustPrint(t, folder, "VLMOCR_MODELS_DIR=none VLMOCR="+newOCRHarness(t).command+` "$ROOT/scripts/eval.sh" corpus`, "run make setup-ocr")
	got := regexp.MustCompile(` +`).ReplaceAllString(out, " ")
	for _, want := range []string{
		"maths 50.0 (n=2) -\n", "prose 50.0 (n=2) 100.0 (n=1)\n", "baseline 100.0 (n=3) 100.0 (n=1)\n", "mean 66.7 (n=7) 100.0 (n=2)\n",
		"all: pass 0.500 (n=2)", "held out: pass 1.000 (n=1)", "no ground truth: unlabelled\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
}
