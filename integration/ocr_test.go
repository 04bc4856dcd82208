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
	"vlmocr/input"
	"vlmocr/integration/internal/testmodels"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/testutil/pdftest"
)

// ocrHarness runs the built command with one engine, isolated from the developer's settings.
type ocrHarness struct {
	*testing.T
	command string
	env     []string
}

func newOCRHarness(t *testing.T, env ...string) ocrHarness {
	dir := t.TempDir()
	h := ocrHarness{t, filepath.Join(dir, "vlmocr"), append(env, "HOME="+dir, "PATH="+os.Getenv("PATH"), "VLMOCR_OFFLINE=true")}
	if out, err := exec.Command("go", "build", "-o", h.command, "../cmd/vlmocr").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return h
}

func (h ocrHarness) test(name string, test func(h ocrHarness)) {
	h.Run(name, func(t *testing.T) { test(ocrHarness{t, h.command, h.env}) })
}

func (h ocrHarness) run(wantCode int, args ...string) (stdout, stderr string) {
	h.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(h.Context(), h.command, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = h.env, &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		h.Fatalf("%v: %v, want exit code %d:\n%s%s", args, err, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func (h ocrHarness) wantInOrder(want []string, args ...string) {
	h.Helper()
	got, _ := h.run(0, append([]string{"convert"}, args...)...)
	rest := got
	for _, part := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			h.Fatalf("%q is missing or out of order in:\n%s", part, got)
		}
	}
}

func (h ocrHarness) writePNG(img image.Image) string {
	var data bytes.Buffer
	path := filepath.Join(h.TempDir(), "scan.png")
	if err := cmp.Or(png.Encode(&data, img), os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
		h.Fatal(err)
	}
	return path
}

func report() *pdftest.PDF {
	pdf := pdftest.New()
	pdf.Page().Text(pdftest.Bold, 20, 72, 130, "Harbour Report").Lines(72, 170, pdftest.Sentences(1, 4)...).
		Grid(280, []float64{72, 200, 330, 460}, []string{"Kind", "Calls", "Tonnes"}, []string{"Ferry", "1,204", "88,150"}, []string{"Freight", "316", "402,700"})
	return pdf
}

// photograph shows the top of a PDF's first page at an angle, on a dark desk.
func photograph(h ocrHarness, path string) image.Image {
	opener := input.NewOpener(input.Options{Workers: 1})
	defer opener.Close()
	file, err := opener.Open(h.Context(), path)
	if err != nil {
		h.Fatal(err)
	}
	defer file.Close()
	page := document.NewPage(1)
	if err := file.ReadPage(h.Context(), page); err != nil {
		h.Fatal(err)
	}
	const width, height = 1530, 1100
	sheet, err := page.Pixels.Render(h.Context(), document.View{Region: document.Box{X1: 612, Y1: 440}, Width: width, Height: height, Gray: true})
	if err != nil {
		h.Fatal(err)
	}
	photo, corners := raster.NewPlane(1800, 1500, 1), [4]raster.Point{{X: 150, Y: 80}, {X: 1650, Y: 300}, {X: 1720, Y: 1220}, {X: 70, Y: 1420}}
	raster.Warp(photo, raster.PlaneOf(sheet), raster.Scale(1.0/width, 1.0/height).Then(raster.FromUnitSquare(corners)), 80)
	return photo.Image()
}

// testEngine runs the tests that both engines must pass.
func testEngine(h ocrHarness, engine string) {
	h.test("scan traps", func(h ocrHarness) {
		out := h.TempDir()
		h.run(0, "convert", "testdata/scan-traps/docs", "-o", out)
		if score, _ := h.run(0, "eval", "testdata/scan-traps", out, "--worst", "9"); !strings.HasPrefix(score, "pass 1.000") {
			h.Error(score)
		}
	})
	h.test("headings and tables are found in any orientation", func(h ocrHarness) {
		for _, chain := range []string{"none", "rotate=93,auto-orient,deskew", "auto-orient,rotate=180"} {
			want := []string{"# Harbour Report", pdftest.Sentences(1, 4)[1], "| Ferry | 1,204 | 88,150 |"}
			h.wantInOrder(want, report().File(h), "--recognizer", "ocr", "--preprocess", chain)
		}
	})
	h.test("bounding boxes match the text layer's", func(h ocrHarness) {
		var boxes []document.Box
		for _, recognizer := range []string{"text", "ocr"} {
			out, _ := h.run(0, "convert", report().File(h), "--format", "json", "--recognizer", recognizer, "--preprocess", "rotate=270,resize=2600,auto-orient")
			var doc document.Document
			if err := json.Unmarshal([]byte(out), &doc); err != nil {
				h.Fatal(err)
			}
			boxes = append(boxes, doc.Pages[0].Blocks[0].Box)
		}
		if a, b := boxes[0], boxes[1]; max(math.Abs(a.X0-b.X0), math.Abs(a.Y0-b.Y0), math.Abs(a.X1-b.X1), math.Abs(a.Y1-b.Y1)) > 3 {
			h.Error(boxes)
		}
	})
	h.test("a long 16-bit screenshot", func(h ocrHarness) {
		long, lines := image.NewGray16(image.Rect(0, 0, 1000, 12000)), pdftest.Sentences(2, 3)
		draw.Draw(long, long.Rect, image.White, image.Point{}, draw.Src)
		for i, line := range lines {
			draw.Draw(long, image.Rect(0, 400+5000*i, 1000, 700+5000*i), pdftest.Scan(110, line), image.Point{}, draw.Src)
		}
		h.wantInOrder(lines, h.writePNG(long))
	})
	h.test("a photograph's rows stay together", func(h ocrHarness) {
		h.wantInOrder([]string{"| Ferry | ", "1,204 | 88,150 |\n| Freight | 316 | 402,700 |"}, h.writePNG(photograph(h, report().File(h))))
	})
	h.test("doctor", func(h ocrHarness) {
		if out, _ := h.run(0, "doctor", "--json"); !strings.Contains(out, `"`+engine+`","status":"ready"`) {
			h.Error(out)
		}
	})
}

func TestTesseract(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil {
		t.Skip("there is no tesseract on PATH; make test-integration installs it where it can")
	}
	h := newOCRHarness(t)
	testEngine(h, "tesseract")
	h.test("a language without data", func(h ocrHarness) {
		if _, stderr := h.run(2, "convert", report().File(h), "--recognizer", "ocr", "--lang", "zu"); !strings.Contains(stderr, "tesseract-ocr-zul") {
			h.Error(stderr)
		}
	})
}

// newStore returns a store with the official models if they could be downloaded, and
// RapidOCR's export otherwise.
func newStore(t *testing.T) modelstore.Store {
	store := modelstore.Store{Dir: t.TempDir()}
	var err error
	if wheel := os.Getenv("TEST_RAPIDOCR_WHEEL"); wheel != "" {
		err = testmodels.OCR(store, wheel)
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
	h := newOCRHarness(t, "VLMOCR_OCR_ENGINE=ppocr", "VLMOCR_ONNXRUNTIME="+library, "VLMOCR_MODELS_DIR="+store.Dir)
	testEngine(h, "ppocr")
	h.test("the output doesn't depend on the number of workers", func(h ocrHarness) {
		file := report().File(h)
		one, _ := h.run(0, "convert", file, "--recognizer", "ocr", "--format", "json", "--workers", "1")
		if three, _ := h.run(0, "convert", file, "--recognizer", "ocr", "--format", "json", "--workers", "3"); one != three {
			h.Errorf("%s\n%s", one, three)
		}
	})
	h.test("a page too large for one image is tiled", func(h ocrHarness) {
		pdf, lines := pdftest.New(), pdftest.Sentences(3, 2)
		page := pdf.Page()
		page.Entries = "/UserUnit 5"
		page.Text(pdftest.Regular, 4, 230, 100, lines[0]).Text(pdftest.Regular, 4, 230, 397, lines[1])
		h.wantInOrder(lines, pdf.File(h), "--recognizer", "ocr")
	})
	h.test("lines cross the seams of the detector's tiles whole", func(h ocrHarness) {
		page, lines := image.NewGray(image.Rect(0, 0, 1600, 1600)), pdftest.Sentences(4, 8)
		draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(page, page.Rect.Add(image.Pt(530, 640)), pdftest.Scan(76, lines...), image.Point{}, draw.Src)
		if got, _ := h.run(0, "convert", h.writePNG(page)); strings.Join(strings.Fields(got), " ") != strings.Join(lines, " ") {
			h.Error(got)
		}
	})
	h.test("a picture's few words become the figure's text", func(h ocrHarness) {
		pdf, lines := pdftest.New(), []string{"Invoice number 48213 is overdue", "Please pay 1,250.00 before March"}
		picture := pdftest.Scan(150, lines...).SubImage(image.Rect(0, 0, 900, 450)).(*image.Gray)
		whole := image.NewGray(picture.Rect)
		draw.Draw(whole, whole.Rect, picture, image.Point{}, draw.Src)
		pdf.Page().Lines(72, 100, pdftest.Sentences(1, 4)...).Image(whole, 72, 250, 504, 466)
		h.wantInOrder(lines, pdf.File(h))
	})
	h.test("a page in a script that the recognizer lacks", func(h ocrHarness) {
		english, russian := "The council met on 15 March and approved the budget.", "Городской совет утвердил бюджет на следующий год."
		if _, stderr := h.run(3, "convert", h.writePNG(pdftest.Scan(150, english, english, english, english, english, russian, russian))); !strings.Contains(stderr, "--lang") {
			h.Error(stderr)
		}
		// A recognizer that reads nothing takes the default's place, and the default that of another script.
		swapped, other := newStore(h.T), modelstore.ForOtherScripts()[0]
		if err := testmodels.SwapInBlind(swapped, other); err != nil {
			h.Fatal(err)
		}
		h.wantInOrder([]string{other.Name, english}, h.writePNG(pdftest.Scan(150, english, english)), "--models-dir", swapped.Dir, "--format", "json")
	})
	h.test("the layout model classifies and orders both text layers and OCR", func(h ocrHarness) {
		// Each row is class, score, box on an 800-pixel image, and reading order. The rows are
		// the title as plain text, the table and the prose.
		if err := testmodels.Layout(store, [7]float32{22, 0.9, 80, 105, 700, 140, 2}, [7]float32{21, 0.9, 90, 280, 610, 360, 1}, [7]float32{22, 0.9, 80, 150, 700, 240, 3}); err != nil {
			h.Fatal(err)
		}
		for _, recognizer := range []string{"text", "ocr"} {
			want := []string{"| Ferry | 1,204 | 88,150 |", "Harbour Report", pdftest.Sentences(1, 4)[1]}
			h.wantInOrder(want, report().File(h), "--detector", "onnx", "--recognizer", recognizer)
		}
	})
	h.test("a broken setup gives a one-line error with a remedy", func(h ocrHarness) {
		wantError := func(remedy string, args ...string) {
			h.Helper()
			_, stderr := h.run(2, append([]string{"convert", report().File(h), "--recognizer", "ocr"}, args...)...)
			if !strings.Contains(stderr, remedy) || strings.Count(stderr, "\n") != 1 {
				h.Errorf("want %q in: %s", remedy, stderr)
			}
		}
		wantError("--device cpu", "--device", "cuda")
		wantError("pull korean_", "--lang", "ko")
		broken := newStore(h.T)
		detector, recognizer, _ := modelstore.ForOCR(modelstore.DefaultTier, nil)
		_ = testmodels.Put(broken.Path(recognizer, modelstore.Config), []byte("PostProcess: {character_dict: [a]}"))
		wantError("it has 3 classes", "--models-dir", broken.Dir)
		_ = os.Truncate(broken.Path(detector, modelstore.Graph), 1<<20)
		wantError("damaged; run vlmocr models pull", "--models-dir", broken.Dir)
		_ = testmodels.Put(broken.Path(detector, modelstore.Graph), []byte("no graph"))
		wantError("does not load", "--models-dir", broken.Dir)
	})
}
