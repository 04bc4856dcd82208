// Package hotspots lists the functions that took the most time in a CPU profile. Start with [Read].
package hotspots

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/google/pprof/profile"
)

// Spot is the CPU time of one function.
type Spot struct {
	Name string
	// Own is the time in the function itself (pprof's flat). Total includes its callees (pprof's cum).
	Own, Total time.Duration
}

// Read aggregates a CPU profile by function.
func Read(path string) ([]Spot, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var spots []Spot
	index := map[string]int{}
	for _, sample := range p.Sample {
		took := time.Duration(sample.Value[len(sample.Value)-1])
		counted := map[string]bool{} // a recursive function counts once
		for _, location := range sample.Location {
			for _, line := range location.Line {
				name := line.Function.Name
				if _, ok := index[name]; !ok {
					index[name], spots = len(spots), append(spots, Spot{Name: name})
				}
				if len(counted) == 0 {
					spots[index[name]].Own += took
				}
				if !counted[name] {
					spots[index[name]].Total += took
				}
				counted[name] = true
			}
		}
	}
	return spots, nil
}

// minSampledTime is ten profiler samples. With fewer, the ranking is mostly noise.
const minSampledTime = 100 * time.Millisecond

// Print lists the n functions with the highest Own time.
func Print(w io.Writer, spots []Spot, n int) {
	spots = slices.DeleteFunc(slices.Clone(spots), func(s Spot) bool { return s.Own == 0 })
	slices.SortFunc(spots, func(a, b Spot) int { return cmp.Or(cmp.Compare(b.Own, a.Own), cmp.Compare(a.Name, b.Name)) })
	var all time.Duration
	for _, s := range spots {
		all += s.Own
	}
	fmt.Fprintf(w, "%9s %7s %10s  %s\n", "own ms", "share", "total ms", "hottest functions")
	for _, s := range spots[:min(n, len(spots))] {
		fmt.Fprintf(w, "%9.1f %6.1f%% %10.1f  %s\n", s.Own.Seconds()*1000, 100*float64(s.Own)/float64(all), s.Total.Seconds()*1000, s.Name)
	}
	if all < minSampledTime {
		fmt.Fprintln(w, "Go code is sampled every 10 ms, so convert more pages for a fuller list.")
	}
}
