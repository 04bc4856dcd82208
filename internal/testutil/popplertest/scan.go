package popplertest

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/pdftest"
)

// scanDPI is that of an office scanner.
const scanDPI = 200

// Scan draws a PDF's first page, rotates it, adds noise, and writes it to path as a PDF of one
// JPEG. It returns the true words, with their boxes on the scan. layer, which may be nil, is the
// page's text layer.
func Scan(source, path string, degrees float64, layer []document.Word) (truth []Word, err error) {
	if truth, err = Words(source); err != nil {
		return nil, err
	}
	pgm, err := Run("pdftoppm", "-gray", "-cropbox", "-r", fmt.Sprint(scanDPI), "-l", "1", source)
	var width, height int
	if _, scanErr := fmt.Fscanf(bytes.NewReader(pgm), "P5\n%d %d", &width, &height); cmp.Or(err, scanErr) != nil {
		return nil, cmp.Or(err, scanErr)
	}
	flat := raster.Plane{Pix: pgm[len(pgm)-width*height:], Width: width, Height: height, Stride: width, Channels: 1}
	frame := raster.Rotation(degrees).Box(document.Box{X1: float64(width), Y1: float64(height)})
	rotate := raster.Rotation(degrees).Then(raster.Shift(-frame.X0, -frame.Y0))
	rotated := raster.NewPlane(int(frame.Width()), int(frame.Height()), 1)
	raster.Warp(rotated, flat, rotate, math.MaxUint8)
	random := rand.New(rand.NewPCG(1, 1))
	for i, gray := range rotated.Pix {
		const black, contrast, grain = 25, 0.85, 4
		rotated.Pix[i] = uint8(min(max(black+contrast*float64(gray)+grain*random.NormFloat64(), 0), math.MaxUint8))
	}
	const points = float64(document.PointsPerInch) / scanDPI
	toScan := raster.Scale(1/points, 1/points).Then(rotate).Then(raster.Scale(points, points))
	for i, w := range truth {
		truth[i].Box = toScan.Box(trueBox(w.Box, layer))
	}
	pdf := pdftest.New()
	pageWidth, pageHeight := points*float64(rotated.Width), points*float64(rotated.Height)
	page := pdf.Page().JPEG(rotated.Image().(*image.Gray), 0, pdftest.Height-pageHeight, pageWidth, pdftest.Height)
	page.Entries = fmt.Sprintf("/MediaBox[0 0 %.2f %.2f]", pageWidth, pageHeight)
	return truth, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, pdf.Bytes(), 0o666))
}

// trueBox cuts a box down to its word's em. Poppler takes the height that the font claims, which
// for some, such as Cambria, is several lines.
func trueBox(box document.Box, layer []document.Word) document.Box {
	const maxEms, maxShift = 1.6, 0.5 // the shift is in points
	for _, w := range layer {
		if box.Height() > maxEms*w.Size && w.Turn == 0 && box.Holds(w.Box) && math.Abs(w.Box.X0-box.X0) < maxShift && math.Abs(w.Box.X1-box.X1) < maxShift {
			box.Y0, box.Y1 = w.Box.Y0, w.Box.Y1
		}
	}
	return box
}
