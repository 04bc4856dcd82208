package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/ask"
	"vlmocr/output"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

// minSharedPages is where a second worker gains more than it costs to open the
// document, and load its fonts, again.
const minSharedPages = 8

// pageOutcome is what the scheduler needs to know of a page.
type pageOutcome struct {
	requests
	doubt document.Doubt
	// unopened is the error of the input stage.
	unopened error
	finished bool
}

// convert takes a document through the stages: its pages side by side, and then,
// in page order, the whole.
func (r *run) convert(ctx context.Context, job Job) Result {
	file, err := r.open(ctx, job)
	if err != nil {
		return Result{Job: job, Err: err}
	}
	defer file.Close()
	doc, err := r.newDocument(job, file)
	if err != nil {
		return Result{Job: job, Err: err}
	}
	writer := output.Writer{Options: r.opts.Output, To: job.To}
	if r.opts.Model.DryRun {
		writer = output.Writer{}
	}
	chain := r.chain(file, writer)

	r.advance(0, len(doc.Pages))
	outcomes := make([]pageOutcome, len(doc.Pages))
	var pages sync.WaitGroup
	for i, page := range doc.Pages {
		if !r.acquire(ctx, r.window) {
			break
		}
		pages.Go(func() {
			defer func() { <-r.window }()
			r.process(ctx, chain, page, &outcomes[i])
			r.advance(1, 0)
		})
	}
	pages.Wait()

	routes, err := tally(doc, outcomes)
	if err == nil && r.opts.Lang == "" {
		ask.FlagTranslation(doc.Pages)
	}
	for _, stage := range chain {
		if err == nil {
			err = guard(func() error { return stage.Finish(ctx, doc) })
		}
	}
	if errors.Is(err, errDeferred) {
		r.advance(-len(doc.Pages), -len(doc.Pages))
	}
	if err != nil {
		return Result{Job: job, Err: err}
	}
	return Result{Job: job, Document: doc, Routes: routes}
}

func (r *run) open(ctx context.Context, job Job) (*input.File, error) {
	if job.Reader != nil {
		return r.opener.OpenReader(ctx, job.Reader)
	}
	return r.opener.Open(ctx, job.Path)
}

func (r *run) newDocument(job Job, file *input.File) (*document.Document, error) {
	numbers := r.opts.Pages.numbers(file.Pages(), r.opts.MaxPages)
	if len(numbers) == 0 {
		return nil, fmt.Errorf("the last page is %d, and --pages selects only later ones", file.Pages())
	}
	if r.opts.Pages.exceeds(file.Pages()) {
		r.notify(fmt.Sprintf("%s: --pages goes past the last page, which is %d", job.Path, file.Pages()))
	}
	if len(numbers) >= minSharedPages {
		file.Share()
	}
	doc := &document.Document{
		SchemaVersion: document.SchemaVersion, Name: filepath.Base(job.Path), PageCount: file.Pages(),
		Metadata: file.Metadata(), Bookmarks: file.Bookmarks(),
	}
	for _, n := range numbers {
		doc.Pages = append(doc.Pages, document.NewPage(n))
	}
	return doc, nil
}

// process takes one page through the stages, until one fails it.
func (r *run) process(ctx context.Context, chain []profiling.TimedStage, page *document.Page, outcome *pageOutcome) {
	defer page.Release()
	ctx = context.WithValue(ctx, requestsKey{}, &outcome.requests)
	for i, stage := range chain {
		if stage.Name() == "recognition" {
			outcome.doubt = mainDoubt(page)
		}
		err := guard(func() error { return stage.Process(ctx, page) })
		var stop *vlm.StopError
		switch {
		case ctx.Err() != nil:
			return
		case errors.As(err, &stop):
			r.stop(stop)
			return
		case err != nil:
			page.Fail(err.Error())
			if i == 0 {
				outcome.unopened = err
			}
		}
		// A page that waits for a batch is converted again, and corrected then.
		if page.Status == document.StatusFailed || outcome.deferred.Load() {
			break
		}
	}
	outcome.finished = true
}

// guard turns a panic into an error, so that a bug of ours costs one page.
func guard(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, worth reporting with this file: %v", p)
		}
	}()
	return work()
}

// mainDoubt is the gravest on the page.
func mainDoubt(page *document.Page) document.Doubt {
	for _, doubt := range []document.Doubt{
		document.DoubtScan, document.DoubtOldOCR, document.DoubtGarbled, document.DoubtPicture,
		document.DoubtFormula, document.DoubtInlineMath, document.DoubtTable,
	} {
		if slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Doubt == doubt }) {
			return doubt
		}
	}
	return "by_request"
}

// tally counts the pages by route, or says why the document can't be finished.
func tally(doc *document.Document, outcomes []pageOutcome) (routes map[string]int, err error) {
	routes = map[string]int{}
	unopened := 0
	for i := range outcomes {
		switch o := &outcomes[i]; {
		case !o.finished:
			return nil, errStopped
		case o.deferred.Load():
			err = errDeferred
		case o.unopened != nil:
			unopened++
		case slices.ContainsFunc(doc.Pages[i].Blocks, func(b *document.Block) bool { return b.Source == document.SourceOCR }):
			routes["ocr: "+string(o.doubt)]++
		case o.made.Load():
			routes["vlm: "+string(o.doubt)]++
		case doc.Pages[i].Status == document.StatusBlank:
			routes["blank"]++
		case doc.Pages[i].Status == document.StatusFailed:
			routes["unread"]++
		default:
			routes["text"]++
		}
	}
	if unopened == len(outcomes) {
		return nil, outcomes[0].unopened
	}
	return routes, err
}
