package assemble

import (
	"math"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

const (
	// marginShare of the page's height, at each end, is where a repeated line is
	// a running head.
	marginShare = 0.15
	// placeSlack, in points, is how much a running head's place varies.
	placeSlack = 4
	// minRepeats is too often for chance. A document of two pages needs both.
	minRepeats = 3
	// maxHeadLines keeps a repeated paragraph, such as a warning, in the text.
	maxHeadLines = 2
)

// edgeBlock is a short block near the top or the bottom of its page.
type edgeBlock struct {
	*document.Block
	page   int
	bottom bool
	// depth is its distance from that edge.
	depth float64
}

// markRunningHeads checks what detection guessed from single pages against
// repetition: a repeated line goes, and a unique one comes back.
func markRunningHeads(pages []*document.Page) {
	if len(pages) < 2 {
		return
	}
	byText := map[string][]edgeBlock{}
	var guessed []edgeBlock
	for i, page := range pages {
		for _, e := range edgeBlocks(page, i) {
			key := lettersOf(e.Text.String())
			byText[key] = append(byText[key], e)
			if e.Omitted != "" {
				guessed = append(guessed, e)
			}
		}
	}
	for key, same := range byText {
		for _, e := range same {
			repeats := pagesWith(same, e)
			switch {
			case e.Omitted == "" && repeats >= min(minRepeats, len(pages)) && isRunningHead(e, same, repeats, len(pages)):
				kind := document.Header
				if e.bottom {
					kind = document.Footer
				}
				retype(e.Block, kind, 0)
				if e.Omitted = document.OmitRunningHead; key == "" {
					e.Omitted = document.OmitPageNumber
				}
			case e.Omitted == document.OmitRunningHead && len(pages) >= minRepeats && len(same) == 1 && e.page > 0 && pagesWith(guessed, e) == 1:
				// A first page has an imprint of its own; on any other, this is text.
				retype(e.Block, document.Paragraph, 0)
				e.Omitted = ""
			}
		}
	}
}

// isRunningHead spares what repeats for other reasons: the titles of chapters and
// slides, and the notes under tables.
func isRunningHead(e edgeBlock, same []edgeBlock, repeats, pages int) bool {
	text := e.Text.String()
	if lettersOf(text) == "" {
		return patterns.IsPageNumber(text)
	}
	if e.Type == document.Heading {
		return repeats > pages/2 && e != same[0] && text == same[0].Text.String()
	}
	return !patterns.IsSourceNote(text) && (repeats > pages/3 || !patterns.EndsSentence(text))
}

// pagesWith counts the pages that have one of the blocks where e is.
func pagesWith(blocks []edgeBlock, e edgeBlock) int {
	const enough = 1000
	n, last := 0, -1
	for _, o := range blocks {
		if o.page != last && o.bottom == e.bottom && math.Abs(o.depth-e.depth) <= placeSlack {
			if n, last = n+1, o.page; n == enough {
				return len(blocks)
			}
		}
	}
	return n
}

// edgeBlocks returns a page's running heads so far, and the blocks that no other
// text stands outside of.
func edgeBlocks(page *document.Page, index int) (edges []edgeBlock) {
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, b := range page.Blocks {
		if box, _ := upright(page, b); b.Omitted == "" && b.Type != document.Figure {
			top, bottom = min(top, box.Y1), max(bottom, box.Y0)
		}
	}
	for _, b := range page.Blocks {
		box, height := upright(page, b)
		guessed := b.Type == document.Header || b.Type == document.Footer
		short := b.Omitted == "" && (b.Type == document.Paragraph || b.Type == document.Heading) && b.Look != nil && b.Look.Lines <= maxHeadLines
		switch {
		case guessed && box.CenterY() < height/2, short && box.Y1 < marginShare*height && box.Y0 < top:
			edges = append(edges, edgeBlock{b, index, false, box.Y0})
		case guessed, short && box.Y0 > (1-marginShare)*height && box.Y1 > bottom:
			edges = append(edges, edgeBlock{b, index, true, height - box.Y1})
		}
	}
	return edges
}
