//go:build integration

package integration

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/formulatest"
	"vlmocr/pipeline"
)

// TestFormulasSurviveTypesetting sets made-up formulas with TeX, converts the PDF, and
// compares the trees. TEST_FORMULA_SEED gives other formulas.
func TestFormulasSurviveTypesetting(t *testing.T) {
	const (
		count    = 200
		minShare = 0.96
		pdflatex = "pdflatex -interaction=batchmode f.tex"
		otf      = `\usepackage{unicode-math}`
	)
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("TEST_FORMULA_SEED"), "1"), 10, 64)
	for i, setting := range []struct {
		name, preamble, commands string
	}{
		{"Computer Modern", `\usepackage{amssymb}`, pdflatex},
		{"dvips", `\usepackage{amssymb}`, "latex -interaction=batchmode f.tex; dvips -q f.dvi; ps2pdf f.ps"},
		{"Latin Modern", `\usepackage{amssymb,lmodern}`, pdflatex},
		{"Times and Symbol", `\usepackage{amssymb,mathptmx}`, pdflatex},
		{"txfonts", `\usepackage{txfonts}`, pdflatex},
		{"Palatino", `\usepackage{amssymb,mathpazo}`, pdflatex},
		{"LuaLaTeX", otf, "lualatex -interaction=batchmode f.tex"},
		{"XeLaTeX", otf, "xelatex -interaction=batchmode f.tex"},
	} {
		t.Run(setting.name, func(t *testing.T) {
			generator := formulatest.NewGenerator(seed*100 + uint64(i))
			formulas := make([]string, count)
			var body strings.Builder
			for n := range formulas {
				display := n%2 == 1
				formulas[n] = generator.Equation(display)
				dollars := map[bool]string{false: "$", true: "$$"}[display]
				fmt.Fprintf(&body, "\\noindent Sample follows here, where the text says that %s%s%s holds for every choice of the symbols in it.\\par\\medskip\n", dollars, formulas[n], dollars)
			}
			pdf := typeset(t, `\documentclass{article}\usepackage{amsmath}\pagestyle{empty}`+setting.preamble+"\n\\begin{document}\n"+body.String()+`\end{document}`, setting.commands)
			found := formulasBySample(t, pdf)
			if len(found) != count {
				t.Fatalf("%d samples, want %d", len(found), count)
			}
			right := 0
			for n, want := range formulas {
				if len(found[n]) == 1 && formulatest.Tree(found[n][0]) == formulatest.Tree(want) {
					right++
				} else {
					t.Logf("\n set %s\nread %s", want, strings.Join(found[n], "  ¦  "))
				}
			}
			checkKaTeXRenders(t, slices.Concat(found...))
			t.Logf("%d of %d formulas have the right tree", right, count)
			if float64(right) < minShare*count {
				t.Errorf("want at least %.0f%%", 100*minShare)
			}
		})
	}
}

// typeset runs semicolon-separated commands on f.tex, and returns the path of f.pdf.
func typeset(t *testing.T, source, commands string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f.tex"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	for command := range strings.SplitSeq(commands, ";") {
		args := strings.Fields(command)
		if _, err := exec.LookPath(args[0]); err != nil {
			t.Skipf("%s is not installed", args[0])
		}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "f.log"))
			t.Fatalf("%s: %v\n%s\n%s", command, err, out, log[max(0, len(log)-2000):])
		}
	}
	return filepath.Join(dir, "f.pdf")
}

// formulasBySample lists the formulas that follow each word "Sample".
func formulasBySample(t *testing.T, path string) (found [][]string) {
	p, err := pipeline.New(pipeline.Options{Recognizer: "text"})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	doc, err := p.Convert(context.Background(), path)
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range doc.Pages {
		for _, b := range page.Blocks {
			texts := []document.Text{b.Text}
			for cell := range b.Table.Cells() {
				texts = append(texts, cell.Text)
			}
			for _, text := range texts {
				for _, span := range text {
					found = append(found, make([][]string, strings.Count(span.Text, "Sample"))...)
					if span.Math && len(found) > 0 {
						found[len(found)-1] = append(found[len(found)-1], span.Text)
					}
				}
			}
		}
	}
	return found
}

// checkKaTeXRenders uses the KaTeX of Debian's libjs-katex.
func checkKaTeXRenders(t *testing.T, formulas []string) {
	const (
		katex  = "/usr/share/javascript/katex/katex.min.js"
		script = `const katex = require(process.argv[1]);
			for (const formula of require("fs").readFileSync(0, "utf8").split("\n"))
				try { katex.renderToString(formula, {displayMode: true, strict: false}) } catch (e) { console.log(e.message) }`
	)
	_, missing := os.Stat(katex)
	if _, err := exec.LookPath("node"); err != nil || missing != nil {
		t.Log("not rendered: nodejs or libjs-katex is not installed")
		return
	}
	cmd := exec.Command("node", "-e", script, katex)
	cmd.Stdin = strings.NewReader(strings.Join(formulas, "\n"))
	if out, err := cmd.Output(); err != nil || len(out) > 0 {
		t.Errorf("KaTeX: %v\n%s", err, out)
	}
}
