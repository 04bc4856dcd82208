package document

// Answer pairs what a model read with the text layer of the same region, so that
// block correction can check one against the other.
type Answer struct {
	// Blocks are the model's, and are among the page's.
	Blocks []*Block
	// Layer holds the text layer's blocks for the same part of the page, in
	// reading order and with their lines not yet joined. Figures among them are
	// still on the page; the others were replaced. A word in a garbled font is
	// [Unreadable] there.
	Layer []*Block
}

// Unreadable is the placeholder for a word that is printed but could not be read.
const Unreadable = "\ufffd"

// OmitInvented is text from a model that a reliable text layer does not have.
const OmitInvented Omission = "invented"

// Correction records a change made to a block after it was read.
type Correction struct {
	// By names what made the change.
	By     string `json:"by"`
	Before string `json:"before"`
	After  string `json:"after"`
}
