package server

import (
	"encoding/base64"
	"io"
	"net/http"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/server/mistral"
	"vlmocr/output"
)

// mistralProtocol is Mistral's OCR API, for documents that come as data URLs.
func (s *Server) mistralProtocol() protocol {
	return protocol{contentParameters, func(w http.ResponseWriter, r *http.Request, c *conversion) error {
		limit := s.opts.Pipeline.Limits.FileBytes
		// Twice the encoded size leaves room for JSON's escapes and for line breaks.
		maxBytes := 2*int64(base64.StdEncoding.EncodedLen(int(limit))) + mistral.MaxOptionBytes
		var request mistral.Request
		err := s.readBody(w, r, maxBytes, func(body io.Reader) (err error) {
			request, err = mistral.ReadRequest(body, func(content io.Reader) error { return c.upload.save(content, limit) })
			if is[mistral.RequestError](err) {
				return errorf(http.StatusBadRequest, "%v", err)
			} else if err != nil {
				return err
			}
			return c.upload.setName(request.Document.Name, request.MediaType)
		})
		if err != nil {
			return err
		}
		if request.Pages != "" {
			if c.job.Pages, err = engine.ParsePages(string(request.Pages)); err != nil {
				return errorf(http.StatusBadRequest, "pages: %v", err)
			}
		}
		opts := c.job.Output
		opts.Formats, opts.Images = []output.Format{output.Markdown}, output.ImagesNone
		if request.IncludeImages {
			opts.Images = output.ImagesEmbed
		}
		c.encode = func(out *resultWriter, doc *document.Document) error {
			return out.addJSON(mistral.NewResponse(request, doc, *opts, c.upload.size))
		}
		return nil
	}}
}
