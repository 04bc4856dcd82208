package eval

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// WriteText lists up to worst documents, then missing outputs. The last line
// has the means.
func (r *Report) WriteText(w io.Writer, worst int) error {
	var out strings.Builder
	for _, doc := range r.Worst(worst) {
		out.WriteString(doc.Name)
		for _, s := range doc.Scores {
			fmt.Fprintf(&out, " %s=%.3f", s.Metric, s.Value)
		}
		if doc.Missing {
			out.WriteString(" (no output)")
		}
		out.WriteString("\n")
		for _, v := range doc.failedFacts() {
			fmt.Fprintf(&out, "  %s:%d %s %s\n", v.File, v.Line, v.Type, v.Excerpt)
		}
	}
	if missing := r.Missing(); len(missing) > 0 {
		out.WriteString(describeMissing(missing) + "\n")
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Unscored)) {
		fmt.Fprintf(&out, "not scored: %s (n=%d), which needs olmOCR-Bench's own package\n", kind, r.Unscored[kind])
	}
	if groups := r.Groups(); len(groups) > 0 {
		out.WriteString("by group: " + formatMeans(groups) + "\n")
	}
	if means := r.Means(); len(means) > 0 {
		out.WriteString(formatMeans(means) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func formatMeans(means []Mean) string {
	texts := make([]string, len(means))
	for i, m := range means {
		texts[i] = fmt.Sprintf("%s %.3f (n=%d)", m.Metric, m.Value, m.Count)
	}
	return strings.Join(texts, "  ")
}

func describeMissing(missing []string) string {
	const shown = 3
	if len(missing) == 1 {
		return "1 output is missing and scores as empty: " + missing[0]
	}
	names := strings.Join(missing[:min(shown, len(missing))], ", ")
	if len(missing) > shown {
		names += fmt.Sprintf(" and %d more", len(missing)-shown)
	}
	return fmt.Sprintf("%d outputs are missing and score as empty: %s", len(missing), names)
}

// WriteJSON writes one object on one line: each mean under its metric's name,
// "counts", "missing", any "groups" and "unscored" and, when worst is positive, "worst".
func (r *Report) WriteJSON(w io.Writer, worst int) error {
	counts := map[string]int{}
	object := map[string]any{"counts": counts, "missing": r.Missing()}
	for _, m := range r.Means() {
		object[m.Metric], counts[m.Metric] = m.Value, m.Count
	}
	groups := map[string]float64{}
	for _, m := range r.Groups() {
		groups[m.Metric], object["groups"] = m.Value, groups
	}
	if len(r.Unscored) > 0 {
		object["unscored"] = r.Unscored
	}
	if worst > 0 {
		entries := []map[string]any{}
		for _, doc := range r.Worst(worst) {
			entry := map[string]any{"name": doc.Name}
			for _, s := range doc.Scores {
				entry[s.Metric] = s.Value
			}
			if failed := doc.failedFacts(); len(failed) > 0 {
				entry["failed"] = failed
			}
			entries = append(entries, entry)
		}
		object["worst"] = entries
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object)
}
