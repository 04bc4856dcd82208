// Package office reads the formats that have a structure of their own, and yields finished
// blocks. Each has a package below this one. Start with [Open].
package office

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/delimited"
	"vlmocr/input/internal/office/docx"
	"vlmocr/input/internal/office/epub"
	"vlmocr/input/internal/office/legacy"
	"vlmocr/input/internal/office/mail"
	"vlmocr/input/internal/office/markdown"
	"vlmocr/input/internal/office/odf"
	"vlmocr/input/internal/office/plaintext"
	"vlmocr/input/internal/office/pptx"
	"vlmocr/input/internal/office/webpage"
	"vlmocr/input/internal/office/xlsx"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/problem"
)

// maxWholeBytes bounds the formats that are read into memory whole. It is a CSV file of content.MaxCells.
const maxWholeBytes = 256 << 20

// ErrOtherFormat says that the file is in none of these formats. It may be XPS, or a comic.
var ErrOtherFormat = errors.New("not a structured format")

// Reader is an open document. Package input reads its pages.
type Reader struct{ doc *content.Document }

// Open opens a file of a known type. The password is tried if it is locked.
func Open(ctx context.Context, file *io.SectionReader, kind filetype.Type, password string) (*Reader, error) {
	if !kind.IsStructured() && kind != filetype.ZIP {
		return nil, ErrOtherFormat
	}
	var doc *content.Document
	err := cpulimit.Do(ctx, func(ctx context.Context) (err error) {
		if kind == filetype.ZIP {
			doc, err = openArchive(ctx, file, file.Size())
		} else {
			doc, err = openWhole(ctx, file, kind, password)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(doc.Pages) == 0 {
		doc.Pages = append(doc.Pages, func(*content.Builder) {})
	}
	return &Reader{doc}, nil
}

func openWhole(ctx context.Context, file *io.SectionReader, kind filetype.Type, password string) (*content.Document, error) {
	if file.Size() > maxWholeBytes {
		return nil, problem.Limit.Errorf("a file of this type may have %d bytes at most; split it", maxWholeBytes)
	}
	data := make([]byte, file.Size())
	_, err := io.ReadFull(file, data)
	if err != nil {
		return nil, err
	}
	switch kind {
	case filetype.HTML:
		return webpage.Open(data)
	case filetype.CSV:
		return delimited.Open(data, ',')
	case filetype.TSV:
		return delimited.Open(data, '\t')
	case filetype.Mail:
		return mail.Open(data)
	case filetype.Markdown:
		return markdown.Open(data)
	case filetype.Text:
		return plaintext.Open(data)
	case filetype.RTF:
		data, err = legacy.FromRTF(ctx, data)
	default:
		data, err = legacy.FromCompound(ctx, data, password)
	}
	if err != nil {
		return nil, err
	}
	doc, err := openArchive(ctx, bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, ErrOtherFormat) {
		err = problem.Unsupported.Errorf("this Office file is not from Word, Excel or PowerPoint; export it as PDF")
	}
	return doc, err
}

// openArchive tells the format from the parts, whatever the file's name.
func openArchive(ctx context.Context, file io.ReaderAt, size int64) (*content.Document, error) {
	a, err := archive.Open(file, size)
	if err != nil {
		return nil, err
	}
	if a.Has(epub.ContainerPart) {
		return epub.Open(ctx, a)
	}
	if mediaType, _ := a.Read("mimetype"); bytes.HasPrefix(mediaType, []byte(odf.MediaTypePrefix)) {
		return odf.Open(ctx, a, string(mediaType))
	}
	contents, err := a.Part(ctx, "")
	if err != nil {
		return nil, err
	}
	names := contents.AllRelated("officeDocument")
	switch {
	case len(names) == 0:
		return nil, ErrOtherFormat
	case strings.HasSuffix(names[0], ".bin"):
		return nil, problem.Unsupported.Errorf("Excel's binary XLSB format is not supported; save the workbook as XLSX")
	}
	main, root, err := a.Load(ctx, names[0])
	if err != nil {
		return nil, err
	}
	var doc *content.Document
	switch root.Name {
	case "document":
		doc, err = docx.Open(ctx, main, root)
	case "presentation":
		doc = pptx.Open(main, root)
	case "workbook":
		doc, err = xlsx.Open(ctx, main, root)
	default:
		err = ErrOtherFormat
	}
	if err == nil {
		doc.Metadata = contents.Metadata(ctx)
	}
	return doc, err
}

// Pages counts slides, sheets or chapters. The other formats have one page.
func (r *Reader) Pages() int { return len(r.doc.Pages) }

// Metadata is what the file says about itself.
func (r *Reader) Metadata() document.Metadata { return r.doc.Metadata }

// Bookmarks is empty, as the blocks have the headings.
func (r *Reader) Bookmarks() []document.Bookmark { return nil }

// Attachments lists a message's attachments.
func (r *Reader) Attachments() []document.Attachment { return r.doc.Attachments }

// Close does nothing, as the file stays the caller's.
func (r *Reader) Close() {}

// ReadPage gives the page with that Number its blocks.
func (r *Reader) ReadPage(ctx context.Context, page *document.Page) error {
	if page.Number < 1 || page.Number > r.Pages() {
		return fmt.Errorf("the document has no page %d", page.Number)
	}
	return cpulimit.Do(ctx, func(ctx context.Context) error { return r.doc.Pages[page.Number-1].Read(ctx, page) })
}
