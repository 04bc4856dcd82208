// Package rules finds blocks from geometry and typography. Start with [Detect],
// then frame.detect, which lists the steps in order.
package rules

import (
	"cmp"
	"context"
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
)

// frame is a page turned so that some of its text stands upright. Each step takes
// lines out of free and adds blocks.
type frame struct {
	ctx    context.Context
	page   *document.Page
	turn   document.Turn
	bounds document.Box
	// slope is that of the baselines before deskewing.
	slope float64

	rules  tables.Rules
	shapes []document.Shape
	images []document.Image

	free []*lines.Line
	// turned maps the placeholders for lines of another turn to their real boxes.
	turned map[*lines.Line]document.Box
	// pairs are the lines that are a label and its value.
	pairs map[*lines.Line]bool
	// terms are the lines that are a term and the start of its description.
	terms  map[*lines.Line]bool
	blocks []*block
	body   bodyStyle
}

// block is a document.Block under construction, with its box still in the frame.
type block struct {
	*document.Block
	lines []*lines.Line
	// drawn is its place in the order drawn.
	drawn int
}

// Detect returns the page's blocks, in the order drawn. It fails only when ctx ends,
// with the cause.
func Detect(ctx context.Context, page *document.Page) ([]*document.Block, error) {
	layer := page.Layer
	var byTurn [4][]document.Word
	var hidden, slanted []document.Word
	byTurn[layer.Turn] = make([]document.Word, 0, len(layer.Words))
	for i := range layer.Words {
		switch w := &layer.Words[i]; {
		case w.Hidden != "":
			hidden = append(hidden, *w)
		case w.Slanted:
			slanted = append(slanted, *w)
		default:
			byTurn[w.Turn] = append(byTurn[w.Turn], *w)
		}
	}
	blocks := []*document.Block{}
	main := newFrame(ctx, page, layer.Turn, byTurn[layer.Turn])
	for turn, words := range byTurn {
		if len(words) > 0 && document.Turn(turn) != layer.Turn {
			side := newFrame(ctx, page, document.Turn(turn), words)
			side.detectSideways()
			main.adopt(side)
			blocks = append(blocks, side.export()...)
		}
	}
	main.adoptSlanted(slanted)
	main.detect()
	if main.stopped() {
		return nil, context.Cause(ctx)
	}
	if layer.Scan && !layer.OldOCR {
		blocks = append(blocks, &document.Block{Type: document.Unread, Box: page.Bounds(), Doubt: document.DoubtScan})
	}
	return slices.Concat(main.export(), blocks, hiddenBlocks(hidden)), nil
}

func newFrame(ctx context.Context, page *document.Page, turn document.Turn, words []document.Word) *frame {
	f := &frame{ctx: ctx, page: page, turn: turn, turned: map[*lines.Line]document.Box{}, pairs: map[*lines.Line]bool{}, terms: map[*lines.Line]bool{}}
	f.bounds = f.upright(page.Bounds())
	layer := page.Layer
	drawn := layer.Rules
	f.shapes = layer.Shapes
	if turn != 0 {
		drawn, f.shapes = slices.Clone(drawn), slices.Clone(f.shapes)
		for i := range words {
			words[i].Box = f.upright(words[i].Box)
		}
		for i := range drawn {
			drawn[i] = f.upright(drawn[i])
		}
		for i := range f.shapes {
			f.shapes[i].Box = f.upright(f.shapes[i].Box)
		}
	}
	if layer.OldOCR {
		f.deskew(words)
	}
	if layer.Scan {
		f.shapes = nil // a scan's pictures and outlines are the page, not figures on it
	} else {
		for _, img := range layer.Images {
			img.Box = f.upright(img.Box)
			f.images = append(f.images, img)
		}
	}
	f.rules = tables.NewRules(drawn, f.shapes, f.bounds)
	var walls []document.Box
	for _, v := range f.rules.Vertical {
		walls = append(walls, document.Box{X0: v.At, Y0: v.From, X1: v.At, Y1: v.To})
	}
	if !layer.Scan {
		f.addDrawnUnderscores(words, drawn)
		adoptListingNumbers(words)
	}
	words, numbers := splitFifthLineNumbers(words)
	if numbers != nil {
		f.add(document.Paragraph, lines.Build(ctx, numbers, nil, f.bounds)).Omitted = document.OmitLineNumber
	}
	f.free = lines.Build(ctx, words, walls, f.bounds)
	return f
}

