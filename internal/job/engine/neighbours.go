package engine

import (
	"context"
	"slices"

	"vlmocr/correction"
	"vlmocr/document"
	"vlmocr/internal/sys/guard"
	"vlmocr/profiling"
	"vlmocr/recognition"
	"vlmocr/stages"
)

// neighbourReach is two pages each way, as a book's running heads alternate.
const neighbourReach = 2

// readNeighbours reads the unselected pages next to the selected ones, so that assembly
// can tell a running head as it would in a whole run. It uses text layers only, and
// leaves out a page that has no words or cannot be read.
func (e *Engine) readNeighbours(ctx context.Context, c conversion, doc *document.Document) (pages []*document.Page) {
	if len(doc.Pages) == doc.PageCount || slices.ContainsFunc(doc.Pages, func(p *document.Page) bool { return p.Structured }) {
		return nil
	}
	defer profiling.Span(ctx, "neighbouring pages")()
	detector, sorter := e.configuredLayoutSteps()
	steps := []stages.Stage{
		stages.Input(c.file), stages.Detection(detector), stages.Ordering(sorter),
		stages.Recognition(recognition.New(recognition.Options{Mode: recognition.Text})),
		stages.BlockCorrection(correction.NewBlockCorrector(correction.Options{})),
	}
	for _, number := range neighbourNumbers(doc) {
		page := document.NewPage(number)
		failed := slices.ContainsFunc(steps, func(stage stages.Stage) bool {
			return guard.Do(func() error { return stage.Process(ctx, page) }) != nil || page.Layer == nil || len(page.Layer.Words) == 0
		})
		if page.Release(); !failed && page.Status != document.StatusFailed {
			pages = append(pages, page)
		}
	}
	return pages
}

func neighbourNumbers(doc *document.Document) (numbers []int) {
	next := 1 // the first page that is neither listed nor selected so far
	for i, page := range doc.Pages {
		last := min(page.Number+neighbourReach, doc.PageCount)
		if i+1 < len(doc.Pages) {
			last = min(last, doc.Pages[i+1].Number-1)
		}
		for n := max(next, page.Number-neighbourReach); n <= last; n++ {
			if n != page.Number {
				numbers = append(numbers, n)
			}
		}
		next = last + 1
	}
	return numbers
}
