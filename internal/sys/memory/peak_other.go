//go:build !linux

package memory

import "syscall"

// peak is right for macOS, which counts in bytes.
func peak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return int64(usage.Maxrss)
}
