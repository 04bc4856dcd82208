package document

// Dispute is a place on a scan where a model and OCR still disagree after the
// model has read it a second time.
type Dispute struct {
	// Box is around the printed line, as displayed.
	Box Box `json:"bbox"`
	// Model is the model's reading, as it is in the block. It is empty if the model left the text out.
	Model string `json:"model"`
	// OCR is the other reading. It is empty if OCR saw no such text.
	OCR string `json:"ocr"`
}
