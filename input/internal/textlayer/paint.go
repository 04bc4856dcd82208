package textlayer

import (
	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

// paint is something that text may lie on, or under.
type paint struct {
	box   document.Box
	color uint32
	// flat says that it fills its box with that one colour, opaquely.
	flat bool
	// picture marks an image, and opaque one that hides what is under it.
	picture, opaque bool
}

const (
	// maxRuleThickness, in points, is that of a heavy table border.
	maxRuleThickness = 3.2
	// minRuleLength keeps the dots and corners of borders out of the rules.
	minRuleLength = 2
	// greyTolerance is how far the channels of a grey may differ, out of 255.
	greyTolerance = 24
)

func (b *builder) addPaint(r *display.Record) {
	box := b.box(r).Intersect(b.page)
	thickness, length := min(box.Width(), box.Height()), max(box.Width(), box.Height())
	if !(thickness >= 0) {
		return
	}
	layer := b.layer
	if r.Kind == display.Image {
		layer.Color = layer.Color || r.Flags&display.Colored != 0
		if thickness > maxRuleThickness || thickness > 0 && length > b.page.Width()*0.9 && r.Value > document.PointsPerInch {
			layer.Images = append(layer.Images, document.Image{Box: box, DPI: float64(r.Value), Photo: r.Flags&display.Lossy != 0})
			b.paints = append(b.paints, paint{box: box, picture: true, opaque: r.Flags&display.Opaque != 0})
		} else if length >= 4*maxRuleThickness {
			layer.Rules = append(layer.Rules, box) // dvips and Word draw rules as images
		}
		return
	}
	if r.Value>>24 == 0 {
		return
	}
	color := r.Value & 0xFFFFFF
	layer.Color = layer.Color || isColored(color) || r.Flags&display.Colored != 0
	filled := r.Kind == display.Rule || r.Flags&display.Filled != 0
	if filled && thickness <= maxRuleThickness && (r.Kind == display.Rule || length > 3*thickness && (r.Flags&display.Curved == 0 || length > 12*maxRuleThickness)) {
		if length >= minRuleLength && (color != 0xFFFFFF || len(b.paints) > 0) {
			layer.Rules = append(layer.Rules, box)
		}
		return
	}
	rect := r.Kind == display.Rule || r.Flags&display.Rect != 0
	layer.Shapes = append(layer.Shapes, document.Shape{Box: box, Rect: rect, Curved: r.Flags&display.Curved != 0, Filled: filled, Color: color})
	if thickness > maxRuleThickness {
		b.paints = append(b.paints, paint{box: box, color: color, flat: r.Kind == display.Shape && rect && r.Flags&display.Opaque != 0})
	}
}

func channels(color uint32) (r, g, b int) {
	return int(color >> 16 & 0xFF), int(color >> 8 & 0xFF), int(color & 0xFF)
}

func isColored(color uint32) bool {
	r, g, b := channels(color)
	return max(r, g, b)-min(r, g, b) > greyTolerance
}
