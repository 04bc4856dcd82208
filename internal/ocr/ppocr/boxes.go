package ppocr

import (
	"image"
	"math"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

// lineBox is the rotated bounding box of a text line in an image. The line is sampled directly
// from the image, with no intermediate copy.
type lineBox struct {
	// x and y are its centre.
	x, y, length, height float64
	turn                 document.Turn
	// skew is the rotation in addition to turn, in degrees clockwise.
	skew float64
}

const (
	// PaddleOCR's probability thresholds, out of 255, for a pixel and for the mean over a box.
	pixelThreshold, boxThreshold = 51, 115
	// minKernelSize is in pixels. A smaller component is noise.
	minKernelSize = 3
	// minAspect is the aspect ratio from which a box shows its line's direction.
	minAspect = 1.5
	// maxCharAspect is the largest ratio of height to width for a single upright character.
	maxCharAspect = 3
	// minSkewAspect is the aspect ratio from which a box's angle reflects skew, not the shapes
	// of its letters.
	minSkewAspect = 4
)

// cropSize is the resolution at which a line is recognized.
type cropSize struct {
	// height is in pixels. The line's box reaches trim pixels beyond it, above and below.
	height, trim int
	// scale is the width relative to that at fullSize.
	scale float64
}

var (
	// fullSize is what the recognizers were trained on.
	fullSize = cropSize{height: lineHeight, scale: 1}
	// quickSize costs about 0.65 as much. Height matters little to accuracy, but at a scale of 0.8
	// close print loses spaces and doubled letters.
	quickSize = cropSize{height: 32, trim: 2, scale: 0.9}
)

// toCrop maps image coordinates to those of the line's crop, which is upright.
func (b lineBox) toCrop(size cropSize) raster.Transform {
	width := float64(b.width(size))
	return raster.Shift(-b.x, -b.y).Then(raster.Rotation(-90*float64(b.turn) - b.skew)).
		Then(raster.Scale(width/b.length, float64(size.height+2*size.trim)/b.height)).Then(raster.Shift(width/2, float64(size.height)/2))
}

// width returns the width of the line's crop.
func (b lineBox) width(size cropSize) int {
	return min(max(1, int(size.scale*b.length*lineHeight/b.height)), maxWidth)
}

// bounds returns the upright bounding box of the line in the image.
func (b lineBox) bounds() document.Box {
	return b.toCrop(fullSize).Inverse().Box(document.Box{X1: float64(b.width(fullSize)), Y1: lineHeight})
}

// findLineBoxes fits a box to each connected component of the probability map, which it overwrites.
func findLineBoxes(probMap raster.Plane, border, merge float64) []lineBox {
	var components [][]image.Point
	var boxes []lineBox
	for y := range probMap.Height {
		for x, p := range probMap.Row(y) {
			if p < pixelThreshold {
				continue
			}
			component, sum := floodFill(probMap, image.Pt(x, y))
			if b := fitLineBox(component, 0); sum >= boxThreshold*len(component) && max(b.length, b.height) >= minKernelSize && min(b.length, b.height) >= minKernelSize-1 {
				components, boxes = append(components, component), append(boxes, fitLineBox(component, border))
			}
		}
	}
	groups := geometry.Group(groupCollinear(boxes, merge, probMap), components)
	boxes = boxes[:0]
	for _, group := range groups {
		for _, more := range group[1:] {
			group[0] = append(group[0], more...)
		}
		boxes = append(boxes, fitLineBox(group[0], border))
	}
	return boxes
}

func floodFill(probMap raster.Plane, start image.Point) (component []image.Point, sum int) {
	visit := func(x, y int) {
		if x >= 0 && y >= 0 && x < probMap.Width && y < probMap.Height && probMap.Pix[y*probMap.Stride+x] >= pixelThreshold {
			component, sum = append(component, image.Pt(x, y)), sum+int(probMap.Pix[y*probMap.Stride+x])
			probMap.Pix[y*probMap.Stride+x] = 0
		}
	}
	visit(start.X, start.Y)
	for i := 0; i < len(component); i++ {
		p := component[i]
		visit(p.X-1, p.Y)
		visit(p.X+1, p.Y)
		visit(p.X, p.Y-1)
		visit(p.X, p.Y+1)
	}
	return component, sum
}

// fitLineBox fits a rectangle along a component's principal axis, and adds the border.
func fitLineBox(component []image.Point, border float64) lineBox {
	var x, y, xx, xy, yy float64
	n := float64(len(component))
	for _, p := range component {
		x, y = x+float64(p.X)/n, y+float64(p.Y)/n
	}
	for _, p := range component {
		dx, dy := float64(p.X)-x, float64(p.Y)-y
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	var b lineBox
	spread := math.Hypot(xx-yy, 2*xy)
	if major, minor := xx+yy+spread, xx+yy-spread; major > minSkewAspect*minSkewAspect*minor {
		axis := math.Atan2(2*xy, xx-yy) * 90 / math.Pi
		b.skew = axis - 90*math.Round(axis/90)
	}
	deskew := raster.Rotation(-b.skew)
	box := document.Box{X0: math.Inf(1), Y0: math.Inf(1), X1: math.Inf(-1), Y1: math.Inf(-1)}
	for _, p := range component {
		x, y := deskew.Point(float64(p.X)+0.5, float64(p.Y)+0.5)
		box = document.Box{X0: min(box.X0, x), Y0: min(box.Y0, y), X1: max(box.X1, x), Y1: max(box.Y1, y)}
	}
	box = box.Grow(0.5)
	box = box.Grow(border * box.Area() / (box.Width() + box.Height()))
	b.x, b.y = deskew.Inverse().Point(box.CenterX(), box.CenterY())
	if b.length, b.height = box.Width(), box.Height(); b.height >= minAspect*b.length {
		b.length, b.height, b.turn = b.height, b.length, 1
	}
	return b
}

// groupCollinear groups the boxes that are parts of the same line.
func groupCollinear(boxes []lineBox, merge float64, probMap raster.Plane) geometry.Sets {
	const maxOffset, maxHeightRatio = 0.2, 1.35 // in line heights
	boxOf := func(i int) document.Box { return boxes[i].bounds() }
	index := geometry.NewIndex(document.Box{X1: float64(probMap.Width), Y1: float64(probMap.Height)}, len(boxes), boxOf)
	sets := geometry.NewSets(len(boxes))
	for i, a := range boxes {
		along := raster.Shift(-a.x, -a.y).Then(raster.Rotation(-90*float64(a.turn) - a.skew))
		for j := range index.Touching(boxOf(i).Grow(merge * a.height)) {
			b := boxes[j]
			x, y := along.Point(b.x, b.y)
			if b.turn == a.turn && b.length <= a.length && math.Abs(y) < maxOffset*a.height &&
				max(a.height, b.height) < maxHeightRatio*min(a.height, b.height) && math.Abs(x)-(a.length+b.length)/2 < merge*a.height {
				sets.Join(i, j)
			}
		}
	}
	return sets
}
