package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/document"
)

const (
	// maxOutlineEntries is about the default size of an answer.
	maxOutlineEntries = 400
	maxTitleChars     = 200
)

type outlineArgs struct {
	fileArgs
	From int `json:"from,omitempty" jsonschema:"list every section from this number on, for an outline that was shortened"`
}

// section is a bookmark or a heading.
type section struct {
	// number counts the document's sections from 1.
	number, level, page int
	title               string
	// block is the index of the heading on its page, or -1 for a bookmark.
	block int
}

func (s section) String() string {
	return fmt.Sprintf("#%d %.*s (page %d)", s.number, maxTitleChars, s.title, s.page)
}

// sections lists the bookmarks, which cost nothing. Without any it converts the document,
// lists its headings, and also returns its pages.
func (d *openDocument) sections(ctx context.Context, progress progressFunc) (sections []section, pages []*document.Page, err error) {
	for _, mark := range d.Bookmarks {
		if mark.Page >= 1 && mark.Page <= d.PageCount {
			sections = append(sections, section{len(sections) + 1, max(mark.Level, 1), mark.Page, oneLine(mark.Title), -1})
		}
	}
	if len(sections) > 1 { // a single one is usually the file's name
		return sections, nil, nil
	}
	numbers, err := d.selectPages("")
	if err == nil {
		pages, err = d.convert(ctx, numbers, progress)
	}
	sections = nil
	for _, page := range pages {
		for i, b := range page.Blocks {
			if b.Type == document.Heading && b.Omitted == "" {
				sections = append(sections, section{len(sections) + 1, max(b.Level, 1), page.Number, oneLine(b.PlainText()), i})
			}
		}
	}
	return sections, pages, err
}

func (s *Server) outline(ctx context.Context, args outlineArgs, progress progressFunc) (sdk.Content, error) {
	d, err := s.open(ctx, args.fileArgs)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Pages: %d\n", d.PageCount)
	for _, field := range [][2]string{{"Title", d.Metadata.Title}, {"Author", d.Metadata.Author}} {
		if field[1] != "" {
			fmt.Fprintf(&out, "%s: %.*s\n", field[0], maxTitleChars, oneLine(field[1]))
		}
	}
	sections, pages, err := d.sections(ctx, progress)
	if err != nil {
		return nil, fmt.Errorf("the document has %d pages and no bookmarks, and its headings could not be read: %w", d.PageCount, err)
	}
	out.WriteString(describeProblems(pages))
	switch {
	case len(sections) == 0:
		out.WriteString("It has no bookmarks or headings.\n")
	case pages == nil:
		out.WriteString("Sections, from its bookmarks:\n")
	default:
		out.WriteString("Sections, from its headings:\n")
	}
	rest := sections[min(max(args.From-1, 0), len(sections)):]
	shown := rest
	if args.From == 0 {
		shown = topLevels(rest)
	}
	for _, each := range shown[:min(len(shown), maxOutlineEntries)] {
		fmt.Fprintf(&out, "%s%s\n", strings.Repeat("  ", each.level-1), each)
	}
	if len(rest) > maxOutlineEntries {
		fmt.Fprintf(&out, "Not all %d sections are shown; set from to list all that follow a section.\n", len(sections))
	}
	return text(out.String()), nil
}

// topLevels drops the deepest levels until the sections fit an answer, or have one level.
func topLevels(sections []section) []section {
	for len(sections) > maxOutlineEntries {
		deepest := slices.MaxFunc(sections, func(a, b section) int { return a.level - b.level }).level
		fewer := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.level == deepest })
		if len(fewer) <= 1 {
			break
		}
		sections = fewer
	}
	return sections
}
