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
	// startGrowth lets a short document be converted with no collection, in a heap of 32 MB.
	startGrowth = 800
)

// TuneCollector delays the next garbage collection, and has later ones run sooner while the heap
// is large, unless GOGC is set. It affects the whole process, so it is for commands.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startGrowth)
		adjustGrowth(startGrowth)
	}
}

// adjustGrowth calls itself after each collection, which frees the object that it leaves behind.
func adjustGrowth(current int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtime.AddCleanup(new(*byte), func(struct{}) {
		wanted := defaultGrowth
		if metrics.Read(live); live[0].Value.Uint64() > largeHeapBytes {
			wanted = largeHeapGrowth
		}
		if wanted != current {
			debug.SetGCPercent(wanted)
		}
		adjustGrowth(wanted)
	}, struct{}{})
}
