package imageenc

import (
	"bytes"
	"context"
	"encoding/binary"
	"image/color"
	"image/jpeg"

	"vlmocr/document"
)

// Source is a Rasterizer whose page may be nothing but a JPEG.
type Source interface {
	// StoredJPEG is nil unless the file's own JPEG shows just what the view does.
	StoredJPEG(ctx context.Context, v document.View) []byte
}

// maxStoredBytesPerPixel is several times what [Encode] makes of a scan. Above it,
// encoding again costs less than the upload.
const maxStoredBytesPerPixel = 0.75

// Stored gives a view as the JPEG that the file has it in, which spares encoding it
// and losing detail a second time. It is nil unless that has just the view's pixels.
func Stored(ctx context.Context, pixels document.Rasterizer, v document.View) []byte {
	source, ok := pixels.(Source)
	if !ok {
		return nil
	}
	data := withoutMetadata(source.StoredJPEG(ctx, v))
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil, config.Width != v.Width, config.Height != v.Height,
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

// jfifBytes is a JFIF header with no thumbnail, which may show the page before it was edited.
const jfifBytes = 18

func isMetadata(marker byte) bool {
	return marker == comment || marker >= jfif && marker <= lastApplication
}

// withoutMetadata drops what is no part of the picture: a camera's place must not leave
// the machine, and its orientation must not turn the page. It is nil for a JPEG that is
// cut short, or has a thumbnail in its header, metadata between its scans, or more after its end.
func withoutMetadata(data []byte) []byte {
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

// endOfScans is just past the end mark, or -1 if there is none or metadata comes first.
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
