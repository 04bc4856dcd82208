package document

// Answer ties what a model read to the text layer under it, so that block
// correction can check the one against the other.
type Answer struct {
	// Blocks are the model's, and are among the page's.
	Blocks []*Block
	// Layer holds the text layer's blocks that they replaced.
	Layer []*Block
}

// Correction records a change made to a block after it was read.
type Correction struct {
	// By names what made the change.
	By     string `json:"by"`
	Before string `json:"before"`
	After  string `json:"after"`
}
