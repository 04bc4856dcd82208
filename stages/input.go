package stages

import "vlmocr/input"

// Input reads a page's words, ruling lines and images from an open file.
func Input(file *input.File) Stage { return step{"input", file.ReadPage} }
