package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
)

const (
	fileField      = "file"
	passwordField  = "password"
	passwordHeader = "Vlmocr-Password"
	// nameHeader gives the percent-encoded name of a document that is the whole body.
	nameHeader = "X-Filename"
	// envelopeBytes is room for a form's boundaries, headers and password.
	envelopeBytes = 16 << 10
	// maxNameLength is what file systems allow.
	maxNameLength = 255
	unnamed       = "document"
)

// upload is a document in a temporary file.
type upload struct {
	path string
	size int64
	// name is the client's. It is only displayed.
	name string
}

func (u upload) remove() { removeTemp(u.path) }

func removeTemp(path string) {
	if path != "" {
		platform.RemoveTemp(path)
	}
}

// readBody passes read a body that is limited in size and must keep the minimum rate.
// read must reach its end, as net/http only notices a disconnect after that.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request, maxBytes int64, read func(io.Reader) error) error {
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= maxBytes {
		err = read(http.MaxBytesReader(w, s.minRate.body(w, r), maxBytes))
	}
	switch {
	case is[*http.MaxBytesError](err):
		return errorf(http.StatusRequestEntityTooLarge, "the file is larger than %s; split it, or ask the server's operator to raise the limit",
			humanize.IBytes(uint64(s.opts.Pipeline.Limits.FileBytes)))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errorf(http.StatusRequestTimeout, "the upload is too slow, or has stalled; send it again")
	case err == nil, is[apiError](err), is[*fs.PathError](err), is[*os.LinkError](err):
		return err
	}
	return errorf(http.StatusBadRequest, "the upload is malformed or cut short (%.100v); send it again", err)
}

// receiveFile reads a document that is the body, or a field of a form.
func (s *Server) receiveFile(w http.ResponseWriter, r *http.Request, c *conversion) error {
	limit := s.opts.Pipeline.Limits.FileBytes
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType == "multipart/form-data" {
		return s.readBody(w, r, limit+envelopeBytes, func(body io.Reader) error { return c.readForm(body, parameters["boundary"], limit) })
	}
	name := r.Header.Get(nameHeader)
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return s.readBody(w, r, limit, func(body io.Reader) error {
		if err := c.upload.save(body, limit); err != nil {
			return err
		}
		return c.upload.setName(name, mediaType)
	})
}

var errFields = errorf(http.StatusBadRequest, "a form must have one field, %q, and may have a %q; format and pages go in the query", fileField, passwordField)

func (c *conversion) readForm(body io.Reader, boundary string, limit int64) error {
	form := multipart.NewReader(body, boundary)
	for {
		part, err := form.NextPart()
		ended := err == io.EOF //nolint:errorlint // a wrapped one is a form that is cut short
		switch {
		case ended && c.upload.path != "":
			_, err = io.Copy(io.Discard, body)
			return err
		case err != nil && !ended:
		case !ended && part.FormName() == passwordField:
			var password []byte
			password, err = io.ReadAll(io.LimitReader(part, envelopeBytes))
			c.job.Password = cmp.Or(string(password), c.job.Password)
		case ended || part.FormName() != fileField || c.upload.path != "":
			err = errFields
		default:
			if err = c.upload.save(part, limit); err == nil {
				err = c.upload.setName(part.FileName(), part.Header.Get("Content-Type"))
			}
		}
		if err != nil {
			return err
		}
	}
}

// save copies the content to a temporary file, which must be removed even if it fails.
func (u *upload) save(content io.Reader, limit int64) error {
	file, err := os.CreateTemp("", "vlmocr-upload-*")
	if err != nil {
		return err
	}
	u.path = file.Name()
	u.size, err = io.Copy(file, io.LimitReader(content, limit+1))
	if err = cmp.Or(err, file.Close()); err == nil && u.size > limit {
		return &http.MaxBytesError{}
	}
	return err
}

// setName keeps the client's name for display, and gives the temporary file the extension
// by which formats without a signature are recognised.
func (u *upload) setName(name, contentType string) error {
	name = name[strings.LastIndexByte(name, '/')+1:]
	u.name = fmt.Sprintf("%.*s", maxNameLength, cmp.Or(strings.ToValidUTF8(name, "?"), unnamed))
	extension := extensionFor(name, contentType)
	if extension == "" {
		return nil
	}
	if err := os.Rename(u.path, u.path+extension); err != nil {
		return err
	}
	u.path += extension
	return nil
}

var extensions = map[string]string{
	"application/pdf": ".pdf", "message/rfc822": ".eml", "text/csv": ".csv", "text/html": ".html",
	"text/markdown": ".md", "text/plain": ".txt", "text/tab-separated-values": ".tsv",
}

// extensionFor only returns extensions from fixed lists. So it never returns .json, and an
// earlier run's JSON, which names files, is not accepted as an input.
func extensionFor(name, contentType string) string {
	if filetype.HasDocumentExtension(name) || filetype.HasTextExtension(name) {
		return strings.ToLower(path.Ext(name))
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return extensions[mediaType]
}
