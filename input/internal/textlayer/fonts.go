package textlayer

import (
	"slices"
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"

	"vlmocr/document"
	"vlmocr/input/internal/symbolfont"
	"vlmocr/internal/mupdf/display"
)

// font is a document.Font with what is only needed while building.
type font struct {
	*document.Font
	bold, italic, type3 bool
	family              symbolfont.Family
	// draws says that its glyphs are pieces of lines and circles, and no characters.
	draws bool
	// notSymbol says that its widths are not Symbol's, and inSymbolOrder that its glyphs are numbered as Symbol's.
	notSymbol, inSymbolOrder bool
	// described has the glyphs whose characters are in doubt, by their numbers.
	described map[uint16]*glyphInfo

	glyphs, missingOutlines int
	// unknown lists the glyphs that have no character.
	unknown  []int
	advances float64
	// twoWidths says that a letter that ligatures have was drawn by a far wider glyph,
	// and smallCapitals that other letters come in two widths as well.
	twoWidths, smallCapitals bool
	widths                   letterWidths
	unknownCodes             map[rune]bool
}

// PDF's font flags are often unset or wrong, so names are read as well.
var (
	boldNames   = []string{"bold", "black", "heavy", "demi", "-medi", "cmbx", "cmb10", "sfbx", "ssbx", "sfsx", "-bd", ".b", "-b+", "w6", "w7", "semib", "libertinetb", "biolinumtb"}
	italicNames = []string{"ital", "oblique", "slant", "-it", "boldit", "cmti", "cmsl", "sfti", "sfsl", "cmbxti", ".i+", ".bi", "libertineti"}
	monoNames   = []string{"courier", "mono-", "monospace", "sansmono", "nmono", "lmmono", "consol", "menlo", "monaco", "typewriter", "cmtt", "sftt", "txtt", "nimbusmon", "sourcecode", "firacode", "firamono", "mono+", "beramono", "monobold", "monoobl", "monoital"}
	mathNames   = []string{"cmmi", "cmsy", "cmex", "cmbsy", "msam", "msbm", "math", "mtmi", "mtsy", "mtex", "mt-extra", "mtextra", "txmi", "txsy", "txex", "pxmi", "pxsy", "pxex", "eufm", "eusm", "eurm", "euex", "rsfs", "stmary", "esint", "mnsymbol", "euclid"}
)

// drawingFonts make the rounded frames and the slanted lines of LaTeX's pictures.
var drawingFonts = []string{"lcircle10", "lcirclew10", "line10", "linew10"}

func newFont(name string, flags uint16) *font {
	if prefix, rest, ok := strings.Cut(name, "+"); ok && len(prefix) == 6 {
		name = rest // the tag of a subset
	}
	named, ok := fontNames.Get(name)
	if !ok {
		named = readFontName(name)
		fontNames.Add(name, named)
	}
	return &font{
		Font:   &document.Font{Name: strings.ToValidUTF8(name, ""), Mono: named.mono, Math: named.math},
		bold:   flags&display.Bold != 0 && !named.regular || named.bold,
		italic: flags&display.Italic != 0 || named.italic,
		type3:  flags&display.Type3 != 0,
		draws:  named.draws,
		family: named.family,
	}
}

// fontName is what a font's name says about it.
type fontName struct {
	mono, math, regular, bold, italic, draws bool
	family                                   symbolfont.Family
}

// maxFontNames is more than a long document has.
const maxFontNames = 512

// fontNames spares each page the search through the lists above.
var fontNames, _ = lru.New[string, fontName](maxFontNames)

func readFontName(name string) fontName {
	lower := strings.ToLower(name) + "+"
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) })
	}
	named := fontName{
		mono: has(monoNames...), math: has(mathNames...), regular: has("regular", "light", "roman+", "book+"),
		bold: has(boldNames...), italic: has(italicNames...), draws: slices.Contains(drawingFonts, strings.ToLower(name)),
	}
	if !named.math {
		named.family = symbolfont.Named(name)
	}
	return named
}

