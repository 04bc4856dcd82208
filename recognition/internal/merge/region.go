package merge

import (
	"cmp"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/vlm/transcribe"
)

// Region swaps a match's blocks on the page, and gives those that now stand
// there. A figure stays, and what was read from it follows.
func Region(page *document.Page, m Match) []*document.Block {
	var box document.Box
	var placed []*document.Block
	for _, old := range m.Old {
		box = box.Union(old.Box)
		if old.Type == document.Figure {
			placed = append(placed, old)
		}
	}
	figures := len(placed)
	// A plain figure was sent for its description and its data, not for its labels.
	dataOnly := figures == len(m.Old) && m.Old[0].Doubt == ""
	for _, b := range m.New {
		switch {
		case b.Type == document.Figure && figures > 0:
			placed[0].Description = cmp.Or(placed[0].Description, b.Description)
		case b.Type == document.Figure && m.Old[0].Type != document.Unread, dataOnly && b.Table == nil:
		default:
			b.Box = box
			placed = append(placed, b)
		}
	}
	if read := placed[figures:]; len(m.Old) == 1 && len(read) == 1 {
		transcribe.Inherit(read[0], m.Old[0])
	}
	isOld := func(b *document.Block) bool { return slices.Contains(m.Old, b) }
	if at := slices.IndexFunc(page.Blocks, isOld); at >= 0 {
		page.Blocks = slices.Insert(slices.DeleteFunc(page.Blocks, isOld), at, placed...)
	}
	return placed
}
