package stages

import "vlmocr/ordering"

// Ordering sorts the blocks into reading order.
func Ordering(sorter ordering.Sorter) Stage { return cpuBound("ordering", drawnOnly(sorter.Sort)) }
