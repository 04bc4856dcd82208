package imageenc

import (
	"bytes"
	"context"
	"encoding/binary"
	"image/color"
	"image/jpeg"
	"math"

	"vlmocr/document"
)

// Source is a Rasterizer whose page may consist of a single embedded JPEG.
type Source interface {
	// StoredJPEG returns the embedded JPEG if it shows exactly the view, and nil otherwise.
	StoredJPEG(ctx context.Context, v document.View) []byte
}

// maxStoredBytesPerPixel is several times the size that [Encode] produces for a scan. Above
// it, re-encoding costs less than uploading the original.
const maxStoredBytesPerPixel = 0.75

// Stored returns the file's embedded JPEG for a view, which avoids the time and quality loss
// of re-encoding. It returns nil unless the JPEG has exactly the view's pixels or, if
// mayBeLarger, more of them in the same proportions.
func Stored(ctx context.Context, pixels document.Rasterizer, v document.View, mayBeLarger bool) []byte {
	source, ok := pixels.(Source)
	if !ok {
		return nil
	}
	data := stripMetadata(source.StoredJPEG(ctx, v))
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	sameSize := config.Width == v.Width && config.Height == v.Height
	// The view's sides are rounded to whole pixels.
	larger := config.Width > v.Width && math.Abs(float64(config.Height*v.Width)/float64(config.Width)-float64(v.Height)) <= 2
	switch {
	case err != nil, !sameSize && (!mayBeLarger || !larger),
		config.ColorModel != color.GrayModel && config.ColorModel != color.YCbCrModel,
		float64(len(data)) > maxStoredBytesPerPixel*float64(v.Width*v.Height):
		return nil
	}
	return data
}

// JPEG's markers.
const (
	startOfImage, endOfImage, startOfScan = 0xD8, 0xD9, 0xDA
	jfif, adobe, lastApplication, comment = 0xE0, 0xEE, 0xEF, 0xFE
)

// jfifBytes is the size of a JFIF header without a thumbnail. A thumbnail could show the page
// before it was edited.
const jfifBytes = 18

func isMetadata(marker byte) bool {
	return marker == comment || marker >= jfif && marker <= lastApplication
}

// stripMetadata removes metadata segments: a photograph's GPS position must not be uploaded,
// and its EXIF orientation must not rotate the page. It returns nil for a JPEG that is
// truncated, or has a thumbnail in its header, metadata between scans, or trailing data.
func stripMetadata(data []byte) []byte {
	rest, ok := bytes.CutPrefix(data, []byte{0xFF, startOfImage})
	kept := []byte{0xFF, startOfImage}
	for ok && len(rest) >= 4 && rest[0] == 0xFF {
		marker, size := rest[1], 2+int(binary.BigEndian.Uint16(rest[2:]))
		switch {
		case size > len(rest), marker == jfif && size != jfifBytes:
			return nil
		case marker == startOfScan:
			end := endOfScans(rest)
			if end < 0 || len(bytes.Trim(rest[end:], "\x00\r\n ")) > 0 {
				return nil
			}
			return append(kept, rest[:end]...)
		case marker == jfif, marker == adobe, !isMetadata(marker):
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return nil
}

// endOfScans returns the offset after the end-of-image marker, or -1 if there is none or
// metadata precedes it.
func endOfScans(data []byte) int {
	for at := 0; ; {
		skip := bytes.IndexByte(data[at:], 0xFF)
		if at += skip + 1; skip < 0 || at == len(data) || isMetadata(data[at]) {
			return -1
		}
		if data[at] == endOfImage {
			return at + 1
		}
	}
}
