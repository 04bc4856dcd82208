// Package memory measures this process's use of memory, C's included. Start with [Peak].
package memory

// Peak is the most that has been resident so far, in bytes; 0 if unknown.
func Peak() int64 { return peak() }
