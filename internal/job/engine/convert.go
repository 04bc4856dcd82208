package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/sys/ctxio"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/output"
	"vlmocr/stages"
)

// minSharedPages is where a second worker gains more than it costs to open the
// document, and load its fonts, again.
const minSharedPages = 8

// convert does a job, unless an earlier run has.
func (r *run) convert(ctx context.Context, job Job) Result {
	result := Result{Job: job, Err: validateOutput(r.outputOf(job))}
	if result.Err == nil {
		result.Err = r.checkNotInput(job)
	}
	if result.Err != nil {
		return result
	}
	if job.Reader != nil {
		job.Reader = ctxio.NewReader(ctx, job.Reader)
	}
	if isJSON(&job) {
		result.Document, result.Summary, result.Err = r.convertJSON(ctx, job)
	} else if past, err := r.loadState(ctx, job); err != nil {
		result.Err = err
	} else {
		defer past.close()
		if result.Summary, result.Unchanged = past.finished(); result.Unchanged {
			result.Outdated = IsOutdated(*past.record)
		} else if result.Err = cmp.Or(r.checkDocuments(job), past.claimOutputs()); result.Err == nil {
			result.Document, result.Summary, result.Err = r.read(ctx, job, past)
		}
	}
	if r.stopIfFull(result.Err) {
		result.Err = errStopped
	}
	return result
}

// stopIfFull ends the run when the disk is full, as all that followed would be lost too.
func (r *run) stopIfFull(err error) bool {
	full := platform.IsDiskFull(err)
	if full {
		r.stop(fmt.Errorf("%w; free some space, and run the same command again to resume", err))
	}
	return full
}

// read takes a document through the stages: its pages in parallel, and then, in
// page order, the whole.
func (r *run) read(ctx context.Context, job Job, past *resumeState) (*document.Document, Summary, error) {
	file, err := r.open(ctx, job)
	if err != nil {
		return nil, Summary{}, err
	}
	defer file.Close()
	doc, err := r.newDocument(job, file)
	if err != nil {
		return nil, Summary{}, err
	}
	c := conversion{job: job, file: file, writer: r.writer(job), progress: &progress{report: job.Progress}}
	if err := c.checkPDF(ctx, doc); err != nil {
		return nil, Summary{}, err
	}
	past.reopen()
	outcomes, err := r.readPages(ctx, c, doc, past)
	if errors.Is(err, errDeferred) {
		r.advance(c, -len(doc.Pages), -len(doc.Pages))
	}
	if err != nil {
		return nil, Summary{}, err
	}
	doc.Neighbours = r.readNeighbours(ctx, c, doc)
	if ctx.Err() != nil {
		return nil, Summary{}, errStopped
	}
	summary, err := r.assemble(ctx, c, doc, outcomes)
	if err != nil {
		return nil, Summary{}, err
	}
	return doc, summary, past.finish(doc, outcomes, summary)
}

// assemble makes a document of finished pages, and writes it.
func (e *Engine) assemble(ctx context.Context, c conversion, doc *document.Document, outcomes []pageOutcome) (Summary, error) {
	opened := false
	for i := range outcomes {
		opened = opened || outcomes[i].inputErr == nil
	}
	if !opened {
		return Summary{}, outcomes[0].inputErr
	}
	if e.opts.Lang == "" {
		transcribe.FlagTranslation(doc.Pages)
	}
	e.rewordPages(doc)
	return e.finish(ctx, c, doc, e.stagesFor(c, &pageOutcome{}), func(i int) Route { return outcomes[i].route })
}

// finish has the stages finish the document, which writes it, and then writes its PDF.
func (e *Engine) finish(ctx context.Context, c conversion, doc *document.Document, list []stages.Finisher, route func(page int) Route) (Summary, error) {
	for _, stage := range list {
		if err := guard.Do(func() error { return stage.Finish(ctx, doc) }); err != nil {
			return Summary{}, err
		}
	}
	doc.Neighbours = nil
	summary := summarize(doc, c.writer.Options, route)
	removeOtherTables(c, summary)
	pdf, err := e.writePDF(ctx, c, doc)
	if summary.Notes = append(summary.Notes, pdf.notes...); pdf.missing != "" {
		summary.Status, summary.NoPDF = document.StatusDegraded, pdf.missing
		if e.opts.Reword != nil {
			summary.NoPDF = e.opts.Reword(pdf.missing)
		}
	}
	return summary, err
}

