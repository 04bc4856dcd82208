package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/ocr/searchable"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/sys/problem"
	"vlmocr/output"
	"vlmocr/stages"
)

var errPDFFromJSON = problem.Unsupported.Errorf("a searchable PDF is made from the document itself, and not from its JSON; convert the PDF or the picture")

// wantsPDF reports whether a searchable PDF is asked for, and has somewhere to go.
func (c conversion) wantsPDF() bool {
	return slices.Contains(c.writer.Formats, output.PDF) && (c.job.PDF != nil || c.writer.To.Base != "" || c.writer.To.Stream != nil)
}

// checkPDF refuses a document before it is read, if the only output that is asked for can't be made.
func (c conversion) checkPDF(ctx context.Context, doc *document.Document) error {
	if !c.wantsPDF() || len(c.writer.Formats) > 1 {
		return nil
	}
	var numbers []int
	for _, page := range doc.Pages {
		numbers = append(numbers, page.Number)
	}
	return c.file.CheckPDF(ctx, numbers)
}

// withOverlay places the page's words before the output stage releases its pixels.
func (e *Engine) withOverlay(stage stages.Finisher, c conversion) stages.Finisher {
	if !c.wantsPDF() {
		return stage
	}
	return around(stage, func(ctx context.Context, page *document.Page, process func() error) error {
		if err := e.placeWords(ctx, page); err != nil {
			return err
		}
		return process()
	})
}

func (e *Engine) placeWords(ctx context.Context, page *document.Page) error {
	var ocr searchable.OCR
	if e.local.ocr != nil {
		ocr = e.local.ocr.Words
	}
	return e.timed(outputStep(func(ctx context.Context, page *document.Page) (err error) {
		page.Overlay, err = searchable.Place(ctx, page, ocr)
		return err
	})).Process(ctx, page)
}

// outputStep is work that is timed as part of the output stage.
type outputStep func(context.Context, *document.Page) error

func (outputStep) Name() string { return "output" }

func (s outputStep) Process(ctx context.Context, page *document.Page) error { return s(ctx, page) }

// restoreOverlay places the words of a page whose checkpoint was saved without them. It sends nothing.
func (r *run) restoreOverlay(ctx context.Context, c conversion, page *document.Page, outcome *pageOutcome) {
	if !c.wantsPDF() || page.Overlay != nil {
		return
	}
	defer page.Release()
	err := guard.Do(func() error {
		fresh := document.NewPage(page.Number)
		if err := r.inputStage(c).Process(ctx, fresh); err != nil {
			return err
		}
		page.Layer, page.Pixels = fresh.Layer, fresh.Pixels
		return r.placeWords(ctx, page)
	})
	if err != nil {
		page.Degrade("the page's text is not in the searchable PDF: " + err.Error())
		outcome.retryable = true
	}
}

// pdfOutcome is what a summary says of the PDF.
type pdfOutcome struct {
	// missing says why it is not written, though the other formats are.
	missing string
	notes   []string
}

// writePDF writes the searchable PDF, unless no page was read.
func (e *Engine) writePDF(ctx context.Context, c conversion, doc *document.Document) (pdfOutcome, error) {
	if !c.wantsPDF() || doc.Status() == document.StatusFailed {
		return pdfOutcome{}, nil
	}
	var result input.PDFResult
	write := func(w io.Writer) (err error) {
		result, err = c.file.WritePDF(ctx, w, doc.Pages)
		return err
	}
	var err error
	switch path := c.writer.To.Base + output.PDF.Extension(); {
	case c.file == nil:
		err = errPDFFromJSON
	case c.job.PDF != nil:
		err = write(c.job.PDF)
	case c.writer.To.Base == "":
		err = write(c.writer.To.Stream)
	default:
		err = e.writeOutput(c.job, path, func() error { return atomicfile.WriteFrom(path, write) })
	}
	if _, isDocuments := errors.AsType[problem.Kind](err); isDocuments && len(c.writer.Formats) > 1 {
		return pdfOutcome{missing: err.Error()}, nil
	}
	return pdfOutcome{notes: pdfNotes(doc, result)}, err
}

func pdfNotes(doc *document.Document, result input.PDFResult) (notes []string) {
	if result.Encrypted {
		notes = append(notes, "the file is locked, and its searchable PDF keeps the same passwords and permissions")
	}
	if kept := result.OldOCRKept; len(kept) > 0 {
		notes = append(notes, describeSome(kept)+": the old OCR layer stays under the new text, as removing it would change how the page looks")
	}
	// A few stray words, such as a formula's, are not worth a message.
	const wordsPerUnplaced = 5
	var rough []int
	for _, page := range doc.Pages {
		if o := page.Overlay; o != nil && o.Unplaced*wordsPerUnplaced > len(o.Words) {
			rough = append(rough, page.Number)
		}
	}
	if len(rough) > 0 {
		notes = append(notes, describeSome(rough)+": many words could not be matched to the print; a search finds them, but not in their places")
	}
	return notes
}

func describeSome(pages []int) string {
	if len(pages) == 1 {
		return fmt.Sprintf("page %d", pages[0])
	}
	return fmt.Sprintf("page %d and %d more", pages[0], len(pages)-1)
}
