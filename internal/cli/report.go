package cli

import (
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
}

// totals include the documents that an earlier run finished.
type totals struct {
	Documents map[document.Status]int `json:"documents"`
	Pages     map[document.Status]int `json:"pages"`
	Unchanged int                     `json:"unchanged"`
	Skipped   int                     `json:"skipped"`
}

type documentReport struct {
	Path   string          `json:"path"`
	Status document.Status `json:"status"`
	Error  string          `json:"error,omitempty"`
	// Unchanged means that an earlier run's output was up to date.
	Unchanged bool     `json:"unchanged,omitempty"`
	Outputs   []string `json:"outputs,omitempty"`
	// Pages counts the pages by status. It is stored as JSON, which takes a tenth of a map's memory.
	Pages json.RawMessage `json:"pages,omitempty"`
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
		Totals:  totals{Documents: map[document.Status]int{}, Pages: map[document.Status]int{}},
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
		d.Outputs = result.Job.To.Files(opts.Output)
	}
	if i := slices.IndexFunc(s.Troubles, func(t engine.Trouble) bool { return t.Status != document.StatusOK }); i >= 0 {
		d.Error = s.Troubles[i].Message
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
	for status, n := range s.Pages {
		r.Totals.Pages[status] += n
	}
	if i := slices.IndexFunc(r.causes, func(c cause) bool { return c.message == d.Error }); i >= 0 {
		r.causes[i].documents++
	} else if d.Error != "" && len(r.causes) < maxCauses {
		r.causes = append(r.causes, cause{d.Error, d.Path, 1})
	}
	if d.Unchanged {
		r.Totals.Unchanged++
		return
	}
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
