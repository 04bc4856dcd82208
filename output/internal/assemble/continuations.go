package assemble

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// placed is a block with its page.
type placed struct {
	*document.Block
	page *document.Page
}

// markContinuations finds the paragraphs and tables that carry on an earlier one.
func markContinuations(pages []*document.Page) {
	var text, table placed
	// interrupted says that a figure or the like has come since text.
	interrupted := false
	for i, page := range pages {
		if i > 0 && (page.Number != pages[i-1].Number+1 || len(pages[i-1].Blocks) == 0) {
			text, table = placed{}, placed{}
		}
		for _, b := range page.Blocks {
			here := placed{b, page}
			b.Unfinished, b.Continues = false, false
			switch {
			case b.Omitted != "" || b.Type == document.Footnote:
			case b.Table != nil:
				if table.Block != nil && table.page != page && continuesTable(table, here) {
					table.Unfinished, b.Continues = true, true
				}
				table, interrupted = here, true
			case isContinuedNote(b):
			case b.Type == document.Figure || b.Type == document.Caption || b.Type == document.Paragraph && isAside(b, text.Block):
				table, interrupted = placed{}, true
			default:
				if text.Block != nil && continuesText(text, here, interrupted) {
					text.Unfinished, b.Continues = true, true
				}
				text, table, interrupted = here, placed{}, false
			}
		}
	}
}

// isAside knows the small print under a figure or a table.
func isAside(b, text *document.Block) bool {
	return b.Look != nil && text != nil && text.Look != nil && b.Look.Size < 0.9*text.Look.Size && (b.Look.Lines == 1 || patterns.IsSourceNote(b.Text.String()))
}

// isContinuedNote knows "(continued)" and "Table 2, cont."
func isContinuedNote(b *document.Block) bool {
	const longest = 120
	if len(b.Text) == 0 || len(b.Text[0].Text) > longest || b.Type != document.Caption && (b.Look == nil || b.Look.Lines > 1) {
		return false
	}
	text := strings.ToLower(b.Text.String())
	return strings.HasSuffix(strings.TrimRight(text, ").: "), "continued") || strings.Contains(text, "(cont") || strings.HasPrefix(text, "continued")
}

// plainEnd is a text without the note marks at its end.
func plainEnd(text document.Text) string {
	for len(text) > 1 && text[len(text)-1].Sup {
		text = text[:len(text)-1]
	}
	return text.String()
}

// minCutOffWords is more than a label that ends in "to" or "by" has.
const minCutOffWords = 5

func continuesText(prev, next placed, interrupted bool) bool {
	if next.Type != document.Paragraph || prev.Type != document.Paragraph && prev.Type != document.List || len(prev.Text) == 0 || len(next.Text) == 0 {
		return false
	}
	end, start := plainEnd(prev.Text), next.Text[0].Text
	if patterns.EndsSentence(end) {
		return false
	}
	if prev.Look == nil || next.Look == nil {
		return prev.page != next.page && patterns.StartsLower(start)
	}
	before, _ := upright(prev.page, prev.Block)
	after, _ := upright(next.page, next.Block)
	moved := prev.page != next.page || after.Y0 < before.Y1-prev.Look.Size && before.OverlapX(after) < prev.Look.Size
	// A word that is broken at a hyphen goes on in the next line, however that is indented.
	stem, hyphenated := strings.CutSuffix(end, "-")
	broken := hyphenated && unicode.IsLower(unicodes.Last(stem)) && patterns.StartsLower(start) && after.Y0-before.Y1 < prev.Look.Size/2
	if !moved && !interrupted && !broken || math.Abs(prev.Look.Size-next.Look.Size) > 0.08*prev.Look.Size || prev.Look.Turn != next.Look.Turn {
		return false
	}
	if patterns.StartsLower(start) {
		return prev.Look.Open || prev.Look.Lines > 1 && moved || unicodes.Last(end) == '-'
	}
	sameWidth := math.Abs(before.Width()-after.Width()) < 0.15*before.Width() || next.Look.Lines == 1
	// A ragged line may end early, and a paragraph may leave only its first line behind.
	words := strings.Fields(end)
	isCutOff := prev.Look.Open && prev.Look.Lines > 1 || len(words) > minCutOffWords && patterns.StartsLower(words[len(words)-1]) && patterns.EndsOpen(words[len(words)-2]+" "+words[len(words)-1]) && unicode.IsLetter(unicodes.Last(end))
	return moved && isCutOff && !next.Look.Indented && sameWidth && prev.Look.Bold == next.Look.Bold
}

const (
	// widthSlack is how much the parts of one table may differ in width.
	widthSlack = 0.1
	// A table that runs over ends in the last third of its page.
	lowEnough = 0.67
)

func continuesTable(prev, next placed) bool {
	a, b := prev.Table, next.Table
	before, height := upright(prev.page, prev.Block)
	after, _ := upright(next.page, next.Block)
	if a.Columns != b.Columns || len(a.Rows) == 0 || len(b.Rows) == 0 || math.Abs(before.Width()-after.Width()) > widthSlack*before.Width() {
		return false
	}
	if RepeatedRows(a, b) > 0 {
		return true
	}
	// With no header again, its first row must be of a kind with the last one before.
	last, first := a.Rows[len(a.Rows)-1], b.Rows[0]
	isNumber := func(c *document.Cell) bool { return patterns.IsNumeric(c.Text.String()) }
	alike := slices.EqualFunc(last, first, func(x, y *document.Cell) bool {
		return (isNumber(x) == isNumber(y) || len(x.Text) == 0 || len(y.Text) == 0) && math.Abs(x.Box.Width()-y.Box.Width()) < widthSlack*before.Width()
	})
	headerAlike := slices.EqualFunc(a.Rows[0], first, func(x, y *document.Cell) bool { return isNumber(x) == isNumber(y) })
	isData := slices.ContainsFunc(first, isNumber) && (!headerAlike || prev.Continues) ||
		slices.ContainsFunc(first, func(c *document.Cell) bool { return patterns.StartsLower(c.Text.String()) }) && len(first[0].Text) == 0 ||
		slices.ContainsFunc(first, isSentence) && !slices.ContainsFunc(a.Rows[0], isSentence)
	return alike && isData && before.Y1 > lowEnough*height
}

// isSentence reports whether a cell has more words than a heading would.
func isSentence(c *document.Cell) bool {
	const maxHeadingWords = 8
	return len(strings.Fields(c.Text.String())) > maxHeadingWords
}

// RepeatedRows counts the leading rows of next that repeat the header of prev.
func RepeatedRows(prev, next *document.Table) int {
	n := 0
	for n < min(len(prev.Rows), len(next.Rows), max(prev.HeaderRows, next.HeaderRows, 1)) && slices.EqualFunc(prev.Rows[n], next.Rows[n], func(a, b *document.Cell) bool {
		return a.ColSpan == b.ColSpan && a.RowSpan == b.RowSpan && a.Text.String() == b.Text.String()
	}) {
		n++
	}
	// No cell of the rows that go may reach into those that stay.
	for r := range n {
		if slices.ContainsFunc(next.Rows[r], func(c *document.Cell) bool { return r+c.RowSpan > n }) {
			return 0
		}
	}
	return n
}
