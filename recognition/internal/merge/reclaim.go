package merge

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// Reclaim returns a page's content, with the blocks that were taken for running heads
// or numbers though they adjoin the content and the model has them in a table.
func Reclaim(page *document.Page, content, read []*document.Block) []*document.Block {
	tables := slices.DeleteFunc(slices.Clone(read), func(b *document.Block) bool { return b.Table == nil })
	if len(tables) == 0 {
		return content
	}
	unexplained := worddiff.NewBag(worddiff.Words(tables...))
	unexplained.Remove(worddiff.NewBag(worddiff.Words(content...)))
	var all []*document.Block
	for _, b := range page.Blocks {
		adjoins := func(other *document.Block) bool { return b.Box.OverlapY(other.Box) > -b.Box.Height() }
		words := worddiff.NewBag(worddiff.Words(b))
		switch b.Omitted {
		case document.OmitRunningHead, document.OmitPageNumber, document.OmitLineNumber:
			if words.ShareIn(unexplained) == 1 && slices.ContainsFunc(content, adjoins) {
				unexplained.Remove(words)
				b.Type, b.Omitted, all = document.Paragraph, "", append(all, b)
			}
		default:
			if slices.Contains(content, b) {
				all = append(all, b)
			}
		}
	}
	return all
}
