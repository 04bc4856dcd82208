package preprocess

import (
	"image"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/imaging/raster"
)

const (
	// scanWhite is the gray level of paper on a scan or a screenshot. A camera exposes it darker.
	scanWhite = 250
	// maxScanTaper is the ratio of two opposite sides up to which a sheet lies in a scanner, and
	// minScanShare the least of a scan that it covers.
	maxScanTaper, minScanShare = 1.015, 0.7
	// minDepthRatio, between the image's corners, keeps the horizon well out of it.
	minDepthRatio = 0.2
	// minLevelRatio is how level the lines must stay, relative to the best that a rotation makes them.
	minLevelRatio = 0.9
	// maxPairsOutside, of marks that look like letters, may be a desk's grain.
	maxPairsOutside = 2
	// inset, as a share of a side, keeps the sheet's dark edge out of the crop.
	inset = 0.004
)

// rectification returns the transform that shows a photographed page from straight above, and the
// part of the result to keep. It goes by the sheet's edges, or else by the lines of text.
func rectification(p raster.Plane) (m raster.Transform, keep document.Box, found bool) {
	if hasWhiteBorder(p) {
		return m, keep, false
	}
	bounds := document.Box{X1: float64(p.Width), Y1: float64(p.Height)}
	text := findLetters(raster.Components(p))
	if corners, ok := findSheet(p); ok && !isFlat(corners, bounds) {
		width, height := max(distance(corners[0], corners[1]), distance(corners[3], corners[2])), max(distance(corners[0], corners[3]), distance(corners[1], corners[2]))
		m, keep = raster.FromUnitSquare(corners).Inverse().Then(raster.Scale(width, height)), document.Box{X1: width, Y1: height}
		if isInFront(m, bounds) && text.levelness(m) >= minLevelRatio*text.levelness(text.bestRotation()) {
			if keep = keep.Grow(-inset * min(width, height)); hasTextOutside(p, m, keep) {
				keep = m.Box(bounds)
			}
			return m, keep, true
		}
	}
	if m, ok := text.perspective(); ok && isInFront(m, bounds) {
		return m, m.Box(bounds), true
	}
	return m, keep, false
}

// hasWhiteBorder samples the image's outer parts, so that a clean scan costs next to nothing.
func hasWhiteBorder(p raster.Plane) bool {
	const samples, depth = 64, 32
	white := 0
	for i := range samples {
		x, y, dx, dy := i*p.Width/samples, i*p.Height/samples, p.Width/depth, p.Height/depth
		for _, gray := range []int{p.Gray(x, dy), p.Gray(x, p.Height-1-dy), p.Gray(dx, y), p.Gray(p.Width-1-dx, y)} {
			if gray >= scanWhite {
				white++
			}
		}
	}
	return white > 3*samples
}

// isFlat reports whether a sheet lies in a scanner, or is a panel of a slide or a screenshot. No
// hand holds a camera that square.
func isFlat(c [4]raster.Point, bounds document.Box) bool {
	const maxSlope = 0.005
	top, right, bottom, left := distance(c[0], c[1]), distance(c[1], c[2]), distance(c[2], c[3]), distance(c[3], c[0])
	return max(top/bottom, bottom/top, left/right, right/left) <= maxScanTaper &&
		(top*left >= minScanShare*bounds.Area() || math.Abs(c[1].Y-c[0].Y) < maxSlope*top)
}

func isInFront(m raster.Transform, b document.Box) bool {
	depths := []float64{m.Depth(b.X0, b.Y0), m.Depth(b.X1, b.Y0), m.Depth(b.X0, b.Y1), m.Depth(b.X1, b.Y1)}
	return slices.Min(depths) >= minDepthRatio*slices.Max(depths)
}

// hasTextOutside reports whether anything beside the sheet looks like letters, so that a crop would lose it.
func hasTextOutside(p raster.Plane, m raster.Transform, sheet document.Box) bool {
	const maxSide, masked = 2000, 128
	step := (max(p.Width, p.Height) + maxSide - 1) / maxSide
	outside := raster.NewPlane(p.Width/step, p.Height/step, 1)
	for y := range outside.Height {
		row := outside.Row(y)
		for x := range row {
			row[x] = masked
			if u, v := m.Point(float64(x*step), float64(y*step)); u < sheet.X0 || u > sheet.X1 || v < sheet.Y0 || v > sheet.Y1 {
				row[x] = byte(p.Gray(x*step, y*step))
			}
		}
	}
	return ink.LetterPairs(outside.Image()) > maxPairsOutside
}

// rectified returns a photograph as seen from straight above. It is no larger than the original,
// whose size was chosen for a model's limits.
func (p *workImage) rectified(f Frame) (*workImage, Frame) {
	m, keep, found := rectification(p.Plane)
	if !found {
		return p, f
	}
	scale := min(1, math.Sqrt(float64(p.Width*p.Height)/keep.Area()), float64(max(p.Width, p.Height))/max(keep.Width(), keep.Height()))
	m = m.Then(raster.Shift(-keep.X0, -keep.Y0)).Then(raster.Scale(scale, scale))
	size := image.Pt(max(1, int(scale*keep.Width())), max(1, int(scale*keep.Height())))
	return p.warp(m, size.X, size.Y), Frame{f.FromSource.Then(m), size.X, size.Y}
}
