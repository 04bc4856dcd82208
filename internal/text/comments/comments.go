// Package comments puts reviewers' comments among a page's blocks. Start with [Place].
package comments

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/document"
)

// Place makes a comment block of each of the layer's annotations, and puts it after the
// block that it is nearest to. Call it when the page's other blocks are final.
func Place(page *document.Page) {
	if page.Layer == nil || len(page.Layer.Annotations) == 0 {
		return
	}
	annotations := page.Layer.Annotations
	page.Layer.Annotations = nil
	slices.SortStableFunc(annotations, func(a, b document.Annotation) int { return cmp.Compare(a.Box.Y0, b.Box.Y0) })
	after := map[int][]*document.Block{}
	for _, a := range annotations {
		text := a.Text
		if a.Quote != "" {
			text = "On “" + a.Quote + "”: " + text
		}
		i := nearest(page.Blocks, a.Box)
		after[i] = append(after[i], &document.Block{
			Type: document.Comment, Box: a.Box, Text: document.Plain(text), Author: a.Author, Source: document.SourceText, Omitted: document.OmitComment,
		})
	}
	blocks := after[-1]
	for i, b := range page.Blocks {
		blocks = append(append(blocks, b), after[i]...)
	}
	page.Blocks = blocks
}

// rowWeight makes a note in the margin go to the block on its row, not to one above or below.
const rowWeight = 10

// nearest is the index of the visible block that is closest to a box, or -1.
func nearest(blocks []*document.Block, box document.Box) int {
	best, least := -1, math.Inf(1)
	for i, b := range blocks {
		distance := max(-b.Box.OverlapX(box), 0) + rowWeight*max(b.Box.Y0-box.CenterY(), box.CenterY()-b.Box.Y1, 0)
		if b.Omitted == "" && distance < least {
			best, least = i, distance
		}
	}
	return best
}
