package server

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/recognition"
)

const lockedPassword = "anchor"

func lockedPDF(t *testing.T) []byte {
	pdf, err := os.ReadFile("../../cmd/vlmocr/testdata/locked.pdf")
	if err != nil {
		t.Fatal(err)
	}
	return pdf
}

// ocr takes further keys of the request, each with a leading comma.
func (r *testServer) ocr(document []byte, options string, headers ...string) reply {
	r.Helper()
	body := fmt.Sprintf(`{"model":"any","document":{"type":"document_url","document_url":"data:application/pdf;base64,%s"}%s}`, base64.StdEncoding.EncodeToString(document), options)
	return r.do(r.request(http.MethodPost, "/v1/ocr", strings.NewReader(body), headers...))
}

func (r *testServer) load(document []byte, headers ...string) reply {
	r.Helper()
	return r.do(r.request(http.MethodPut, "/process", bytes.NewReader(document), headers...))
}

func TestPasswordComesWithARequest(t *testing.T) {
	r, pdf := start(t, Options{}), lockedPDF(t)
	for _, send := range []func(headers ...string) reply{
		func(headers ...string) reply { return r.post("", pdf, headers...) },
		func(headers ...string) reply { return r.ocr(pdf, "", headers...) },
		func(headers ...string) reply { return r.load(pdf, headers...) },
	} {
		send(passwordHeader, lockedPassword).is(http.StatusOK)
		send().is(http.StatusUnprocessableEntity, "with its password").hasCode("locked")
		send(passwordHeader, "guess").is(http.StatusUnprocessableEntity, "password is wrong").hasCode("wrong_password")
	}
	r.postForm("", [3]string{"file", "a.pdf", string(pdf)}, [3]string{"password", "", lockedPassword}).is(http.StatusOK)
	r.post("password="+lockedPassword, pdf).is(http.StatusBadRequest, passwordHeader)
	reply{t: t, body: r.logged()}.lacks(lockedPassword)
}

func TestAllProtocolsHaveTheSameSizeLimit(t *testing.T) {
	pdf := pdfOf("Words.")
	r := start(t, Options{Pipeline: engine.Options{Limits: input.Limits{FileBytes: int64(len(pdf))}}})
	r.ocr(pdf, "").is(http.StatusOK)
	over := append(pdf, '\n')
	r.ocr(over, "").is(http.StatusRequestEntityTooLarge)
	r.load(over).is(http.StatusRequestEntityTooLarge)
	r.submit("", over).is(http.StatusRequestEntityTooLarge)
}

func TestOpenWebUIGetsADocumentForEachPage(t *testing.T) {
	r := start(t, Options{Pipeline: engine.Options{Recognizer: recognition.Text}})
	r.load(pdfOf("Apples.", "")).is(http.StatusOK,
		`[{"page_content":"Apples.","metadata":{"page":0,"page_label":"1","total_pages":2,"status":"ok"}}`,
		`"page_content":"<!-- page 2 failed: `, `"status":"failed","cause":"`).with("Vlmocr-Status", "degraded")
}

func TestNameOrMediaTypeSelectsATextFormat(t *testing.T) {
	r, table := start(t, Options{}), []byte("Port,Calls\nNorth,12\n")
	const row = "| North | 12 |"
	r.load(table, nameHeader, "B%C3%BCcher.CSV").is(http.StatusOK, row)
	r.load(table, "Content-Type", "text/csv; charset=utf-8").is(http.StatusOK, row)
	r.postForm("", [3]string{"file", "a.csv", string(table)}).is(http.StatusOK, row)
	r.post("format=json", table, nameHeader, "..%2FB%C3%BCcher.csv").is(http.StatusOK, `"name":"Bücher.csv"`)
	r.load(table).is(http.StatusUnprocessableEntity).hasCode("unsupported")
}

func TestRequestChoosesCommentsAndMath(t *testing.T) {
	r, docx := start(t, Options{}), docxtest.Sample()
	r.post("", docx).is(http.StatusOK, `\frac{a}{b}`).lacks(docxtest.Comment)
	r.post("comments=true&math=plain", docx).is(http.StatusOK, docxtest.Comment, "a/b").lacks("frac")
	r.post("comments=maybe", docx).is(http.StatusBadRequest, "true or false")
	r.post("math=mathml", docx).is(http.StatusBadRequest, "latex or plain")
}

func TestMistralPagesCountFromZero(t *testing.T) {
	r, pdf := start(t, Options{}), pdfOf("Apples.", "Beans.", "")
	r.ocr(pdf, `,"pages":[1,2]`).is(http.StatusOK,
		`{"index":1,"markdown":"Beans.","dimensions":{"dpi":200,"width":1700,"height":2200},"images":[]`,
		`{"index":2,"markdown":"<!-- page 3 failed: `, `"status":"failed"`,
		fmt.Sprintf(`"usage_info":{"pages_processed":2,"doc_size_bytes":%d}`, len(pdf))).lacks("Apples.")
}

func TestMistralOptions(t *testing.T) {
	pdf := pdftest.New()
	for i := range 4 {
		pdf.Page().Lines(72, 40, "Harbour yearbook").Lines(72, 160, pdftest.Sentences(i, 6)...).Image(pdftest.Scan(10, "Logo"), 72, 300, 216, 400).
			Grid(500, []float64{72, 200, 330}, []string{"Item", "Count"}, []string{"Ropes", "7"}, []string{"Sails", "9"}).Lines(72, 650, pdftest.Sentences(i+9, 2)...)
	}
	r := start(t, Options{})
	for options, parts := range map[string][]string{
		``:                             {`![img-3.jpeg](img-3.jpeg)`, `{"id":"img-0.jpeg","top_left_x":200,`, `"image_base64":null`, "| Ropes | 7 |"},
		`,"include_image_base64":true`: {`![img-0.png](img-0.png)`, `"image_base64":"data:image/png;base64,`},
		`,"image_limit":0`:             {`"images":[]`},
		`,"image_min_size":500`:        {`"images":[]`},
		`,"table_format":"markdown"`:   {`[tbl-0.md](tbl-0.md)`, `{"id":"tbl-0.md","content":"| Item | Count |`},
		`,"table_format":"html"`:       {`[tbl-1.html](tbl-1.html)`, `<td>Ropes</td>`},
		`,"extract_header":true`:       {`"header":"Harbour yearbook"`},
		`,"include_blocks":true`:       {`{"type":"header"`, `{"type":"table"`, `"image_id":"img-0.jpeg"`},
	} {
		var response struct{ Pages []struct{ Markdown string } }
		r.check(json.Unmarshal([]byte(r.ocr(pdf.Bytes(), options).is(http.StatusOK, parts...).body), &response))
		reply{t: t, body: response.Pages[0].Markdown}.is(0, pdftest.Sentences(0, 1)[0]).lacks("data:").lacks("yearbook")
	}
}

func TestMistralRequestFetchesNothing(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { t.Errorf("%s was fetched", req.URL) }))
	defer host.Close()
	r := start(t, Options{})
	for _, document := range []string{`"document_url":"` + host.URL + `/a.pdf"`, `"image_url":{"url":"` + host.URL + `/a.png"}`, `"document_url":"file://` + r.temp + `"`, `"file_id":"1"`} {
		r.do(r.request(http.MethodPost, "/v1/ocr", strings.NewReader(`{"document":{`+document+`}}`))).is(http.StatusBadRequest, "as a data URL")
	}
}
