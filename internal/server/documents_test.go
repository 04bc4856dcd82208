package server

import (
	"net/http"
	"strings"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
)

func TestScanComesBackSearchable(t *testing.T) {
	opts, model := withModel(t, vlmtest.Options{})
	r := start(t, opts)
	got := r.post("format=pdf", pdfOf("")).is(http.StatusOK, "%PDF-").with("Content-Type", "application/pdf")
	r.post("format=text", []byte(got.body)).is(http.StatusOK, strings.Fields(modelText)...)
	if sent := len(model.Tally().Requests); sent != 1 {
		t.Errorf("%d requests were sent, but the PDF should have needed none", sent)
	}
}

func TestFormatThatCannotBeMadeIsExplained(t *testing.T) {
	r, page := start(t, Options{}), [3]string{"file", "notes.html", "<p>Some words.</p>"}
	r.postForm("format=pdf", page).is(http.StatusUnprocessableEntity, "only PDFs and pictures")
	got := r.postForm("format=pdf,markdown", page).is(http.StatusOK, `name="markdown"`, "Some words.").lacks(`name="pdf"`).with("Vlmocr-Status", "ok")
	if cause := got.header.Get("Vlmocr-No-Pdf"); !strings.Contains(cause, "only PDFs and pictures") {
		t.Errorf("the cause is %q", cause)
	}
	r.postForm("format=csv", page).is(http.StatusOK).with("Content-Length", "0").with("Vlmocr-Note", "no table was found, so the spreadsheet is empty")
}
