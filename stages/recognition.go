package stages

import (
	"context"

	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/ordering"
	"vlmocr/recognition"
)

// Recognition fills each block from the cheapest source that can be trusted. A
// page that waits for a model holds no CPU slot.
func Recognition(recognizer recognition.Recognizer) Stage {
	return step{"recognition", recognizer.Recognize}
}

// Arrange is the Detection and Ordering stages in one, through which recognition
// passes the words that local OCR has read.
func Arrange(detector detection.Detector, sorter ordering.Sorter) func(context.Context, *document.Page) error {
	return func(ctx context.Context, page *document.Page) error {
		if err := Detection(detector).Process(ctx, page); err != nil {
			return err
		}
		return Ordering(sorter).Process(ctx, page)
	}
}
