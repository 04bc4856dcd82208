package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/sys/guard"
)

// Inspect returns what a file says about itself, as a document with no pages. It costs nothing.
func (e *Engine) Inspect(ctx context.Context, job Job) (*document.Document, error) {
	ctx, end := e.begin(ctx)
	defer end()
	file, err := (&run{Engine: e}).open(ctx, job)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return &document.Document{Name: filepath.Base(job.Path), PageCount: file.Pages(), Metadata: file.Metadata(), Bookmarks: file.Bookmarks()}, nil
}

// pictureDPI is only reached by a small page; maxPixels limits the others.
const pictureDPI = 200

// Picture renders one page, upright, as PNG or JPEG. No model is asked.
func (e *Engine) Picture(ctx context.Context, job Job, number, maxPixels int) (data []byte, mimeType string, err error) {
	ctx, end := e.begin(ctx)
	defer end()
	file, err := (&run{Engine: e}).open(ctx, job)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if number < 1 || number > file.Pages() {
		return nil, "", fmt.Errorf("there is no page %d; the pages are 1 to %d", number, file.Pages())
	}
	err = guard.Do(func() error {
		page := document.NewPage(number)
		if err := file.ReadPage(ctx, page); err != nil {
			return err
		}
		if page.Pixels == nil {
			return errors.New("this format has no drawn pages; read its text, or export it as PDF")
		}
		picture, err := page.Pixels.Render(ctx, page.View(page.Bounds(), pictureDPI, maxPixels))
		if err == nil {
			data, mimeType, err = imageenc.Encode(picture)
		}
		return err
	})
	return data, mimeType, err
}

// SelectPages lists, in order, the pages of a document of count pages that a job selects.
func (e *Engine) SelectPages(job Job, count int) []int {
	return e.pagesOf(job).numbers(count, e.opts.MaxPages)
}

// PagesOf is the set of the given pages, of which there must be at least one.
func PagesOf(numbers []int) (set PageSet) {
	for _, n := range numbers {
		if last := len(set.ranges) - 1; last >= 0 && set.ranges[last].last == n-1 {
			set.ranges[last].last = n
		} else {
			set.ranges = append(set.ranges, pageRange{n, n})
		}
	}
	return set
}
