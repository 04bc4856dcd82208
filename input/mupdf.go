package input

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"vlmocr/document"
	"vlmocr/input/internal/textlayer"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
)

// mupdfReader reads the formats that are drawn: PDF, images, XPS and the like.
type mupdfReader struct {
	doc    *mupdf.Document
	limits Limits
	// noEndMarker alone proves little: cameras put other data after a picture's end.
	noEndMarker bool
	hash        func() (string, error)
	// tempDir, if set, holds the file that MuPDF reads, and is removed on Close.
	tempDir string
}

func (o *Opener) openMuPDF(ctx context.Context, file *os.File, kind filetype.Type) (formatReader, error) {
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return nil, err
	}
	doc, err := o.pool.Open(ctx, path, kind.Extension, o.password)
	if err == nil && doc.Pages == 0 {
		doc.Close()
		err = &mupdf.Error{Message: "it has no pages"}
	}
	var refused *mupdf.Error
	switch {
	case errors.Is(err, mupdf.ErrLocked) && o.password == "":
		return nil, problem.Locked.Errorf("the document is locked; give its password with --password")
	case errors.Is(err, mupdf.ErrLocked):
		return nil, problem.WrongPassword.Errorf("the password is wrong; check --password")
	case errors.As(err, &refused):
		return nil, kind.Damaged(file)
	case err != nil:
		return nil, o.limits.explain(err)
	}
	reader := &mupdfReader{doc: doc, limits: o.limits, noEndMarker: kind.CutShort(file), hash: hashOf(file)}
	if doc.Features&display.Portfolio != 0 && len(doc.Attachments) > 0 {
		return o.openPortfolio(ctx, reader)
	}
	return reader, nil
}

func hashOf(file *os.File) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		sum := sha256.New()
		_, err := io.Copy(sum, io.NewSectionReader(file, 0, 1<<62))
		return hex.EncodeToString(sum.Sum(nil)), err
	})
}

func (f *mupdfReader) Pages() int                     { return f.doc.Pages }
func (f *mupdfReader) Metadata() document.Metadata    { return f.doc.Metadata }
func (f *mupdfReader) Bookmarks() []document.Bookmark { return f.doc.Bookmarks }
func (f *mupdfReader) Share()                         { f.doc.Share() }

func (f *mupdfReader) Close() {
	f.doc.Close()
	if f.tempDir != "" {
		platform.RemoveTempFolder(f.tempDir)
	}
}

func (f *mupdfReader) Attachments() (all []document.Attachment) {
	for _, a := range f.doc.Attachments {
		all = append(all, a.Attachment)
	}
	return all
}

func (f *mupdfReader) ReadPage(ctx context.Context, page *document.Page) error {
	list, warnings, err := f.doc.Read(ctx, page.Number)
	if err != nil {
		return f.describePageError(err)
	}
	page.Pixels = rasterizer{f, page.Number, soleJPEG(list)}
	err = cpulimit.Do(ctx, func(ctx context.Context) error { return textlayer.Build(ctx, list, page) })
	switch {
	case err != nil:
		return err
	case f.noEndMarker && f.doc.Repaired:
		return markDamaged(page, errTruncated.Error())
	case warnings.LostContent():
		return markDamaged(page, "part of the page is damaged and could not be read; fetch or export the file again")
	case f.doc.Features&display.DynamicXFA != 0 || f.doc.Features&display.XFA != 0 && f.doc.Pages == 1 && isViewerNotice(page):
		page.Degrade("this is a dynamic XFA form, whose content is not in its pages; print it to PDF from Adobe Acrobat Reader, and convert that")
	}
	return nil
}

// maxNoticeWords is more than Adobe's notices have, with their trademark lines.
const maxNoticeWords = 150

// isViewerNotice reports whether a page only asks to open the file in Adobe's viewer.
func isViewerNotice(page *document.Page) bool {
	words := page.Layer.Words
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(w document.Word) bool { return slices.Contains(names, strings.TrimRight(w.Text, ".,®")) })
	}
	return len(words) <= maxNoticeWords && has("Adobe", "Acrobat") && has("Reader", "PDF") && !slices.ContainsFunc(words, func(w document.Word) bool { return w.Field })
}
