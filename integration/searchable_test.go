//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/popplertest"
	"vlmocr/internal/testutil/searchabletest"
	"vlmocr/internal/testutil/vlmtest"
)

func needPrograms(t *testing.T, names ...string) {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed; make test-integration installs it", name)
		}
	}
}

func (h ocrHarness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// wantSound checks a searchable PDF with qpdf and Poppler.
func (h ocrHarness) wantSound(source, searchable string) {
	h.Helper()
	h.must(popplertest.Check(searchable))
	if same, err := popplertest.SamePixels(source, searchable); !same || err != nil {
		h.Errorf("%s looks different: %v", searchable, err)
	}
}

// printedPage has two columns and a table, and returns its Markdown too.
func printedPage() (*pdftest.PDF, string) {
	pdf, prose := pdftest.New(), strings.Fields(strings.Join(pdftest.Sentences(3, 12), " "))
	page := pdf.Page().Text(pdftest.Bold, 16, 72, 80, "Annals of the harbour")
	for i := 0; i < len(prose); i += 6 {
		line := i / 6
		page.Lines(72+250*float64(line/12), 120+13*float64(line%12), strings.Join(prose[i:i+6], " "))
	}
	page.Grid(340, []float64{72, 200, 300, 400}, []string{"Ship", "Tons", "Calls"}, []string{"Arctic Tern", "1,200", "30"}, []string{"Skua", "30", "30"})
	return pdf, "# Annals of the harbour\n\n" + strings.Join(prose, " ") + "\n\n| Ship | Tons | Calls |\n|---|---|---|\n| Arctic Tern | 1,200 | 30 |\n| Skua | 30 | 30 |"
}

func TestSearchablePDF(t *testing.T) {
	needPrograms(t, "qpdf", "pdftotext", "pdftoppm", "tesseract")
	h := newOCRHarness(t, "OPENAI_API_KEY=key")
	pdf, markdown := printedPage()
	original := pdf.File(t)
	model := vlmtest.New(vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply { return vlmtest.Reply{Text: markdown} }})
	defer model.Close()
	withModel := []string{"--offline=false", "--provider", "openai", "--base-url", model.BaseURL("openai"), "--model", "m", "--no-cache"}
	scanAt := func(h ocrHarness, degrees float64) (string, []popplertest.Word) {
		path := filepath.Join(h.TempDir(), "scan.pdf")
		truth, err := popplertest.Scan(original, path, degrees, nil)
		h.must(err)
		return path, truth
	}

	for name, flags := range map[string][]string{
		"OCR":             {"--ocr-engine", "tesseract"},
		"a model and OCR": append([]string{"--ocr-engine", "tesseract"}, withModel...),
		// PP-OCR's models are not in that folder.
		"a model and ink": append([]string{"--ocr-engine", "ppocr", "--models-dir", t.TempDir()}, withModel...),
	} {
		for _, degrees := range []float64{0, -3, 91} {
			h.test(fmt.Sprintf("%s at %v degrees", name, degrees), func(h ocrHarness) {
				scan, truth := scanAt(h, degrees)
				out := filepath.Join(h.TempDir(), "out.pdf")
				h.run(0, append([]string{"convert", scan, "-o", out}, flags...)...)
				h.wantSound(scan, out)
				words, err := popplertest.Words(out)
				h.must(err)
				if _, right := popplertest.InPlace(truth, words); right < len(truth)*95/100 || len(words) > len(truth)+2 {
					h.Errorf("%d of %d words are in place, among %d", right, len(truth), len(words))
				}
				inOrder, _ := popplertest.Run("pdftotext", "-raw", out, "-")
				if want := strings.Join(pdftest.Sentences(3, 2), " "); !strings.Contains(strings.Join(strings.Fields(string(inOrder)), " "), want) {
					h.Errorf("%q is not in:\n%s", want, inOrder)
				}
			})
		}
	}

	h.test("a locked scan keeps its protection", func(h ocrHarness) {
		scan, _ := scanAt(h, 0)
		for _, test := range []struct{ encrypt, password, refusal string }{
			{encrypt: "user owner 256", password: "user"},
			{encrypt: "user owner 128 --use-aes=n", password: "user"},
			{encrypt: " owner 128 --use-aes=y --print=none"},
			{encrypt: " owner 256 --modify=none", refusal: "owner's password"},
			{encrypt: " owner 256 --modify=none", password: "wrong", refusal: "owner's password"},
			{encrypt: " owner 256 --modify=none", password: "owner"},
		} {
			locked, out := filepath.Join(h.TempDir(), "locked.pdf"), filepath.Join(h.TempDir(), "out.pdf")
			_, err := popplertest.Run("qpdf", append(append([]string{"--allow-weak-crypto", "--encrypt"}, strings.Split(test.encrypt, " ")...), "--", scan, locked)...)
			h.must(err)
			args := append([]string{"convert", locked, "-o", out, "--password", test.password, "--ocr-engine", "ppocr"}, withModel...)
			if test.refusal != "" {
				if _, messages := h.run(1, args...); !strings.Contains(messages, test.refusal) {
					h.Errorf("%+v: %s", test, messages)
				}
				continue
			}
			_, messages := h.run(0, args...)
			before, _ := popplertest.Run("qpdf", "--password=owner", "--show-encryption", locked)
			after, _ := popplertest.Run("qpdf", "--password=owner", "--show-encryption", out)
			_, err = popplertest.Run("qpdf", "--password=owner", "--check", out)
			text, _ := popplertest.Run("pdftotext", "-opw", "owner", out, "-")
			if err != nil || !bytes.Equal(before, after) || !bytes.Contains(text, []byte("Annals")) || !strings.Contains(messages, "keeps the same passwords") {
				h.Errorf("%+v: %v\n%s\n%s\n%s", test, err, messages, after, text)
			}
		}
	})

	h.test("an old layer in a form is replaced", func(h ocrHarness) {
		scan, _ := scanAt(h, 0)
		old := pdftest.New()
		page := old.Page().Raw("3 Tr")
		for i := range 8 {
			page.Lines(72, 120+13*float64(i), "Tb3 h4rb0ur 0p3ii3d 1n l9l4 aiid tb3 m1ll f0ll0w3d l4t3r")
		}
		poor, out := filepath.Join(h.TempDir(), "poor.pdf"), filepath.Join(h.TempDir(), "out.pdf")
		_, err := popplertest.Run("qpdf", scan, "--overlay", old.File(h), "--", poor)
		h.must(err)
		h.run(0, "convert", poor, "-o", out, "--ocr-engine", "tesseract")
		h.wantSound(poor, out)
		if text, _ := popplertest.Run("pdftotext", out, "-"); bytes.Contains(text, []byte("h4rb0ur")) || bytes.Count(text, []byte("Annals")) != 1 {
			h.Errorf("the text is:\n%s", text)
		}
	})
}

