package mupdf

import (
	"bufio"
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"os"

	"golang.org/x/image/webp"
)

// webpToPNG hands MuPDF the one common format that it lacks. It runs in the
// worker, under its limits on time and memory.
func webpToPNG(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	decoded, err := webp.Decode(bufio.NewReader(f))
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
