package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vlmocr/document"
)

// maxCandidates bounds the sections that an error offers.
const maxCandidates = 20

// span is a section, and the next one that is not part of it. Either may be missing.
type span struct{ start, end *section }

// findSection takes a number such as "#12", a title, or a part of one.
func findSection(sections []section, name string) (span, error) {
	wanted := fold(name)
	var found []section
	for _, matches := range []func(section) bool{
		func(s section) bool { return wanted == fmt.Sprintf("#%d", s.number) },
		func(s section) bool { return fold(s.title) == wanted },
		func(s section) bool { return strings.Contains(fold(s.title), wanted) },
	} {
		if found = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !matches(s) }); len(found) > 0 {
			break
		}
	}
	if len(found) == 0 {
		return span{}, fmt.Errorf("there is no section %.100q; get_outline lists the sections", name)
	}
	if len(found) > 1 {
		message := fmt.Sprintf("%d sections match %.100q; give one's number:", len(found), name)
		for _, each := range found[:min(len(found), maxCandidates)] {
			message += "\n" + each.String()
		}
		return span{}, errors.New(message)
	}
	start, later := found[0], sections[found[0].number:]
	// Bookmarks need not be in the order of their pages.
	if i := slices.IndexFunc(later, func(s section) bool { return s.level <= start.level && s.page >= start.page }); i >= 0 {
		return span{&start, &later[i]}, nil
	}
	return span{start: &start}, nil
}

// pages is the span as a list of pages.
func (s span) pages() string {
	if s.end == nil {
		return fmt.Sprintf("%d-", s.start.page)
	}
	return fmt.Sprintf("%d-%d", s.start.page, s.end.page)
}

// trim returns a copy of a page with only the span's blocks. Where a bookmark's heading
// isn't found, the page is kept up to its edge: too much text is better than too little.
func (s span) trim(page *document.Page) *document.Page {
	from, to := 0, len(page.Blocks)
	searchFrom := 0
	if s.start != nil && s.start.page == page.Number {
		if i := s.start.headingOn(page, 0); i >= 0 {
			from, searchFrom = i, i+1
		}
	}
	if s.end != nil && s.end.page == page.Number {
		if i := s.end.headingOn(page, searchFrom); i >= from {
			to = i
		}
	}
	trimmed := *page
	trimmed.Blocks = page.Blocks[from:to]
	// A note is printed at the foot of the page, which may be in the next section.
	marks := map[string]bool{}
	for _, b := range trimmed.Blocks {
		for _, text := range b.Text {
			if text.Note {
				marks[text.Text] = true
			}
		}
	}
	for _, b := range page.Blocks[to:] {
		if b.Type == document.Footnote && marks[strings.TrimRight(b.Marker, ".)")] {
			trimmed.Blocks = append(slices.Clip(trimmed.Blocks), b)
		}
	}
	return &trimmed
}

// headingOn returns the index of the section's heading on its page, or -1.
func (s *section) headingOn(page *document.Page, from int) int {
	if s.block >= 0 {
		return min(s.block, len(page.Blocks))
	}
	title := letters(s.title)
	// Failing the same text, the same words: a bookmark and its heading often differ in numbering.
	for _, matches := range []func(b *document.Block, text string) bool{
		func(b *document.Block, text string) bool { return b.Type == document.Heading && text == title },
		func(b *document.Block, text string) bool {
			return b.Type == document.Heading && (strings.HasSuffix(text, title) || strings.HasSuffix(title, text))
		},
		func(_ *document.Block, text string) bool { return text == title },
	} {
		for i := from; i < len(page.Blocks) && title != ""; i++ {
			b := page.Blocks[i]
			if text := letters(b.Text.String()); b.Omitted == "" && text != "" && matches(b, text) {
				return i
			}
		}
	}
	return -1
}
