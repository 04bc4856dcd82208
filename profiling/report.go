package profiling

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

// Report is a Recorder's timings so far. Times are summed over pages that ran in parallel, so
// they can exceed the run's duration.
type Report struct {
	Stages []Row `json:"stages"`
	// Spans are pieces of work inside the stages, and the caller's own.
	Spans []Row `json:"spans"`
	// Waits are queues and limiters. They are not part of a stage's total.
	Waits []Row `json:"waits"`
}

// Row summarizes the calls of one stage, span or wait.
type Row struct {
	Name    string  `json:"name"`
	Calls   int     `json:"calls"`
	TotalMS float64 `json:"total_ms"`
	// Share is TotalMS divided by the total of all stages. It is 0 for waits.
	Share float64 `json:"share"`
	P50MS float64 `json:"p50_ms"`
	P95MS float64 `json:"p95_ms"`
	// WaitMS is how long a stage waited, in addition to TotalMS.
	WaitMS float64 `json:"wait_ms"`
}

// Report summarizes the timings.
func (r *Recorder) Report() Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	var work time.Duration
	for _, s := range r.series {
		if s.kind == stageKind {
			work += s.total
		}
	}
	rows := [...][]Row{stageKind: {}, spanKind: {}, waitKind: {}}
	for _, s := range r.series {
		sorted := slices.Sorted(slices.Values(s.samples))
		row := Row{
			Name: s.name, Calls: s.calls, TotalMS: ms(s.total), WaitMS: ms(s.waited),
			P50MS: percentile(sorted, 0.50), P95MS: percentile(sorted, 0.95),
		}
		if work > 0 && s.kind != waitKind {
			row.Share = float64(s.total) / float64(work)
		}
		rows[s.kind] = append(rows[s.kind], row)
	}
	// The order in which spans and waits first occur is nondeterministic, so sort them by name.
	for _, list := range rows[spanKind:] {
		slices.SortFunc(list, func(a, b Row) int { return strings.Compare(a.Name, b.Name) })
	}
	return Report{Stages: rows[stageKind], Spans: rows[spanKind], Waits: rows[waitKind]}
}

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// percentile uses the nearest-rank method.
func percentile(sorted []time.Duration, p float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return ms(sorted[int(math.Ceil(p*float64(len(sorted))))-1])
}

// WriteTable prints the report as text tables.
func (r Report) WriteTable(w io.Writer) error {
	var b strings.Builder
	section := func(title string, rows []Row, withShare, withWait bool) {
		if len(rows) == 0 {
			return
		}
		line := func(name, calls, total, share, p50, p95, wait string) {
			if !withShare {
				share = ""
			}
			fmt.Fprintf(&b, "%-20s %7s %11s %7s %9s %9s", name, calls, total, share, p50, p95)
			if withWait {
				fmt.Fprintf(&b, " %11s", wait)
			}
			b.WriteByte('\n')
		}
		line(title, "calls", "total ms", "share", "p50 ms", "p95 ms", "waited ms")
		for _, row := range rows {
			line(row.Name, fmt.Sprint(row.Calls), fmt.Sprintf("%.1f", row.TotalMS), fmt.Sprintf("%.1f%%", 100*row.Share),
				fmt.Sprintf("%.2f", row.P50MS), fmt.Sprintf("%.2f", row.P95MS), fmt.Sprintf("%.1f", row.WaitMS))
		}
		b.WriteByte('\n')
	}
	section("stage", r.Stages, true, true)
	section("span", r.Spans, true, false)
	section("wait", r.Waits, false, false)
	_, err := io.WriteString(w, b.String())
	return err
}
