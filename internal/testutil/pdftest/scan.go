package pdftest

import (
	"bytes"
	"fmt"
	"image"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Paper is a white picture. Like [Crop], it avoids image/draw, which sets grey pixels one by one
// and so is slow under the race detector.
func Paper(width, height int) *image.Gray {
	return &image.Gray{Pix: bytes.Repeat([]byte{0xff}, width*height), Stride: width, Rect: image.Rect(0, 0, width, height)}
}

// Crop copies a part of a picture, whose top left corner is at x and y.
func Crop(img *image.Gray, x, y, width, height int) *image.Gray {
	part := image.NewGray(image.Rect(0, 0, width, height))
	for row := range height {
		copy(part.Pix[row*width:][:width], img.Pix[img.PixOffset(x, y+row):])
	}
	return part
}

const scanFontSize, scanLeading, scanMargin = 12, 16, 72 // points

// Scan is a grey picture of a Letter page with lines of 12-point text on it.
func Scan(dpi float64, lines ...string) *image.Gray {
	scale := dpi / 72
	img := Paper(int(Width*scale), int(Height*scale))
	// Neither call fails on a font that is compiled in.
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: scanFontSize, DPI: dpi})
	pen := font.Drawer{Dst: img, Src: image.Black, Face: face}
	for i, line := range lines {
		pen.Dot = fixed.P(int(scanMargin*scale), int((scanMargin+scanLeading*float64(i+1))*scale))
		pen.DrawString(line)
	}
	return img
}

// ScanPage adds a page that is nothing but a picture of the lines.
func (d *PDF) ScanPage(dpi float64, lines ...string) *Page {
	return d.Page().Image(Scan(dpi, lines...), 0, 0, Width, Height)
}

// ScanStrip is [PDF.ScanPage] on a page that ends below the lines, for tests that read many scans.
func (d *PDF) ScanStrip(dpi float64, lines ...string) *Page {
	height := float64(scanMargin + scanLeading*(len(lines)+2))
	scan := Scan(dpi, lines...)
	page := d.Page()
	page.Entries = fmt.Sprintf("/MediaBox[0 %g %d %d]", Height-height, Width, Height)
	return page.Image(Crop(scan, 0, 0, scan.Rect.Dx(), int(height*dpi/72)), 0, 0, Width, height)
}

// Sentences makes n lines of prose, which differ for each seed.
func Sentences(seed, n int) []string {
	places := []string{"harbour", "mill", "orchard", "school", "tannery", "bridge", "market"}
	verbs := []string{"opened", "moved", "doubled", "flooded", "reopened"}
	lines := make([]string, n)
	for i := range lines {
		k := 31*seed + 7*i
		lines[i] = fmt.Sprintf("The %s %s in %d, and the %s followed %d years later.", places[(k+i)%7], verbs[k%5], 1700+k%300, places[(k/7+3)%7], 2+seed+i)
	}
	return lines
}
