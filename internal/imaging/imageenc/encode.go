// Package imageenc encodes rendered pages and figures. Start with [Encode].
package imageenc

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// The MIME types that Encode returns.
const (
	PNG  = "image/png"
	JPEG = "image/jpeg"
)

const (
	// pngLevel is deflate's best trade-off between speed and size on pages of text.
	pngLevel = 2
	// photoBytesPerPixel is more than clean text compresses to. An image above it is noisy,
	// and several times smaller as JPEG.
	photoBytesPerPixel = 0.45
	// minPhotoBytes keeps small images lossless, as they cost little anyway.
	minPhotoBytes = 64 << 10
	// A trial run compresses every probeStep-th row, to avoid compressing most of a noisy scan
	// for nothing. Non-adjacent rows compress worse, so its limit is 25% higher.
	probeStep = 31
	// jpegQuality is high enough to avoid ringing around small text.
	jpegQuality = 88
)

// Encode returns an opaque image as PNG, or as JPEG when it is a photograph or
// a noisy scan.
func Encode(img image.Image) (data []byte, mimeType string, err error) {
	size := img.Bounds().Size()
	limit := max(minPhotoBytes, int(photoBytesPerPixel*float64(size.X*size.Y)))
	if size.Y < probeStep*probeStep || deflate(img, probeStep, limit/probeStep*5/4) != nil {
		if pixels := deflate(img, 1, limit); pixels != nil {
			return wrapPNG(img, pixels), PNG, nil
		}
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, img, &jpeg.Options{Quality: jpegQuality})
	return out.Bytes(), JPEG, err
}

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, pngLevel) // fails only for a bad level
	return w
}}

// deflate compresses every step-th row, and returns nil once the output exceeds limit. It
// skips PNG filtering, which gains little on text; that makes it several times faster than
// image/png.
func deflate(img image.Image, step, limit int) []byte {
	bounds := img.Bounds()
	channels, copyRow := rowReader(img)

	var pixels bytes.Buffer
	deflater := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&pixels)
	row := make([]byte, 1+channels*bounds.Dx()) // row[0] is the filter: none
	for y := bounds.Min.Y; y < bounds.Max.Y; y += step {
		copyRow(row[1:], y)
		_, _ = deflater.Write(row) // writing to a bytes.Buffer can't fail
		if pixels.Len() > limit {
			return nil
		}
	}
	if _ = deflater.Close(); pixels.Len() > limit {
		return nil
	}
	return pixels.Bytes()
}

func wrapPNG(img image.Image, pixels []byte) []byte {
	const pngGray, pngRGB = 0, 2
	bounds, colorType := img.Bounds(), byte(pngRGB)
	if _, gray := img.(*image.Gray); gray {
		colorType = pngGray
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(bounds.Dx()))
	header = binary.BigEndian.AppendUint32(header, uint32(bounds.Dy()))
	header = append(header, 8, colorType, 0, 0, 0)
	out := append(make([]byte, 0, len(pixels)+64), "\x89PNG\r\n\x1a\n"...)
	out = appendChunk(out, "IHDR", header)
	out = appendChunk(out, "IDAT", pixels)
	return appendChunk(out, "IEND", nil)
}

func rowReader(img image.Image) (channels int, copyRow func(dst []byte, y int)) {
	bounds := img.Bounds()
	if gray, ok := img.(*image.Gray); ok {
		return 1, func(dst []byte, y int) { copy(dst, gray.Pix[gray.PixOffset(bounds.Min.X, y):]) }
	}
	rgba, ok := img.(*image.RGBA)
	if !ok {
		rgba = image.NewRGBA(bounds)
		draw.Draw(rgba, bounds, img, bounds.Min, draw.Src)
	}
	return 3, func(dst []byte, y int) {
		src := rgba.Pix[rgba.PixOffset(bounds.Min.X, y):]
		for ; len(dst) >= 3 && len(src) >= 4; dst, src = dst[3:], src[4:] {
			dst[0], dst[1], dst[2] = src[0], src[1], src[2]
		}
	}
}

func appendChunk(out []byte, name string, data []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(data)))
	start := len(out)
	out = append(append(out, name...), data...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}
