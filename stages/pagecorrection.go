package stages

import "vlmocr/correction"

// PageCorrection lets a model edit the rendered blocks, given the page's image.
func PageCorrection(corrector correction.Corrector) Stage {
	return step{"page-correction", drawnOnly(corrector.Correct)}
}
