package textlayer

import (
	"math"
	"slices"
	"sync"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/formula"
	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
)

// mathState is what is gathered for package formula.
type mathState struct {
	fonts    map[*font]*formula.Font
	outlines map[outlineKey]*outline
	// bars have the index of the next run in Before, until the glyphs are final.
	bars []formula.Bar
	// drawnRuns counts the runs that are in the order drawn. Later ones are copies.
	drawnRuns int
}

type outlineKey struct {
	font *font
	id   uint16
}

// outline describes a glyph of a math font.
type outline struct {
	ink document.Box
	// char overrides the file's character, unless it is 0. guess is for when the file has none.
	char, guess rune
}

// formulaWord is a word whose glyphs were replaced by one stand-in.
type formulaWord = formula.Word

func (m *mathState) font(f *font) *formula.Font {
	if m.fonts[f] == nil {
		if m.fonts == nil {
			m.fonts, m.outlines = map[*font]*formula.Font{}, map[outlineKey]*outline{}
		}
		m.fonts[f] = &formula.Font{Family: mathfont.Identify(f.Name)}
	}
	return m.fonts[f]
}

func (b *builder) addOutline(r *display.Record, name string) {
	if len(b.runs) > 0 {
		f := b.runs[len(b.runs)-1].font
		family, code := b.math.font(f).Family, rune(r.Value)
		b.math.outlines[outlineKey{f, r.Flags}] = &outline{finiteBox(r), family.Character(name, code), family.Guess(code)}
	}
}

const (
	// maxBarThickness, in points, is that of a fraction's bar in a headline.
	maxBarThickness = 1.6
	// maxBars is more than a page of formulas has. A page with more is a drawing.
	maxBars = 5000
)

// addBar keeps a thin horizontal line, however it is drawn.
func (b *builder) addBar(r *display.Record) {
	if box := b.box(r); box.Height() <= maxBarThickness && box.Width() > 2*box.Height() && len(b.math.bars) < maxBars {
		b.math.bars = append(b.math.bars, formula.Bar{Box: box, Before: len(b.runs)})
	}
}

// In ems.
const (
	// minInkHeight is less than that of a minus sign, and more than MuPDF gives a blank.
	minInkHeight = 0.02
	// maxInkWidth is less than that of a whole font's box, which MuPDF gives for a font that isn't embedded.
	maxInkWidth = 1.0
)

// decodeMathGlyphs goes by the names of glyphs in math fonts, whose characters files often get wrong.
func (b *builder) decodeMathGlyphs() {
	if b.math.outlines == nil {
		return
	}
	b.math.drawnRuns = len(b.runs)
	b.eachMathGlyph(func(i int, o *outline) {
		g, char := &b.glyphs[i], o.char
		if char == 0 && (g.char == ' ' || g.flags&display.CodeOnly != 0 || g.char == rune(g.id)) {
			char = o.guess
		}
		if char == 0 {
			char = b.math.fonts[b.runs[g.run].font].Correct(g.char)
		}
		if char == 0 && g.char == ' ' && o.ink.Height() > minInkHeight && o.ink.Width() < maxInkWidth {
			char = unicode.ReplacementChar // whatever the file says, something is printed
		}
		if char == 0 {
			return
		}
		if g.char, g.flags = char, g.flags&^display.CodeOnly; char == unicode.ReplacementChar {
			g.flags |= display.CodeOnly
		}
		for i++; i < len(b.glyphs) && b.glyphs[i].flags&display.Continues != 0; i++ {
			b.glyphs[i].flags |= dropped // the rest of what the file mapped it to
		}
	})
}

func (b *builder) eachMathGlyph(visit func(i int, o *outline)) {
	var last *font
	isMath := false
	for i := range b.glyphs {
		g := &b.glyphs[i]
		if f := b.runs[g.run].font; f != last {
			known := b.math.fonts[f]
			last, isMath = f, known != nil && known.Role != mathfont.Text
		}
		if !isMath {
			continue
		}
		if o := b.math.outlines[outlineKey{last, g.id}]; o != nil {
			visit(i, o)
		}
	}
}

var formulaGlyphs = sync.Pool{New: func() any { return new([]formula.Glyph) }}

// standIn is the character of the glyph that takes a formula's place.
const standIn = '\uFFFC'

