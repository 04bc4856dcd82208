package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"vlmocr/document"
	"vlmocr/output"
)

const (
	// defaultChars is about 5,000 tokens, which every client accepts.
	defaultChars = 20_000
	// minChars has room for a page's status, some text and the cursor.
	minChars = 500
	// cursorChars is room for the closing comment.
	cursorChars = 110
	// charsPerPage is a full page of prose. It estimates how many pages fill an answer, so
	// that few are converted, and paid for, before they are asked for.
	charsPerPage = 3000
)

type readArgs struct {
	fileArgs
	Pages    string `json:"pages,omitempty" jsonschema:"the pages to read, from 1, such as 1,3,10-20; by default all"`
	Section  string `json:"section,omitempty" jsonschema:"instead of pages, a section: its number from get_outline, such as #12, or its title"`
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"the maximum number of characters to return; by default 20000, and at least 500"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"the cursor that ended the previous answer; keep the other arguments the same"`
	Comments *bool  `json:"comments,omitempty" jsonschema:"whether to include reviewers' comments"`
	Math     string `json:"math,omitempty" jsonschema:"how to write formulas: latex or plain"`
}

// cursor is a byte of a page's Markdown. The checksum shows whether the page has since been
// converted differently. It is then read again from its start, so that nothing is skipped.
type cursor struct {
	page, offset int
	checksum     uint32
}

const cursorFormat = "%d.%d.%x"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.page, c.offset, c.checksum) }

func parseCursor(text string) (c cursor, err error) {
	if text == "" {
		return c, nil
	}
	if _, err := fmt.Sscanf(text, cursorFormat, &c.page, &c.offset, &c.checksum); err != nil || c.offset < 0 {
		return c, errors.New("the cursor is invalid; copy it exactly, or leave it out")
	}
	return c, nil
}

func (s *Server) read(ctx context.Context, args readArgs, progress progressFunc) (sdk.Content, error) {
	size := cmp.Or(args.MaxChars, defaultChars)
	from, err := parseCursor(args.Cursor)
	switch {
	case err != nil:
		return nil, err
	case size < minChars:
		return nil, fmt.Errorf("max_chars must be at least %d", minChars)
	case args.Pages != "" && args.Section != "":
		return nil, errors.New("give pages or a section, and not both")
	case args.Math != "" && args.Math != "latex" && args.Math != "plain":
		return nil, errors.New("math must be latex or plain")
	}
	d, err := s.open(ctx, args.fileArgs)
	if err != nil {
		return nil, err
	}
	answer := excerpt{room: size - cursorChars, from: from, opts: s.output, pageCount: d.PageCount}
	if args.Comments != nil {
		answer.opts.Comments = *args.Comments
	}
	if args.Math != "" {
		answer.opts.PlainMath = args.Math == "plain"
	}
	if args.Section != "" {
		sections, _, err := d.sections(ctx, progress)
		if err == nil {
			answer.span, err = findSection(sections, args.Section)
		}
		if err != nil {
			return nil, err
		}
		args.Pages = answer.span.pages()
	}
	numbers, err := d.selectPages(args.Pages)
	if err != nil {
		return nil, err
	}
	if numbers = slices.DeleteFunc(numbers, func(n int) bool { return n < from.page }); len(numbers) == 0 {
		return nil, errors.New("the cursor is past these pages; give it with the arguments of the call that returned it")
	}
	if err := answer.fill(ctx, d, numbers, progress); err != nil {
		return nil, err
	}
	return text(strings.TrimSpace(answer.text.String())), nil
}

// excerpt collects pages as Markdown, up to a size.
type excerpt struct {
	span      span
	from      cursor
	opts      output.Options
	pageCount int

	text strings.Builder
	// room counts the characters that are left.
	room int
}

// maxBatch stays under any sensible page limit.
const maxBatch = 64

func (e *excerpt) fill(ctx context.Context, d *openDocument, numbers []int, progress progressFunc) error {
	for len(numbers) > 0 {
		batch := numbers[:min(len(numbers), e.room/charsPerPage+1, maxBatch)]
		pages, err := d.convert(ctx, batch, progress)
		if err != nil && e.text.Len() > 0 && ctx.Err() == nil {
			e.endAt(cursor{page: batch[0]}) // reading on gives the error
			return nil
		} else if err != nil {
			return err
		}
		for _, page := range pages {
			if !e.add(page) {
				return nil
			}
		}
		numbers = numbers[len(batch):]
	}
	return nil
}

// add reports whether all of the page fit.
func (e *excerpt) add(source *document.Page) bool {
	page := e.span.trim(source)
	page.Status = document.StatusOK // the marker has the status, on every part of the page
	markdown := output.PageMarkdown(page, e.opts)
	if end := e.span.end; markdown == "" && end != nil && end.page == page.Number && source.Cause == "" {
		return true // the next section begins at the top of this page
	}
	at := cursor{page: page.Number, checksum: crc32.ChecksumIEEE([]byte(markdown))}
	if e.from.page == at.page && e.from.checksum == at.checksum && e.from.offset < len(markdown) {
		at.offset = e.from.offset
	}
	marker, rest := e.marker(source), markdown[at.offset:]
	room := e.room - utf8.RuneCountInString(marker+"\n\n")
	part := cutAtBoundary(rest, room)
	// A page is only split if it has a good part of the answer.
	if room < 0 || len(part) < len(rest) && e.text.Len() > 0 && room < minChars {
		e.endAt(at)
		return false
	}
	e.text.WriteString(marker + part + "\n\n")
	e.room = room - utf8.RuneCountInString(part)
	if len(part) < len(rest) {
		at.offset += len(part)
		e.endAt(at)
	}
	return len(part) == len(rest)
}

func (e *excerpt) marker(page *document.Page) string {
	status := ""
	switch {
	case page.Cause != "":
		status = fmt.Sprintf(", %s: %s", page.Status, page.Cause)
	case len(page.Warnings) > 0:
		status = ", warning: " + strings.Join(page.Warnings, "; ")
	case page.Status == document.StatusBlank:
		status = ", blank"
	}
	return fmt.Sprintf("<!-- page %d of %d%.*s -->\n\n", page.Number, e.pageCount, maxCauseChars, strings.ReplaceAll(oneLine(status), "-->", "- ->"))
}

func (e *excerpt) endAt(next cursor) {
	fmt.Fprintf(&e.text, "<!-- there is more; call again with cursor %q -->", next)
}

// cutAtBoundary returns the start of text, of at most limit characters. It ends after a
// paragraph, a line or a word, if one ends in its second half.
func cutAtBoundary(text string, limit int) string {
	for end := range text {
		if limit--; limit >= 0 {
			continue
		}
		for _, separator := range []string{"\n\n", "\n", " "} {
			if i := strings.LastIndex(text[:end], separator); i > end/2 {
				return text[:i+len(separator)]
			}
		}
		return text[:end]
	}
	return text
}
