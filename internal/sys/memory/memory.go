// Package memory measures this process's memory use, including C allocations. Start with [Peak].
package memory

// Peak returns the peak resident set size in bytes, or 0 if it is unknown.
func Peak() int64 { return peak() }
