package document

import (
	"context"
	"image"
	"math"
)

// Rasterizer gives a page its pixels, on demand and on opaque white. Its
// methods are safe to call concurrently.
type Rasterizer interface {
	// ID names the page by its source's content, without rendering: equal IDs
	// and equal views give equal pictures.
	ID() (string, error)
	// Render returns an *image.Gray or an *image.RGBA.
	Render(ctx context.Context, v View) (image.Image, error)
}

// View is a region of a page at a size.
type View struct {
	Region Box
	// Turn is undone in the picture, so that text of that Turn is upright.
	Turn Turn
	// Width and Height are the picture's, in pixels. The region is stretched
	// to them.
	Width, Height int
	Gray          bool
}

// PointsPerInch converts between a page's units and a resolution.
const PointsPerInch = 72

const letterHeight = 11 * PointsPerInch

// View plans a picture of a region, upright, at no more than dpi, a scan's own
// resolution, or maxPixels in all.
func (p *Page) View(region Box, dpi float64, maxPixels int) View {
	v := View{Region: region.Intersect(p.Bounds())}
	if p.Layer != nil {
		v.Turn, v.Gray = p.Layer.Turn, !p.Layer.Color
		if p.Layer.MaxDPI > 0 {
			// Image files often state a size that is too small, so a small scan
			// may have as many pixels as a Letter page would.
			dpi = min(dpi*max(1, letterHeight/max(p.Width, p.Height)), p.Layer.MaxDPI)
		}
	}
	scale := min(dpi/PointsPerInch, math.Sqrt(float64(maxPixels)/max(1, v.Region.Area())))
	v.Width = max(1, int(math.Round(v.Region.Width()*scale)))
	v.Height = max(1, int(math.Round(v.Region.Height()*scale)))
	if v.Turn%2 == 1 {
		v.Width, v.Height = v.Height, v.Width
	}
	return v
}
