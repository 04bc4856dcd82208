//go:build !linux

package memory

import "syscall"

// peak assumes macOS, where Maxrss is in bytes.
func peak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return int64(usage.Maxrss)
}
