package input

import (
	"context"
	"os"

	"vlmocr/document"
	"vlmocr/internal/sys/platform"
)

// formatReader reads one open document of some format. Its pages may be read concurrently.
type formatReader interface {
	// Pages counts the document's pages.
	Pages() int
	Metadata() document.Metadata
	Bookmarks() []document.Bookmark
	// ReadPage does what [File.ReadPage] describes.
	ReadPage(ctx context.Context, page *document.Page) error
	Close()
}

// File is an open document. Its pages may be read concurrently.
type File struct {
	reader formatReader
	file   *os.File
	// spooled says that file is a temporary copy, which Close removes.
	spooled bool
}

// Pages counts the document's pages.
func (f *File) Pages() int { return f.reader.Pages() }

// Metadata is what the file says about itself.
func (f *File) Metadata() document.Metadata { return f.reader.Metadata() }

// Bookmarks are the document's outline, in order.
func (f *File) Bookmarks() []document.Bookmark { return f.reader.Bookmarks() }

// Attachments lists the files that are attached to the document.
func (f *File) Attachments() []document.Attachment {
	if r, ok := f.reader.(interface{ Attachments() []document.Attachment }); ok {
		return r.Attachments()
	}
	return nil
}

// Share lets every MuPDF worker open the document, which pays when many of its
// pages will be read.
func (f *File) Share() {
	if r, ok := f.reader.(interface{ Share() }); ok {
		r.Share()
	}
}

// ReadPage fills in the page with that Number, in one of two ways. A format that
// is drawn sets the page's size, Layer and Pixels, from which the later stages
// find the blocks. A format with its own structure sets Structured and gives
// finished Blocks, which need no boxes and which no later stage changes.
func (f *File) ReadPage(ctx context.Context, page *document.Page) error {
	return f.reader.ReadPage(ctx, page)
}

// Close ends the use of the file, and of its pages' Rasterizers.
func (f *File) Close() {
	if f.reader != nil {
		f.reader.Close()
	}
	f.file.Close()
	if f.spooled {
		platform.RemoveTemp(f.file.Name())
	}
}
