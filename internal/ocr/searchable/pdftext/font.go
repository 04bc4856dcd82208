package pdftext

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unicode/utf16"

	"vlmocr/internal/mupdf"
)

// The font's metrics. The space is narrow, so that it never reaches the next word.
const (
	unitsPerEm             = 1000
	glyphWidth, spaceWidth = 500, 100
	ascent, descent        = 800, -200
)

// The font's glyphs, after the one that stands for a missing character.
const spaceGlyph, characterGlyph = 1, 2

// Font gives a code to each character of a document, with its combining marks. The zero value is ready.
type Font struct {
	// characters[i] has the code i+1, and begins with the space.
	characters []string
	codes      map[string]int
}

func (f *Font) code(c string) int {
	if f.codes == nil {
		f.characters, f.codes = []string{" "}, map[string]int{" ": 1}
	}
	// Codes have two bytes. No document has so many different characters.
	if f.codes[c] == 0 && len(f.characters) < math.MaxUint16 {
		f.characters = append(f.characters, c)
		f.codes[c] = len(f.characters)
	}
	return f.codes[c]
}

// Objects returns the font, for the characters that have been shown.
func (f *Font) Objects() []mupdf.Object {
	program := trueType()
	glyphs := append([]byte{0, 0, 0, spaceGlyph}, bytes.Repeat([]byte{0, characterGlyph}, max(0, len(f.characters)-1))...)
	return []mupdf.Object{
		{Dictionary: fmt.Sprintf("<</Length1 %d>>", len(program)), Stream: program},
		{Dictionary: "<<>>", Stream: glyphs},
		{Dictionary: "<<>>", Stream: f.toUnicode()},
		{Dictionary: fmt.Sprintf("<</Type/FontDescriptor/FontName/%s/Flags 4/FontBBox[0 %d %d %d]/ItalicAngle 0"+
			"/Ascent %[4]d/Descent %[2]d/CapHeight %[4]d/StemV 80/FontFile2 {0}>>", fontName, descent, glyphWidth, ascent)},
		{Dictionary: fmt.Sprintf("<</Type/Font/Subtype/CIDFontType2/BaseFont/%s/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"+
			"/FontDescriptor {3}/CIDToGIDMap {1}/DW %d/W[1[%d]]>>", fontName, glyphWidth, spaceWidth)},
		{Dictionary: fmt.Sprintf("<</Type/Font/Subtype/Type0/BaseFont/%s/Encoding/Identity-H/DescendantFonts[{4}]/ToUnicode {2}>>", fontName)},
	}
}

// toUnicode returns the CMap from which viewers learn what the codes stand for.
func (f *Font) toUnicode() []byte {
	const maxSection = 100 // the format's limit
	out := []byte("/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n" +
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def\n/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n" +
		"1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n")
	for section := range slices.Chunk(f.characters, maxSection) {
		out = fmt.Appendf(out, "%d beginbfchar\n", len(section))
		for _, c := range section {
			out = fmt.Appendf(out, "<%04X> <", f.codes[c])
			for _, unit := range utf16.Encode([]rune(c)) {
				out = fmt.Appendf(out, "%04X", unit)
			}
			out = append(out, ">\n"...)
		}
		out = append(out, "endbfchar\n"...)
	}
	return append(out, "endcmap CMapName currentdict/CMap defineresource pop end end\n"...)
}
