package ppocr

import (
	"context"
	"image"
	"math"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/sys/cpulimit"
)

const (
	// letterPixels is the size of a letter at which the detector keeps lines apart.
	// Its cost grows with the square, and the lines are read at full size anyway.
	letterPixels = 6.5
	// minSide keeps the small print on a page of large type, and maxZoom bounds how
	// far a tiny picture is blown up to reach it.
	minSide, maxZoom = 896, 3
	// align is what the detector needs its sides to be multiples of.
	align = 32
	// maxTile bounds the detector's memory, which is about 300 bytes a pixel.
	maxTile = 1280
	// halo around a tile lets the detector see the lines that cross its border.
	halo = 32
)

// The makers' normalisation, for blue, green and red.
var (
	detectorMean = [3]float32{0.485, 0.456, 0.406}
	detectorStd  = [3]float32{0.229, 0.224, 0.225}
)

// detect finds the lines. Tiles are joined before any box is made of them, so
// their borders cut no line.
func (e *Engine) detect(ctx context.Context, img raster.Plane) (strips []strip, err error) {
	var small raster.Plane
	var zoom float64
	if err := cpulimit.Do(ctx, func(context.Context) error {
		zoom = detectionZoom(img)
		small = raster.NewPlane(roundUp(float64(img.Width)*zoom, align), roundUp(float64(img.Height)*zoom, align), 1)
		counts, total := img.Histogram()
		raster.Warp(small, img, raster.Scale(zoom, zoom), byte(raster.Percentile(&counts, total, 0.5)))
		return nil
	}); err != nil {
		return nil, err
	}
	heat := raster.NewPlane(small.Width, small.Height, 1)
	tiles := tilesOf(small.Width, small.Height)
	if err := e.each(ctx, "ocr detect", len(tiles), func(ctx context.Context, i int, b *buffers) error {
		return e.detectTile(ctx, small, heat, tiles[i], b)
	}); err != nil {
		return nil, err
	}
	err = cpulimit.Do(ctx, func(context.Context) error {
		strips = findStrips(heat, e.opts.Border, e.opts.Merge)
		for i, s := range strips {
			strips[i].x, strips[i].y, strips[i].length, strips[i].height = s.x/zoom, s.y/zoom, s.length/zoom, s.height/zoom
		}
		return nil
	})
	return strips, err
}

func detectionZoom(img raster.Plane) float64 {
	zoom := minSide / float64(max(img.Width, img.Height))
	if size := raster.LetterSize(raster.Marks(img)); size > 0 {
		zoom = max(zoom, min(1, letterPixels/float64(size)))
	} else {
		// Light letters on a dark ground aren't measured, and may be on a long screenshot.
		zoom = max(zoom, min(1, minSide/float64(min(img.Width, img.Height))))
	}
	return min(zoom, maxZoom)
}

func roundUp(v float64, unit int) int { return max(1, int(math.Ceil(v/float64(unit)))) * unit }

func tilesOf(width, height int) (tiles []image.Rectangle) {
	side := func(whole int) int { return roundUp(float64(whole)/math.Ceil(float64(whole)/maxTile), align) }
	for y := 0; y < height; y += side(height) {
		for x := 0; x < width; x += side(width) {
			tiles = append(tiles, image.Rect(x, y, min(x+side(width), width), min(y+side(height), height)))
		}
	}
	return tiles
}

// detectTile writes to heat how likely each pixel of a tile is to lie in the core of a line.
func (e *Engine) detectTile(ctx context.Context, img, heat raster.Plane, tile image.Rectangle, b *buffers) error {
	seen := tile.Inset(-halo).Intersect(image.Rect(0, 0, img.Width, img.Height))
	width, height := seen.Dx(), seen.Dy()
	if e.detector.Device == onnx.CUDA {
		width, height = maxTile+2*halo, maxTile+2*halo
	}
	b.in.Resize(1, 3, height, width)
	b.out.Resize(1, 1, height, width)
	for c := range 3 {
		scale, offset := 1/(math.MaxUint8*detectorStd[c]), -detectorMean[c]/detectorStd[c]
		for y := range height {
			row := b.in.Data[(c*height+y)*width:][:width]
			shades := img.Row(min(seen.Min.Y+y, seen.Max.Y-1))[seen.Min.X:seen.Max.X]
			for x := range row { // any padding repeats the edge
				row[x] = float32(shades[min(x, len(shades)-1)])*scale + offset
			}
		}
	}
	if err := e.detector.Run(ctx, &b.out, b.in); err != nil {
		return err
	}
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		row := heat.Row(y)[tile.Min.X:tile.Max.X]
		for x, p := range b.out.Data[(y-seen.Min.Y)*width+tile.Min.X-seen.Min.X:][:len(row)] {
			row[x] = byte(p * math.MaxUint8)
		}
	}
	return nil
}
