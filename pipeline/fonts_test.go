package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"vlmocr/internal/testutil/pdftest"
)

// codeFont is a composite font whose two-byte codes and their meanings a test chooses.
type codeFont struct {
	name string
	// code gives a character's code; by default its Unicode value.
	code func(rune) rune
	// means gives what the ToUnicode map says for a character; nil leaves the map out.
	means func(rune) string
	// vertical sets it from top to bottom.
	vertical bool
}

func itself(c rune) string { return string(c) }

// add declares the font for the characters of the texts. Latin letters have the
// widths of a real typeface; ideographs are one em wide, marks have no width, and the rest half.
func (f codeFont) add(pdf *pdftest.PDF, texts ...string) codeFont {
	if f.code == nil {
		f.code = func(c rune) rune { return c }
	}
	typeface, _ := sfnt.Parse(goregular.TTF)
	chars := slices.Compact(slices.Sorted(slices.Values([]rune(strings.Join(texts, "")))))
	var widths, mappings strings.Builder
	for _, c := range chars {
		width := 500
		if glyph, _ := typeface.GlyphIndex(nil, c); glyph != 0 {
			advance, _ := typeface.GlyphAdvance(nil, glyph, 1000<<6, font.HintingNone)
			width = advance.Round()
		} else if unicode.Is(unicode.Mn, c) {
			width = 0
		} else if c >= 0x3000 && c < 0xA000 {
			width = 1000
		}
		fmt.Fprintf(&widths, "%d[%d]", f.code(c), width)
		if f.means != nil {
			fmt.Fprintf(&mappings, "1 beginbfchar <%04X> <%s> endbfchar\n", f.code(c), pdftest.UTF16(f.means(c)))
		}
	}
	// With every code drawn by one glyph, the font's own tables can't name the characters.
	program, glyphs := pdf.Stream("", string(goregular.TTF)), pdf.Stream("", strings.Repeat("\x00\x44", 1<<16))
	descriptor := pdf.Object("<</Type/FontDescriptor/FontName/%s/Flags 4/FontBBox[0 -200 1000 800]/FontFile2 %d 0 R>>", f.name, program)
	encoding := map[bool]string{false: "Identity-H", true: "Identity-V"}[f.vertical]
	entries := fmt.Sprintf("/Subtype/Type0/BaseFont/%[1]s/Encoding/%s/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/%[1]s"+
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor %[3]d 0 R/CIDToGIDMap %d 0 R/W[%s]>>]", f.name, encoding, descriptor, glyphs, widths.String())
	if f.means != nil {
		entries += fmt.Sprintf("/ToUnicode %d 0 R", pdf.Stream("", "begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange\n"+mappings.String()+"endcmap"))
	}
	pdf.Font(f.name, entries)
	return f
}

// show is the operators that draw text in the font, at 10 points.
func (f codeFont) show(text string) string {
	return fmt.Sprintf("/%s 10 Tf <%s> Tj", f.name, pdftest.UTF16(strings.Map(f.code, text)))
}

func (f codeFont) draw(p *pdftest.Page, x, y float64, text string) {
	p.Raw("BT %g %g Td %s ET", x, pdftest.Height-y, f.show(text))
}

// mirrored is a text as a file draws it from the left.
func mirrored(text string) string {
	chars := []rune(text)
	slices.Reverse(chars)
	return string(chars)
}
