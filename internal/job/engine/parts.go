package engine

import (
	"cmp"
	"context"
	"errors"

	"vlmocr/document"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
)

// Part is some finished pages of a document that the fleet converts on several
// machines. It is the same after a round trip through JSON.
type Part struct {
	// Document has only the part's pages, and Pages an entry for each of them.
	Document *document.Document `json:"document"`
	Pages    []PartPage         `json:"pages"`
	// Neighbours are the whole document's, and only the first part has them.
	Neighbours []*document.Page `json:"neighbours,omitempty"`
	// Rules is the version of the rules that read the part.
	Rules int `json:"rules,omitempty"`
}

// IsOutdated reports whether an earlier release, with other rules, read the part.
func (p Part) IsOutdated() bool { return p.Rules < rulesVersion }

// Figures lists the part's pictures, by their paths from the outputs' folder.
func (p Part) Figures() (paths []string) {
	if p.Document != nil {
		for _, page := range p.Document.Pages {
			paths = append(paths, figureFiles(page)...)
		}
	}
	return paths
}

// PartPage is what assembly needs to know of a page, beyond the page's own JSON.
type PartPage struct {
	Route Route          `json:"route"`
	Doubt document.Doubt `json:"doubt,omitempty"`
	// InputError is the error of the input stage.
	InputError string `json:"unopened,omitempty"`
	// Retryable says that the page's problem may be temporary.
	Retryable bool              `json:"unsettled,omitempty"`
	Preview   []byte            `json:"preview,omitempty"`
	Overlay   *document.Overlay `json:"overlay,omitempty"`
}

// PartJob names the pages to read.
type PartJob struct {
	Path string
	To   output.Destination
	// Choose is told how many pages are selected, and returns a range of their indexes.
	Choose func(selected int) (from, to int)
	// Shared is the fleet's cache and its gate for rates and cost.
	Shared provider.Shared
	// Earlier, if set, is the same part from an earlier job, with its figures still in the output.
	Earlier Part
}

// earlierPart serves the pages of a stored part as checkpoints.
type earlierPart struct {
	Part
	fingerprints fingerprints
}

func (p earlierPart) restore(page *document.Page, outcome *pageOutcome) bool {
	for i, stored := range p.Pages {
		if p.Document.Pages[i].Number == page.Number && stored.Route.usedModelOrOCR() && !stored.Retryable && isReusable(stored.Route, p.Rules, p.fingerprints) {
			*page, outcome.route, outcome.doubt = *p.Document.Pages[i], stored.Route, stored.Doubt
			page.Overlay = stored.Overlay
			return true
		}
	}
	return false
}

// save does nothing, as the fleet stores a part when it is whole.
func (earlierPart) save(*document.Page, *pageOutcome) error { return nil }

// ReadPart takes some of a file's selected pages through the stages, and writes their
// figures. Any error but a *vlm.StopError, a full disk and the cause of ctx is the file's own.
func (e *Engine) ReadPart(ctx context.Context, j PartJob) (Part, error) {
	ctx, end := e.begin(ctx)
	defer end()
	r, job := &run{Engine: e, stopped: make(chan struct{})}, Job{Path: j.Path, To: j.To}
	file, err := r.open(ctx, job)
	if err != nil {
		return Part{}, err
	}
	defer file.Close()
	doc, err := r.newDocument(job, file)
	if err != nil {
		return Part{}, err
	}
	first, last := j.Choose(len(doc.Pages))
	c := conversion{file: file, writer: r.writer(job), shared: j.Shared}
	var neighbours []*document.Page
	if first == 0 {
		if err := c.checkPDF(ctx, doc); err != nil {
			return Part{}, err
		}
	}
	if first == 0 && last > 0 {
		neighbours = e.readNeighbours(ctx, c, doc)
	}
	doc.Pages = doc.Pages[first:last]
	outcomes, err := r.readPages(ctx, c, doc, earlierPart{j.Earlier, e.fingerprints})
	if err != nil {
		return Part{}, cmp.Or(context.Cause(ctx), r.cause, err)
	}
	part := Part{Document: doc, Neighbours: neighbours, Pages: make([]PartPage, len(outcomes)), Rules: rulesVersion}
	for i := range outcomes {
		o := &outcomes[i]
		part.Pages[i] = PartPage{Route: o.route, Doubt: o.doubt, Retryable: o.retryable, Preview: doc.Pages[i].Preview, Overlay: doc.Pages[i].Overlay}
		if o.inputErr != nil {
			part.Pages[i].InputError = o.inputErr.Error()
		}
	}
	return part, nil
}

// JoinParts assembles all the parts of a document, in order, and writes it. The record
// lacks only its Input and Files. It is final unless some page is worth another try.
// source is the document's file, which only a searchable PDF needs.
func (e *Engine) JoinParts(ctx context.Context, parts []Part, source string, to output.Destination) (_ resume.Record, _ bool, err error) {
	ctx, end := e.begin(ctx)
	defer end()
	c := conversion{writer: output.Writer{Options: e.opts.Output, To: to}}
	if c.wantsPDF() {
		if c.file, err = e.opener.Open(ctx, source); err != nil {
			return resume.Record{}, false, err
		}
		defer c.file.Close()
	}
	doc := *parts[0].Document
	doc.Pages, doc.Neighbours = nil, parts[0].Neighbours
	var pages []PartPage
	for _, part := range parts {
		doc.Pages, pages = append(doc.Pages, part.Document.Pages...), append(pages, part.Pages...)
	}
	outcomes := make([]pageOutcome, len(pages))
	for i, page := range pages {
		o := &outcomes[i]
		o.route, o.doubt, o.retryable, doc.Pages[i].Preview = page.Route, page.Doubt, page.Retryable, page.Preview
		doc.Pages[i].Overlay = page.Overlay
		if page.InputError != "" {
			o.inputErr = errors.New(page.InputError)
		}
	}
	summary, err := e.assemble(ctx, c, &doc, outcomes)
	if err != nil {
		return resume.Record{}, false, err
	}
	record, final := e.recordOf(&doc, outcomes, summary, e.fingerprints)
	// The workers may have been upgraded during the job.
	for _, part := range parts {
		record.Rules = min(record.Rules, part.Rules)
	}
	return record, final, nil
}

// UpToDate reports whether a stored result can be reused for the same input.
func (e *Engine) UpToDate(record resume.Record) bool { return e.upToDate(&record, e.fingerprints) }

// Fingerprint is equal for engines that make the same parts.
func (e *Engine) Fingerprint() string {
	return resume.Fingerprint(e.fingerprints.output, e.fingerprints.model)
}
