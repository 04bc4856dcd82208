package stages

import "vlmocr/ordering"

// Ordering sorts the blocks for reading.
func Ordering(sorter ordering.Sorter) Stage { return computing("ordering", drawnOnly(sorter.Sort)) }
