package searchable

import (
	"context"
	"image"
	"image/draw"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// drawn is a picture of a page, at two pixels to the point.
type drawn struct{ *image.Gray }

func (drawn) ID() (string, error) { return "page", nil }

func (d drawn) Render(_ context.Context, v document.View) (image.Image, error) {
	out := raster.NewPlane(v.Width, v.Height, 1)
	raster.Warp(out, raster.PlaneOf(d.Gray), raster.Scale(0.5, 0.5).Then(raster.OfView(v)), 255)
	return out.Image(), nil
}

func TestChineseIsAlignedWithTheInk(t *testing.T) {
	const em = 32 // pixels
	lines := []string{"年度报告", "第一章公司概况", "本公司是一家专注于研发的高科技企", "业总部位于北京"}
	for _, vertical := range []bool{false, true} {
		img := image.NewGray(image.Rect(0, 0, 1200, 1600))
		draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
		var squares []image.Rectangle
		for row, line := range lines {
			for column, r := range []rune(line) {
				at := image.Pt(200+em*column, 200+2*em*row)
				if vertical {
					at = image.Pt(1000-2*em*row, 200+em*column)
				}
				strokes := []image.Rectangle{image.Rect(1, 1, 10, 31), image.Rect(13, 1, 31, 14), image.Rect(13, 17, 31, 31)}
				if r == '一' {
					strokes = []image.Rectangle{image.Rect(1, 15, 31, 18)}
				} else if column%2 == 0 { // as in print, some characters are in one piece
					strokes = []image.Rectangle{image.Rect(1, 14, 31, 18), image.Rect(14, 1, 18, 31)}
				}
				for _, stroke := range strokes {
					draw.Draw(img, stroke.Add(at), image.Black, image.Point{}, draw.Src)
				}
				squares = append(squares, image.Rect(0, 0, em, em).Add(at))
			}
		}
		page := pageOf(document.Layer{Scan: true, MaxDPI: 144},
			paragraph(document.SourceVLM, lines[0]), paragraph(document.SourceVLM, lines[1]), paragraph(document.SourceVLM, strings.Join(lines[2:], "")))
		page.Pixels = drawn{img}
		words := place(t, page, nil).Words
		for i, square := range squares {
			if w := words[i]; !image.Pt(int(2*w.Box.CenterX()), int(2*w.Box.CenterY())).In(square) {
				t.Fatalf("vertical: %t: %s is at %v, want %v in pixels", vertical, w.Text, w.Box, square)
			}
		}
	}
}
