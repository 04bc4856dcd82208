package pipeline

import (
	"io"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// Job is one document to convert.
type Job struct {
	// Path is the file to read or, with a Reader, only its name.
	Path   string
	Reader io.Reader
	To     output.Destination
	// StateDir, if set, is a folder in which runs note what they have done: a
	// finished job is then not done again, and a stopped one keeps its costly pages.
	// Any number of jobs and processes may share one.
	StateDir string

	// Pages and Output, where set, take the place of the pipeline's for this job.
	Pages  PageSet
	Output *output.Options
}

// Result is what became of a job.
type Result struct {
	Job Job
	// Document is nil if Err or Unchanged is set.
	Document *document.Document
	Summary  Summary
	// Unchanged says that an earlier run did the job, and that Summary is that run's.
	Unchanged bool
	// Outdated says that the run was an earlier release's, and is kept because a model
	// was paid for it. Options.Force converts it again.
	Outdated bool
	// Err gives the cause and the remedy, without the file's name.
	Err error
}

// Summary accounts for every page of a converted document.
type Summary struct {
	Status document.Status `json:"status"`
	// PageCount is that of the input, of which Pages counts the selected by status.
	PageCount int                     `json:"page_count"`
	Pages     map[document.Status]int `json:"pages"`
	// Routes counts the pages by what read them: "text", or "vlm: " or "ocr: " and
	// the doubt that sent them there. The others are "blank" or "unread".
	Routes   map[string]int `json:"routes"`
	Troubles []Trouble      `json:"troubles,omitempty"`
	// Omitted counts the blocks of text that only the JSON has, by the reason.
	Omitted map[document.Omission]int `json:"omitted,omitempty"`
	// Doubts counts the blocks that were kept from the text layer in spite of a doubt.
	Doubts map[document.Doubt]int `json:"doubts,omitempty"`
	// Tables counts them, if a spreadsheet is asked for.
	Tables int `json:"tables,omitempty"`
	// NoPDF says why the searchable PDF is not among the outputs. Status is then degraded.
	// If no other format is asked for, it is the job's error instead.
	NoPDF string `json:"no_pdf,omitempty"`
	// Notes are what else a user should know of the outputs.
	Notes []string `json:"notes,omitempty"`
}

// Trouble is a cause of failure or degradation, or a warning, with the pages that have it.
type Trouble struct {
	// Status is ok for a warning.
	Status  document.Status `json:"status"`
	Message string          `json:"message"`
	Pages   []int           `json:"pages"`
}

func (j Job) forEngine() engine.Job {
	return engine.Job{Path: j.Path, Reader: j.Reader, To: j.To, StateDir: j.StateDir, Pages: j.Pages.set, Output: j.Output}
}

func resultOf(r engine.Result) Result {
	j := r.Job
	return Result{
		Job:      Job{Path: j.Path, Reader: j.Reader, To: j.To, StateDir: j.StateDir, Pages: PageSet{j.Pages}, Output: j.Output},
		Document: r.Document, Summary: summaryOf(r.Summary), Unchanged: r.Unchanged, Outdated: r.Outdated, Err: rewordError(r.Err),
	}
}

func summaryOf(s engine.Summary) Summary {
	summary := Summary{Status: s.Status, PageCount: s.PageCount, Pages: s.Pages, Omitted: s.Omitted, Doubts: s.Doubts, Tables: s.Tables, NoPDF: s.NoPDF, Notes: s.Notes}
	if s.Routes != nil {
		summary.Routes = map[string]int{}
	}
	for route, n := range s.Routes {
		summary.Routes[route.String()] = n
	}
	for _, t := range s.Troubles {
		summary.Troubles = append(summary.Troubles, Trouble(t))
	}
	return summary
}
