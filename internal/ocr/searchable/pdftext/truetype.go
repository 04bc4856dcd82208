package pdftext

import "encoding/binary"

const fontName = "GlyphLessFont"

// words encodes 16-bit fields, signed or not.
func words(values ...int) (out []byte) {
	for _, v := range values {
		out = binary.BigEndian.AppendUint16(out, uint16(v))
	}
	return out
}

// trueType returns the font program. Its one outline is a diagonal with no area: it paints
// nothing, and gives a box to the viewers that measure glyphs for selection.
func trueType() []byte {
	const (
		glyphs     = 3
		bothOnPath = 0x0101
	)
	outline := words(1, 0, descent, glyphWidth, ascent, 1, 0, bothOnPath, 0, glyphWidth, descent, ascent-descent)
	name := words(0, 1, 18, 3, 1, 0x409, 6, 2*len(fontName), 0)
	for _, r := range fontName {
		name = append(name, words(int(r))...)
	}
	// In the order of their tags, with the fields that the OpenType specification lists.
	tables := []struct {
		tag  string
		data []byte
	}{
		{"cmap", words(0, 1, 3, 1, 0, 12, 4, 24, 0, 2, 2, 0, 0, 0xFFFF, 0, 0xFFFF, 1, 0)},
		{"glyf", outline},
		{"head", words(1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 3, unitsPerEm, 0, 0, 0, 0, 0, 0, 0, 0, 0, descent, glyphWidth, ascent, 0, 8, 2, 0, 0)},
		{"hhea", words(1, 0, ascent, descent, 0, glyphWidth, 0, 0, glyphWidth, 1, 0, 0, 0, 0, 0, 0, 0, glyphs)},
		{"hmtx", words(glyphWidth, 0, spaceWidth, 0, glyphWidth, 0)},
		{"loca", words(0, 0, 0, len(outline)/2)},
		{"maxp", words(1, 0, glyphs, 2, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0)},
		{"name", name},
		{"post", words(3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)},
	}
	const headerBytes, entryBytes, searchRange, entrySelector = 12, 16, 128, 3
	font := words(1, 0, len(tables), searchRange, entrySelector, entryBytes*len(tables)-searchRange)
	var body []byte
	adjustmentAt := 0
	for _, t := range tables {
		offset := headerBytes + entryBytes*len(tables) + len(body)
		if t.tag == "head" {
			adjustmentAt = offset + 8
		}
		padded := append(t.data, make([]byte, -len(t.data)&3)...)
		font = binary.BigEndian.AppendUint32(append(font, t.tag...), checksum(padded))
		font, body = append(font, words(0, offset, 0, len(t.data))...), append(body, padded...)
	}
	font = append(font, body...)
	binary.BigEndian.PutUint32(font[adjustmentAt:], 0xB1B0AFBA-checksum(font))
	return font
}

func checksum(data []byte) (sum uint32) {
	for ; len(data) > 0; data = data[4:] {
		sum += binary.BigEndian.Uint32(data)
	}
	return sum
}
