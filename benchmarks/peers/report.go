package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"time"
)

// table is the results on one workload.
type table struct {
	workload string
	rows     []row
}

type row struct {
	name      string
	wall, cpu []time.Duration
	memory    int64
	// score is empty when there is no truth or no output.
	score string
}

func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() / 2
}

func (t table) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "| `%s` | Wall, s | CPU, s | Memory, MB | Score |\n|---|--:|--:|--:|--:|\n", t.workload)
	for _, r := range t.rows {
		fmt.Fprintf(&out, "| %s | %.3f | %.3f | %d | %s |\n", r.name, median(r.wall), median(r.cpu), r.memory>>20, r.score)
	}
	return out.String()
}

// The chart's dimensions, in pixels.
const (
	chartWidth, labelWidth, longestBar = 720, 170, 460
	rowHeight, barHeight               = 22, 15
)

// offScale is how many times our time a bar may show, so that one slow converter
// doesn't flatten the others.
const offScale = 10

// svg draws each table's wall times as bars.
func svg(tables []table) string {
	var body strings.Builder
	y := 0
	for _, t := range tables {
		y += rowHeight * 3 / 2
		fmt.Fprintf(&body, "<text x='10' y='%d' font-weight='bold'>%s: median wall time</text>\n", y, html.EscapeString(t.workload))
		fullScale := 0.0
		for _, r := range t.rows {
			if seconds := median(r.wall); seconds <= offScale*median(t.rows[0].wall) {
				fullScale = max(fullScale, seconds)
			}
		}
		for _, r := range t.rows {
			y += rowHeight
			seconds, color, note := median(r.wall), "#9aa5b1", ""
			if r.name == ours {
				color = "#1f6feb"
			}
			if seconds > fullScale {
				color, note = "#d5dae0", ", cut"
			}
			length := int(longestBar * min(1, seconds/fullScale))
			fmt.Fprintf(&body, "<text x='%d' y='%d' text-anchor='end'>%s</text>", labelWidth-8, y, html.EscapeString(r.name))
			fmt.Fprintf(&body, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>", labelWidth, y-barHeight+3, length, barHeight, color)
			fmt.Fprintf(&body, "<text x='%d' y='%d'>%.2f s%s</text>\n", labelWidth+length+6, y, seconds, note)
		}
	}
	return fmt.Sprintf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n"+
		"<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n", chartWidth, y+rowHeight, &body)
}
