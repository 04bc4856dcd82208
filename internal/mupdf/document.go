package mupdf

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/mupdf/internal/binding"
)

// Errors that this package raises, as opposed to MuPDF.
var (
	ErrLocked         = binding.ErrLocked
	ErrTooManyObjects = binding.ErrTooManyObjects
	ErrTooManyPixels  = binding.ErrTooManyPixels
)

// Error is an error that MuPDF reported, as opposed to a worker's crash.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Document is a file that is open in one worker, or in several once it is
// shared. A worker that replaces a dead one opens it again.
type Document struct {
	Pages     int
	Metadata  document.Metadata
	Bookmarks []document.Bookmark
	// Repaired says that a PDF's cross-reference table had to be rebuilt.
	Repaired    bool
	Attachments []Attachment
	// Features has the flags of [display.Features].
	Features uint16

	pool   *Pool
	id     int64
	source openRequest
	shared atomic.Bool
	closed bool // guarded by the pool's mutex
}

// Attachment is a file that is attached to a PDF or to one of its pages.
type Attachment struct {
	document.Attachment
	object int
}

// Open opens the file at an absolute path. fileType is its usual extension,
// without the dot, or empty.
func (p *Pool) Open(ctx context.Context, path, fileType, password string) (*Document, error) {
	d := p.newDocument(openRequest{[]byte(path), []byte(password), fileType})
	resp, payload, err := d.call(ctx, request{Op: opDescribe})
	if err != nil {
		d.Close()
		return nil, err
	}
	d.Pages, d.Repaired = resp.Pages, resp.Repaired
	d.describe(display.Parse(payload))
	return d, nil
}

func (p *Pool) newDocument(source openRequest) *Document {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	return &Document{pool: p, id: p.lastID, source: source}
}

func (d *Document) describe(list display.List) {
	m := &d.Metadata
	fields := []*string{&m.Title, &m.Author, &m.Subject, &m.Keywords, &m.Creator, &m.Producer, &m.Created, &m.Modified}
	for i, r := range list {
		if r.Kind == display.String {
			continue
		}
		text := strings.Join(strings.Fields(strings.ToValidUTF8(list.Text(i), "")), " ")
		switch last := len(d.Attachments) - 1; {
		case r.Kind == display.Bookmark:
			d.Bookmarks = append(d.Bookmarks, document.Bookmark{Title: text, Level: int(r.Flags), Page: int(r.Value)})
		case r.Kind == display.Metadata && int(r.Value) < len(fields):
			*fields[r.Value] = text
		case r.Kind == display.Features:
			d.Features = r.Flags
		case r.Kind == display.Attachment:
			d.Attachments = append(d.Attachments, Attachment{document.Attachment{Name: text}, int(r.Value)})
		case r.Kind == display.Detail && last >= 0:
			d.Attachments[last].Description, d.Attachments[last].Size = text, int64(r.Value)
		}
	}
	// A file may be listed both by name and on a page.
	seen := map[int]bool{}
	d.Attachments = slices.DeleteFunc(d.Attachments, func(a Attachment) bool {
		repeated := seen[a.object]
		seen[a.object] = true
		return repeated
	})
	m.Created, m.Modified = isoDate(m.Created), isoDate(m.Modified)
}

// isoDate rewrites a PDF's date, such as D:20240131093000+01'00', in ISO 8601, as
// exactly as it is given. It leaves one that it can't read as it is.
func isoDate(date string) string {
	digits := strings.ReplaceAll(strings.TrimPrefix(date, "D:"), "'", "")
	if before, _, utc := strings.Cut(digits, "Z"); utc {
		digits = before + "Z"
	}
	for _, layout := range [][2]string{
		{"20060102150405Z0700", time.RFC3339}, {"20060102150405Z07", time.RFC3339},
		{"20060102150405", "2006-01-02T15:04:05"}, {"20060102", time.DateOnly},
	} {
		if t, err := time.Parse(layout[0], digits); err == nil {
			return t.Format(layout[1])
		}
	}
	return date
}

// Share lets every worker open the document, so that its pages run side by side.
func (d *Document) Share() { d.shared.Store(true) }

// Close tells the workers to close the document when they next hear from the pool.
func (d *Document) Close() {
	d.pool.mu.Lock()
	defer d.pool.mu.Unlock()
	d.closed = true
	for _, w := range d.pool.workers {
		if w.open[d.id] {
			delete(w.open, d.id)
			w.finished = append(w.finished, d.id)
		}
	}
}

// Read returns what a page draws, and the errors that MuPDF recovered from.
// Pages count from 1.
func (d *Document) Read(ctx context.Context, page int) (list display.List, warnings Warnings, err error) {
	resp, payload, err := d.call(ctx, request{Op: opRead, Page: page})
	return display.Parse(payload), resp.Warnings, err
}

// JPEG returns the last picture on a page that is flagged [display.PlainJPEG].
func (d *Document) JPEG(ctx context.Context, page int) ([]byte, error) {
	_, data, err := d.call(ctx, request{Op: opJPEG, Page: page})
	return data, err
}

// Load returns the content of one of the document's Attachments.
func (d *Document) Load(ctx context.Context, a Attachment) ([]byte, error) {
	_, data, err := d.call(ctx, request{Op: opAttachment, Object: a.object})
	return data, err
}

// Picture says how to draw a page.
type Picture struct {
	// Matrix maps the page's points, from its top left corner, to pixels.
	Matrix        [6]float64
	Width, Height int
	Gray          bool
}

func (p *Picture) bytes() int {
	if p.Gray {
		return p.Width * p.Height
	}
	return 4 * p.Width * p.Height
}

// Render draws a page on white, with its annotations and form fields.
func (d *Document) Render(ctx context.Context, page int, p Picture) (img image.Image, warnings Warnings, err error) {
	if p.Width < 1 || p.Height < 1 || p.Width > maxPayloadBytes/4/p.Height {
		return nil, nil, fmt.Errorf("cannot render a picture of %d by %d pixels", p.Width, p.Height)
	}
	resp, pixels, err := d.call(ctx, request{Op: opRender, Page: page, Picture: &p})
	bounds := image.Rect(0, 0, p.Width, p.Height)
	switch {
	case err != nil:
		return nil, nil, err
	case len(pixels) != p.bytes():
		return nil, nil, errors.New("the MuPDF worker sent a picture of the wrong size")
	case p.Gray:
		return &image.Gray{Pix: pixels, Stride: p.Width, Rect: bounds}, resp.Warnings, nil
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * p.Width, Rect: bounds}, resp.Warnings, nil
}

func (d *Document) call(ctx context.Context, req request) (response, []byte, error) {
	req.MaxObjects, req.MaxPixels = d.pool.opts.MaxObjects, d.pool.opts.MaxPixels
	return withWorkerError(d.pool.call(ctx, d, req))
}

// withWorkerError turns the message of a response into an error.
func withWorkerError(resp response, payload []byte, err error) (response, []byte, error) {
	if resp.Error == "" {
		return resp, payload, err
	}
	for _, ours := range []error{ErrLocked, ErrTooManyObjects, ErrTooManyPixels} {
		if resp.Error == ours.Error() {
			return resp, nil, ours
		}
	}
	return resp, nil, &Error{strings.ToValidUTF8(resp.Error, "?")}
}