// detect runs the steps, from the most distinctive kinds of block to plain text.
func (f *frame) detect() {
	f.body = findBodyStyle(f.bodyLines())
	for _, step := range []func(){
		f.takePseudoCode,
		f.takeLineNumbers,
		f.attachDropCaps,
		func() { f.takeCode(f.inner()) },
		func() { f.takeTables(tables.FindRuled) },
		f.takeMargins,
		func() { f.takeCode(f.bounds) },
		f.takeFigures,
		f.takeFormulas,
		f.takeAlignedTables,
		f.mergeLegends,
		f.takeTurned,
		f.attachFields,
		f.attachValues,
		f.attachMarkers,
		f.attachTerms,
		f.takeText,
		f.markNamedPageNumbers,
		f.markFootnotes,
		f.markHeadings,
		f.markListDepths,
	} {
		if f.stopped() {
			return
		}
		step()
	}
}

// stopped reports whether the page was cancelled or has run out of time. A step
// may then return at once, as its result is discarded.
func (f *frame) stopped() bool { return f.ctx.Err() != nil }

func (f *frame) upright(box document.Box) document.Box {
	return f.turn.Upright(box, f.page.Width, f.page.Height)
}

func (f *frame) displayed(box document.Box) document.Box {
	return f.turn.Displayed(f.tilt(box), f.page.Width, f.page.Height)
}

// add makes a block of lines that the caller takes out of free.
func (f *frame) add(kind document.BlockType, ls []*lines.Line) *block {
	b := &block{Block: &document.Block{Type: kind}, lines: ls, drawn: math.MaxInt}
	for _, l := range ls {
		b.Box, b.drawn = b.Box.Union(f.boxOf(l)), min(b.drawn, l.First)
	}
	f.blocks = append(f.blocks, b)
	return b
}

// take removes the lines that match from free, and returns them.
func (f *frame) take(match func(*lines.Line) bool) (taken []*lines.Line) {
	f.free = slices.DeleteFunc(f.free, func(l *lines.Line) bool {
		if !match(l) {
			return false
		}
		taken = append(taken, l)
		return true
	})
	return taken
}

func (f *frame) remove(ls []*lines.Line) {
	gone := make(map[*lines.Line]bool, len(ls))
	for _, l := range ls {
		gone[l] = true
	}
	f.take(func(l *lines.Line) bool { return gone[l] })
}

// export finishes the blocks.
func (f *frame) export() []*document.Block {
	// A picture has no words to tell its place by, so it follows the text above it.
	if slices.ContainsFunc(f.blocks, func(b *block) bool { return b.drawn == math.MaxInt }) {
		text := f.indexBlocks(func(b *block) bool { return len(b.lines) > 0 })
		for _, b := range f.blocks {
			if b.drawn != math.MaxInt {
				continue
			}
			middle := document.Box{X0: b.Box.X0, Y0: b.Box.CenterY(), X1: b.Box.X1, Y1: b.Box.Y1}
			if above := text.above(middle); above != nil {
				b.drawn = above.drawn + 1
			} else {
				b.drawn = -1
			}
		}
	}
	slices.SortStableFunc(f.blocks, func(a, b *block) int { return cmp.Compare(a.drawn, b.drawn) })
	out := make([]*document.Block, len(f.blocks))
	for i, b := range f.blocks {
		f.finish(b)
		b.Box = f.displayed(b.Box).Intersect(f.page.Bounds())
		out[i] = b.Block
	}
	return out
}
