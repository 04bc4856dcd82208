package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

func peak() int64 {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, pageFaults uint32
		peakWorkingSet   uintptr
		_                [7]uintptr
	}
	_, _, _ = getProcessMemoryInfo.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.peakWorkingSet)
}