func TestPopplerReadsAnyScript(t *testing.T) {
	needPrograms(t, "pdftotext")
	for text, rightToLeft := range map[string]bool{"הנמל נפתח בחורף": true, "افتتح ميناء القديم": true, "बंदरगाह में खुला": false, "港口开放于1914年𠮷": false, "ท่าเรือเปิด 1914": false} {
		path := searchabletest.Line(t, text, rightToLeft)
		if got, err := popplertest.Run("pdftotext", path, "-"); !bytes.Contains(got, []byte(text)) {
			t.Errorf("%s reads back as %q: %v", text, got, err)
		}
	}
}

func TestLibreOfficeShowsCellsAsPrinted(t *testing.T) {
	needPrograms(t, "soffice")
	h, folder := newOCRHarness(t), t.TempDir()
	cells := []string{"007", "=1+1", "-12.50", "12.5%", "$1,234.50", "(1,234,567)", "4111111111111111", "1/2"}
	page := filepath.Join(folder, "cells.html")
	h.must(os.WriteFile(page, []byte("<table><tr><th>Name<th>Value<tr><td>x<td>"+strings.Join(cells, "<tr><td>x<td>")+"</table>"), 0o600))
	h.run(0, "convert", page, "-o", filepath.Join(folder, "cells.xlsx"))
	// The filter's options ask for tabs, UTF-8 and the cells as shown.
	_, err := popplertest.Run("soffice", "-env:UserInstallation=file://"+t.TempDir(), "--headless", "--convert-to",
		"csv:Text - txt - csv (StarCalc):9,34,76,1,,1033,false,true,true", "--outdir", folder, filepath.Join(folder, "cells.xlsx"))
	h.must(err)
	got, err := os.ReadFile(filepath.Join(folder, "cells.csv"))
	if want := "x\t" + strings.Join(cells, "\nx\t") + "\n"; !strings.HasSuffix(string(got), want) {
		t.Errorf("%v: it shows\n%s", err, got)
	}
}
