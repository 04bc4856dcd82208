// Package serialize makes one running text of a document's pages. Start with [Prose],
// which writes out what [Entries] lists.
package serialize

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/text/dehyphen"
	"vlmocr/internal/text/unicodes"
)

// Options say what the running text shows.
type Options struct {
	// Plain asks for text without markup, in which footnotes keep their printed marks.
	Plain                    bool
	KeepHeaders, PageMarkers bool
}

// Entry is a block of the running text or, with no block, a remark about a page.
type Entry struct {
	Block  *document.Block
	Remark string
	// Origins lists where the block is printed, or the remark's page.
	Origins []Origin
}

// Origin is the place of one part of an entry.
type Origin struct {
	Page *document.Page
	Box  document.Box
	// Start is where the part begins: a byte of the joined text, or a row of the joined table.
	Start int
}

// Entries lists the running text, with each continuation joined to its beginning.
// It leaves the document as it is.
func Entries(doc *document.Document, opts Options) []Entry {
	var entries []Entry
	lastText, lastNote, lastTable := -1, -1, -1
	labels := map[string]int{}
	for i, page := range doc.Pages {
		name, whole := "page "+strconv.Itoa(page.Number), []Origin{{Page: page}}
		if opts.PageMarkers {
			entries, lastText, lastNote, lastTable = append(entries, Entry{Remark: name, Origins: whole}), -1, -1, -1
		}
		if page.Status == document.StatusFailed || page.Status == document.StatusDegraded {
			entries = append(entries, Entry{Remark: name + " " + string(page.Status) + ": " + page.Cause, Origins: whole})
		}
		blocks := slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool {
			margin := b.Omitted == document.OmitRunningHead || b.Omitted == document.OmitPageNumber
			return b.Omitted != "" && (!margin || !opts.KeepHeaders)
		})
		printed := slices.Clone(blocks) // labelNotes makes paragraphs of some footnotes
		if !opts.Plain {
			labelNotes(blocks, labels)
		}
		lexicon := sync.OnceValue(func() *dehyphen.Lexicon {
			return dehyphen.NewLexicon(slices.Concat(doc.Pages[max(0, i-1)].Blocks, page.Blocks))
		})
		for j, b := range blocks {
			here := Origin{Page: page, Box: b.Box}
			// A paragraph and a footnote can both run over the same page break.
			last := &lastText
			if printed[j].Type == document.Footnote {
				last = &lastNote
			}
			switch {
			case b.Continues && b.Table != nil && lastTable >= 0 && b.Table.Columns == entries[lastTable].Block.Table.Columns:
				e := &entries[lastTable]
				here.Start = e.appendRows(b.Table, lexicon)
				e.Origins = append(e.Origins, here)
			case b.Continues && b.Table == nil && *last >= 0:
				e := &entries[*last]
				e.Block = edit(e.Block)
				e.Block.Text = lexicon().Join(e.Block.Text, b.Text)
				here.Start = len(e.Block.Text.String()) - len(b.Text.String())
				e.Origins = append(e.Origins, here)
			default:
				if b.Table != nil {
					lastTable = len(entries)
				} else if b.Unfinished {
					*last = len(entries)
				}
				entries = append(entries, Entry{Block: b, Origins: []Origin{here}})
			}
		}
	}
	return entries
}

// edit returns a copy of a block, to be changed and rendered again.
func edit(b *document.Block) *document.Block {
	changed := *b
	changed.Fragment = nil
	return &changed
}

// labelNotes replaces, among one page's blocks, the marks of footnotes with labels
// that are unique in the document. A renderer hides a note that nothing refers
// to, so such a note becomes a paragraph, and a mark without a note stays raised.
func labelNotes(blocks []*document.Block, used map[string]int) {
	markOf := func(b *document.Block) string { return strings.TrimRight(b.Marker, ".)") }
	referenced := map[string]bool{}
	for _, b := range blocks {
		for _, s := range b.Text {
			if s.Note {
				referenced[s.Text] = true
			}
		}
	}
	labels := map[string]string{}
	for i, note := range blocks {
		if note.Type != document.Footnote || note.Marker == "" {
			continue
		}
		mark := markOf(note)
		blocks[i] = edit(note)
		if labels[mark] == "" && mark != "" && referenced[mark] {
			labels[mark] = newLabel(mark, used)
			blocks[i].Marker = labels[mark]
			continue
		}
		lead := document.Text{{Text: note.Marker, Style: document.Style{Sup: strings.ContainsFunc(mark, unicodes.Alphanumeric) && mark == note.Marker}}, {Text: " "}}
		blocks[i].Type, blocks[i].Marker, blocks[i].Text = document.Paragraph, "", lead.Append(note.Text...)
	}
	for i, b := range blocks {
		if !slices.ContainsFunc(b.Text, func(s document.Span) bool { return s.Note }) {
			continue
		}
		blocks[i] = edit(b)
		blocks[i].Text = slices.Clone(b.Text)
		for j, s := range b.Text {
			if label := labels[s.Text]; s.Note && label != "" {
				blocks[i].Text[j].Text = label
			} else if s.Note {
				blocks[i].Text[j].Note, blocks[i].Text[j].Sup = false, true
			}
		}
	}
}

// newLabel is the mark itself where it can be. used counts the labels made of each mark.
func newLabel(mark string, used map[string]int) string {
	if strings.TrimFunc(mark, unicodes.Alphanumeric) != "" {
		mark = "note"
	}
	if used[mark]++; used[mark] == 1 {
		return mark
	}
	return mark + "-" + strconv.Itoa(used[mark])
}
