// Package display reads the flat list of records in which a page leaves MuPDF:
// everything that the page draws, in the order drawn. Start with [List].
package display

import (
	"unsafe"

	"vlmocr/document"
)

// Record mirrors vo_record in binding.h, as do the constants below.
type Record struct {
	Kind  Kind
	Flags uint16
	Value uint32
	V     [4]float32
}

// Kind says what a record's fields mean.
type Kind uint16

// The kinds. V is a box, in points, unless another meaning is given.
const (
	// Page comes first, with the page's bounds.
	Page Kind = iota
	// Font declares the next font, counting from 0. Its name follows.
	Font
	// Clip is the clip of the runs that follow.
	Clip
	// Run begins glyphs of one font. Value is the colour, 0xAARRGGBB; V is the
	// linear part of the matrix from ems to points.
	Run
	// Glyph has a character in Value; V is its origin, its advance in ems, and its number in the font.
	// If it is CodeOnly, its name in the font may follow.
	Glyph
	// Rule is a horizontal or vertical stroke, with its colour in Value.
	Rule
	// Shape is one part of any other path, with its colour in Value.
	Shape
	// Image has its resolution, in dots an inch, in Value.
	Image
	// Link is followed by its address.
	Link
	// Checkbox has a Value of 1 when it is checked.
	Checkbox
	// BeginTag opens a structure element. Flags is 1 for a paragraph or a
	// heading, and Value is a heading's level.
	BeginTag
	EndTag
	// BeginActual may be followed by the text that the glyphs up to EndActual
	// stand for.
	BeginActual
	EndActual
	// Fields says that the rest is drawn by form fields.
	Fields
	// Bookmark has a depth in Flags and a page in Value. Its title follows.
	Bookmark
	// Metadata has the number of a field in Value. Its text follows.
	Metadata
	// Label is followed by the page's number as printed.
	Label
	// String holds Value bytes of text in V.
	String
	// Outline comes before the first use of a glyph of a math font. Flags is the glyph's
	// number, Value its code, and V its ink in ems from its origin. Its name follows.
	Outline
	// GlyphInfo describes a glyph whose character may be missing or wrong. Flags is the
	// font's number and Value the glyph's; V is its character, its advance, and 1 if
	// it has no character or interrupts words.
	// The characters that its name stands for follow.
	GlyphInfo
	// Bitmap shows the glyph of the GlyphInfo before it. V is its bounding box in
	// pixels from its origin. Its rows follow, a bit for each pixel, lowest bit first.
	// The box is empty for a glyph with no ink.
	Bitmap
	// SmallPath is a part of a path that may be a tick or a box, with its colour in
	// Value. Bytes follow: its line width in tenths of a point, and then the x and y
	// of each point, from 0 to 255 across V.
	SmallPath
	// Comment is followed by its text, and by a Detail with its author. Flags is 1 for
	// a sticky note, which lies beside what it refers to.
	Comment
	// Marked is an area of text that the Comment before it refers to.
	Marked
	// Attachment has its object number in Value. Its name follows, and then a Detail
	// with its size in Value and its description.
	Attachment
	Detail
	// Features says in its Flags what kind of PDF this is.
	Features
)

// PixelsPerEm is the scale of a Bitmap.
const PixelsPerEm = 64

// The flags of Features.
const (
	Portfolio = 1 << iota
	// XFA marks any form in XML, and DynamicXFA one that a viewer must lay out itself.
	XFA
	DynamicXFA
)

// The flags of a Font.
const (
	Mono = 1 << iota
	Bold
	Italic
	Type3
)

// The flags of a Run. The font's number is above them.
const (
	Stroked = 1 << iota
	Invisible
	Vertical
	// Patterned text is filled with a gradient or a pattern, of unknown colour.
	Patterned

	FontShift = 4
)

// The flags of a Glyph.
const (
	// CodeOnly says that Value is the font's own code, with no known character.
	CodeOnly = 1 << iota
	// Continues marks a further character of the glyph before, as in a ligature.
	Continues
	// NoOutline says that the substitute font has nothing to draw for it.
	NoOutline
	// Mark is a further glyph for the character before.
	Mark
)

// The flags of a Shape, a SmallPath or an Image.
const (
	Filled = 1 << iota
	Rect
	Curved
	// Opaque says that nothing shows through the shape.
	Opaque
	// Colored marks a colour image, a gradient or a pattern.
	Colored
	// Lossy marks an image that is stored as JPEG or the like.
	Lossy
	// PlainJPEG marks a JPEG that is drawn upright and whole, in its own colours.
	PlainJPEG
	// EvenOdd is the rule by which a SmallPath is filled, and SamePath says that it is
	// filled together with the one before.
	EvenOdd
	SamePath
)

// List is a page's records, or those that describe a document.
type List []Record

// Parse views the bytes that a worker sent as records, without copying them.
func Parse(data []byte) List {
	n := len(data) / int(unsafe.Sizeof(Record{}))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*Record)(unsafe.Pointer(&data[0])), n)
}

// Text is the string that follows record i.
func (l List) Text(i int) string {
	text := make([]byte, 0, 128) // most fit, so that it stays on the stack
	for i++; i < len(l) && l[i].Kind == String; i++ {
		piece := (*[unsafe.Sizeof(l[i].V)]byte)(unsafe.Pointer(&l[i].V))
		text = append(text, piece[:min(int(l[i].Value), len(piece))]...)
	}
	return string(text)
}

// Box is V as a box.
func (r *Record) Box() document.Box {
	return document.Box{X0: float64(r.V[0]), Y0: float64(r.V[1]), X1: float64(r.V[2]), Y1: float64(r.V[3])}
}
