package ppocr

import (
	"context"
	"image"
	"math"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/crop"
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

// detectorNormalization is PaddleOCR's, in BGR order.
var detectorNormalization = crop.Normalization{Mean: [3]float32{0.485, 0.456, 0.406}, Std: [3]float32{0.229, 0.224, 0.225}}

// cudaTile is the one shape that the detector gets on CUDA.
var cudaTile = crop.Batch{Rows: 1, Height: maxTile + 2*tileMargin, Width: maxTile + 2*tileMargin}

// detect finds the text lines, and the ink's connected components. The tiles' probability maps are
// stitched together before boxes are extracted, so no line is cut at a tile's border.
func (e *Engine) detect(ctx context.Context, img *crop.Image) (boxes []lineBox, components []image.Rectangle, err error) {
	var scale float64
	var background byte
	if err := cpulimit.Do(ctx, func(context.Context) error {
		counts, total := img.Histogram()
		components = raster.Components(img.Plane)
		scale, background = detectionScale(img.Plane, components), byte(raster.Percentile(&counts, total, 0.5))
		return nil
	}); err != nil {
		return nil, nil, err
	}
	probMap := raster.NewPlane(roundUp(float64(img.Width)*scale, sizeMultiple), roundUp(float64(img.Height)*scale, sizeMultiple), 1)
	tiles := splitIntoTiles(probMap.Width, probMap.Height)
	if err := e.parallel(ctx, "ocr detect", len(tiles), func(ctx context.Context, i int, b *crop.Buffers) error {
		padded := tiles[i].Inset(-tileMargin).Intersect(image.Rect(0, 0, probMap.Width, probMap.Height))
		batch := crop.Batch{Rows: 1, Height: padded.Dy(), Width: padded.Dx()}
		if e.detector.Device() == onnx.CUDA {
			batch = cudaTile
		}
		toTile := raster.Scale(scale, scale).Then(raster.Shift(float64(-padded.Min.X), float64(-padded.Min.Y)))
		batch.Crops, batch.Fill = []crop.Crop{{FromImage: toTile, Width: batch.Width}}, background
		b.Output.Resize(1, 1, batch.Height, batch.Width)
		if _, err := e.detector.Run(ctx, img, batch, b); err != nil {
			return err
		}
		copyTile(probMap, tiles[i], b.Output.Data, padded.Min, batch.Width)
		return nil
	}); err != nil {
		return nil, nil, err
	}
	err = cpulimit.Do(ctx, func(context.Context) error {
		boxes = findLineBoxes(probMap, e.opts.Border, e.opts.Merge)
		for i, s := range boxes {
			boxes[i].x, boxes[i].y, boxes[i].length, boxes[i].height = s.x/scale, s.y/scale, s.length/scale, s.height/scale
		}
		return nil
	})
	return boxes, components, err
}

func detectionScale(img raster.Plane, components []image.Rectangle) float64 {
	scale := minSide / float64(max(img.Width, img.Height))
	if size := raster.LetterSize(components); size > 0 {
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

// copyTile writes to probMap the probability that each pixel of a tile is in a line's kernel, the
// shrunken region that the detector predicts. The detector's output begins at origin.
func copyTile(probMap raster.Plane, tile image.Rectangle, output []float32, origin image.Point, width int) {
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		row := probMap.Row(y)[tile.Min.X:tile.Max.X]
		for x, p := range output[(y-origin.Y)*width+tile.Min.X-origin.X:][:len(row)] {
			row[x] = byte(p * math.MaxUint8)
		}
	}
}
