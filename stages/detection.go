package stages

import "vlmocr/detection"

// Detection finds the page's typed blocks.
func Detection(detector detection.Detector) Stage {
	return cpuBound("detection", drawnOnly(detector.Detect))
}
