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
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	fileField = "file"
	// envelopeBytes is room for a form's boundaries and headers.
	envelopeBytes = 16 << 10
	// maxNameLength is what file systems allow.
	maxNameLength = 255
	unnamed       = "document"
)

// upload is a document in a temporary file.
type upload struct {
	path string
	// name is the client's. It is only ever shown.
	name string
}

func (u upload) remove() {
	if u.path != "" {
		_ = os.Remove(u.path)
	}
}

// receive reads the request's body to its end, after which a hang-up cancels its context.
func (s *Server) receive(w http.ResponseWriter, r *http.Request) (u upload, err error) {
	limit := s.opts.Pipeline.Limits.FileBytes
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	isForm, bodyLimit := mediaType == "multipart/form-data", limit
	if isForm {
		bodyLimit += envelopeBytes
	}
	body := http.MaxBytesReader(w, s.minRate.body(w, r), bodyLimit)
	switch {
	case r.ContentLength > bodyLimit:
		err = &http.MaxBytesError{}
	case isForm:
		u, err = spoolForm(body, parameters["boundary"], limit)
	default:
		u, err = spool(body, "", limit)
	}
	if err != nil {
		u.remove()
		return upload{}, explainUpload(err, limit)
	}
	return u, nil
}

var errFields = errorf(http.StatusBadRequest, "a form must have one field, %q; format and pages go in the query", fileField)

// spoolForm may return a file to remove beside an error, as spool may.
func spoolForm(body io.Reader, boundary string, limit int64) (u upload, err error) {
	form := multipart.NewReader(body, boundary)
	for {
		part, err := form.NextPart()
		ended := err == io.EOF //nolint:errorlint // a wrapped one is a form that is cut short
		switch {
		case ended && u.path != "":
			_, err = io.Copy(io.Discard, body)
			return u, err
		case err != nil && !ended:
			return u, err
		case ended || part.FormName() != fileField || u.path != "":
			return u, errFields
		}
		if u, err = spool(part, part.FileName(), limit); err != nil {
			return u, err
		}
	}
}

func spool(content io.Reader, name string, limit int64) (upload, error) {
	// No part of the path is the client's. So it never ends in .json, and an earlier
	// run's JSON, which names files, is not taken for an input.
	pattern := "vlmocr-upload-*"
	if strings.EqualFold(filepath.Ext(name), ".pdf") {
		pattern += ".pdf" // which has a failed download's error page refused
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return upload{}, err
	}
	size, err := io.Copy(file, io.LimitReader(content, limit+1))
	if err = cmp.Or(err, file.Close()); err == nil && size > limit {
		err = &http.MaxBytesError{}
	}
	return upload{file.Name(), fmt.Sprintf("%.*s", maxNameLength, cmp.Or(strings.ToValidUTF8(name, "?"), unnamed))}, err
}

func explainUpload(err error, limit int64) error {
	switch {
	case is[*http.MaxBytesError](err):
		return errorf(http.StatusRequestEntityTooLarge, "the file is larger than %s; split it, or raise the server's --file-size-limit", humanize.IBytes(uint64(limit)))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errorf(http.StatusRequestTimeout, "the upload is too slow, or has stalled; send it again")
	case is[apiError](err), is[*fs.PathError](err):
		return err
	}
	return errorf(http.StatusBadRequest, "the upload is malformed or cut short (%.100v); send it again", err)
}
