package assemble

import (
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

const (
	// minPlainSections is more numbered lines between paragraphs than chance gives.
	minPlainSections = 3
	maxSectionWords  = 8
)

// findPlainSections makes headings of short numbered lines in the body's own type, such as
// "2. Methods". On one page each could be the item of a list, but they count up through the
// document with paragraphs between them, and those are not indented as an item's would be.
func findPlainSections(pages []*document.Page) {
	var run []*document.Block
	finish := func() {
		for _, b := range run {
			if len(run) >= minPlainSections {
				b.Edit(func(b *document.Block) {
					b.Type, b.Level, b.Text, b.Marker = document.Heading, 1, document.Plain(b.Marker+" ").Append(b.Text...), ""
				})
			}
		}
		run = nil
	}
	blocks, last := runningText(pages), 0
	for i := 0; i+1 < len(blocks); i++ {
		b := blocks[i]
		if b.Block == nil || b.Type != document.List {
			continue
		}
		number, err := strconv.Atoi(strings.TrimSuffix(b.Marker, "."))
		if err != nil || !headsProse(b, blocks[i+1]) {
			continue
		}
		if number != last+1 {
			finish()
		}
		run, last = append(run, b.Block), number
	}
	finish()
}

func headsProse(b, next placed) bool {
	if b.Look == nil || b.Look.Lines > 1 || next.Block == nil || next.Look == nil || next.page != b.page || next.Type != document.Paragraph || next.Look.Lines < 2 {
		return false
	}
	text := b.Text.String()
	return next.Box.X0 < b.Box.X0+b.Look.Size/2 && len(strings.Fields(text)) <= maxSectionWords && !patterns.StartsLower(text) &&
		!patterns.EndsSentence(text) && !patterns.EndsOpen(text) && !patterns.StartsLower(next.Text.String())
}
