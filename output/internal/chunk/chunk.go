// Package chunk splits a document's Markdown into pieces for retrieval, each with
// its location in the source. Start with [SplitTo].
package chunk

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/serialize"
)

// Chunk is one line of the chunks format.
type Chunk struct {
	ID       string `json:"id"`
	Document string `json:"document"`
	// Path is the file's within the input folder. The ID doesn't depend on it.
	Path string `json:"path"`
	// Status is the worst of its pages'.
	Status   document.Status `json:"status"`
	Headings []string        `json:"headings"`
	Text     string          `json:"text"`
	Pages    []Citation      `json:"pages"`
	// Footnotes gives, by label, the notes that Text refers to but doesn't contain.
	Footnotes map[string]string `json:"footnotes,omitempty"`
	// Images are the files of its figures.
	Images []string `json:"images,omitempty"`
}

// Citation is the part of one page that a chunk came from.
type Citation struct {
	Number int             `json:"number"`
	Label  string          `json:"label,omitempty"`
	Status document.Status `json:"status"`
	Cause  string          `json:"cause,omitempty"`
	Boxes  []document.Box  `json:"boxes"`
}

const (
	// maxRepeated, in characters, bounds the text that is repeated in many chunks, so that
	// the output stays in proportion to the document.
	maxRepeated = 4000
	// idBytes makes a collision unlikely among billions of chunks.
	idBytes = 12
)

// SplitTo returns a document's chunks in reading order. A text exceeds the size only
// if it holds something that cannot be split.
func SplitTo(doc *document.Document, size Size, keepHeaders bool) []Chunk {
	entries := serialize.Entries(doc, serialize.Options{KeepHeaders: keepHeaders})
	d := builder{name: truncate(doc.Name), path: truncate(path.Join(doc.Folder, doc.Name)), notes: map[string]string{}, seen: map[[sha256.Size]byte]int{}}
	for _, e := range entries {
		if b := e.Block; b != nil && b.Type == document.Footnote && b.Marker != "" {
			d.notes[b.Marker] = truncate(render.Markdown(&document.Block{Text: b.Text}))
		}
	}
	var chunks []Chunk
	for _, g := range mergeSmall(pack(entries, size), size) {
		chunks = append(chunks, d.build(g))
	}
	return chunks
}

type builder struct {
	name, path string
	notes      map[string]string
	// seen counts the chunks so far with the same text under the same headings.
	seen map[[sha256.Size]byte]int
}

func (d *builder) build(g group) Chunk {
	c := Chunk{Document: d.name, Path: d.path, Status: document.StatusOK, Headings: []string{}}
	c.Text, _ = join(g.pieces)
	for _, h := range g.path {
		c.Headings = append(c.Headings, h.title)
	}
	var labels, defined []string
	for _, p := range g.pieces {
		for _, origin := range p.origins {
			c.cite(origin)
		}
		if p.image != "" {
			c.Images = append(c.Images, p.image)
		}
		if p.block == nil {
			continue
		}
		if p.block.Type == document.Footnote && p.block.Marker != "" {
			defined = append(defined, p.block.Marker)
		}
		for _, s := range p.block.Text {
			if s.Note {
				labels = append(labels, s.Text)
			}
		}
	}
	slices.SortStableFunc(c.Pages, func(a, b Citation) int { return cmp.Compare(a.Number, b.Number) })
	for _, label := range labels {
		if note, known := d.notes[label]; known && !slices.Contains(defined, label) {
			if c.Footnotes == nil {
				c.Footnotes = map[string]string{}
			}
			c.Footnotes[label] = note
		}
	}
	c.ID = d.id(c, append(labels, defined...))
	return c
}

func (c *Chunk) cite(origin serialize.Origin) {
	page := origin.Page
	i := slices.IndexFunc(c.Pages, func(p Citation) bool { return p.Number == page.Number })
	if i < 0 {
		i, c.Pages = len(c.Pages), append(c.Pages, Citation{page.Number, truncate(page.Label), page.Status, truncate(page.Cause), []document.Box{}})
	}
	if boxes := c.Pages[i].Boxes; origin.Box != (document.Box{}) && (len(boxes) == 0 || boxes[len(boxes)-1] != origin.Box) {
		c.Pages[i].Boxes = append(boxes, origin.Box)
	}
	if page.Status == document.StatusFailed || page.Status == document.StatusDegraded && c.Status == document.StatusOK {
		c.Status = page.Status
	}
}

// id leaves out what an edit elsewhere would change: pages, boxes, and the labels
// of footnotes, which are counted through the document.
func (d *builder) id(c Chunk, labels []string) string {
	text := c.Text
	for _, label := range labels {
		text = strings.ReplaceAll(text, "[^"+label+"]", "[^]")
	}
	hash := sha256.New()
	for _, part := range slices.Concat([]string{c.Document}, c.Headings, []string{text}) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	content := [sha256.Size]byte(hash.Sum(nil))
	d.seen[content]++
	fmt.Fprintf(hash, "#%d", d.seen[content])
	return hex.EncodeToString(hash.Sum(nil)[:idBytes])
}

func truncate(text string) string {
	if end := runeOffset(text, maxRepeated); end < len(text) {
		return text[:end] + "…"
	}
	return text
}

// runeOffset is the offset n characters into text, or its length.
func runeOffset(text string, n int) int {
	for i := range text {
		if n--; n < 0 {
			return i
		}
	}
	return len(text)
}
