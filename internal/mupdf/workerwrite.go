package mupdf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"vlmocr/internal/mupdf/display"
)

// write is the worker's side of a [Writer].
func (h *workerDocument) write(req request, resp *response) (err error) {
	switch {
	case req.Op == opBeginPDF:
		if h.pdf, err = h.BeginPDF(string(h.source.Password)); err == nil {
			resp.Source = h.pdf.Source
		}
	case h.pdf == nil:
		err = fmt.Errorf("the worker can't do the operation %q", req.Op)
	case req.Op == opCopyPage:
		err = h.pdf.CopyPage(req.Page-1, req.MaxPixels)
	case req.Op == opAddFont:
		err = h.addFont(req.payload)
	case req.Op == opRemoveOCR:
		resp.Removed, err = h.removeOCR(req.Page - 1)
	case req.Op == opAddText:
		err = h.pdf.AddText(req.Page-1, h.font, req.payload)
	case req.Op == opSavePDF:
		err = h.pdf.Save(string(req.payload))
	default:
		err = fmt.Errorf("the worker doesn't know the operation %q", req.Op)
	}
	return err
}

func (h *workerDocument) addFont(encoded []byte) (err error) {
	var objects []Object
	if err := json.Unmarshal(encoded, &objects); err != nil {
		return err
	}
	var references []string
	for i, object := range objects {
		if h.font, err = h.pdf.AddObject(strings.NewReplacer(references...).Replace(object.Dictionary), object.Stream); err != nil {
			return err
		}
		references = append(references, fmt.Sprintf("{%d}", i), fmt.Sprintf("%d 0 R", h.font))
	}
	return nil
}

// removeOCR compares the page's pixels before and after, because MuPDF writes all of its
// contents anew, and because text that is drawn before a picture may still show.
func (h *workerDocument) removeOCR(page int) (removed bool, _ error) {
	before, err := h.thumbnail(page)
	if err != nil {
		return false, err
	}
	for _, underPicture := range []bool{true, false} {
		if h.pdf.RemoveText(page, underPicture) == nil {
			if after, err := h.thumbnail(page); err == nil && bytes.Equal(before, after) {
				return true, nil
			}
		}
		if err := h.pdf.RestoreText(page); err != nil {
			return false, err
		}
	}
	return false, nil
}

// thumbnailSide, in pixels, shows the smallest print.
const thumbnailSide = 800

func (h *workerDocument) thumbnail(page int) ([]byte, error) {
	records, err := h.Read(page, 0, 0)
	if err != nil {
		return nil, err
	}
	bounds := display.Parse(records)[0].Box()
	matrix := [6]float64{0: thumbnailSide / max(bounds.Width(), 1), 3: thumbnailSide / max(bounds.Height(), 1)}
	pixels := make([]byte, thumbnailSide*thumbnailSide)
	return pixels, h.Render(page, matrix, thumbnailSide, thumbnailSide, true, pixels)
}
