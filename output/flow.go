package output

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/linebreak"
	"vlmocr/output/internal/assemble"
)

// entry is a block of the running text or, with no block, a remark about a page.
type entry struct {
	block  *document.Block
	remark string
}

// flow lists what Markdown and text show, with each continuation joined to its
// beginning. It leaves the document as it is.
func flow(doc *document.Document, format Format, opts Options) []entry {
	var entries []entry
	lastText, lastTable := -1, -1
	labels := map[string]bool{}
	for i, page := range doc.Pages {
		number := strconv.Itoa(page.Number)
		if opts.PageMarkers {
			entries, lastText, lastTable = append(entries, entry{remark: "page " + number}), -1, -1
		}
		if page.Status == document.StatusFailed || page.Status == document.StatusDegraded {
			entries = append(entries, entry{remark: "page " + number + " " + string(page.Status) + ": " + page.Cause})
		}
		blocks := slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool {
			margin := b.Omitted == document.OmitRunningHead || b.Omitted == document.OmitPageNumber
			return b.Omitted != "" && (!margin || !opts.KeepHeaders)
		})
		if format == Markdown {
			labelNotes(blocks, labels)
		}
		for _, b := range blocks {
			switch {
			case b.Continues && b.Table != nil && lastTable >= 0:
				entries[lastTable].block = joinTables(entries[lastTable].block, b)
			case b.Continues && b.Table == nil && lastText >= 0:
				nearby := slices.Concat(doc.Pages[max(0, i-1)].Blocks, page.Blocks)
				joined := edit(entries[lastText].block)
				joined.Text = linebreak.NewLexicon(nearby).Join(joined.Text, b.Text)
				entries[lastText].block = joined
			default:
				if b.Table != nil {
					lastTable = len(entries)
				} else if b.Unfinished {
					lastText = len(entries)
				}
				entries = append(entries, entry{block: b})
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

func joinTables(head, tail *document.Block) *document.Block {
	joined, table := edit(head), *head.Table
	table.Rows = slices.Concat(table.Rows, tail.Table.Rows[assemble.RepeatedRows(head.Table, tail.Table):])
	joined.Table = &table
	return joined
}

// labelNotes replaces, among one page's blocks, the marks of footnotes with labels
// that are unique in the document. A renderer hides a note that nothing refers
// to, so such a note becomes a paragraph, and a mark without a note stays raised.
func labelNotes(blocks []*document.Block, used map[string]bool) {
	markOf := func(b *document.Block) string { return strings.TrimRight(b.Marker, ".)") }
	refers := func(b *document.Block, mark string) bool {
		return slices.ContainsFunc(b.Text, func(s document.Span) bool { return s.Note && (mark == "" || s.Text == mark) })
	}
	labels := map[string]string{}
	for i, note := range blocks {
		if note.Type != document.Footnote || note.Marker == "" {
			continue
		}
		mark := markOf(note)
		blocks[i] = edit(note)
		if labels[mark] == "" && mark != "" && slices.ContainsFunc(blocks, func(b *document.Block) bool { return refers(b, mark) }) {
			labels[mark] = newLabel(mark, used)
			blocks[i].Marker = labels[mark]
			continue
		}
		lead := document.Text{{Text: note.Marker, Style: document.Style{Sup: strings.ContainsFunc(mark, isLabelRune) && mark == note.Marker}}, {Text: " "}}
		blocks[i].Type, blocks[i].Marker, blocks[i].Text = document.Paragraph, "", lead.Append(note.Text...)
	}
	for i, b := range blocks {
		if !refers(b, "") {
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

func isLabelRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// newLabel is the mark itself where it can be.
func newLabel(mark string, used map[string]bool) string {
	if strings.TrimFunc(mark, isLabelRune) != "" {
		mark = "note"
	}
	label := mark
	for n := 2; used[label]; n++ {
		label = mark + "-" + strconv.Itoa(n)
	}
	used[label] = true
	return label
}
