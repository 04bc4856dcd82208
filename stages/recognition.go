package stages

import "vlmocr/recognition"

// Recognition fills each block from the cheapest source that can be trusted. A
// page that waits for a model holds no CPU slot.
func Recognition(recognizer recognition.Recognizer) Stage {
	return step{"recognition", drawnOnly(recognizer.Recognize)}
}
