package textlayer

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// run is what some glyphs have in common.
type run struct {
	font *font
	// dir is the unit vector along the baseline.
	dir point
	// size is the em's height in points, and width its extent along dir.
	size, width float64
	color       uint32 // 0xAARRGGBB
	flags       uint16
	turn        document.Turn
	slanted     bool
	// sheared says that an upright font is sheared into an italic.
	sheared bool
	clip    document.Box
	tag     document.Tag
	inField bool
	// paintsBefore counts what was painted before the run, and so lies under it.
	paintsBefore int
	// formula is set if the run's one glyph stands for a formula.
	formula *formulaWord
}

type glyph struct {
	point
	advance float64
	char    rune
	run     int32
	flags   uint16
	// id is its number in the font.
	id uint16
}

// Flags of our own, above display's.
const (
	overprinted = 1 << (8 + iota)
	dropped
	// outlined text has a second colour, so it shows on any background.
	outlined
	// repeated says that a copy of the glyph was dropped.
	repeated
	struck
	// fromActualText says that the character is the file's own spelling of what is drawn.
	fromActualText
	// doubtful says that the character is probably not the one drawn.
	doubtful
)

const (
	// maxSkew is the sine of 5 degrees. An OCR layer follows its scan's skew up
	// to about there; text that is tilted on purpose is tilted more.
	maxSkew = 0.087
	// minShear is the shear of a synthetic italic; real ones lean by 0.2.
	minShear = 0.12
	// minSize keeps degenerate matrices from dividing by zero.
	minSize = 0.01
	// maxCoordinate, in points, is far beyond any page, and still safe to make an int of.
	maxCoordinate = 1e12
	// verticalTop is how far above its origin a vertical glyph's em begins.
	verticalTop = 0.88
	// firstMathLetter begins Unicode's bold and italic alphabets for formulas.
	firstMathLetter = 0x1D400
)

func (b *builder) addRun(r *display.Record, state run) {
	if len(b.fonts) == 0 {
		return
	}
	a, bb, c, d := float64(r.V[0]), float64(r.V[1]), float64(r.V[2]), float64(r.V[3])
	state.font = b.fonts[min(int(r.Flags>>display.FontShift), len(b.fonts)-1)]
	state.color, state.flags, state.paintsBefore = r.Value, r.Flags, len(b.paints)
	state.width = math.Sqrt(a*a + bb*bb)
	state.size = math.Abs(a*d-bb*c) / state.width
	if !(state.width > minSize && state.size > minSize && state.size+state.width < math.MaxFloat32) {
		a, bb, c, d, state.width, state.size = minSize, 0, 0, -minSize, minSize, minSize
	}
	state.dir = point{a / state.width, bb / state.width}
	state.sheared = (c*state.dir.x+d*state.dir.y)/state.size > minShear
	if r.Flags&display.Vertical != 0 {
		state.dir = point{-state.dir.y, state.dir.x}
	}
	x, y := state.dir.x, state.dir.y
	switch {
	case y > math.Abs(x):
		state.turn = 1
	case -y > math.Abs(x):
		state.turn = 3
	case x < 0:
		state.turn = 2
	}
	state.slanted = min(math.Abs(x), math.Abs(y)) > maxSkew
	b.layer.Color = b.layer.Color || isColored(r.Value)
	b.runs = append(b.runs, state)
}

