package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"vlmocr/document"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/ocr/searchable/pdftext"
	"vlmocr/internal/sys/ctxio"
	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
)

var (
	errNotDrawn  = problem.Unsupported.Errorf("only PDFs and pictures can be made searchable, and this file's text already is; choose another format")
	errPortfolio = problem.Unsupported.Errorf("a portfolio can't be made searchable as a whole; save its files, and convert them one by one")
	errSigned    = problem.Unsupported.Errorf("the file is signed, and a text layer would break its signature; convert an unsigned copy, or choose another format")
	errReadOnly  = problem.Locked.Errorf("the file's permissions forbid adding a text layer; give the owner's password with --password, or choose another format")
)

// PDFResult says what a user should know of a searchable PDF.
type PDFResult struct {
	// Encrypted says that it has the passwords and permissions of its source.
	Encrypted bool
	// OldOCRKept lists the pages whose old OCR layer could not be removed without changing their look.
	OldOCRKept []int
}

// WritePDF writes the whole file as a PDF, and lays each given page's Overlay over it. A PDF
// that needs no change is copied. If the file can't be made searchable, the error is
// [ErrUnsupported] or [ErrLocked], and nothing has been written.
func (f *File) WritePDF(ctx context.Context, out io.Writer, pages []*document.Page) (result PDFResult, err error) {
	source, err := f.drawn()
	if err != nil {
		return result, err
	}
	folder, err := os.MkdirTemp("", "vlmocr-pdf-")
	if err != nil {
		return result, err
	}
	defer platform.RemoveTempFolder(folder)
	path, _ := filepath.Abs(filepath.Join(folder, "searchable.pdf")) // it has just been made
	result, changed, err := source.savePDF(ctx, path, pages)
	if refused, ok := errors.AsType[*mupdf.Error](err); ok {
		return result, problem.Damaged.Errorf("MuPDF could not write the PDF (%s); check the free space for temporary files, or export the file again", refused.Message)
	} else if err != nil {
		return result, source.limits.explain(err)
	}
	content := f.file
	if changed {
		if content, err = os.Open(path); err != nil {
			return result, err
		}
		defer content.Close()
	}
	_, err = io.Copy(out, ctxio.NewReader(ctx, io.NewSectionReader(content, 0, 1<<62)))
	return result, err
}

// CheckPDF returns the error that [File.WritePDF] is sure to return for pages with these
// numbers, so that nothing need be paid to learn it.
func (f *File) CheckPDF(ctx context.Context, numbers []int) error {
	source, err := f.drawn()
	if err != nil {
		return err
	}
	w, err := source.doc.NewWriter(ctx)
	if err != nil {
		return source.limits.explain(err)
	}
	w.Close()
	refusal := protection(w.Source)
	for i := 0; refusal != nil && i < len(numbers); i++ {
		page := document.NewPage(numbers[i])
		if f.ReadPage(ctx, page) == nil && page.Layer.Scan && (!page.Layer.OldOCR || page.Layer.PoorOCR) {
			return refusal
		}
	}
	return nil
}

func (f *File) drawn() (*mupdfReader, error) {
	switch r := f.reader.(type) {
	case *mupdfReader:
		return r, nil
	case *portfolio:
		return nil, errPortfolio
	}
	return nil, errNotDrawn
}

// protection says why a file must not be changed, if so.
func protection(source mupdf.Source) error {
	switch {
	case source.Signed:
		return errSigned
	case source.ReadOnly:
		return errReadOnly
	}
	return nil
}

// savePDF saves nothing if the file is right as it is.
func (f *mupdfReader) savePDF(ctx context.Context, path string, pages []*document.Page) (result PDFResult, changed bool, _ error) {
	var (
		font     pdftext.Font
		overlaid []*document.Page
		texts    [][]byte
	)
	for _, page := range pages {
		if page.Overlay != nil && len(page.Overlay.Words) > 0 {
			overlaid, texts = append(overlaid, page), append(texts, font.Show(page.Overlay.Words))
		}
	}
	w, err := f.doc.NewWriter(ctx)
	if err != nil {
		return result, false, err
	}
	defer w.Close()
	result.Encrypted = w.Encrypted
	switch refusal := protection(w.Source); {
	case w.IsPDF && len(overlaid) == 0 && (refusal != nil || !f.doc.Repaired):
		return result, false, nil
	case refusal != nil:
		return result, false, refusal
	}
	for n := 1; !w.IsPDF && n <= f.doc.Pages; n++ {
		if err := w.CopyPage(ctx, n); err != nil {
			return result, false, fmt.Errorf("page %d: %w", n, f.describePageError(err))
		}
	}
	if len(overlaid) > 0 {
		if err := w.SetFont(ctx, font.Objects()); err != nil {
			return result, false, err
		}
	}
	for i, page := range overlaid {
		if page.Overlay.ReplacesOCR {
			removed, err := w.RemoveOCR(ctx, page.Number)
			if err != nil {
				return result, false, err
			} else if !removed {
				result.OldOCRKept = append(result.OldOCRKept, page.Number)
			}
		}
		if err := w.AddText(ctx, page.Number, texts[i]); err != nil {
			return result, false, err
		}
	}
	return result, true, w.Save(ctx, path)
}
