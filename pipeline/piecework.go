package pipeline

import (
	"cmp"
	"context"
	"errors"

	"vlmocr/internal/job/piecework"
	"vlmocr/internal/job/resume"
	"vlmocr/output"
)

func init() {
	piecework.Of = func(p any) piecework.Converter { return pieces{p.(*Pipeline)} }
}

// pieces is [run.read] cut in two, where the pages are finished and the document isn't.
type pieces struct{ *Pipeline }

func (p pieces) Read(ctx context.Context, path string, to output.Destination, choose func(int) (int, int)) (piecework.Part, error) {
	ctx = p.slots.Context(p.recorder.Context(ctx))
	r, job := &run{Pipeline: p.Pipeline, stopped: make(chan struct{})}, Job{Path: path, To: to}
	file, err := r.open(ctx, job)
	if err != nil {
		return piecework.Part{}, err
	}
	defer file.Close()
	doc, err := r.newDocument(job, file)
	if err != nil {
		return piecework.Part{}, err
	}
	first, end := choose(len(doc.Pages))
	doc.Pages = doc.Pages[first:end]
	outcomes, err := r.readPages(ctx, r.chain(file, r.writer(job)), doc, nil)
	if err != nil {
		return piecework.Part{}, cmp.Or(context.Cause(ctx), r.cause, err)
	}
	part := piecework.Part{Document: doc, Pages: make([]piecework.Page, len(outcomes))}
	for i := range outcomes {
		o := &outcomes[i]
		part.Pages[i] = piecework.Page{Route: o.route, Doubt: o.doubt, Unsettled: o.unsettled, Preview: doc.Pages[i].Preview}
		if o.unopened != nil {
			part.Pages[i].Unopened = o.unopened.Error()
		}
	}
	return part, nil
}

func (p pieces) Join(ctx context.Context, parts []piecework.Part, to output.Destination) (resume.Record, bool, error) {
	ctx = p.slots.Context(p.recorder.Context(ctx))
	doc := *parts[0].Document
	doc.Pages = nil
	var pages []piecework.Page
	for _, part := range parts {
		doc.Pages, pages = append(doc.Pages, part.Document.Pages...), append(pages, part.Pages...)
	}
	outcomes := make([]pageOutcome, len(pages))
	for i, page := range pages {
		o := &outcomes[i]
		o.route, o.doubt, o.unsettled, doc.Pages[i].Preview = page.Route, page.Doubt, page.Unsettled, page.Preview
		if page.Unopened != "" {
			o.unopened = errors.New(page.Unopened)
		}
	}
	summary, err := p.assemble(ctx, p.chain(nil, output.Writer{Options: p.opts.Output, To: to}), &doc, outcomes)
	if err != nil {
		return resume.Record{}, false, err
	}
	record, settled := p.recordOf(&doc, outcomes, summary, p.fingerprints)
	return record, settled, nil
}

func (p pieces) Stands(record resume.Record) bool { return p.stands(&record, p.fingerprints) }

func (p pieces) Fingerprint() string {
	return resume.Fingerprint(p.fingerprints.recipe, p.fingerprints.model)
}
