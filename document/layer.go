package document

// Layer is a page's text layer, with its lines, shapes and images. Its boxes are as displayed.
type Layer struct {
	// Words are in the order drawn.
	Words []Word
	// Recognized are the words that local OCR has read from the page's pixels.
	Recognized []PlacedWord
	// Rules are the horizontal and vertical ruling lines.
	Rules []Box
	// Shapes are the other painted paths.
	Shapes []Shape
	Images []Image
	// Annotations are reviewers' comments. They become [Comment] blocks once the
	// page's own blocks are final.
	Annotations []Annotation
	// Turn is that of most of the text.
	Turn Turn
	// Scan says that the page is a picture of a page.
	Scan bool
	// OldOCR says that the words were laid over a scan by an earlier OCR run.
	OldOCR bool
	// PoorOCR says that too many of those words look misread.
	PoorOCR bool
	// MaxDPI is a scan's own resolution, above which rendering adds nothing.
	// It is 0 for other pages.
	MaxDPI float64
	// Color says that something on the page isn't grey.
	Color bool
	// MissingGlyphs says that a font isn't embedded and has no substitute, so
	// that a picture of the page would lack its text.
	MissingGlyphs bool
}

// Ascent is the share of a word's box that lies above its baseline. Boxes are
// one em high whatever the font claims, as fonts' own metrics are often wrong.
const Ascent = 0.8

// Word is a run of characters in one font and style, with no space inside.
type Word struct {
	// Text is in logical order.
	Text string
	Box  Box
	// Size is the font size in points.
	Size float64
	Font *Font
	Style
	// Color is 0xRRGGBB.
	Color uint32
	Turn  Turn
	// Glued says that no space separates this word from the one before it in its
	// Line: they differ only in style.
	Glued bool
	// Spaced says that the file has a space character before this word.
	Spaced bool
	// Slanted says that the baseline is neither horizontal nor vertical.
	Slanted bool
	// Hidden says why a reader doesn't take the word for content.
	Hidden Omission
	// Underlined says that a rule of its own length runs under the word.
	Underlined bool
	// OldOCR says that an earlier OCR run laid the word over a scan.
	OldOCR bool
	// Field says that the word was filled into a form.
	Field bool
	Tag   Tag
	// Formula is set if the word is mathematics. Text then has its printed characters.
	Formula *WordFormula
}

// WordFormula is mathematics that was read from a file's glyphs. A formula is cut into
// words before each relation and at the end of a line; neighbours belong together.
type WordFormula struct {
	LaTeX string
	// Confidence, from 0 to 1, is low if a glyph is unknown or found no place in the structure.
	Confidence float64
	// Bounds includes what stands above and below the word's own Box.
	Bounds Box
	// Relation says that it begins with one, where the lines of a display may be aligned.
	Relation bool
}

// Font is a typeface as used on one page.
type Font struct {
	Name string
	Mono bool
	// Math says that the font exists to set formulas.
	Math bool
	// Garbled says that the font's codes don't map to the letters it draws.
	Garbled bool
	// Incomplete, set together with Garbled, says that only some of a word's characters
	// are unknown or doubtful. If nothing reads it from pixels, the word is kept as it is.
	Incomplete bool
}

// Annotation is a reviewer's comment on a part of the page.
type Annotation struct {
	Box          Box
	Author, Text string
	// Quote is the page's text that it refers to, if any.
	Quote string
}

// Tag is what a tagged PDF says about a word.
type Tag struct {
	// Heading is the level of the heading that the word is in, or 0.
	Heading uint8
	// Element tells the page's paragraph-like elements apart; 0 is none.
	Element int32
}

// Shape is a painted path that is not a rule.
type Shape struct {
	Box Box
	// Rect says that it is an upright rectangle; Curved, that it has curves.
	Rect, Curved bool
	// Filled is false for an outline.
	Filled bool
	Color  uint32
}

// Image is a raster picture on the page.
type Image struct {
	Box Box
	DPI float64
	// Photo says that it is stored lossily, as photographs are and as pictures of
	// text and tables seldom are.
	Photo bool
}

// Line is the words on one baseline of one column, in reading order.
type Line struct {
	Words []Word
	Box   Box
	// Break says that the line ends where its author ended it, not because it
	// reached the column's edge.
	Break bool
}
