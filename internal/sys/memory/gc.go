package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// largeHeapBytes is more than a run holds for anything but a very large document.
	largeHeapBytes = 256 << 20
	// By default the heap may double between collections. A large one may grow by a third.
	defaultGrowth, largeHeapGrowth = 100, 33
	// maxGrowth lets a short document be converted with no collection, in a heap of 32 MB.
	maxGrowth = 800
	// minRoomBytes is the least that a small heap may grow by, or it would be collected every few pages.
	minRoomBytes = 24 << 20
)

// TuneCollector has the garbage collector run less often while the heap is small, and more often
// while it is large, unless GOGC is set. It affects the whole process, so it is for commands.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(maxGrowth)
		adjustGrowth(maxGrowth)
	}
}

// adjustGrowth calls itself after each collection, which frees the object that it leaves behind.
func adjustGrowth(current int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtime.AddCleanup(new(*byte), func(struct{}) {
		metrics.Read(live)
		wanted := growthFor(live[0].Value.Uint64())
		if wanted != current {
			debug.SetGCPercent(wanted)
		}
		adjustGrowth(wanted)
	}, struct{}{})
}

// growthFor is the percentage by which a heap with so many live bytes may grow.
func growthFor(live uint64) int {
	if live > largeHeapBytes {
		return largeHeapGrowth
	}
	return int(min(max(100*minRoomBytes/(live+1), defaultGrowth), maxGrowth))
}
