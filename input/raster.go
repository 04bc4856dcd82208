package input

import (
	"context"
	"errors"
	"fmt"
	"image"

	"vlmocr/document"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/problem"
)

// rasterizer renders one page of a file.
type rasterizer struct {
	file *mupdfReader
	page int
	// jpeg is where a JPEG lies that is all that the page shows.
	jpeg document.Box
}

func (r rasterizer) ID() (string, error) {
	hash, err := r.file.hash()
	return fmt.Sprintf("%s/%d", hash, r.page), err
}

func (r rasterizer) Render(ctx context.Context, v document.View) (image.Image, error) {
	if v.Region.Area() == 0 {
		return nil, errors.New("cannot render an empty region")
	}
	img, warnings, err := r.file.doc.Render(ctx, r.page, mupdf.Picture{Matrix: matrix(v), Width: v.Width, Height: v.Height, Gray: v.Gray})
	if err != nil {
		return nil, r.file.describePageError(err)
	}
	if r.file.noEndMarker && warnings.Contain("premature end") {
		return nil, errTruncated
	}
	if warnings.LostContent() && isWhite(img) {
		// A picture that could not be decoded must not pass for a blank page.
		return nil, problem.Damaged.Errorf("the page's picture is damaged; fetch or export the file again")
	}
	return img, nil
}

// matrix maps the view's region, turned upright, onto its pixels.
func matrix(v document.View) [6]float64 {
	r, w, h := v.Region, float64(v.Width), float64(v.Height)
	switch v.Turn % 4 {
	case 1:
		sx, sy := w/r.Height(), h/r.Width()
		return [6]float64{0, -sy, sx, 0, -r.Y0 * sx, r.X1 * sy}
	case 2:
		sx, sy := w/r.Width(), h/r.Height()
		return [6]float64{-sx, 0, 0, -sy, r.X1 * sx, r.Y1 * sy}
	case 3:
		sx, sy := w/r.Height(), h/r.Width()
		return [6]float64{0, sy, -sx, 0, r.Y1 * sx, -r.X0 * sy}
	}
	sx, sy := w/r.Width(), h/r.Height()
	return [6]float64{sx, 0, 0, sy, -r.X0 * sx, -r.Y0 * sy}
}

func isWhite(img image.Image) bool {
	var pixels []byte
	switch img := img.(type) {
	case *image.Gray:
		pixels = img.Pix
	case *image.RGBA:
		pixels = img.Pix
	}
	for _, p := range pixels {
		if p != 0xFF {
			return false
		}
	}
	return true
}
