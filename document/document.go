// Package document holds the data that the eight stages pass along: a
// [Document] of [Page]s, each a list of [Block]s in reading order.
//
// Start with [Block]. Markdown, text and JSON are all made from
// the blocks. A page's [Layer] and [Rasterizer] are the raw material, and
// are released once the page is finished.
package document

import "slices"

// SchemaVersion is the version of the JSON that a [Document] marshals to.
const SchemaVersion = 1

// Document is one converted file.
type Document struct {
	SchemaVersion int `json:"schema_version"`
	// Name is the input's file name, without its folder.
	Name string `json:"name"`
	// Folder is the input's folder within the folder that is converted, with forward
	// slashes. Only chunks show it.
	Folder string `json:"-"`
	// PageCount counts the pages of the input; Pages may be a selection.
	PageCount int        `json:"page_count"`
	Metadata  Metadata   `json:"metadata,omitzero"`
	Bookmarks []Bookmark `json:"bookmarks,omitempty"`
	// Attachments lists the files that are attached to the document.
	Attachments []Attachment `json:"attachments,omitempty"`
	Pages       []*Page      `json:"pages"`
	// Neighbours are the pages next to a selection, read from their text layers only.
	// Assembly compares margins with them. They are never written.
	Neighbours []*Page `json:"-"`
}

// Attachment describes a file that is attached to a document.
type Attachment struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Size is in bytes, and 0 if the document doesn't say.
	Size int64 `json:"size,omitempty"`
}

// Metadata is what the file says about itself.
type Metadata struct {
	Title    string `json:"title,omitempty"`
	Author   string `json:"author,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Keywords string `json:"keywords,omitempty"`
	// Creator is the program that it was written in, and Producer the one that made the file.
	Creator  string `json:"creator,omitempty"`
	Producer string `json:"producer,omitempty"`
	// Created and Modified are in ISO 8601, if the file's own form could be read.
	Created  string `json:"created,omitempty"`
	Modified string `json:"modified,omitempty"`
}

// Bookmark is an entry of the outline that a viewer shows beside the pages.
type Bookmark struct {
	Title string `json:"title"`
	Level int    `json:"level"`
	Page  int    `json:"page"`
}

// Status says how a page, or a document, came out.
type Status string

// The statuses. Every page ends with exactly one.
const (
	StatusOK    Status = "ok"
	StatusBlank Status = "blank"
	// StatusDegraded marks content that is known to be incomplete or
	// unreliable, because a reader that it needed failed or was missing.
	StatusDegraded Status = "degraded"
	StatusFailed   Status = "failed"
)

// Status is failed when nothing was read though something should have been,
// degraded when any page is degraded or failed, and otherwise ok.
func (d *Document) Status() Status {
	count := map[Status]int{}
	for _, p := range d.Pages {
		count[p.Status]++
	}
	switch {
	case count[StatusFailed] > 0 && count[StatusOK]+count[StatusDegraded] == 0:
		return StatusFailed
	case count[StatusFailed]+count[StatusDegraded] > 0:
		return StatusDegraded
	}
	return StatusOK
}

// Page is one page of a document. One goroutine works on it at a time.
type Page struct {
	// Number counts from 1 in the source, whichever pages were selected.
	Number int `json:"number"`
	// Label is the number as printed, such as "iv", where the file gives another than Number.
	Label string `json:"label,omitempty"`
	// Width and Height are in points, as displayed.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Status Status  `json:"status"`
	// Cause says in one line why the page is failed or degraded.
	Cause    string   `json:"cause,omitempty"`
	Warnings []string `json:"warnings"`
	Blocks   []*Block `json:"blocks"`
	// Structured says that the blocks come from the file's own structure and not from
	// a drawn page. They have no boxes, and the stages and assembly leave them as they are.
	Structured bool `json:"structured,omitempty"`

	Layer   *Layer     `json:"-"`
	Pixels  Rasterizer `json:"-"`
	Answers []*Answer  `json:"-"`
	// Preview is a PNG or JPEG of the page as displayed, kept only for the review page.
	Preview []byte `json:"-"`
	// Overlay is set only for a searchable PDF.
	Overlay *Overlay `json:"-"`
}

// NewPage returns a page that no stage has seen yet.
func NewPage(number int) *Page {
	return &Page{Number: number, Status: StatusOK, Warnings: []string{}, Blocks: []*Block{}}
}

// Bounds is the whole page.
func (p *Page) Bounds() Box { return Box{X1: p.Width, Y1: p.Height} }

// Warn adds a warning, once, and leaves the status alone.
func (p *Page) Warn(warning string) {
	if !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// Degrade marks the page's content as incomplete or unreliable. The first
// cause stays the page's Cause; all of them are among its warnings.
func (p *Page) Degrade(cause string) {
	p.Warn(cause)
	if p.Status != StatusFailed && p.Status != StatusDegraded {
		p.Status, p.Cause = StatusDegraded, cause
	}
}

// Fail marks the page as not read, and drops any partial content.
func (p *Page) Fail(cause string) {
	p.Warn(cause)
	p.Status, p.Cause, p.Blocks = StatusFailed, cause, []*Block{}
}

// Release frees the page's words and pixels, and keeps its content. It rounds
// the boxes as JSON does, so that the page is the same when it is read back.
func (p *Page) Release() {
	p.Layer, p.Pixels, p.Answers = nil, nil, nil
	for _, b := range p.Blocks {
		b.Lines, b.Embedded, b.Box = nil, nil, b.Box.rounded()
		for cell := range b.Table.Cells() {
			cell.Lines, cell.Box = nil, cell.Box.rounded()
		}
	}
}