func (b *builder) addGlyph(r *display.Record) {
	if len(b.runs) == 0 || b.runs[len(b.runs)-1].font.draws {
		return
	}
	run := &b.runs[len(b.runs)-1]
	g := glyph{
		point:   point{float64(r.V[0]) - b.origin.x, float64(r.V[1]) - b.origin.y},
		advance: math.Abs(float64(r.V[2])) * run.width, char: rune(r.Value), run: int32(len(b.runs) - 1), flags: r.Flags, id: uint16(r.V[3]),
	}
	if !(math.Abs(g.x)+math.Abs(g.y)+g.advance < maxCoordinate) {
		return
	}
	if run.flags&display.Vertical != 0 {
		// Put the origin where that of horizontal text, turned, would be.
		back, across := verticalTop*run.size, (1-document.Ascent)*run.size
		g.x += -back*run.dir.x + across*run.dir.y
		g.y += -back*run.dir.y - across*run.dir.x
	}
	last := len(b.glyphs) - 1
	switch {
	case r.Flags&display.Mark != 0:
		if last >= 0 {
			prev := &b.glyphs[last]
			prev.advance = max(prev.advance, along(prev.point, g.point, run.dir)+g.advance)
		}
		return
	case r.Flags&display.Continues != 0 && last >= 0:
		if g.char >= firstMathLetter && g.char == b.glyphs[last].char {
			return // Word maps each letter of an equation to two of itself
		}
		g.point, g.advance = b.glyphs[last].point, b.glyphs[last].advance
	}
	if r.Flags&display.NoOutline != 0 && run.flags&display.Invisible == 0 && unicode.IsLetter(g.char) {
		run.font.missingOutlines++
	}
	b.glyphs = append(b.glyphs, g)
}

// along and across are the distance between two points, parallel and perpendicular to a baseline.
func along(from, to, dir point) float64 { return (to.x-from.x)*dir.x + (to.y-from.y)*dir.y }

func across(from, to, dir point) float64 { return (to.y-from.y)*dir.x - (to.x-from.x)*dir.y }

// actualText is what a tagged file says that the glyphs from first on stand for.
type actualText struct {
	text  string
	first int
}

const softHyphen = "\u00ad"

// maxCluster is more glyphs than a ligature or an Indic syllable has. Longer
// replacements are descriptions as often as not, and the glyphs are trusted instead.
// Up to maxSpelledWord characters are trusted for a word whose glyphs can't be.
const (
	maxCluster     = 8
	maxSpelledWord = 60
)

func (b *builder) applyActualText(actual actualText) {
	drawn := b.glyphs[min(actual.first, len(b.glyphs)):]
	// InDesign spells its indents and breaks with control characters.
	chars := slices.DeleteFunc([]rune(strings.ToValidUTF8(actual.text, "")), func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) })
	if len(drawn) == 0 || len(drawn) > maxSpelledWord || len(chars) > maxSpelledWord || strings.TrimSpace(string(chars)) == "" {
		return
	}
	if slices.EqualFunc(drawn, chars, func(g glyph, c rune) bool { return g.char == c }) {
		for i := range drawn {
			drawn[i].flags |= fromActualText
		}
		return
	}
	if len(drawn) > maxCluster || len(chars) > maxCluster {
		unreliable := slices.ContainsFunc(drawn, func(g glyph) bool { return g.flags&display.CodeOnly != 0 || isBrahmic(g.char) })
		if !unreliable || len(chars) > 3*len(drawn) || strings.Contains(strings.TrimSpace(actual.text), " ") || slices.ContainsFunc(chars, unicodes.RightToLeft) {
			return
		}
	}
	// Typesetters tag a blank to mark where a word may break. Nothing is printed there.
	if actual.text == softHyphen && !slices.ContainsFunc(drawn, func(g glyph) bool { return !unicode.IsSpace(g.char) }) {
		b.glyphs = b.glyphs[:actual.first]
		return
	}
	whole := drawn[0]
	dir := b.runs[whole.run].dir
	start, end := 0.0, 0.0
	for _, g := range drawn {
		at := along(whole.point, g.point, dir)
		start, end = min(start, at), max(end, at+g.advance)
	}
	whole.point, whole.advance, whole.flags = point{whole.x + start*dir.x, whole.y + start*dir.y}, end-start, fromActualText
	b.glyphs = b.glyphs[:actual.first]
	for _, whole.char = range chars {
		b.glyphs = append(b.glyphs, whole)
		whole.flags |= display.Continues
	}
}
