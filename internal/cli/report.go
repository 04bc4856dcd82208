package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/profiling"
)

// statusStopped marks a document that wasn't finished when the run ended.
const statusStopped document.Status = "stopped"

// runReport is what --report and benchmark's --output write.
type runReport struct {
	Documents []documentReport `json:"documents"`
	// Skipped lists the files in the input folders that are not documents.
	Skipped []string `json:"skipped"`
	Totals  totals   `json:"totals"`
	DryRun  bool     `json:"dry_run"`
	Model   string   `json:"model,omitempty"`
	// Pages counts the pages that this run converted, and Routes counts them by route.
	Routes         map[engine.Route]int `json:"routes"`
	Pages          int                  `json:"pages"`
	Usage          engine.Usage         `json:"usage"`
	Seconds        float64              `json:"seconds"`
	PagesPerSecond float64              `json:"pages_per_second"`
	*engine.Resources
	profiling.Report

	// listAll means that Documents and Skipped are complete, which costs memory.
	listAll bool
	found   int
	// pending maps the path of each unfinished document to its indices in Documents.
	pending map[string][]int
	causes  []cause
	// omitted and doubted leave out the unchanged documents, which an earlier run reported.
	omitted map[document.Omission]int
	doubted map[document.Doubt]int
}

// totals include the documents that an earlier run finished.
type totals struct {
	Documents map[document.Status]int `json:"documents"`
	Pages     map[document.Status]int `json:"pages"`
	Unchanged int                     `json:"unchanged"`
	Skipped   int                     `json:"skipped"`
	// Outdated counts the unchanged documents that a model read for an earlier release.
	Outdated int `json:"outdated,omitempty"`
	// Omitted counts the blocks of text that only the JSON has, by the reason.
	Omitted map[document.Omission]int `json:"omitted"`
	// Doubts counts the blocks that were kept from the text layer in spite of a doubt.
	Doubts map[document.Doubt]int `json:"doubts"`
}

type documentReport struct {
	Path   string          `json:"path"`
	Status document.Status `json:"status"`
	Error  string          `json:"error,omitempty"`
	// Unchanged means that an earlier run's output was up to date.
	Unchanged bool     `json:"unchanged,omitempty"`
	Outputs   []string `json:"outputs,omitempty"`
	// Pages counts the pages by status. It is stored as JSON, which takes a tenth of a map's memory.
	Pages   json.RawMessage `json:"pages,omitempty"`
	Omitted json.RawMessage `json:"omitted,omitempty"`
}

// cause is one distinct error message, with the first document that had it.
type cause struct {
	message, path string
	documents     int
}

// maxCauses keeps the summary short. The log and the report list every error.
const maxCauses = 10

func newRunReport(dryRun bool, model string, listAll bool) runReport {
	return runReport{
		Documents: []documentReport{}, Skipped: []string{}, DryRun: dryRun, Model: model, Routes: map[engine.Route]int{},
		Totals: totals{
			Documents: map[document.Status]int{}, Pages: map[document.Status]int{},
			Omitted: map[document.Omission]int{}, Doubts: map[document.Doubt]int{},
		},
		omitted: map[document.Omission]int{}, doubted: map[document.Doubt]int{},
		listAll: listAll, pending: map[string][]int{},
	}
}

// addInput records an input, in order, as not yet converted.
func (r *runReport) addInput(f discover.File) {
	if f.Skipped {
		if r.Totals.Skipped++; r.listAll || r.Totals.Skipped == 1 {
			r.Skipped = append(r.Skipped, f.Path)
		}
		return
	}
	if r.found++; r.listAll {
		r.pending[f.Path] = append(r.pending[f.Path], len(r.Documents))
		r.Documents = append(r.Documents, documentReport{Path: f.Path, Status: statusStopped, Error: "the run ended first"})
	}
}

func (r *runReport) add(result engine.Result, opts engine.Options) documentReport {
	s := result.Summary
	d := documentReport{Path: result.Job.Path, Status: s.Status, Unchanged: result.Unchanged}
	if result.Err != nil {
		d.Status, d.Error, s = document.StatusFailed, result.Err.Error(), engine.Summary{}
	} else if d.Pages, _ = json.Marshal(s.Pages); !r.DryRun {
		d.Outputs = s.Files(result.Job.To, opts.Output)
	}
	d.Error = cmp.Or(d.Error, s.NoPDF)
	if i := slices.IndexFunc(s.Troubles, func(t engine.Trouble) bool { return t.Status != document.StatusOK }); i >= 0 {
		d.Error = s.Troubles[i].Message
	}
	if len(s.Omitted) > 0 {
		d.Omitted, _ = json.Marshal(s.Omitted) // plain data
	}
	if result.Outdated {
		r.Totals.Outdated++
	}
	r.count(d, s)
	if indices := r.pending[d.Path]; len(indices) > 0 {
		r.Documents[indices[0]] = d
		if r.pending[d.Path] = indices[1:]; len(indices) == 1 {
			delete(r.pending, d.Path)
		}
	}
	return d
}

func (r *runReport) count(d documentReport, s engine.Summary) {
	r.Totals.Documents[d.Status]++
	addCounts(r.Totals.Pages, s.Pages)
	if i := slices.IndexFunc(r.causes, func(c cause) bool { return c.message == d.Error }); i >= 0 {
		r.causes[i].documents++
	} else if d.Error != "" && len(r.causes) < maxCauses {
		r.causes = append(r.causes, cause{d.Error, d.Path, 1})
	}
	addCounts(r.Totals.Omitted, s.Omitted)
	addCounts(r.Totals.Doubts, s.Doubts)
	if d.Unchanged {
		r.Totals.Unchanged++
		return
	}
	addCounts(r.omitted, s.Omitted)
	addCounts(r.doubted, s.Doubts)
	for route, n := range s.Routes {
		r.Routes[route] += n
		r.Pages += n
	}
}

func (r *runReport) finish(p *engine.Engine, took time.Duration) {
	r.setTotals(p.Usage(), p.Recorder().Report(), took)
}

func (r *runReport) setTotals(usage engine.Usage, timings profiling.Report, took time.Duration) {
	r.Usage, r.Report = usage, timings
	r.Seconds, r.PagesPerSecond = took.Seconds(), float64(r.Pages)/took.Seconds()
	if stopped := r.found - sum(r.Totals.Documents); stopped > 0 {
		r.Totals.Documents[statusStopped] = stopped
	}
}

func addCounts[K comparable](total, counts map[K]int) {
	for key, n := range counts {
		total[key] += n
	}
}

func sum[K comparable](counts map[K]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}
