package doclayout

import (
	"fmt"
	"slices"
	"testing"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
)

func TestRegionsAreFilteredAndOrdered(t *testing.T) {
	got := ""
	for _, r := range regionsOf([]float32{
		22, 0.9, 100, 200, 700, 400, 7,
		22, 0.6, 102, 198, 698, 300, 8, // a part of it again
		15, 0.95, 200, 210, 260, 225, 9, // an inline formula
		6, 0.8, 100, 100, 900, 150, 3, // reaches off the page
		16, 0.7, 700, 20, 720, 40, 1,
		21, 0.2, 100, 500, 700, 700, 10,
		99, 0.9, 100, 500, 700, 700, 11,
	}) {
		got += fmt.Sprintln(r.Type, r.Box, r.Title, r.PageNumber)
	}
	if got != "header {700 20 720 40} false true\nheading {100 100 800 150} true false\nparagraph {100 200 700 400} false false\n" {
		t.Error(got)
	}
}

func TestLargerRegionStays(t *testing.T) {
	got := ""
	for _, r := range regionsOf([]float32{
		21, 0.5, 100, 100, 700, 400, 1,
		22, 0.9, 120, 120, 200, 140, 2, // a likelier cell of the table
		3, 0.8, 100, 500, 700, 700, 3,
		7, 0.9, 120, 510, 400, 530, 4, // a title on the chart
	}) {
		got += string(r.Type) + " "
	}
	if got != "table figure caption " {
		t.Error(got)
	}
}

func TestPictureIsPlanarRGB(t *testing.T) {
	p := raster.NewPlane(side, side, 4)
	copy(p.Row(1)[4:], []byte{255, 51, 0, 255})
	var tensor onnx.Tensor
	writePicture(&tensor, p)
	const at = side + 1
	if got := []float32{tensor.Data[at], tensor.Data[at+side*side], tensor.Data[at+2*side*side]}; !slices.Equal(got, []float32{1, 0.2, 0}) {
		t.Error(got)
	}
}
