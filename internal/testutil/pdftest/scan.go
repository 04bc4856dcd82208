package pdftest

import (
	"fmt"
	"image"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Scan is a grey picture of a Letter page with lines of 12-point text on it.
func Scan(dpi float64, lines ...string) *image.Gray {
	const size, leading, margin = 12, 16, 72 // points
	scale := dpi / 72
	img := image.NewGray(image.Rect(0, 0, int(Width*scale), int(Height*scale)))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	// Neither call fails on a font that is compiled in.
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: dpi})
	pen := font.Drawer{Dst: img, Src: image.Black, Face: face}
	for i, line := range lines {
		pen.Dot = fixed.P(int(margin*scale), int((margin+leading*float64(i+1))*scale))
		pen.DrawString(line)
	}
	return img
}

// ScanPage adds a page that is nothing but a picture of the lines.
func (d *PDF) ScanPage(dpi float64, lines ...string) *Page {
	return d.Page().Image(Scan(dpi, lines...), 0, 0, Width, Height)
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
