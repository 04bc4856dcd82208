package memory

import "testing"

func TestSmallHeapsMayGrowMost(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 800, 2: 800, 10: 239, 100: 100, 300: 33} {
		if got := growthFor(megabytes << 20); got != want {
			t.Errorf("a heap of %d MB may grow by %d%%, want %d%%", megabytes, got, want)
		}
	}
}
