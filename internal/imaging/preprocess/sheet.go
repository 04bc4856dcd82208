package preprocess

import (
	"cmp"
	"image"
	"math"
	"slices"

	"vlmocr/internal/imaging/raster"
)

const (
	// thumbnailSide places a sheet's edges to about a tenth of a degree.
	thumbnailSide = 480
	// minDeskContrast, in gray levels, is more than uneven light makes across a sheet.
	minDeskContrast = 30
	// A sheet covers from minSheetShare to maxSheetShare of a photograph.
	minSheetShare, maxSheetShare = 0.12, 0.95
	// edgeTolerance, in the thumbnail's pixels, allows for paper that doesn't lie quite flat.
	edgeTolerance = 3
	// minEdgeShare of each side must be seen. The rest may be out of the frame or under a thumb.
	minEdgeShare = 0.5
)

// findSheet returns the corners, clockwise from the top left, of a light sheet on a darker ground.
func findSheet(p raster.Plane) (corners [4]raster.Point, found bool) {
	step := (max(p.Width, p.Height) + thumbnailSide - 1) / thumbnailSide
	small := raster.NewPlane(p.Width/step, p.Height/step, 1)
	for y := range small.Height {
		for x := range small.Width {
			small.Pix[y*small.Stride+x] = byte(p.Gray(x*step+step/2, y*step+step/2))
		}
	}
	threshold, contrast := otsu(small)
	if contrast < minDeskContrast || hasLightEdges(small, threshold) {
		return corners, false
	}
	outline, area := outlineOfLargest(small, threshold)
	if share := float64(area) / float64(len(small.Pix)); share < minSheetShare || share > maxSheetShare {
		return corners, false
	}
	var sides []side
	for range corners {
		s, rest := takeLongestSide(outline)
		if s.support < minEdgeShare*math.Sqrt(float64(area))/2 {
			return corners, false
		}
		sides, outline = append(sides, s), rest
	}
	if corners, found = cornersOf(sides, float64(area)); found {
		for i, c := range corners {
			corners[i] = raster.Point{X: c.X * float64(step), Y: c.Y * float64(step)}
		}
	}
	return corners, found
}

// hasLightEdges reports whether the paper reaches nearly all of the image's border, as on a scan.
func hasLightEdges(p raster.Plane, threshold byte) bool {
	const maxDarkShare = 0.1
	dark := 0
	count := func(grays ...int) {
		for _, gray := range grays {
			if gray <= int(threshold) {
				dark++
			}
		}
	}
	for x := range p.Width {
		count(p.Gray(x, 0), p.Gray(x, p.Height-1))
	}
	for y := range p.Height {
		count(p.Gray(0, y), p.Gray(p.Width-1, y))
	}
	return float64(dark) <= maxDarkShare*float64(2*(p.Width+p.Height))
}

// otsu returns the highest gray level of the darker of two classes, and the distance between their means.
func otsu(p raster.Plane) (threshold byte, contrast float64) {
	counts, total := p.Histogram()
	var sum, darkSum, dark, best float64
	for gray, n := range counts {
		sum += float64(gray * n)
	}
	for gray, n := range counts {
		dark, darkSum = dark+float64(n), darkSum+float64(gray*n)
		if light := float64(total) - dark; dark > 0 && light > 0 {
			if distance := (sum-darkSum)/light - darkSum/dark; dark*light*distance*distance > best {
				best, threshold, contrast = dark*light*distance*distance, byte(gray), distance
			}
		}
	}
	return threshold, contrast
}

// outlineOfLargest returns the outermost points, in each row and column, of the largest light
// region, and the area between them. Points on the image's border are no edge, and are left out.
func outlineOfLargest(p raster.Plane, threshold byte) (outline []raster.Point, area int) {
	var largest []image.Point
	seen := make([]bool, len(p.Pix))
	for start := range p.Pix {
		var region []image.Point
		visit := func(x, y int) {
			if at := y*p.Stride + x; x >= 0 && y >= 0 && x < p.Width && y < p.Height && !seen[at] && p.Pix[at] > threshold {
				seen[at], region = true, append(region, image.Pt(x, y))
			}
		}
		visit(start%p.Stride, start/p.Stride)
		for i := 0; i < len(region); i++ {
			q := region[i]
			visit(q.X-1, q.Y)
			visit(q.X+1, q.Y)
			visit(q.X, q.Y-1)
			visit(q.X, q.Y+1)
		}
		if len(region) > len(largest) {
			largest = region
		}
	}
	rows, columns := make([]image.Rectangle, p.Height), make([]image.Rectangle, p.Width)
	for _, q := range largest {
		pixel := image.Rectangle{q, q.Add(image.Pt(1, 1))}
		rows[q.Y], columns[q.X] = rows[q.Y].Union(pixel), columns[q.X].Union(pixel)
	}
	add := func(x, y float64) {
		if x > 0 && y > 0 && x < float64(p.Width) && y < float64(p.Height) {
			outline = append(outline, raster.Point{X: x, Y: y})
		}
	}
	for y, r := range rows {
		area += r.Dx()
		add(float64(r.Min.X), float64(y)+0.5)
		add(float64(r.Max.X), float64(y)+0.5)
	}
	for x, r := range columns {
		add(float64(x)+0.5, float64(r.Min.Y))
		add(float64(x)+0.5, float64(r.Max.Y))
	}
	return outline, area
}