// rewordPages puts the pages' messages in the words of the front end.
func (e *Engine) rewordPages(doc *document.Document) {
	if e.opts.Reword == nil {
		return
	}
	for _, page := range doc.Pages {
		page.Cause = e.opts.Reword(page.Cause)
		for i, warning := range page.Warnings {
			page.Warnings[i] = e.opts.Reword(warning)
		}
		for _, b := range page.Blocks {
			b.Route = e.opts.Reword(b.Route)
		}
	}
}

func (r *run) writer(job Job) output.Writer {
	if r.opts.Model.DryRun {
		opts := r.outputOf(job)
		return output.Writer{Options: output.Options{KeepHeaders: opts.KeepHeaders, Comments: opts.Comments, PlainMath: opts.PlainMath}}
	}
	return output.Writer{Options: r.outputOf(job), To: job.To, Guard: func(path string, write func() error) error { return r.writeOutput(job, path, write) }}
}

func (r *run) open(ctx context.Context, job Job) (*input.File, error) {
	opener := r.opener.WithPassword(cmp.Or(job.Password, r.opts.Password))
	if job.Reader != nil {
		return opener.OpenNamed(ctx, job.Reader, job.Path)
	}
	return opener.Open(ctx, job.Path)
}

func (r *run) newDocument(job Job, file *input.File) (*document.Document, error) {
	selected := r.pagesOf(job)
	numbers := selected.numbers(file.Pages(), r.opts.MaxPages)
	if len(numbers) == 0 {
		return nil, fmt.Errorf("the last page is %d, and --pages selects only later ones", file.Pages())
	}
	if limit := r.opts.Limits.Pages; len(numbers) > limit {
		return nil, problem.Limit.Errorf("%d pages are more than the limit of %d; raise --page-limit, or choose some with --pages", len(numbers), limit)
	}
	if selected.exceeds(file.Pages()) {
		r.notify(fmt.Sprintf("%s: --pages goes past the last page, which is %d", job.Path, file.Pages()))
	}
	if len(numbers) >= minSharedPages {
		file.Share()
	}
	doc := &document.Document{
		SchemaVersion: document.SchemaVersion, Name: filepath.Base(job.Path), Folder: job.Folder, PageCount: file.Pages(),
		Metadata: file.Metadata(), Bookmarks: file.Bookmarks(), Attachments: file.Attachments(),
	}
	for _, n := range numbers {
		doc.Pages = append(doc.Pages, document.NewPage(n))
	}
	return doc, nil
}

// checkpoints keep the pages that were expensive to read.
type checkpoints interface {
	// restore fills a page, and reports whether it did.
	restore(*document.Page, *pageOutcome) bool
	save(*document.Page, *pageOutcome) error
}

// readPages finishes every page, from its checkpoint if it has one. Its error says
// why the document can't be finished.
func (r *run) readPages(ctx context.Context, c conversion, doc *document.Document, past checkpoints) ([]pageOutcome, error) {
	r.advance(c, 0, len(doc.Pages))
	outcomes := make([]pageOutcome, len(doc.Pages))
	var pages sync.WaitGroup
	for i, page := range doc.Pages {
		if !r.acquire(ctx, r.window) {
			break
		}
		pages.Go(func() {
			defer func() { <-r.window }()
			if past.restore(page, &outcomes[i]) {
				r.renderPreview(ctx, c, page)
				r.restoreOverlay(ctx, c, page, &outcomes[i])
			} else {
				r.process(ctx, c, page, &outcomes[i])
				// Any other failure to save only costs the page again, after a stop.
				r.stopIfFull(past.save(page, &outcomes[i]))
			}
			r.advance(c, 1, 0)
		})
	}
	pages.Wait()

	var err error
	for i := range outcomes {
		switch o := &outcomes[i]; {
		case o.route == (Route{}) || ctx.Err() != nil:
			return nil, errStopped
		case o.deferred.Load():
			err = errDeferred
		}
	}
	return outcomes, err
}
