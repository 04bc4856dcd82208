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
	// targetLetterSize, in pixels, is enough for the detector to separate lines. Its cost is
	// quadratic in the size, and lines are recognized at full resolution anyway.
	targetLetterSize = 6.5
	// minSide keeps small print detectable on a page of large text, and maxScale limits how
	// far a tiny image is upscaled to reach it.
	minSide, maxScale = 896, 3
	// The detector needs each dimension to be a multiple of sizeMultiple.
	sizeMultiple = 32
	// maxTile bounds the detector's memory, which is about 300 bytes a pixel.
	maxTile = 1280
	// tileMargin lets the detector see the lines that cross a tile's border.
	tileMargin = 32
)

// PaddleOCR's input normalization, in BGR order.
var (
	detectorMean = [3]float32{0.485, 0.456, 0.406}
	detectorStd  = [3]float32{0.229, 0.224, 0.225}
)

// detect finds the text lines. The tiles' probability maps are stitched together before boxes
// are extracted, so no line is cut at a tile's border.
func (e *Engine) detect(ctx context.Context, img raster.Plane) (boxes []lineBox, err error) {
	var small raster.Plane
	var scale float64
	if err := cpulimit.Do(ctx, func(context.Context) error {
		scale = detectionScale(img)
		small = raster.NewPlane(roundUp(float64(img.Width)*scale, sizeMultiple), roundUp(float64(img.Height)*scale, sizeMultiple), 1)
		counts, total := img.Histogram()
		raster.Warp(small, img, raster.Scale(scale, scale), byte(raster.Percentile(&counts, total, 0.5)))
		return nil
	}); err != nil {
		return nil, err
	}
	probMap := raster.NewPlane(small.Width, small.Height, 1)
	tiles := splitIntoTiles(small.Width, small.Height)
	if err := e.parallel(ctx, "ocr detect", len(tiles), func(ctx context.Context, i int, b *buffers) error {
		return e.detectTile(ctx, small, probMap, tiles[i], b)
	}); err != nil {
		return nil, err
	}
	err = cpulimit.Do(ctx, func(context.Context) error {
		boxes = findLineBoxes(probMap, e.opts.Border, e.opts.Merge)
		for i, s := range boxes {
			boxes[i].x, boxes[i].y, boxes[i].length, boxes[i].height = s.x/scale, s.y/scale, s.length/scale, s.height/scale
		}
		return nil
	})
	return boxes, err
}

func detectionScale(img raster.Plane) float64 {
	scale := minSide / float64(max(img.Width, img.Height))
	if size := raster.LetterSize(raster.Components(img)); size > 0 {
		scale = max(scale, min(1, targetLetterSize/float64(size)))
	} else {
		// Light text on a dark background has no measured size, and may be on a long screenshot.
		scale = max(scale, min(1, minSide/float64(min(img.Width, img.Height))))
	}
	return min(scale, maxScale)
}

func roundUp(v float64, unit int) int { return max(1, int(math.Ceil(v/float64(unit)))) * unit }

func splitIntoTiles(width, height int) (tiles []image.Rectangle) {
	side := func(whole int) int { return roundUp(float64(whole)/math.Ceil(float64(whole)/maxTile), sizeMultiple) }
	for y := 0; y < height; y += side(height) {
		for x := 0; x < width; x += side(width) {
			tiles = append(tiles, image.Rect(x, y, min(x+side(width), width), min(y+side(height), height)))
		}
	}
	return tiles
}

// detectTile writes to probMap the probability that each pixel of a tile is in a line's
// kernel, the shrunken region that the detector predicts.
func (e *Engine) detectTile(ctx context.Context, img, probMap raster.Plane, tile image.Rectangle, b *buffers) error {
	padded := tile.Inset(-tileMargin).Intersect(image.Rect(0, 0, img.Width, img.Height))
	width, height := padded.Dx(), padded.Dy()
	if e.detector.Device == onnx.CUDA {
		width, height = maxTile+2*tileMargin, maxTile+2*tileMargin
	}
	b.in.Resize(1, 3, height, width)
	b.out.Resize(1, 1, height, width)
	for c := range 3 {
		factor, offset := 1/(math.MaxUint8*detectorStd[c]), -detectorMean[c]/detectorStd[c]
		for y := range height {
			row := b.in.Data[(c*height+y)*width:][:width]
			grays := img.Row(min(padded.Min.Y+y, padded.Max.Y-1))[padded.Min.X:padded.Max.X]
			for x := range row { // any padding repeats the edge
				row[x] = float32(grays[min(x, len(grays)-1)])*factor + offset
			}
		}
	}
	if err := e.detector.Run(ctx, &b.out, b.in); err != nil {
		return err
	}
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		row := probMap.Row(y)[tile.Min.X:tile.Max.X]
		for x, p := range b.out.Data[(y-padded.Min.Y)*width+tile.Min.X-padded.Min.X:][:len(row)] {
			row[x] = byte(p * math.MaxUint8)
		}
	}
	return nil
}
