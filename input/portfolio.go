package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/problem"
)

const (
	// maxPortfolioDepth ends a portfolio that contains itself.
	maxPortfolioDepth = 3
	// maxPortfolioFiles bounds the files that one portfolio holds open, with those inside it.
	maxPortfolioFiles = 500
)

// portfolio reads a PDF that is a collection of documents. Its pages are theirs, in turn.
type portfolio struct {
	*mupdfReader // the cover
	members      []member
	pages        int
	bookmarks    []document.Bookmark
}

// member is one of a portfolio's documents. One that could not be opened has a single
// page, which fails with err.
type member struct {
	name   string
	reader formatReader
	err    error
	// pagesBefore counts those of the members before it.
	pagesBefore int
}

func (o *Opener) openPortfolio(ctx context.Context, cover *mupdfReader) (formatReader, error) {
	inner := *o
	inner.depth++
	if inner.unpack == nil {
		inner.unpack = &allowance{maxPortfolioFiles, o.limits.FileBytes}
	}
	p := &portfolio{mupdfReader: cover}
	if page := document.NewPage(1); cover.Pages() > 1 || cover.ReadPage(ctx, page) != nil || !isViewerNotice(page) {
		p.add(member{reader: cover})
	}
	for _, a := range cover.doc.Attachments {
		m := member{name: a.Name}
		if file, err := inner.openMember(ctx, cover, a); err == nil {
			m.reader = file
		} else {
			m.err = err
		}
		p.add(m)
		if ctx.Err() != nil {
			p.Close()
			return nil, context.Cause(ctx)
		}
	}
	return p, nil
}

func (o *Opener) openMember(ctx context.Context, cover *mupdfReader, a mupdf.Attachment) (*File, error) {
	if o.unpack.files--; o.unpack.files < 0 || o.unpack.bytes < 0 || o.depth > maxPortfolioDepth {
		return nil, problem.Limit.Errorf("the portfolio is too large or too deeply nested; save this file from it, and convert that")
	}
	data, err := cover.doc.Load(ctx, a)
	if refused := (*mupdf.Error)(nil); errors.As(err, &refused) {
		return nil, problem.Damaged.Errorf("it is damaged (%s); fetch or export the portfolio again", refused.Message)
	} else if err != nil {
		return nil, err
	}
	o.unpack.bytes -= int64(len(data))
	return o.OpenNamed(ctx, bytes.NewReader(data), a.Name)
}

func (p *portfolio) add(m member) {
	m.pagesBefore = p.pages
	p.members = append(p.members, m)
	if m.name != "" {
		p.bookmarks = append(p.bookmarks, document.Bookmark{Title: m.name, Level: 1, Page: p.pages + 1})
	}
	if m.err != nil {
		p.pages++
		return
	}
	for _, mark := range m.reader.Bookmarks() {
		if mark.Page > 0 {
			mark.Page += p.pages
		}
		p.bookmarks = append(p.bookmarks, mark)
	}
	p.pages += m.reader.Pages()
}

func (p *portfolio) Pages() int                     { return p.pages }
func (p *portfolio) Bookmarks() []document.Bookmark { return p.bookmarks }

func (p *portfolio) ReadPage(ctx context.Context, page *document.Page) error {
	number := page.Number
	i, _ := slices.BinarySearchFunc(p.members, number, func(m member, n int) int { return m.pagesBefore - n })
	m := p.members[max(i-1, 0)]
	err := m.err
	if err == nil {
		page.Number -= m.pagesBefore
		err = m.reader.ReadPage(ctx, page)
		page.Number = number
	}
	if err != nil && m.name != "" {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return err
}

func (p *portfolio) Share() {
	for _, m := range p.members {
		if file, ok := m.reader.(*File); ok {
			file.Share()
		}
	}
}

func (p *portfolio) Close() {
	for _, m := range p.members {
		if file, ok := m.reader.(*File); ok {
			file.Close()
		}
	}
	p.mupdfReader.Close()
}
