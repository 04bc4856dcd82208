package server

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image/png"
	"io"
	"math"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/output"
)

func TestEachFormatIsWhatThePipelineWrites(t *testing.T) {
	path := filepath.Join("..", "..", "examples", "sample.pdf")
	r := start(t, Options{})
	pdf, err := os.ReadFile(path)
	r.check(err)
	for _, format := range output.Formats() {
		var want strings.Builder
		job := engine.Job{Path: path, Output: &output.Options{Formats: []output.Format{format}}, To: output.Destination{Stream: &want}}
		r.check(r.server.engine.Run(t.Context(), slices.Values([]engine.Job{job}), func(engine.Result) {}))
		got := r.postForm("format="+string(format), [3]string{"file", "sample.pdf", string(pdf)}).is(http.StatusOK).with("Vlmocr-Status", "ok")
		if got.body != want.String() || got.body == "" {
			t.Errorf("%s: got\n%.300s\nwant\n%.300s", format, got.body, &want)
		}
	}
}

func TestQueryOverridesTheServersDefaults(t *testing.T) {
	second, _ := engine.ParsePages("2")
	r := start(t, Options{Pipeline: engine.Options{Pages: second, Output: output.Options{Formats: []output.Format{output.Text}, PageMarkers: true}}})
	pdf := pdfOf("Apples.", "Beans.", "Corn.")
	r.post("format=markdown&pages=1,3", pdf).is(http.StatusOK, "<!-- page 3 -->", "Apples.", "Corn.").lacks("Beans.")
	r.post("", pdf).is(http.StatusOK, "[page 2]", "Beans.").lacks("Apples.").with("Vlmocr-Pages", "ok=1, blank=0, degraded=0, failed=0")
}

func TestPartialResultSaysSoInEachFormat(t *testing.T) {
	r, pdf := start(t, Options{}), pdfOf("Words.", "")
	for format, mark := range map[string]string{
		"markdown": "<!-- page 2 failed: ", "text": "[page 2 failed: ", "json": `"status":"failed"`, "chunks": `"status":"failed"`, "html": "1 failed",
	} {
		r.post("format="+format, pdf).is(http.StatusOK, "Words.", mark).with("Vlmocr-Status", "degraded").with("Vlmocr-Pages", "ok=1, blank=0, degraded=0, failed=1")
	}
}

func TestSeveralFormatsArePaidForOnce(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{})
	opts.Pipeline.Model.CacheDir = ""
	r := start(t, opts)
	got := r.post("format=html,markdown&format=html", pdfOf("")).is(http.StatusOK)
	_, parameters, err := mime.ParseMediaType(got.header.Get("Content-Type"))
	r.check(err)
	var names []string
	for parts := multipart.NewReader(strings.NewReader(got.body), parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if err == io.EOF {
			break
		}
		r.check(err)
		content, _ := io.ReadAll(part)
		reply{t: t, body: string(content)}.is(0, modelText)
		names = append(names, part.FormName()+" "+part.FileName())
	}
	if sent := len(model.Tally().Requests); sent != 1 || !slices.Equal(names, []string{"html document.html", "markdown document.md"}) {
		t.Errorf("%d requests gave the parts %q", sent, names)
	}
}

