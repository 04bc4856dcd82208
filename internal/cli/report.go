package cli

import (
	"cmp"
	"encoding/json"
	"time"

	"vlmocr/document"
	"vlmocr/internal/atomicfile"
	"vlmocr/internal/inputs"
	"vlmocr/pipeline"
	"vlmocr/profiling"
)

// statusStopped is that of a document that the run ended before.
const statusStopped document.Status = "stopped"

// runReport is what --report and benchmark's --output write.
type runReport struct {
	Documents []documentReport `json:"documents"`
	// Skipped lists the files in the input folders that are no documents.
	Skipped []string `json:"skipped"`
	DryRun  bool     `json:"dry_run"`
	Model   string   `json:"model,omitempty"`
	// Routes counts the pages by what read them.
	Routes         map[string]int `json:"routes"`
	Usage          pipeline.Usage `json:"usage"`
	Pages          int            `json:"pages"`
	Seconds        float64        `json:"seconds"`
	PagesPerSecond float64        `json:"pages_per_second"`
	*pipeline.Resources
	profiling.Report

	// index finds a document by its path.
	index map[string]int
}

type documentReport struct {
	Path    string          `json:"path"`
	Status  document.Status `json:"status"`
	Error   string          `json:"error,omitempty"`
	Outputs []string        `json:"outputs,omitempty"`
	// Pages counts the pages by status.
	Pages map[document.Status]int `json:"pages,omitempty"`
}

// newRunReport lists every input, in order, as not yet converted.
func newRunReport(found inputs.Found, dryRun bool, model string) runReport {
	r := runReport{
		Documents: []documentReport{}, Skipped: append([]string{}, found.Skipped...),
		DryRun: dryRun, Model: model, Routes: map[string]int{}, index: map[string]int{},
	}
	for i, f := range found.Files {
		r.index[f.Path] = i
		r.Documents = append(r.Documents, documentReport{Path: f.Path, Status: statusStopped, Error: "the run ended first"})
	}
	for _, problem := range found.Problems {
		r.Documents = append(r.Documents, documentReport{Path: problem.Path, Status: document.StatusFailed, Error: problem.Err.Error()})
	}
	return r
}

func (r *runReport) add(result pipeline.Result, opts pipeline.Options) documentReport {
	d := documentReport{Path: result.Job.Path, Status: document.StatusFailed}
	if doc := result.Document; doc == nil {
		d.Error = result.Err.Error()
	} else {
		d.Status, d.Pages = doc.Status(), map[document.Status]int{}
		if !r.DryRun {
			d.Outputs = result.Job.To.Files(opts.Output)
		}
		for _, page := range doc.Pages {
			d.Pages[page.Status]++
			d.Error = cmp.Or(d.Error, page.Cause)
		}
		r.Pages += len(doc.Pages)
	}
	for route, n := range result.Routes {
		r.Routes[route] += n
	}
	r.Documents[r.index[d.Path]] = d
	return d
}

func (r *runReport) finish(p *pipeline.Pipeline, took time.Duration) {
	r.Usage, r.Report = p.Usage(), p.Recorder().Report()
	r.Seconds, r.PagesPerSecond = took.Seconds(), float64(r.Pages)/took.Seconds()
}

func countStatuses(documents []documentReport) map[document.Status]int {
	count := map[document.Status]int{}
	for _, d := range documents {
		count[d.Status]++
	}
	return count
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}
