// Package textlayer turns what a page draws into words, ruling lines and figures, and
// decides whether the text can be trusted. Start with [Build].
package textlayer

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// builder holds one page's state. Its slices are reused from page to page.
type builder struct {
	ctx    context.Context
	page   document.Box
	origin point
	label  string
	layer  *document.Layer

	fonts []*font
	runs  []run
	// spare is where a step writes the glyphs anew, before it swaps the two.
	glyphs, spare []glyph
	// vowelsAsDrawn says that Indic vowel signs come in the order drawn, not in logical order.
	vowelsAsDrawn bool
	math          mathState
	// smallCapitals has the lines that are set in them throughout.
	smallCapitals []document.Box

	paints     []paint
	paintIndex *geometry.Index
	smallPaths []smallPath
	links      []link
	linkIndex  *geometry.Index
	checkboxes []sign
	// removedMarks are drawn ticks that a box character now stands for.
	removedMarks []sign
	comments     []comment

	// sources says, for each of layer.Words, which run it began in, and lastRuns which it ended in.
	sources, lastRuns []int32
	// doubtfulWords have an unknown or doubtful character.
	doubtfulWords []int
	cutWords      []cutWord

	overprint overprintIndex
	words     []document.Word
	text      []byte
	textEnds  []int
}

type point struct{ x, y float64 }

type link struct {
	box     document.Box
	address string
}

var builders = sync.Pool{New: func() any { return new(builder) }}

