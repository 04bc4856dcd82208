package server

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"os"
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
	output.PDF:      "application/pdf",
	output.XLSX:     "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	output.CSV:      "text/csv; charset=utf-8",
}

// result is a converted document in a temporary file. It is complete before its first
// byte is sent, so that the status and headers are true, and a slow client holds no memory.
type result struct {
	name, path string
	summary    engine.Summary
	parts      []part
	size       int64
	// asForm says that several formats are asked for, though the PDF may be missing.
	asForm bool
}

// part is the range of a result's file that holds one format.
type part struct {
	format       output.Format
	offset, size int64
}

func (r result) remove() { removeTemp(r.path) }

// resultWriter appends parts to a result.
type resultWriter struct {
	result
	file    *os.File
	pdfSize int64
}

// writeResult has convert make the document, and encodes that. The engine writes any PDF
// itself, at the start of the file.
func writeResult(convert func(pdf io.Writer) (engine.Result, error), encode func(*resultWriter, *document.Document) error) (result, error) {
	file, err := os.CreateTemp("", "vlmocr-result-*")
	if err != nil {
		return result{}, err
	}
	out := resultWriter{result: result{path: file.Name()}, file: file}
	done, err := convert(file)
	if err == nil {
		out.name, out.summary = done.Document.Name, done.Summary
		out.pdfSize, err = file.Seek(0, io.SeekCurrent)
	}
	if out.size = out.pdfSize; err == nil {
		err = encode(&out, done.Document)
	}
	if err := cmp.Or(err, file.Close()); err != nil {
		out.remove()
		return result{}, err
	}
	return out.result, nil
}

// writeBufferBytes batches a template's many small writes.
const writeBufferBytes = 64 << 10

func (out *resultWriter) add(format output.Format, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(out.file, writeBufferBytes)
	if err := cmp.Or(write(buffered), buffered.Flush()); err != nil {
		return err
	}
	end, err := out.file.Seek(0, io.SeekCurrent)
	out.parts, out.size = append(out.parts, part{format, out.size, end - out.size}), end
	return err
}

func (out *resultWriter) addFormats(doc *document.Document, opts output.Options) error {
	out.asForm = len(opts.Formats) > 1
	for _, format := range opts.Formats {
		if format == output.PDF {
			if out.summary.NoPDF == "" {
				out.parts = append(out.parts, part{format, 0, out.pdfSize})
			}
		} else if err := out.add(format, func(w io.Writer) error { return output.EncodeTo(w, doc, format, opts) }); err != nil {
			return err
		}
	}
	return nil
}

func (out *resultWriter) addJSON(value any) error {
	return out.add(output.JSON, func(w io.Writer) error { return encodeJSON(w, value) })
}

func encodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// body returns one part as it is, and several as a form, which browsers can parse.
func (r result) body(file io.ReaderAt) (body io.Reader, mediaType string, size int64) {
	if len(r.parts) == 1 && !r.asForm {
		p := r.parts[0]
		return io.NewSectionReader(file, p.offset, p.size), mediaTypes[p.format], p.size
	}
	var (
		readers  []io.Reader
		envelope bytes.Buffer
	)
	flushEnvelope := func() {
		readers, size = append(readers, bytes.NewReader(bytes.Clone(envelope.Bytes()))), size+int64(envelope.Len())
		envelope.Reset()
	}
	form := multipart.NewWriter(&envelope) // writes to a buffer can't fail
	for _, p := range r.parts {
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(string(p.format), unnamed+p.format.Extension())},
			"Content-Type":        {mediaTypes[p.format]},
		})
		flushEnvelope()
		readers, size = append(readers, io.NewSectionReader(file, p.offset, p.size)), size+p.size
	}
	_ = form.Close()
	flushEnvelope()
	return io.MultiReader(readers...), form.FormDataContentType(), size
}

func (s *Server) sendResult(w http.ResponseWriter, r *http.Request, converted result) error {
	file, err := os.Open(converted.path)
	if err != nil {
		return err
	}
	defer file.Close()
	body, mediaType, size := converted.body(file)
	header := w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	header.Set("Vlmocr-Status", string(converted.summary.Status))
	header.Set("Vlmocr-Pages", countPages(converted.summary))
	if cause := converted.summary.NoPDF; cause != "" {
		header.Set("Vlmocr-No-Pdf", cause)
	}
	for _, note := range converted.summary.Notes {
		header.Add("Vlmocr-Note", note)
	}
	if err := s.minRate.write(w, body); err != nil {
		s.opts.Log(slog.LevelWarn, fmt.Sprintf("%s: %s: the client did not read the response: %v", r.RemoteAddr, converted.name, err), "client", r.RemoteAddr, "name", converted.name)
	}
	return nil
}

// sendJSON sends a small value, and reports whether the client read it.
func (s *Server) sendJSON(w http.ResponseWriter, status int, value any) bool {
	var body bytes.Buffer
	_ = encodeJSON(&body, value) // strings and numbers always marshal
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	w.WriteHeader(status)
	return s.minRate.write(w, &body) == nil
}

// countPages formats the counts as an RFC 9651 dictionary.
func countPages(summary engine.Summary) string {
	n := summary.Pages
	return fmt.Sprintf("ok=%d, blank=%d, degraded=%d, failed=%d", n[document.StatusOK], n[document.StatusBlank], n[document.StatusDegraded], n[document.StatusFailed])
}
