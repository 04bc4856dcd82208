package stages

import "vlmocr/correction"

// PageCorrection lets a model edit the rendered blocks with the page in view.
func PageCorrection(corrector correction.Corrector) Stage {
	return step{"page-correction", drawnOnly(corrector.Correct)}
}