// Build sets the page's size and its Layer from its records. It fails only when ctx
// ends, with the cause.
func Build(ctx context.Context, list display.List, page *document.Page) error {
	b := builders.Get().(*builder)
	defer builders.Put(b)
	*b = builder{
		ctx: ctx, layer: &document.Layer{},
		runs: b.runs[:0], glyphs: slices.Grow(b.glyphs[:0], len(list)), spare: b.spare[:0], paints: b.paints[:0], sources: b.sources[:0], lastRuns: b.lastRuns[:0],
		smallPaths: b.smallPaths[:0], overprint: b.overprint, words: b.words[:0], text: b.text[:0], textEnds: b.textEnds[:0],
	}
	b.read(list)
	var hasUnknown bool
	for _, step := range []func(){
		b.decodeMathGlyphs,
		b.recoverCharacters,
		b.decodeFonts,
		b.dropOverprints,
		b.arrangeScripts,
		b.mergeCheckedGlyphs,
		b.markStruckGlyphs,
		b.joinSmallCapitals,
		b.findFormulas,
		b.joinLetterSpacing,
		b.makeWords,
		b.fillFormulaWords,
		b.detectGarbledFonts,
		b.markHiddenWords,
		b.detectScan,
		b.markWatermarks,
		b.markMisencodedWords,
		func() { hasUnknown = b.markIncompleteWords() },
		b.removeUnderlines,
		b.addAnnotations,
		b.separateOverflow,
		b.placeSigns,
		b.nameSmallCapitals,
	} {
		if step(); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	b.layer.Turn = dominantTurn(b.layer.Words)

	page.Width, page.Height, page.Layer = hundredths(b.page.X1), hundredths(b.page.Y1), b.layer
	if b.label != strconv.Itoa(page.Number) {
		page.Label = b.label
	}
	if layer := b.layer; layer.MissingGlyphs && layer.Scan && layer.MaxDPI > 0 {
		layer.MissingGlyphs = false // only a stamp is set in a font, and the scan is worth more
		page.Warn("the font of a stamp on the scan is missing, so the stamp may be left out")
	}
	if hasUnknown {
		page.Warn("some characters have no Unicode value in the file, and stand as U+FFFD")
	}
	return nil
}

// arrangeScripts runs the steps that only some writing systems need.
func (b *builder) arrangeScripts() {
	var ideographic, rightToLeft, brahmic bool
	for i := range b.glyphs {
		if c := b.glyphs[i].char; c >= 0x590 {
			ideographic = ideographic || unicodes.Ideographic(c) || unicode.Is(unicode.Hangul, c)
			rightToLeft, brahmic = rightToLeft || unicodes.RightToLeft(c), brahmic || isBrahmic(c)
		}
	}
	if ideographic {
		b.readVertically()
		b.attachRuby()
	}
	if rightToLeft {
		b.sortRightToLeftLines()
	}
	if brahmic {
		b.inspectBrahmic()
	}
}

func hundredths(v float64) float64 { return math.Round(v*100) / 100 }

// read sorts the records into glyphs, paint and the rest.
func (b *builder) read(list display.List) {
	var (
		state    run // what the next run inherits
		tags     []document.Tag
		elements int32
		actuals  []actualText
	)
	for i := range list {
		r := &list[i]
		switch r.Kind {
		case display.Page:
			bounds := finiteBox(r)
			b.origin = point{bounds.X0, bounds.Y0}
			b.page = b.box(r)
			state.clip = b.page
		case display.Font:
			b.fonts = append(b.fonts, newFont(list.Text(i), r.Flags))
		case display.Clip:
			state.clip = b.box(r).Intersect(b.page)
		case display.Run:
			b.addRun(r, state)
		case display.Glyph:
			if r.Flags&display.CodeOnly != 0 {
				if c := namedCharacter(list.Text(i)); c != 0 {
					r.Value, r.Flags = uint32(c), r.Flags&^display.CodeOnly
				}
			}
			b.addGlyph(r)
		case display.Rule, display.Shape, display.Image:
			b.addPaint(r)
			b.addBar(r)
		case display.Outline:
			b.addOutline(r, list.Text(i))
		case display.Link:
			if address := list.Text(i); isSafeAddress(address) {
				b.links = append(b.links, link{b.box(r), address})
			}
		case display.Checkbox:
			b.checkboxes = append(b.checkboxes, sign{b.box(r), [...]rune{emptyBox, checkedBox}[r.Value&1]})
		case display.GlyphInfo:
			b.addGlyphInfo(list, i)
		case display.SmallPath:
			if !state.inField {
				b.addSmallPath(list, i)
			}
		case display.Comment, display.Detail, display.Marked:
			b.addComment(r, list.Text(i))
		case display.BeginTag:
			tags = append(tags, state.tag)
			if r.Flags != 0 {
				elements++
				state.tag = document.Tag{Heading: max(uint8(r.Value), state.tag.Heading), Element: elements}
			}
		case display.EndTag:
			if last := len(tags) - 1; last >= 0 {
				state.tag, tags = tags[last], tags[:last]
			}
		case display.BeginActual:
			actuals = append(actuals, actualText{list.Text(i), len(b.glyphs)})
		case display.EndActual:
			if last := len(actuals) - 1; last >= 0 {
				b.applyActualText(actuals[last])
				actuals = actuals[:last]
			}
		case display.Label:
			b.label = strings.ToValidUTF8(list.Text(i), "")
		case display.Fields:
			state.inField = true
		}
	}
}

// box is a record's box, measured from the page's top left corner.
func (b *builder) box(r *display.Record) document.Box {
	box := finiteBox(r)
	return document.Box{X0: box.X0 - b.origin.x, Y0: box.Y0 - b.origin.y, X1: box.X1 - b.origin.x, Y1: box.Y1 - b.origin.y}
}

// finiteBox keeps a broken matrix's infinities and NaNs out of the page, as JSON has neither.
func finiteBox(r *display.Record) document.Box {
	box := r.Box()
	if math.IsNaN(box.X0) || math.IsNaN(box.Y0) || math.IsNaN(box.X1) || math.IsNaN(box.Y1) {
		return document.Box{}
	}
	clamp := func(v float64) float64 { return min(max(v, -maxCoordinate), maxCoordinate) }
	return document.Box{X0: clamp(box.X0), Y0: clamp(box.Y0), X1: clamp(box.X1), Y1: clamp(box.Y1)}
}

// isSafeAddress keeps scripts and local files from becoming links in the output.
func isSafeAddress(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	switch scheme {
	case "http", "https", "ftp", "mailto", "tel":
		_, err := url.Parse(strings.ReplaceAll(address, "%", ""))
		return err == nil
	}
	return false
}

// dominantTurn is the rotation of most of the visible text.
func dominantTurn(words []document.Word) document.Turn {
	var bytes [4]int
	for i := range words {
		if w := &words[i]; w.Hidden == "" && !w.Slanted {
			bytes[w.Turn] += len(w.Text)
		}
	}
	best := 0
	for turn, n := range bytes {
		if n > bytes[best] {
			best = turn
		}
	}
	return document.Turn(best)
}