// findFormulas replaces the glyphs of each formula with one that becomes a word of its own.
func (b *builder) findFormulas() {
	if b.math.outlines == nil {
		return
	}
	hasSigns := false
	b.eachMathGlyph(func(i int, _ *outline) { hasSigns = hasSigns || formula.IsSign(b.glyphs[i].char) })
	if !hasSigns {
		return
	}
	buffer := formulaGlyphs.Get().(*[]formula.Glyph)
	defer formulaGlyphs.Put(buffer)
	*buffer = b.appendFormulaGlyphs((*buffer)[:0])
	b.dropCellBorders()
	next := 0
	for i := range b.math.bars {
		bar := &b.math.bars[i]
		for next < len(b.glyphs) && (int(b.glyphs[next].run) < bar.Before || int(b.glyphs[next].run) >= b.math.drawnRuns) {
			next++
		}
		bar.Before = next
	}
	words, bars := formula.Find(*buffer, b.math.bars)
	b.reorderGlyphs(*buffer)
	b.eachMathGlyph(func(i int, _ *outline) { b.glyphs[i].char = formula.PlainLetter(b.glyphs[i].char) })
	b.replaceGlyphs(words)
	used := make(map[document.Box]bool, len(bars))
	for _, bar := range bars {
		used[bar] = true
	}
	b.layer.Rules = slices.DeleteFunc(b.layer.Rules, func(rule document.Box) bool { return used[rule] })
	b.layer.Shapes = slices.DeleteFunc(b.layer.Shapes, func(s document.Shape) bool { return used[s.Box] })
}

// dropCellBorders leaves out the bars that end at a vertical rule. They are a table's, even if a formula is beside them.
func (b *builder) dropCellBorders() {
	// In points. A fraction that fills a TeX cell with no padding ends one point from the rule, which is more than slack.
	const slack, minWall, minCell = 0.8, 4, 14
	var walls []document.Box
	for _, rule := range b.layer.Rules {
		if rule.Height() > max(rule.Width(), minWall) {
			walls = append(walls, rule.Grow(slack))
		}
	}
	if len(walls) == 0 {
		return
	}
	index := geometry.NewIndex(b.page, len(walls), func(i int) document.Box { return walls[i] })
	b.math.bars = slices.DeleteFunc(b.math.bars, func(bar formula.Bar) bool {
		for i := range index.Touching(bar.Box) {
			if wall := walls[i]; bar.Box.Width() > minCell && (wall.X0 < bar.Box.X0 || wall.X1 > bar.Box.X1) {
				return true
			}
		}
		return false
	})
}

func (b *builder) appendFormulaGlyphs(out []formula.Glyph) []formula.Glyph {
	var last *font
	var current *formula.Font
	for i := range b.glyphs {
		g := &b.glyphs[i]
		r := &b.runs[g.run]
		if r.font != last {
			last, current = r.font, b.math.font(r.font)
			current.Mono = last.Mono
		}
		fg := formula.Glyph{
			Index: int32(i), X: g.x, Y: g.y, Advance: g.advance, Size: r.size, Width: r.width, Char: g.char,
			Bold: last.bold || g.flags&overprinted != 0, Italic: last.italic || r.sheared,
		}
		if r.turn == 0 && !r.slanted && r.flags&display.Invisible == 0 && !last.Garbled {
			fg.Font = current
		}
		if last.type3 { // its size is an estimate, and that of the text before it a better one
			for j := len(out) - 1; j >= max(0, len(out)-8); j-- {
				if math.Abs(out[j].Y-g.y) < 0.1 {
					fg.Size, fg.Width = out[j].Size, out[j].Width
					break
				}
			}
		}
		if current.Role != mathfont.Text {
			if o := b.math.outlines[outlineKey{last, g.id}]; o != nil {
				fg.Ink = &o.ink
			}
		}
		out = append(out, fg)
	}
	return out
}

// reorderGlyphs moves the page's glyphs as package formula has moved its own.
func (b *builder) reorderGlyphs(moved []formula.Glyph) {
	var drawn []glyph
	for i := range moved {
		if from := int(moved[i].Index); from != i {
			if drawn == nil {
				drawn = slices.Clone(b.glyphs)
			}
			b.glyphs[i] = drawn[from]
		}
	}
}

func (b *builder) replaceGlyphs(words []formula.Word) {
	if len(words) == 0 {
		return
	}
	f := &font{Font: &document.Font{Name: "formula", Math: true}}
	kept, next := 0, 0
	for i := range words {
		w := &words[i]
		if w.First < next {
			continue
		}
		r := b.runs[b.glyphs[w.First].run]
		r.font, r.formula, r.size, r.width, r.sheared = f, w, w.Size, w.Size, false
		b.runs = append(b.runs, r)
		kept += copy(b.glyphs[kept:], b.glyphs[next:w.First])
		b.glyphs[kept] = glyph{point: point{w.X0, w.Baseline}, advance: w.X1 - w.X0, char: standIn, run: int32(len(b.runs) - 1)}
		kept, next = kept+1, w.End
	}
	b.glyphs = append(b.glyphs[:kept], b.glyphs[next:]...)
}

// fillFormulaWords gives the stand-ins' words their content.
func (b *builder) fillFormulaWords() {
	if b.math.outlines == nil {
		return
	}
	for i, source := range b.sources {
		if found := b.runs[source].formula; found != nil {
			w := &b.layer.Words[i]
			w.Text, w.Formula, w.Style = found.Text, &found.WordFormula, document.Style{}
		}
	}
}
