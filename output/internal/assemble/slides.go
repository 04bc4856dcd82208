package assemble

import (
	"slices"

	"vlmocr/document"
)

const (
	// maxSlideLines is the mean over a deck. A report in landscape has more.
	maxSlideLines = 20
	// slideTitleShare of a slide's height, from the top, holds its title.
	slideTitleShare = 0.25
)

// isDeck reports whether the pages are slides: all wide, with little text.
func isDeck(pages []*document.Page) bool {
	if len(pages) < minPages || slices.ContainsFunc(pages, func(p *document.Page) bool { return p.Width <= p.Height }) {
		return false
	}
	lines := 0
	for _, page := range pages {
		for _, b := range page.Blocks {
			if b.Look != nil && b.Omitted == "" {
				lines += b.Look.Lines
			}
		}
	}
	return lines < maxSlideLines*len(pages)
}

// rankSlides puts each slide's title right under the deck's or a section's, and above the slide's
// other headings. Titles are often shrunk to fit, so their size says little.
func rankSlides(headings []*heading) {
	var title *heading
	for i, h := range headings {
		switch {
		case h.Look == nil:
		case i == 0 || headings[i-1].page != h.page:
			if title = nil; h.Box.Y1 < slideTitleShare*h.page.Height {
				title, h.level = h, min(h.level, 2)
			}
		case title != nil && title.page == h.page && h.Look.Size <= title.Look.Size && h.Box.Y0 > title.Box.Y1:
			h.level = max(h.level, title.level+1)
		}
	}
}
