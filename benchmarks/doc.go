// Package benchmarks holds the Go benchmarks behind docs/performance.md, on documents
// that they generate. Run them with make bench; peers compares other converters.
package benchmarks
