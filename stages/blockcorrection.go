package stages

import "vlmocr/correction"

// BlockCorrection corrects each block's text before it is rendered.
func BlockCorrection(corrector correction.Corrector) Stage {
	return step{"block-correction", drawnOnly(corrector.Correct)}
}
