package mupdf

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"os"

	"golang.org/x/image/webp"
)

// webpToPNG hands MuPDF the one common format that it lacks. It runs in the
// worker, under its limits on time and memory.
func webpToPNG(path string, maxPixels int64) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if size, err := webp.DecodeConfig(bytes.NewReader(data)); err == nil && maxPixels > 0 && int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, ErrTooManyPixels
	}
	decoded, err := webp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Bounds(), decoded, decoded.Bounds().Min, draw.Over)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, flat)
	return out.Bytes(), err
}
