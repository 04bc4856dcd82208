package memory

import "syscall"

// peak relies on Maxrss being in bytes, as it is on macOS.
func peak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return int64(usage.Maxrss)
}