const (
	unknownCharacter = unicode.ReplacementChar
	// A font is garbled when this share of its glyphs has no character, and they
	// are of enough kinds to be letters and not bullets.
	garbledShare    = 0.3
	minGarbledKinds = 5
	// minPrintableShare of codes that are Unicode leaves room for a few ligatures.
	minPrintableShare = 0.95
	// maxSpaceWidth is in ems.
	maxSpaceWidth = 0.34
	// typicalAdvance is a Latin letter's mean width in ems.
	typicalAdvance = 0.5
	// minMissingOutlines is where a picture would lack words, not just a symbol.
	minMissingOutlines = 4
)

// decodeFonts determines each glyph's character, and each font's real size.
func (b *builder) decodeFonts() {
	for i := range b.glyphs {
		g := &b.glyphs[i]
		r := &b.runs[g.run]
		f := r.font
		f.glyphs++
		f.advances += g.advance / r.width
		if g.char >= ' ' && g.char < 0x7F && g.flags&display.CodeOnly == 0 {
			if b.isWholeGlyph(i) {
				f.measure(g.char, float32(g.advance/r.width))
			}
			// Word maps the letters of some equations to spaces, which are never this wide.
			if g.char != ' ' || !f.Math || g.advance < maxSpaceWidth*r.width {
				continue
			}
			g.flags |= display.CodeOnly
		}
		if g.flags&display.CodeOnly == 0 {
			g.char = f.standardCharacter(g.char)
		}
		if g.flags&display.CodeOnly != 0 || !isCharacter(g.char) {
			g.flags |= display.CodeOnly
			f.unknown = append(f.unknown, i)
			if f.unknownCodes == nil {
				f.unknownCodes = map[rune]bool{}
			}
			f.unknownCodes[g.char] = true
		}
	}
	for _, f := range b.fonts {
		f.Mono = f.Mono || f.widths.fixed()
		b.layer.MissingGlyphs = b.layer.MissingGlyphs || f.missingOutlines >= minMissingOutlines
		if len(f.unknown) > 0 {
			b.decodeUnknown(f)
		}
	}
	if slices.ContainsFunc(b.fonts, (*font).hasShortenedLigatures) {
		b.restoreLigatures()
	}
	for i := range b.runs {
		// A Type 3 font's units are its own, so its widths must tell its size.
		if r := &b.runs[i]; r.font.type3 && r.font.advances > 0 {
			if scale := r.font.advances / float64(r.font.glyphs) / typicalAdvance; scale < 0.4 || scale > 2.5 {
				r.size *= scale
			}
		}
	}
}

func isCharacter(c rune) bool {
	return c != unknownCharacter && c >= 0 && c <= unicode.MaxRune && !unicode.In(c, unicode.Cc, unicode.Co, unicode.Cs) && c&0xFFFE != 0xFFFE
}

// decodeUnknown decodes the glyphs of f that the file gives no character for.
func (b *builder) decodeUnknown(f *font) {
	var asCodes letterWidths
	printable := 0
	for _, i := range f.unknown {
		if g := &b.glyphs[i]; isCharacter(g.char) {
			if printable++; g.char < 0x7F {
				asCodes[g.char] = float32(g.advance / b.runs[g.run].width)
			}
		}
	}
	unknown := len(f.unknown)
	mostlyUnknown := float64(unknown) >= garbledShare*float64(f.glyphs) && (len(f.unknownCodes) >= minGarbledKinds || unknown == len(b.glyphs))
	// Some producers use Unicode values as codes, and say so nowhere. Each letter
	// is then as wide as the letter that its code stands for.
	codesAreText := float64(printable) >= minPrintableShare*float64(unknown) && asCodes.fit() > certainFit
	f.Garbled = mostlyUnknown && !codesAreText && !f.Math && !f.hasSymbols()
	for _, i := range f.unknown {
		g := &b.glyphs[i]
		switch ligature := texLigature(g.char); {
		case codesAreText && isCharacter(g.char):
		case f.Math && strings.Contains(strings.ToLower(f.Name), "ex"):
			g.flags |= dropped // the pieces of big brackets, from a font of extensions
		case !f.Garbled && ligature != 0 && (f.type3 || strings.HasPrefix(f.Name, "CM")):
			g.char = ligature
		default:
			g.char = unknownCharacter
		}
	}
}

// hasSymbols reports whether the font holds symbols, and few letters or none.
func (f *font) hasSymbols() bool { return f.family != symbolfont.None && f.family < symbolfont.Euro }