func TestMetricsMatchTheModelServer(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{})
	r := start(t, opts)
	for range 2 {
		r.post("", pdfOf("Words.", "")).is(http.StatusOK)
	}
	r.post("", nil)
	r.get("/healthz").is(http.StatusOK, "ok")
	tally := model.Tally()
	for series, want := range map[string]float64{
		`vlmocr_pages_total{source="text",status="ok"}`:              2,
		`vlmocr_pages_total{source="vlm",status="ok"}`:               2,
		`vlmocr_http_requests_total{code="422",route="/v1/convert"}`: 1,
		`vlmocr_conversion_seconds_count`:                            2,
		`vlmocr_stage_seconds_count{stage="input"}`:                  4,
		`vlmocr_model_requests_total`:                                1,
		`vlmocr_cache_hits_total`:                                    1,
		`vlmocr_model_tokens_total{direction="input"}`:               float64(tally.InputTokens),
		`vlmocr_model_tokens_total{direction="output"}`:              float64(tally.OutputTokens),
		`vlmocr_model_cost_usd_total`:                                tally.Cost(1, 4),
	} {
		if got := r.metric(series); got == 0 || math.Abs(got-want) > 1e-9 {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
}

func TestConcurrentClientsGetTheirOwnResponses(t *testing.T) {
	r := start(t, Options{Pipeline: engine.Options{Workers: 2}})
	var clients sync.WaitGroup
	for client := range 32 {
		clients.Go(func() {
			first, second := fmt.Sprintf("Client %d begins.", client), fmt.Sprintf("Client %d ends.", client)
			pdf := pdfOf(first, second)
			r.post("pages=1", pdf).is(http.StatusOK, first).lacks(second)
			r.post("", pdf[:40]).is(http.StatusUnprocessableEntity)
			r.post("pages=2&format=json", pdf).is(http.StatusOK, second, `"number":2`).lacks(first)
			r.get("/healthz").is(http.StatusOK)
		})
	}
	clients.Wait()
}

func TestFileNameIsOnlyShown(t *testing.T) {
	r := start(t, Options{})
	for name, want := range map[string]string{"../../a.json": "a.json", "": "document", "Bücher <1>.pdf": "Bücher <1>.pdf", strings.Repeat("x", 999): strings.Repeat("x", 255)} {
		r.postForm("format=json", [3]string{"file", name, string(pdfOf("Words."))}).is(http.StatusOK, `"name":"`+want+`"`)
	}
}

func TestEarlierJSONIsRejected(t *testing.T) {
	r := start(t, Options{})
	earlier := r.post("format=json", pdfOf("Words.")).is(http.StatusOK).body
	r.post("", []byte(earlier), "Content-Type", "application/json").is(http.StatusUnprocessableEntity, "not a document")
	r.postForm("", [3]string{"file", "a.json", earlier}).is(http.StatusUnprocessableEntity, "not a document")
}

func epub(chapter string) string {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for _, file := range [][2]string{
		{"mimetype", "application/epub+zip"},
		{"META-INF/container.xml", `<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>`},
		{"book.opf", `<package><manifest><item id="c" href="c.xhtml"/></manifest><spine><itemref idref="c"/></spine></package>`},
		{"c.xhtml", chapter},
	} {
		f, _ := w.Create(file[0])
		_, _ = io.WriteString(f, file[1])
	}
	_ = w.Close()
	return buffer.String()
}

// A document that refers to a picture must come out the same whether that exists or not.
func TestDocumentReachesNoFileAndNoHost(t *testing.T) {
	var picture bytes.Buffer
	r := start(t, Options{})
	r.check(png.Encode(&picture, pdftest.Scan(20, "Private.")))
	host := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { t.Errorf("%s was fetched", req.URL) }))
	defer host.Close()
	beside := filepath.Join(r.temp, "private.png")
	var images, shapes string
	for _, address := range []string{"private.png", beside, "file://" + beside, strings.Repeat("../", 12) + beside[1:], host.URL + "/a.png"} {
		images += fmt.Sprintf(`<img src="%s" width="99"/>`, address)
		shapes += fmt.Sprintf(`<image xlink:href="%s" y="60" width="99" height="99"/>`, address)
	}
	page := `<html><head><link rel="stylesheet" href="` + host.URL + `/a.css"/></head><body><p>Public words.</p>` + images + `</body></html>`
	for name, content := range map[string]string{
		"a.html": page, "a.epub": epub(page),
		"a.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300"><text x="40" y="50" font-size="12">Public words.</text>` + shapes + `</svg>`,
	} {
		r.check(os.WriteFile(beside, picture.Bytes(), 0o600))
		with := r.postForm("format=html", [3]string{"file", name, content}).is(http.StatusOK, "Public words.")
		r.check(os.Remove(beside))
		if without := r.postForm("format=html", [3]string{"file", name, content}); with.body != without.body {
			t.Errorf("%s shows a file of the server's", name)
		}
	}
}
