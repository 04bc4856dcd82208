//go:build integration

package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/integration/internal/standin"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/testutil/pdftest"
)

// ocrRig runs the built command with one engine, and none of the developer's settings.
type ocrRig struct {
	*testing.T
	command string
	env     []string
}

func newOCRRig(t *testing.T, env ...string) ocrRig {
	dir := t.TempDir()
	r := ocrRig{t, filepath.Join(dir, "vlmocr"), append(env, "HOME="+dir, "PATH="+os.Getenv("PATH"), "VLMOCR_OFFLINE=true")}
	if out, err := exec.Command("go", "build", "-o", r.command, "../cmd/vlmocr").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return r
}

func (r ocrRig) test(name string, test func(r ocrRig)) {
	r.Run(name, func(t *testing.T) { test(ocrRig{t, r.command, r.env}) })
}

func (r ocrRig) run(wantCode int, args ...string) (stdout, stderr string) {
	r.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(r.Context(), r.command, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = r.env, &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		r.Fatalf("%v: %v, want exit code %d:\n%s%s", args, err, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func (r ocrRig) reads(want []string, args ...string) {
	r.Helper()
	got, _ := r.run(0, append([]string{"convert"}, args...)...)
	rest := got
	for _, part := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			r.Fatalf("%q is missing or out of order in:\n%s", part, got)
		}
	}
}

func (r ocrRig) png(img image.Image) string {
	var data bytes.Buffer
	path := filepath.Join(r.TempDir(), "scan.png")
	if err := cmp.Or(png.Encode(&data, img), os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
		r.Fatal(err)
	}
	return path
}

func report() *pdftest.PDF {
	pdf := pdftest.New()
	pdf.Page().Text(pdftest.Bold, 20, 72, 130, "Harbour Report").Lines(72, 170, pdftest.Sentences(1, 4)...).
		Grid(280, []float64{72, 200, 330, 460}, []string{"Kind", "Calls", "Tonnes"}, []string{"Ferry", "1,204", "88,150"}, []string{"Freight", "316", "402,700"})
	return pdf
}

// anyEngine is what both engines must do.
func anyEngine(r ocrRig, engine string) {
	r.test("scan traps", func(r ocrRig) {
		out := r.TempDir()
		r.run(0, "convert", "testdata/scan-traps/docs", "-o", out)
		if score, _ := r.run(0, "eval", "testdata/scan-traps", out, "--worst", "9"); !strings.HasPrefix(score, "pass 1.000") {
			r.Error(score)
		}
	})
	r.test("a page gets its heading and its table, whichever way it lies", func(r ocrRig) {
		for _, chain := range []string{"none", "rotate=93,auto-orient,deskew", "auto-orient,rotate=180"} {
			want := []string{"# Harbour Report", pdftest.Sentences(1, 4)[1], "| Ferry | 1,204 | 88,150 |"}
			r.reads(want, report().File(r), "--recognizer", "ocr", "--preprocess", chain)
		}
	})
	r.test("boxes are where the text layer has them", func(r ocrRig) {
		var boxes []document.Box
		for _, recognizer := range []string{"text", "ocr"} {
			out, _ := r.run(0, "convert", report().File(r), "--format", "json", "--recognizer", recognizer, "--preprocess", "rotate=270,resize=2600,auto-orient")
			var doc document.Document
			if err := json.Unmarshal([]byte(out), &doc); err != nil {
				r.Fatal(err)
			}
			boxes = append(boxes, doc.Pages[0].Blocks[0].Box)
		}
		if a, b := boxes[0], boxes[1]; max(math.Abs(a.X0-b.X0), math.Abs(a.Y0-b.Y0), math.Abs(a.X1-b.X1), math.Abs(a.Y1-b.Y1)) > 3 {
			r.Error(boxes)
		}
	})
	r.test("a long 16-bit screenshot", func(r ocrRig) {
		long, lines := image.NewGray16(image.Rect(0, 0, 1000, 12000)), pdftest.Sentences(2, 3)
		draw.Draw(long, long.Rect, image.White, image.Point{}, draw.Src)
		for i, line := range lines {
			draw.Draw(long, image.Rect(0, 400+5000*i, 1000, 700+5000*i), pdftest.Scan(110, line), image.Point{}, draw.Src)
		}
		r.reads(lines, r.png(long))
	})
	r.test("doctor", func(r ocrRig) {
		if out, _ := r.run(0, "doctor", "--json"); !strings.Contains(out, `"`+engine+`","status":"ready"`) {
			r.Error(out)
		}
	})
}

func TestTesseract(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil {
		t.Skip("there is no tesseract on PATH; make test-integration installs it where it can")
	}
	r := newOCRRig(t)
	anyEngine(r, "tesseract")
	r.test("a language without data", func(r ocrRig) {
		if _, stderr := r.run(2, "convert", report().File(r), "--recognizer", "ocr", "--lang", "zu"); !strings.Contains(stderr, "tesseract-ocr-zul") {
			r.Error(stderr)
		}
	})
}

// newStore has the makers' models if they could be pulled, and else RapidOCR's export.
func newStore(t *testing.T) modelstore.Store {
	store := modelstore.Store{Dir: t.TempDir()}
	var err error
	if wheel := os.Getenv("TEST_RAPIDOCR_WHEEL"); wheel != "" {
		err = standin.OCR(store, wheel)
	} else {
		err = os.CopyFS(store.Dir, os.DirFS(os.Getenv("TEST_MODELS_DIR")))
	}
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestPPOCR(t *testing.T) {
	library := os.Getenv("TEST_ONNXRUNTIME")
	if library == "" {
		t.Skip(cmp.Or(os.Getenv("TEST_PPOCR_SKIP"), "run make test-integration, which installs ONNX Runtime and the models"))
	}
	store := newStore(t)
	r := newOCRRig(t, "VLMOCR_OCR_ENGINE=ppocr", "VLMOCR_ONNXRUNTIME="+library, "VLMOCR_MODELS_DIR="+store.Dir)
	anyEngine(r, "ppocr")
	r.test("the text doesn't depend on the workers", func(r ocrRig) {
		file := report().File(r)
		one, _ := r.run(0, "convert", file, "--recognizer", "ocr", "--format", "json", "--workers", "1")
		if three, _ := r.run(0, "convert", file, "--recognizer", "ocr", "--format", "json", "--workers", "3"); one != three {
			r.Errorf("%s\n%s", one, three)
		}
	})
	r.test("a page too large for one picture is tiled", func(r ocrRig) {
		pdf, lines := pdftest.New(), pdftest.Sentences(3, 2)
		page := pdf.Page()
		page.Entries = "/UserUnit 5"
		page.Text(pdftest.Regular, 4, 230, 100, lines[0]).Text(pdftest.Regular, 4, 230, 397, lines[1])
		r.reads(lines, pdf.File(r), "--recognizer", "ocr")
	})
	r.test("a layout graph types and orders text layers and OCR alike", func(r ocrRig) {
		// Class, score, edges out of 800, and place: the table, the title as plain text, the prose.
		if err := standin.Layout(store, [7]float32{22, 0.9, 80, 105, 700, 140, 2}, [7]float32{21, 0.9, 90, 280, 610, 360, 1}, [7]float32{22, 0.9, 80, 150, 700, 240, 3}); err != nil {
			r.Fatal(err)
		}
		for _, recognizer := range []string{"text", "ocr"} {
			want := []string{"| Ferry | 1,204 | 88,150 |", "Harbour Report", pdftest.Sentences(1, 4)[1]}
			r.reads(want, report().File(r), "--detector", "onnx", "--recognizer", recognizer)
		}
	})
	r.test("what is broken is one line with the remedy", func(r ocrRig) {
		fails := func(remedy string, args ...string) {
			r.Helper()
			_, stderr := r.run(2, append([]string{"convert", report().File(r), "--recognizer", "ocr"}, args...)...)
			if !strings.Contains(stderr, remedy) || strings.Count(stderr, "\n") != 1 {
				r.Errorf("want %q in: %s", remedy, stderr)
			}
		}
		fails("--device cpu", "--device", "cuda")
		fails("pull korean_", "--lang", "ko")
		broken := newStore(r.T)
		detector, recognizer, _ := modelstore.ForOCR(modelstore.DefaultTier, nil)
		_ = standin.Put(broken.Path(recognizer, modelstore.Config), []byte("PostProcess: {character_dict: [a]}"))
		fails("it has 3 classes", "--models-dir", broken.Dir)
		_ = os.Truncate(broken.Path(detector, modelstore.Graph), 1<<20)
		fails("damaged; run vlmocr models pull", "--models-dir", broken.Dir)
		_ = standin.Put(broken.Path(detector, modelstore.Graph), []byte("no graph"))
		fails("does not load", "--models-dir", broken.Dir)
	})
}
