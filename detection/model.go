package detection

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/doclayout"
	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/rules"
	"vlmocr/document"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/text/patterns"
)

// Model is the Detector that takes regions, their types and their reading order
// from PP-DocLayoutV3. Within a region the rules find lines, items and cells.
// Its blocks are in reading order, for ordering.AsDetected.
type Model struct {
	regions func(context.Context, *document.Page) ([]doclayout.Region, error)
	close   func()
}

// OpenModel loads the model from the folder that vlmocr models pull fills, with the
// ONNX Runtime library at a path. The device is "cpu", "cuda" or "auto".
func OpenModel(modelsDir, runtime, device string) (*Model, error) {
	m, err := doclayout.Open(onnx.Runtime{Library: runtime, Device: onnx.Device(device)}, modelstore.Store{Dir: modelsDir})
	if err != nil {
		return nil, err
	}
	return &Model{m.Regions, m.Close}, nil
}

// Close frees the model. No page may be in progress.
func (m *Model) Close() { m.close() }

// Regions gives a page's typed blocks from its pixels alone, with no lines.
func (m *Model) Regions(ctx context.Context, page *document.Page) ([]*document.Block, error) {
	regions, err := m.regions(ctx, page)
	blocks := make([]*document.Block, len(regions))
	for i, region := range regions {
		blocks[i] = blockOf(region)
	}
	return blocks, err
}

// Detect leaves a scan as one unread block: the model is asked once it is upright,
// and has words.
func (m *Model) Detect(ctx context.Context, page *document.Page) error {
	if layer := page.Layer; layer.Scan && !layer.OldOCR || layer.MissingGlyphs {
		return Rules().Detect(ctx, page)
	}
	regions, err := m.regions(ctx, page)
	if err != nil {
		return err
	}
	inside, outside := make([][]document.Word, len(regions)), []document.Word(nil)
	for _, w := range page.Layer.Words {
		if i := regionOf(w, regions); i >= 0 {
			inside[i] = append(inside[i], w)
		} else {
			outside = append(outside, w)
		}
	}
	page.Blocks = []*document.Block{}
	for i, region := range regions {
		page.Blocks = append(page.Blocks, fill(ctx, page, region, inside[i])...)
	}
	for _, b := range detectAmong(ctx, page, outside, nil) {
		page.Blocks = slices.Insert(page.Blocks, placeOf(b, page), b)
	}
	return context.Cause(ctx)
}

func blockOf(region doclayout.Region) *document.Block {
	b := &document.Block{Type: region.Type, Box: region.Box}
	switch {
	case region.PageNumber:
		b.Omitted = document.OmitPageNumber
	case b.Type == document.Header || b.Type == document.Footer:
		b.Omitted = document.OmitRunningHead
	case b.Type == document.Formula:
		b.Doubt = document.DoubtFormula
	case region.Title:
		b.Level = 1
	case b.Type == document.Heading:
		b.Level = 2
	}
	return b
}

// regionOf finds the smallest region that holds a word, or gives -1.
func regionOf(w document.Word, regions []doclayout.Region) (found int) {
	const slack = 2 // points: the model draws its boxes tight around the ink
	found, smallest := -1, math.Inf(1)
	for i, r := range regions {
		if w.Hidden == "" && !w.Slanted && r.Box.Grow(slack).Holds(w.Box) && r.Box.Area() < smallest {
			found, smallest = i, r.Box.Area()
		}
	}
	return found
}

// detectAmong runs the rules on a page that has only some words and rules.
func detectAmong(ctx context.Context, page *document.Page, words []document.Word, drawn []document.Box) []*document.Block {
	if len(words) == 0 {
		return nil
	}
	part, layer := *page, *page.Layer
	layer.Words, layer.Rules, layer.Shapes, layer.Images = slices.Clone(words), drawn, nil, nil
	part.Layer = &layer
	blocks, _ := rules.Detect(ctx, &part) // the only error is that of ctx, which Detect returns
	return blocks
}

// fill gives the blocks of one region.
func fill(ctx context.Context, page *document.Page, region doclayout.Region, words []document.Word) []*document.Block {
	whole := blockOf(region)
	if len(words) == 0 {
		if whole.Omitted != "" {
			return nil
		}
		if whole.Type != document.Figure { // text that only pixels have
			whole = &document.Block{Type: document.Figure, Box: region.Box, Doubt: document.DoubtPicture}
		}
		return []*document.Block{whole}
	}
	if whole.Omitted != "" && patterns.IsContent(textOf(words)) {
		whole.Type, whole.Omitted = document.Paragraph, ""
	}
	var drawn []document.Box
	if region.Type == document.TableBlock {
		const frameSlack = 6 // points
		drawn = slices.DeleteFunc(slices.Clone(page.Layer.Rules), func(r document.Box) bool { return !region.Box.Grow(frameSlack).Touches(r) })
	}
	found := detectAmong(ctx, page, words, drawn)
	isMisread := func(b *document.Block) bool {
		return b.Omitted != "" || b.Type == document.Heading || b.Type == document.Formula
	}
	switch region.Type {
	case document.Paragraph, document.Footnote:
		// The rules know lists and notes' marks; but out of context they take lone lines for heads.
		for _, b := range found {
			if isMisread(b) || b.Type == document.Paragraph {
				b.Type, b.Omitted, b.Level = region.Type, "", 0
			}
		}
		return found
	case document.TableBlock:
		if slices.ContainsFunc(found, func(b *document.Block) bool { return b.Table != nil }) {
			for _, b := range found {
				if isMisread(b) {
					b.Type, b.Omitted, b.Level = document.Paragraph, "", 0
				}
			}
			return found
		}
		whole.Type, whole.Doubt = document.Paragraph, document.DoubtTable
	}
	for _, b := range found {
		if whole.Look = cmp.Or(whole.Look, b.Look); b.Doubt == document.DoubtGarbled || b.Doubt == document.DoubtOldOCR {
			whole.Doubt = b.Doubt
		}
	}
	whole.Lines = rowsOf(ctx, page, words, whole)
	return []*document.Block{whole}
}

func textOf(words []document.Word) string {
	texts := make([]string, len(words))
	for i := range words {
		texts[i] = words[i].Text
	}
	return strings.Join(texts, " ")
}

// rowsOf sets words as the lines of one block, a row to a line.
func rowsOf(ctx context.Context, page *document.Page, words []document.Word, b *document.Block) []document.Line {
	turn := words[0].Turn
	for i := range words {
		w := &words[i]
		w.Box, w.Bold = turn.Upright(w.Box, page.Width, page.Height), w.Bold && (b.Type == document.Caption || b.Type == document.Paragraph)
	}
	rows := lines.Export(lines.JoinRows(lines.Build(ctx, words, nil, turn.Upright(page.Bounds(), page.Width, page.Height))))
	for i := range rows {
		rows[i].Break = b.Doubt == document.DoubtTable
	}
	return rows
}

// placeOf puts a block that the model missed after the nearest one above it.
func placeOf(b *document.Block, page *document.Page) (at int) {
	upright := func(b *document.Block) document.Box { return page.Layer.Turn.Upright(b.Box, page.Width, page.Height) }
	box, nearest := upright(b), math.Inf(1)
	for i, other := range page.Blocks {
		above := upright(other)
		if distance := max(0, -above.OverlapX(box)) + max(0, -above.OverlapY(box)); above.Y0 < box.CenterY() && distance < nearest {
			at, nearest = i+1, distance
		}
	}
	return at
}