// side is a straight part of an outline.
type side struct {
	// middle is on it, and along is its direction, of length 1.
	middle, along raster.Point
	// support is the length over which it was seen.
	support float64
}

func (s side) distance(p raster.Point) float64 {
	return math.Abs((p.X-s.middle.X)*s.along.Y - (p.Y-s.middle.Y)*s.along.X)
}

// takeLongestSide finds the line through most of the points with a Hough transform, fits it to
// them, and returns the other points.
func takeLongestSide(points []raster.Point) (s side, rest []raster.Point) {
	const angles, offset = 180, 2 * thumbnailSide / edgeTolerance
	most := 0
	for degrees := range angles {
		var votes [2 * offset]int
		sin, cos := math.Sincos(float64(degrees) * math.Pi / angles)
		for _, p := range points {
			bin := int((p.Y*cos-p.X*sin)/edgeTolerance + offset)
			if votes[bin]++; votes[bin] > most {
				most, s = votes[bin], side{middle: p, along: raster.Point{X: cos, Y: sin}}
			}
		}
	}
	for _, tolerance := range []float64{2 * edgeTolerance, edgeTolerance, edgeTolerance} {
		s = fitSide(slices.DeleteFunc(slices.Clone(points), func(p raster.Point) bool { return s.distance(p) > tolerance }))
	}
	return s, slices.DeleteFunc(points, func(p raster.Point) bool { return s.distance(p) <= 2*edgeTolerance })
}

// fitSide returns the points' principal axis.
func fitSide(points []raster.Point) (s side) {
	n := float64(len(points))
	for _, p := range points {
		s.middle.X, s.middle.Y = s.middle.X+p.X/n, s.middle.Y+p.Y/n
	}
	var xx, xy, yy float64
	for _, p := range points {
		dx, dy := p.X-s.middle.X, p.Y-s.middle.Y
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	s.along.Y, s.along.X = math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	// A line has a point for each row and each column that it crosses.
	s.support = n / (math.Abs(s.along.X) + math.Abs(s.along.Y))
	return s
}

// cornersOf intersects four sides, and checks that they enclose the given area and little else.
func cornersOf(sides []side, area float64) (corners [4]raster.Point, ok bool) {
	// Corners are of 45° at the least, and part of the sheet may be out of the frame.
	const minSine, minAreaRatio, maxAreaRatio = 0.7, 0.97, 1.25
	var centre raster.Point
	for _, s := range sides {
		centre.X, centre.Y = centre.X+s.middle.X/4, centre.Y+s.middle.Y/4
	}
	// Clockwise, from the side that is nearest to the left.
	bearing := func(s side) float64 {
		return math.Mod(math.Atan2(s.middle.Y-centre.Y, s.middle.X-centre.X)+1.25*math.Pi, 2*math.Pi)
	}
	slices.SortFunc(sides, func(a, b side) int { return cmp.Compare(bearing(a), bearing(b)) })
	for i, a := range sides {
		b := sides[(i+1)%4]
		sine := a.along.X*b.along.Y - a.along.Y*b.along.X
		if math.Abs(sine) < minSine {
			return corners, false
		}
		t := ((b.middle.X-a.middle.X)*b.along.Y - (b.middle.Y-a.middle.Y)*b.along.X) / sine
		corners[i] = raster.Point{X: a.middle.X + t*a.along.X, Y: a.middle.Y + t*a.along.Y}
	}
	enclosed := 0.0
	for i, a := range corners {
		b := corners[(i+1)%4]
		if enclosed += (a.X*b.Y - b.X*a.Y) / 2; sides[(i+1)%4].support < minEdgeShare*distance(a, b) {
			return corners, false
		}
	}
	return corners, enclosed >= minAreaRatio*area && enclosed <= maxAreaRatio*area
}

func distance(a, b raster.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }
