// Package doclayout finds a page's typed regions, in reading order, with the
// PP-DocLayoutV3 model. Start with [Open].
package doclayout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

// Region is a part of a page.
type Region struct {
	Type document.BlockType
	// Box is as displayed.
	Box document.Box
	// Title marks the heading that names the document, and PageNumber a Header or
	// Footer that is nothing else.
	Title, PageNumber bool
}

const (
	// side is that of the square that a page is stretched to.
	side = 800
	// A row of the output is a class, a score, four edges and a place in the reading order.
	rowLength = 7
	// minScore is the makers' threshold.
	minScore = 0.3
	// maxInside is the share of a region that may lie in a larger one. The model
	// often gives one region twice, or a part of it again.
	maxInside = 0.8
)

// classes are in the model's order. Those with no type lie inside other regions
// (an inline formula) or frame them (a list of references).
var classes = []Region{
	0:  {Type: document.Paragraph}, // abstract
	1:  {Type: document.Code},      // algorithm
	2:  {Type: document.Paragraph}, // aside_text
	3:  {Type: document.Figure},    // chart
	4:  {Type: document.Paragraph}, // content
	5:  {Type: document.Formula},   // display_formula
	6:  {Type: document.Heading, Title: true},
	7:  {Type: document.Caption},
	8:  {Type: document.Footer},
	9:  {Type: document.Footer}, // footer_image
	10: {Type: document.Footnote},
	11: {Type: document.Paragraph}, // formula_number
	12: {Type: document.Header},
	13: {Type: document.Header}, // header_image
	14: {Type: document.Figure}, // image
	15: {},                      // inline_formula
	16: {Type: document.Footer, PageNumber: true},
	17: {Type: document.Heading},   // paragraph_title
	18: {},                         // reference
	19: {Type: document.Paragraph}, // reference_content
	20: {Type: document.Figure},    // seal
	21: {Type: document.TableBlock},
	22: {Type: document.Paragraph}, // text
	23: {Type: document.Paragraph}, // vertical_text
	24: {Type: document.Paragraph}, // vision_footnote
}

// Model is safe to use concurrently.
type Model struct {
	session *onnx.Session
	// pictures holds *onnx.Tensor.
	pictures sync.Pool
}

// Open checks and loads the model.
func Open(runtime onnx.Runtime, store modelstore.Store) (*Model, error) {
	if err := cmp.Or(runtime.Installed(), store.Verify(modelstore.Layout())); err != nil {
		return nil, err
	}
	session, err := runtime.Open(onnx.Model{
		Path: store.Path(modelstore.Layout(), modelstore.Graph), Inputs: []string{"image", "im_shape", "scale_factor"}, Outputs: []string{"fetch_name_0"},
	})
	if err != nil {
		return nil, err
	}
	return &Model{session, sync.Pool{New: func() any { return &onnx.Tensor{} }}}, nil
}

// Close frees the model.
func (m *Model) Close() { m.session.Close() }

// Regions looks at the whole page, with its text upright.
func (m *Model) Regions(ctx context.Context, page *document.Page) (regions []Region, err error) {
	view := page.View(page.Bounds(), document.PointsPerInch, side*side)
	view.Width, view.Height = side, side
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := page.Pixels.Render(ctx, view)
		if err != nil {
			return err
		}
		defer profiling.Span(ctx, "layout model")()
		picture := m.pictures.Get().(*onnx.Tensor)
		defer m.pictures.Put(picture)
		writePicture(picture, raster.PlaneOf(img))
		pair := func(v float32) onnx.Tensor { return onnx.Tensor{Shape: []int64{1, 2}, Data: []float32{v, v}} }
		var rows onnx.Tensor
		if err := m.session.Run(ctx, []onnx.Tensor{*picture, pair(side), pair(1)}, &rows); err != nil {
			return err
		}
		if len(rows.Shape) != 2 || rows.Shape[1] != rowLength {
			return fmt.Errorf("the layout model's output has the shape %v; run vlmocr models pull %s", rows.Shape, modelstore.Layout().Name)
		}
		regions = regionsOf(rows.Data)
		return nil
	})
	back := raster.OfView(view).Inverse()
	for i, r := range regions {
		regions[i].Box = back.Box(r.Box)
	}
	return regions, err
}

// writePicture gives red, green and blue planes from 0 to 1.
func writePicture(t *onnx.Tensor, p raster.Plane) {
	t.Resize(1, 3, side, side)
	for c := range 3 {
		for y := range side {
			row, out := p.Row(y)[min(c, p.Channels-1):], t.Data[(c*side+y)*side:][:side]
			for x := range out {
				out[x] = float32(row[x*p.Channels]) / math.MaxUint8
			}
		}
	}
}

// regionsOf keeps the likely regions that are no part of a larger one, in the model's pixels.
func regionsOf(output []float32) []Region {
	type candidate struct {
		Region
		score, order float32
	}
	var candidates, kept []candidate
	for row := range slices.Chunk(output, rowLength) {
		class := int(row[0])
		if !(row[1] >= minScore) || class < 0 || class >= len(classes) || classes[class].Type == "" {
			continue
		}
		c := candidate{classes[class], row[1], row[6]}
		c.Box = document.Box{X0: float64(row[2]), Y0: float64(row[3]), X1: float64(row[4]), Y1: float64(row[5])}.Intersect(document.Box{X1: side, Y1: side})
		if c.PageNumber && c.Box.CenterY() < side/2 {
			c.Type = document.Header
		}
		if c.Box.Area() > 0 {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for i, c := range candidates {
		covered := false
		for j, o := range candidates {
			// Text may lie on a picture. Of two boxes of one size, the likelier stays.
			rivals := i != j && (c.Type == document.Figure) == (o.Type == document.Figure) && c.Box.Intersect(o.Box).Area() > maxInside*c.Box.Area()
			covered = covered || rivals && (c.Box.Area() < o.Box.Area() || c.Box.Area() == o.Box.Area() && j < i)
		}
		if !covered {
			kept = append(kept, c)
		}
	}
	slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(a.order, b.order) })
	regions := make([]Region, len(kept))
	for i, c := range kept {
		regions[i] = c.Region
	}
	return regions
}
