package document

// Overlay is the invisible text that a searchable PDF lays over a page.
type Overlay struct {
	// Words are in reading order. A page whose own text is reliable has none.
	Words []PlacedWord `json:"words,omitempty"`
	// ReplacesOCR says that the words take the place of an old OCR layer.
	ReplacesOCR bool `json:"replaces_ocr,omitempty"`
	// Unplaced counts the words that could not be matched to the print, so that their places are guesses.
	Unplaced int `json:"unplaced,omitempty"`
}

// PlacedWord is a word with its position on the page as displayed.
type PlacedWord struct {
	// Text is in logical order.
	Text string `json:"text"`
	// Box is the word's box, one em high, before it is rotated about its centre by Angle.
	Box Box `json:"bbox"`
	// Angle is that of the baseline, in degrees clockwise.
	Angle float64 `json:"angle,omitempty"`
	// Glued says that no space separates this word from the one before it.
	Glued bool `json:"glued,omitempty"`
}
