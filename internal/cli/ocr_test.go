package cli

import (
	"bytes"
	"encoding/json"
	"image"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// fakeTesseract returns the same line for every image.
const fakeTesseract = `#!/bin/sh
case $1 in
--version) echo tesseract 0.1 ;;
--list-langs) printf 'List of languages\neng\n' ;;
*) printf '4\n5\t1\t1\t1\t1\t1\t72\t228\t20\t16\t96\tLocal\n5\t1\t1\t1\t1\t2\t96\t228\t40\t16\t96\t1859.\n' ;;
esac
`

// withTesseract puts the fake on the PATH of the test. OCR does not depend on the provider.
func withTesseract(t *testing.T, test func(r *modelRig)) {
	withProviders(t, test, "openai") // its subtest is parallel, so it starts after this function returns
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "tesseract"), []byte(fakeTesseract), 0o700); err != nil {
		t.Fatal(err)
	}
}

func (r *modelRig) scanAndText() string {
	pdf := pdftest.New()
	pdf.ScanStrip(72, pdftest.Sentences(1, 8)...)
	pdf.Page().Lines(72, 300, "A digital page with a sound text layer on it.")
	return r.write("mixed.pdf", pdf.Bytes())
}

func TestOCRIsTheLastFallback(t *testing.T) {
	withTesseract(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: "# Minutes\n\n" + strings.Join(pdftest.Sentences(1, 8), " ")})
		file := r.scanAndText()
		r.equal("with a model", r.convert(exitOK, file).report.Routes, map[string]int{"text": 1, "vlm: scan": 1})

		got := r.convert(exitOK, file, "--offline", "--format", "json")
		r.has("offline", got.stdout, "Local 1859.", `"ocr"`, `"confidence"`, "A digital page")
		r.equal("offline", got.report.Routes, map[string]int{"text": 1, "ocr: scan": 1})

		got = r.convert(exitOK, file, "--offline", "--force", "--onnxruntime", r.write("library", []byte("text")))
		r.has("with PP-OCR half set up", got.stdout+got.stderr, "Local 1859.", "reading with Tesseract, as the model PP-OCRv6_small_det")

		got = r.convert(exitOK, file, "--recognizer", "ocr", "--no-cache")
		r.lacks("--recognizer ocr", got.stdout, "A digital page")
		r.equal("requests", len(got.sent), 0)
		r.lacks("--recognizer text", r.convert(exitPartial, file, "--recognizer", "text").stdout, "Local")

		r.serve(vlmtest.Options{Text: " "})
		got = r.convert(exitPartial, file, "--retries", "0")
		r.has("after a failed model", got.stdout+got.stderr, "Local 1859.", "page 1 degraded: local OCR stands in for the model")
	})
}

func TestDryRunPlansOCRWithoutRunningIt(t *testing.T) {
	withTesseract(t, func(r *modelRig) {
		r.serve(vlmtest.Options{})
		got := r.convert(exitOK, r.scanAndText(), "--offline", "--dry-run")
		r.equal("routes", got.report.Routes, map[string]int{"text": 1, "ocr: scan": 1})
		r.equal("renders", got.renders(), 0)
	})
}

func TestOCRSetupErrorsAreOneLine(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{})
		file := r.scanAndText()
		r.has("auto", r.convert(exitPartial, file, "--offline").stderr, "page 1 failed", "make setup-ocr", "Tesseract")
		for flags, want := range map[string]string{
			"--recognizer ocr": "make setup-ocr", "--recognizer ocr --ocr-engine tesseract": "install Tesseract", "--detector onnx": "make setup-ocr",
			"--ocr-engine x": "ppocr", "--ocr-tier x": "medium", "--device x": "cuda", "--ocr-min-score 2": "at most 1", "--preprocess x": "deskew",
		} {
			got := r.convert(exitUsage, append(strings.Fields(flags), file)...)
			r.has(flags, got.stderr, want)
			r.equal("lines", strings.Count(got.stderr, "\n"), 1)
		}
	})
}

