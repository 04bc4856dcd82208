package raster

import (
	"image"
	"image/draw"
	"math"
)

// Plane is a view of an image's bytes, with the origin at the top left.
type Plane struct {
	Pix                             []byte
	Width, Height, Stride, Channels int
}

// PlaneOf shares the memory of a gray or RGBA image. Any other type is copied onto a white background.
func PlaneOf(img image.Image) Plane {
	size := img.Bounds().Size()
	switch img := img.(type) {
	case *image.Gray:
		return Plane{img.Pix, size.X, size.Y, img.Stride, 1}
	case *image.RGBA:
		return Plane{img.Pix, size.X, size.Y, img.Stride, 4}
	}
	flat := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, img.Bounds().Min, draw.Over)
	return PlaneOf(flat)
}

// NewPlane returns a black plane.
func NewPlane(width, height, channels int) Plane {
	return Plane{make([]byte, width*height*channels), width, height, width * channels, channels}
}

// Image returns an image that shares the plane's memory.
func (p Plane) Image() image.Image {
	bounds := image.Rect(0, 0, p.Width, p.Height)
	if p.Channels == 1 {
		return &image.Gray{Pix: p.Pix, Stride: p.Stride, Rect: bounds}
	}
	return &image.RGBA{Pix: p.Pix, Stride: p.Stride, Rect: bounds}
}

// Row returns the bytes of one row.
func (p Plane) Row(y int) []byte { return p.Pix[y*p.Stride:][:p.Width*p.Channels] }

// Gray returns a pixel's gray level. For colour it uses green, which carries most of the luminance.
func (p Plane) Gray(x, y int) int { return int(p.Pix[y*p.Stride+x*p.Channels+p.Channels/4]) }

// Histogram counts the gray levels in a sample of the pixels. total is the sample's size.
func (p Plane) Histogram() (counts [256]int, total int) {
	const step = 3 // odd, to avoid aliasing with a dither pattern
	for y := 0; y < p.Height; y += step {
		for x := 0; x < p.Width; x += step {
			counts[p.Gray(x, y)]++
			total++
		}
	}
	return counts, total
}

// Percentile returns the gray level that the given fraction of a histogram's pixels don't exceed.
func Percentile(counts *[256]int, total int, fraction float64) int {
	seen := 0
	for gray, n := range counts {
		if seen += n; n > 0 && float64(seen) >= fraction*float64(total) {
			return gray
		}
	}
	return math.MaxUint8
}

// maxSamples, per pixel and axis, limits the cost of heavy downscaling.
const maxSamples = 8

// Samples returns how many samples [Warp] averages across and down each pixel, for an affine transform.
func Samples(toSrc Transform) (nx, ny int) {
	samples := func(dx, dy float64) int { return min(max(int(math.Hypot(dx, dy)+0.5), 1), maxSamples) }
	return samples(toSrc.A, toSrc.C), samples(toSrc.B, toSrc.D)
}

// Warp resamples src into dst through toDst, and uses the gray level fill outside src. It
// averages when downscaling, so that thin strokes survive.
func Warp(dst, src Plane, toDst Transform, fill byte) {
	toSrc := toDst.Inverse()
	nx, ny := Samples(toSrc.Near(float64(dst.Width)/2, float64(dst.Height)/2))
	// Over perspectiveSpan pixels, samples are evenly spaced to within a tenth of a pixel.
	const perspectiveSpan = 16
	span := dst.Width
	if !toSrc.IsAffine() {
		span = perspectiveSpan
	}
	sums := make([]int32, dst.Width*dst.Channels)
	for y := range dst.Height {
		clear(sums)
		for j := range ny {
			dy := float64(y) + (float64(j)+0.5)/float64(ny)
			for x := 0; x < dst.Width; x += span {
				m := toSrc.Near(float64(x+span/2), dy)
				for i := range nx {
					sx, sy := m.Point(float64(x)+(float64(i)+0.5)/float64(nx), dy)
					addRow(sums[x*dst.Channels:min(x+span, dst.Width)*dst.Channels], src, sx, sy, m.A, m.C, fill)
				}
			}
		}
		n, row := int32(nx*ny), dst.Row(y)
		for i, sum := range sums {
			row[i] = byte((sum + n/2) / n)
		}
	}
}

// addRow adds bilinear samples of src along a line to sums, in fixed-point arithmetic.
func addRow(sums []int32, src Plane, x, y, dx, dy float64, fill byte) {
	const one, half = 1 << 24, 1 << 23
	fixed := func(v float64) int { return int(math.Round(v * one)) }
	fx, fy, stepX, stepY := fixed(x)-half, fixed(y)-half, fixed(dx), fixed(dy)
	lastX, lastY, channels := (src.Width-1)*one, (src.Height-1)*one, src.Channels
	for i := 0; i < len(sums); i, fx, fy = i+channels, fx+stepX, fy+stepY {
		px, py, right, down := fx, fy, channels, src.Stride
		if px < 0 || py < 0 || px >= lastX || py >= lastY {
			if px < -half || py < -half || px > lastX+half || py > lastY+half {
				for c := range channels {
					sums[i+c] += int32(fill)
				}
				if channels == 4 {
					sums[i+3] += int32(math.MaxUint8 - fill)
				}
				continue
			}
			px, py = min(max(px, 0), lastX), min(max(py, 0), lastY)
			if px == lastX {
				right = 0
			}
			if py == lastY {
				down = 0
			}
		}
		at, wx, wy := py>>24*src.Stride+px>>24*channels, px>>16&0xFF, py>>16&0xFF
		for c := range channels {
			p := src.Pix[at+c:]
			top := int(p[0])*(256-wx) + int(p[right])*wx
			bottom := int(p[down])*(256-wx) + int(p[down+right])*wx
			sums[i+c] += int32((top*(256-wy) + bottom*wy + 1<<15) >> 16)
		}
	}
}

// ToCoverage converts a grayscale image of text, dark on light or light on dark, in place to
// ink coverage from 0 to 255. It reports whether there is any ink.
func ToCoverage(p Plane) bool {
	var counts, border [256]int
	for y := range p.Height {
		for _, gray := range p.Row(y) {
			counts[gray]++
		}
	}
	for _, y := range []int{0, p.Height / 16, p.Height - 1 - p.Height/16, p.Height - 1} {
		for _, gray := range p.Row(y) {
			border[gray]++
		}
	}
	const outliers = 0.02 // the fraction of pixels ignored at each end of the histogram
	total := p.Width * p.Height
	ink, background := Percentile(&counts, total, outliers), Percentile(&counts, total, 1-outliers)
	if background-ink < minContrast/2 {
		return false
	}
	// The text is light on dark if both the border and the whole image are mostly dark.
	if middle := (ink + background) / 2; Percentile(&border, 4*p.Width, 0.5) < middle && Percentile(&counts, total, 0.5) < middle {
		ink, background = background, ink
	}
	var table [256]byte
	for gray := range table {
		table[gray] = byte(min(max((gray-background)*math.MaxUint8/(ink-background), 0), math.MaxUint8))
	}
	for y := range p.Height {
		row := p.Row(y)
		for x, gray := range row {
			row[x] = table[gray]
		}
	}
	return true
}
