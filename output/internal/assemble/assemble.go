// Package assemble decides what only the whole document can tell: running heads,
// heading levels, and what continues over a column's or a page's end. Start with
// [Document].
package assemble

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// Document changes only the blocks' roles and links, never their words, and gives
// the same result when it is run again.
func Document(doc *document.Document) {
	drawn := *doc
	drawn.Pages = slices.DeleteFunc(slices.Clone(doc.Pages), func(p *document.Page) bool { return p.Structured })
	markRunningHeads(&drawn)
	findPlainSections(drawn.Pages)
	rankHeadings(&drawn)
	findNoteRemainders(drawn.Pages)
	markContinuations(drawn.Pages)
	joinAroundAsides(drawn.Pages)
	separateLanguages(drawn.Pages)
	joinNotes(drawn.Pages)
	continueLists(drawn.Pages)
	for _, page := range drawn.Pages {
		attachCaptions(page)
	}
	for _, page := range doc.Pages {
		if page.Blocks == nil {
			page.Blocks = []*document.Block{} // JSON would have null
		}
	}
}

// retype changes what a block is, so that it is rendered again.
func retype(b *document.Block, kind document.BlockType, level int) {
	if b.Type != kind || b.Level != level {
		b.Edit(func(b *document.Block) { b.Type, b.Level = kind, level })
	}
}

// retypePlain makes a heading or a running head of a block. Detection gives these no
// emphasis, and this one is to match the others.
func retypePlain(b *document.Block, kind document.BlockType) {
	b.Edit(func(b *document.Block) {
		var plain document.Text
		for _, span := range b.Text {
			span.Bold, span.Italic = false, span.Italic && kind == document.Heading && b.Look != nil && !b.Look.Italic
			plain = plain.Append(span)
		}
		b.Type, b.Level, b.Text = kind, 0, plain
	})
}

// upright is a block's box, and its page's height, with its text level.
func upright(page *document.Page, b *document.Block) (box document.Box, height float64) {
	var turn document.Turn
	if b.Look != nil {
		turn = b.Look.Turn
	}
	return turn.Upright(b.Box, page.Width, page.Height), turn.Upright(page.Bounds(), page.Width, page.Height).Y1
}

// lettersOf reduces a text to what stays the same from page to page.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// captionReach, in points, is how far a caption may stand from what it describes.
const captionReach = 45

// attachCaptions gives each figure and table the text of the nearest caption of its kind.
func attachCaptions(page *document.Page) {
	attached := map[*document.Block]bool{}
	targets := slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool { return b.Table == nil && b.Type != document.Figure })
	for _, caption := range page.Blocks {
		if caption.Type != document.Caption {
			continue
		}
		text := caption.Text.String()
		wantsTable := patterns.Caption(text) == patterns.TableCaption
		var nearest *document.Block
		best := float64(captionReach)
		for _, b := range targets {
			distance := math.Max(0, -min(b.Box.OverlapX(caption.Box), b.Box.OverlapY(caption.Box)))
			if (b.Table != nil) != wantsTable {
				distance += captionReach / 2
			}
			if !attached[b] && distance < best {
				nearest, best = b, distance
			}
		}
		if nearest != nil {
			nearest.Caption, attached[nearest] = text, true
		}
	}
}
