package document

import "encoding/json"

// BlockType says what a block is.
type BlockType string

// The block types.
const (
	Heading   BlockType = "heading"
	Paragraph BlockType = "paragraph"
	// List is one item of a list.
	List       BlockType = "list"
	TableBlock BlockType = "table"
	// Figure is a picture or a drawing; its Text is the words printed on it.
	Figure  BlockType = "figure"
	Caption BlockType = "caption"
	// Formula is displayed maths: one Math span, or the text layer's characters
	// if it has a Doubt and could not be read.
	Formula  BlockType = "formula"
	Code     BlockType = "code"
	Footnote BlockType = "footnote"
	Header   BlockType = "header"
	Footer   BlockType = "footer"
	// Comment is a reviewer's comment. It is omitted, with [OmitComment].
	Comment BlockType = "comment"
	// Unread is a region that only pixels can answer. Recognition leaves none.
	Unread BlockType = "unread"
)

// Source says where a block's content came from.
type Source string

// The sources, cheapest first.
const (
	SourceText Source = "text"
	SourceOCR  Source = "ocr"
	SourceVLM  Source = "vlm"
)

// Doubt says why the text layer may not be enough for a block. Detection sets
// it and recognition routes by it.
type Doubt string

// The doubts.
const (
	// DoubtScan is a page that is a picture, or whose letters are drawn as shapes.
	DoubtScan Doubt = "scan"
	// DoubtPicture is a large picture on a page that has text; it may hold more.
	DoubtPicture Doubt = "picture"
	// DoubtGarbled is text in a font whose codes are not its letters.
	DoubtGarbled Doubt = "garbled_font"
	// DoubtOldOCR is text that an earlier OCR run laid over a scan, and that
	// looks poor.
	DoubtOldOCR     Doubt = "old_ocr"
	DoubtFormula    Doubt = "formula"
	DoubtInlineMath Doubt = "inline_math"
	// DoubtTable is a table whose structure the rules are unsure of.
	DoubtTable Doubt = "doubtful_table"
)

// Omission says why text is in the JSON only.
type Omission string

// The reasons for leaving text out.
const (
	OmitRunningHead Omission = "running_head"
	OmitPageNumber  Omission = "page_number"
	OmitLineNumber  Omission = "line_number"
	OmitWatermark   Omission = "watermark"
	// OmitInvisible is text that is drawn with no ink.
	OmitInvisible Omission = "invisible"
	// OmitNoContrast is text in the colour of its background.
	OmitNoContrast Omission = "no_contrast"
	OmitCovered    Omission = "covered"
	// OmitClipped is text outside its clipping path or the page.
	OmitClipped Omission = "clipped"
	// OmitGarbled is text in a garbled font that nothing could read again.
	OmitGarbled Omission = "garbled_font"
	// OmitComment is a reviewer's comment, which the output shows only on request.
	OmitComment Omission = "comment"
	// OmitNavigation is a web page's menus and the like.
	OmitNavigation Omission = "navigation"
	// OmitHidden is what the file marks as hidden, such as a hidden sheet.
	OmitHidden Omission = "hidden"
)

// Block is one unit of a page's content.
type Block struct {
	Type BlockType `json:"type"`
	// Box is as displayed. For a model's blocks it may be the region sent.
	Box Box `json:"bbox"`
	// Text is empty for a table, whose cells hold its text.
	Text   Text   `json:"-"`
	Source Source `json:"source"`
	Doubt  Doubt  `json:"doubt,omitempty"`
	// Confidence, from 0 to 1, is local OCR's in the block's text. In a block from
	// the text layer, it is that of the least certain formula.
	Confidence float64 `json:"confidence,omitempty"`
	// Route says why the block was read from its Source.
	Route string `json:"route,omitempty"`
	// Omitted, when set, keeps the block out of Markdown and text.
	Omitted Omission `json:"omitted,omitempty"`

	// Level is a heading's level or a list item's depth, from 1.
	Level int `json:"level,omitempty"`
	// Marker is a list item's bullet or number, a footnote's mark, or a
	// formula's number, as printed. It is not part of Text.
	Marker string `json:"marker,omitempty"`
	// Language is that of a code block, where it is known.
	Language string `json:"language,omitempty"`
	Table    *Table `json:"table,omitempty"`
	// Image is where a figure's picture is: a relative path or a data URL.
	Image string `json:"image,omitempty"`
	// Caption repeats the text of a figure's or table's caption block.
	Caption string `json:"caption,omitempty"`
	// Description is a model's alternative text for a figure.
	Description string `json:"description,omitempty"`
	// Author is who wrote a comment.
	Author string `json:"author,omitempty"`
	// Unfinished marks a paragraph, item or table that the end of a column or a
	// page cuts off. The next block of its kind with Continues set is the rest.
	Unfinished bool `json:"unfinished,omitempty"`
	Continues  bool `json:"continues,omitempty"`
	// Look is set for blocks from the text layer.
	Look        *Look        `json:"look,omitempty"`
	Corrections []Correction `json:"corrections,omitempty"`
	// Disputes are what verification could not resolve. Their page is degraded.
	Disputes []Dispute `json:"disputes,omitempty"`

	// Lines are the block's words, rotated so that they are upright.
	Lines []Line `json:"-"`
	// Embedded is a file inside a Structured page. A [Figure] has its picture here,
	// and the text that OCR or a model finds in it is added after the figure. An
	// [Unread] block has an attached document, whose blocks take its place.
	Embedded *Embedded `json:"-"`
	// Fragment is the block as rendered. To change the block afterwards, use [Block.Edit].
	Fragment *Fragment `json:"-"`
}

// Embedded is a file inside a document.
type Embedded struct {
	Name string
	// Load returns the file's content. It may be called concurrently, and more than once.
	Load func() ([]byte, error)
}

// Edit applies a change to the block and discards its Fragment, so that it is rendered again.
func (b *Block) Edit(change func(*Block)) {
	change(b)
	b.Fragment = nil
}

// Look holds a block's typography features, to compare it with blocks on
// other pages.
type Look struct {
	Size   float64 `json:"size"`
	Bold   bool    `json:"bold,omitempty"`
	Italic bool    `json:"italic,omitempty"`
	Turn   Turn    `json:"turn,omitempty"`
	Lines  int     `json:"lines,omitempty"`
	// Indented says that the first line starts further in than the others.
	Indented bool `json:"indented,omitempty"`
	// Open says that the last line fills the column's width, so more may follow.
	Open bool `json:"open,omitempty"`
	// TagLevel is the heading level that the file's own tags give.
	TagLevel int `json:"tag_level,omitempty"`
}

// Fragment is a block in the output formats that the run asked for.
type Fragment struct{ Markdown, Text string }

// PlainText is the block's text; for a table, its rows with tabs between cells.
func (b *Block) PlainText() string {
	if b.Table != nil {
		return b.Table.String()
	}
	return b.Text.String()
}

// blockFields is a Block without its JSON methods.
type blockFields Block

type blockJSON struct {
	*blockFields
	textJSON
}

// MarshalJSON adds "text" and, where it has styles, "spans".
func (b *Block) MarshalJSON() ([]byte, error) {
	text := b.Text.toJSON()
	if b.Table != nil {
		text = textJSON{Plain: b.Table.String()}
	}
	return marshal(blockJSON{(*blockFields)(b), text})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (b *Block) UnmarshalJSON(data []byte) error {
	j := blockJSON{blockFields: (*blockFields)(b)}
	err := json.Unmarshal(data, &j)
	if b.Table == nil {
		b.Text = j.text()
	}
	return err
}