func TestAModelSeesAScanUprightAndItsBoxesMapBack(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: `<div data-bbox="0,0,500,500" data-label="paragraph">` + "\n" + strings.Join(pdftest.Sentences(1, 12), " ") + "\n</div>"})
		scan := pdftest.Scan(150, pdftest.Sentences(1, 12)...)
		slices.Reverse(scan.Pix)
		pdf := pdftest.New()
		pdf.Page().Image(scan, 0, 0, pdftest.Width, pdftest.Height)
		file := r.write("upside-down.pdf", pdf.Bytes())
		convert := func(wantLeft float64, wantRequests int, args ...string) modelRun {
			got := r.convert(exitOK, append(args, file, "--dpi", "150", "--detector", "vlm", "--format", "json")...)
			var doc document.Document
			if err := json.Unmarshal([]byte(got.stdout), &doc); err != nil || len(got.sent) != wantRequests || math.Abs(doc.Pages[0].Blocks[0].Box.X0-wantLeft) > 1 {
				r.Fatalf("%v: %d requests, %v:\n%s", args, len(got.sent), err, got.stdout)
			}
			return got
		}
		convert(pdftest.Width/2, 1)
		r.has("the report", r.read("report.json"), `"preprocess"`)
		convert(pdftest.Width/2, 0)
		r.lacks("the report of a cache hit", r.read("report.json"), `"preprocess"`)
		convert(0, 1, "--config", r.write("config.yaml", []byte("preprocess: [normalize, resize=800]")))
	})
}

func TestDoctor(t *testing.T) {
	withTesseract(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: "The harbour opened in 1859."})
		doctor := func(code int, args ...string) modelRun {
			return r.command(r.Context(), code, append([]string{"doctor", "--provider", r.provider, "--base-url", r.server.BaseURL(r.provider), "--json"}, args...)...)
		}
		got := doctor(exitOK)
		r.has("doctor", got.stdout, `"render","status":"ready"`, `"cache","status":"ready"`, `"ppocr","status":"missing"`, "make setup-ocr", `"tesseract","status":"ready"`, `"vlm","status":"untried"`)
		r.equal("requests", len(got.sent), 0)
		got = doctor(exitOK, "--online")
		r.has("--online", got.stdout, `"vlm","status":"ready"`)
		r.equal("requests", len(got.sent), 1)
		notALibrary := r.write("library", []byte("text"))
		r.has("broken parts", doctor(exitNothing, "--onnxruntime", notALibrary, "--cache-dir", notALibrary).stdout, `"onnxruntime","status":"broken"`, `"cache","status":"broken"`, `"ok":false`)
		got = doctor(exitNothing, "--online", "--worker-executable", r.path("no-such-worker"))
		r.has("a missing worker", got.stdout, `"render","status":"broken"`, `"tesseract","status":"broken"`, `"vlm","status":"broken"`)
	})
}

func TestModelsPullRejectsAWrongHash(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("other weights")) }))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{})
		models := func(code int, args ...string) string {
			got := r.command(r.Context(), code, append([]string{"models", "--models-dir", r.path("models")}, args...)...)
			return strings.Join(strings.Fields(got.stdout+got.stderr), " ")
		}
		r.has("pull", models(exitNothing, "pull"), "PP-OCRv6_small_det", "SHA-256")
		r.has("offline", models(exitUsage, "pull", "--offline"), "--offline")
		r.has("a wrong name", models(exitUsage, "pull", "nothing"), "no model")
		r.has("the list", models(exitOK, "--lang", "ko"), "small_det 9.9 MB missing needed", "korean_PP-OCRv5_mobile_rec 14 MB missing needed")
	})
}

func TestAugmentReportsTheDropInScore(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		// This model can read only an upright page.
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			if config, _, _ := image.DecodeConfig(bytes.NewReader(req.Images[0].Data)); config.Width > config.Height {
				return vlmtest.Reply{Text: strings.Join(pdftest.Sentences(1, 8), " ")}
			}
			return vlmtest.Reply{Text: "The truth. " + strings.Join(pdftest.Sentences(1, 8), " ")}
		}})
		portrait := pdftest.New()
		portrait.ScanPage(72, pdftest.Sentences(1, 8)...)
		portrait.Page().Lines(72, 300, "A digital page, which has no pixels to distort.")
		r.write("set/docs/mixed.pdf", portrait.Bytes())
		r.write("set/facts.jsonl", []byte(`{"pdf": "mixed.pdf", "type": "present", "text": "The truth."}`))
		augment := func(code int, args ...string) modelRun {
			return r.command(r.Context(), code, slices.Concat([]string{"eval", r.path("set"), r.path("out"), "--augment", "--json"}, r.arguments(args...)[1:])...)
		}
		r.has("a rotation", augment(exitOK, "--augmentations", "rotate=90", "--preprocess", "none").stdout, `"fall":{"pass":1`)
		r.has("a rotation with probability 0", augment(exitOK, "--augmentations", "rotate=90@0").stdout, `"fall":{"pass":0`)
		r.has("no pixels", augment(exitUsage, "--pages", "2").stderr, "--recognizer ocr")
	})
}
