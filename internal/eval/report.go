package eval

import (
	"cmp"
	"maps"
	"slices"
)

// A Report has one entry for each document and kind of truth, in the set's order.
type Report struct {
	Documents []Document
	// Unscored counts, by type, the facts that only olmOCR-Bench's own package can check.
	Unscored map[string]int
}

// A Document is the scores of one output against one kind of ground truth.
type Document struct {
	Name    string
	Output  string // the expected path in the output folder
	Missing bool
	Scores  []Score // the first one ranks the document
	Facts   []FactResult
}

// A Score is the value of one metric, where 1 is perfect.
type Score struct {
	Metric string
	Value  float64
}

// A FactResult says whether the fact on a line of a file passed.
type FactResult struct {
	File    string `json:"-"`
	Line    int    `json:"line"`
	Group   string `json:"-"`
	Type    string `json:"type"`
	Excerpt string `json:"excerpt"`
	Passed  bool   `json:"-"`
}

// A Mean is a metric over the Count documents or facts that it applies to.
type Mean struct {
	Score
	Count int
}

// Means returns the metrics that apply to the set, always in the same order. Every fact has
// equal weight, however many its document has.
func (r *Report) Means() []Mean {
	sums, counts := map[string]float64{}, map[string]int{}
	add := func(metric string, value float64) {
		sums[metric] += value
		counts[metric]++
	}
	for _, doc := range r.Documents {
		if len(doc.Facts) == 0 {
			for _, s := range doc.Scores {
				add(s.Metric, s.Value)
			}
		}
		for _, result := range doc.Facts {
			value := 0.0
			if result.Passed {
				value = 1
			}
			add("pass", value)
			add(result.Type, value)
		}
	}
	var means []Mean
	for _, metric := range []string{
		"overall", "nid", "teds", "mhs", "f1", "precision", "recall",
		"pass", "present", "absent", "order", "count", "table", "row", "regex",
	} {
		if n := counts[metric]; n > 0 {
			means = append(means, Mean{Score{metric, sums[metric] / float64(n)}, n})
		}
	}
	return means
}

// Groups returns the share of each group's facts that pass, sorted by name.
func (r *Report) Groups() (means []Mean) {
	passed, counts := map[string]float64{}, map[string]int{}
	for _, doc := range r.Documents {
		for _, result := range doc.Facts {
			if counts[result.Group]++; result.Passed {
				passed[result.Group]++
			}
		}
	}
	delete(counts, "")
	for _, group := range slices.Sorted(maps.Keys(counts)) {
		means = append(means, Mean{Score{group, passed[group] / float64(counts[group])}, counts[group]})
	}
	return means
}

// Worst returns up to n documents that score below 1, lowest first.
func (r *Report) Worst(n int) []Document {
	docs := slices.DeleteFunc(slices.Clone(r.Documents), func(d Document) bool { return d.Scores[0].Value == 1 })
	slices.SortStableFunc(docs, func(a, b Document) int { return cmp.Compare(a.Scores[0].Value, b.Scores[0].Value) })
	return docs[:max(0, min(n, len(docs)))]
}

// Missing returns the outputs that weren't found, sorted.
func (r *Report) Missing() []string {
	missing := []string{}
	for _, doc := range r.Documents {
		if doc.Missing {
			missing = append(missing, doc.Output)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (d Document) failedFacts() []FactResult {
	return slices.DeleteFunc(slices.Clone(d.Facts), func(v FactResult) bool { return v.Passed })
}
