package eval

import (
	"cmp"
	"slices"
)

// A Report has one entry for each document and kind of truth, in the set's order.
type Report struct {
	Documents []Document
}

// A Document is how one output did against one kind of truth.
type Document struct {
	Name    string
	Output  string // where the output belongs in the output folder
	Missing bool
	Scores  []Score // the first one ranks the document
	Facts   []Verdict
}

// A Score is the value of one metric, where 1 is perfect.
type Score struct {
	Metric string
	Value  float64
}

// A Verdict says whether the fact on a line of facts.jsonl holds.
type Verdict struct {
	Line    int    `json:"line"`
	Type    string `json:"type"`
	Excerpt string `json:"excerpt"`
	Holds   bool   `json:"-"`
}

// A Mean is a metric over the Count documents or facts that it applies to.
type Mean struct {
	Score
	Count int
}

// Means returns the metrics that apply to the set, always in the same order.
// Each fact weighs the same, however many its document has.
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
		for _, verdict := range doc.Facts {
			value := 0.0
			if verdict.Holds {
				value = 1
			}
			add("pass", value)
			add(verdict.Type, value)
		}
	}
	var means []Mean
	for _, metric := range []string{
		"overall", "nid", "teds", "mhs", "f1", "precision", "recall",
		"pass", "present", "absent", "order", "count", "table", "regex",
	} {
		if n := counts[metric]; n > 0 {
			means = append(means, Mean{Score{metric, sums[metric] / float64(n)}, n})
		}
	}
	return means
}

// Worst returns up to n documents that are short of perfect, lowest first.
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

func (d Document) failedFacts() []Verdict {
	return slices.DeleteFunc(slices.Clone(d.Facts), func(v Verdict) bool { return v.Holds })
}
