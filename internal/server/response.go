package server

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

var mediaTypes = map[output.Format]string{
	output.Markdown: "text/markdown; charset=utf-8",
	output.Text:     "text/plain; charset=utf-8",
	output.JSON:     "application/json",
	output.Chunks:   "application/jsonl",
	output.HTML:     "text/html; charset=utf-8",
}

// answer is whole before its first byte is sent, so that the status and headers are true.
type answer struct {
	summary   engine.Summary
	mediaType string
	body      []byte
}

// newAnswer puts several formats into a form, which browsers can take apart.
func newAnswer(result engine.Result, opts output.Options) (answer, error) {
	if len(opts.Formats) == 1 {
		body, err := output.Encode(result.Document, opts.Formats[0], opts)
		return answer{result.Summary, mediaTypes[opts.Formats[0]], body}, err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, format := range opts.Formats {
		data, err := output.Encode(result.Document, format, opts)
		if err != nil {
			return answer{}, err
		}
		// Writes to a buffer can't fail.
		part, _ := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(string(format), unnamed+format.Extension())},
			"Content-Type":        {mediaTypes[format]},
		})
		_, _ = part.Write(data)
	}
	_ = form.Close()
	return answer{result.Summary, form.FormDataContentType(), body.Bytes()}, nil
}

func (s *Server) send(w http.ResponseWriter, a answer) error {
	header := w.Header()
	header.Set("Content-Type", a.mediaType)
	header.Set("Content-Length", strconv.Itoa(len(a.body)))
	header.Set("Vlmocr-Status", string(a.summary.Status))
	header.Set("Vlmocr-Pages", countPages(a.summary))
	return s.minRate.write(w, a.body)
}

// countPages writes a dictionary as RFC 9651 has it.
func countPages(summary engine.Summary) string {
	n := summary.Pages
	return fmt.Sprintf("ok=%d, blank=%d, degraded=%d, failed=%d", n[document.StatusOK], n[document.StatusBlank], n[document.StatusDegraded], n[document.StatusFailed])
}
