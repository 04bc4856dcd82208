package input

import (
	"context"
	"math"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

// edgeTolerance, in points, allows for a page size that a scanner has rounded.
const edgeTolerance = 0.5

// soleJPEG gives the place of a JPEG that is all that the page shows, or no box.
func soleJPEG(list display.List) (box document.Box) {
	const usable = display.PlainJPEG | display.Opaque
	var page document.Box
	for i := range list {
		switch r := &list[i]; {
		case r.Kind == display.Page:
			page = r.Box()
		case r.Kind == display.Image && r.Flags&usable == usable && box.Area() == 0:
			box = r.Box()
		case r.Kind == display.Image, r.Kind == display.Shape, r.Kind == display.Rule, r.Kind == display.Run && r.Flags&display.Invisible == 0:
			return document.Box{}
		}
	}
	return document.Box{X0: box.X0 - page.X0, Y0: box.Y0 - page.Y0, X1: box.X1 - page.X0, Y1: box.Y1 - page.Y0}
}

// StoredJPEG implements encode.Source.
func (r rasterizer) StoredJPEG(ctx context.Context, v document.View) []byte {
	a, b := r.jpeg, v.Region
	if a.Area() == 0 || v.Turn != 0 || max(math.Abs(a.X0-b.X0), math.Abs(a.Y0-b.Y0), math.Abs(a.X1-b.X1), math.Abs(a.Y1-b.Y1)) > edgeTolerance {
		return nil
	}
	data, _ := r.file.doc.JPEG(ctx, r.page) // without it, the rendered picture is sent
	return data
}
