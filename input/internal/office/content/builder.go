// Package content has what every format's reader needs to make blocks: styled text,
// tables, pictures and list numbers. Start with [Document] and [Builder].
package content

import (
	"context"
	"errors"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/sys/problem"
	"vlmocr/internal/text/patterns"
)

const (
	// MaxListLevel is deeper than any real list. Each level indents all the lines below it.
	MaxListLevel = 32
	// maxBlocks bounds a page, since a note or a chart can be referred to many times.
	maxBlocks = 5_000_000
)

// Document is an open file.
type Document struct {
	Metadata    document.Metadata
	Attachments []document.Attachment
	Pages       []Page
}

// Page adds one page's blocks to a Builder. Pages may be read concurrently, and more than once.
type Page func(*Builder)

// Read fills in a page.
func (p Page) Read(ctx context.Context, page *document.Page) error {
	b := &Builder{ctx: ctx, page: page}
	if p(b); b.Stopped() {
		return b.err
	}
	for _, block := range b.blocks {
		if block.Type == document.Code && len(block.Text) > 1 {
			block.Text = document.Plain(strings.TrimRight(block.Text.String(), "\n"))
		}
	}
	tieCaptions(b.blocks)
	page.Structured, page.Blocks = true, append(page.Blocks, b.blocks...)
	return nil
}

// Builder collects a page's blocks. It keeps the first error, so readers need not pass errors up.
type Builder struct {
	ctx    context.Context
	page   *document.Page
	blocks []*document.Block
	err    error
	// These count towards the page's limits.
	added, positions, covered, tableBytes int
}

// Context is that of the call that reads the page.
func (b *Builder) Context() context.Context { return b.ctx }

// Failed records an error, if there is one, and reports whether there is.
func (b *Builder) Failed(err error) bool {
	if b.err == nil {
		b.err = err
	}
	return err != nil
}

// Stopped reports whether the page has failed or been cancelled.
func (b *Builder) Stopped() bool {
	if b.ctx.Err() != nil {
		b.Failed(context.Cause(b.ctx))
	}
	return b.err != nil
}

// Warn adds a warning to the page.
func (b *Builder) Warn(warning string) { b.page.Warn(warning) }

// Degrade marks the page's content as incomplete.
func (b *Builder) Degrade(cause string) { b.page.Degrade(cause) }

// Lost reports whether there is an error in reading some part of the page. A damaged part
// degrades the page, and any other error fails it.
func (b *Builder) Lost(what string, err error) bool {
	if errors.Is(err, problem.Damaged) {
		b.Degrade(what + " could not be read: " + err.Error())
		return true
	}
	return b.Failed(err)
}

// Add appends blocks, leaving out those that should have text and have none.
func (b *Builder) Add(blocks ...*document.Block) {
	for _, block := range blocks {
		if len(block.Text) == 0 && block.Table == nil && block.Embedded == nil && block.Description == "" {
			continue
		}
		if block.Source == "" { // else it was captured, and is counted already
			block.Source = document.SourceText
			b.added++
		}
		b.blocks = append(b.blocks, block)
	}
	if b.added > maxBlocks {
		b.Failed(problem.Limit.Errorf("the page has more than %d blocks; split the file", maxBlocks))
	}
}

// AddText appends a block that has only a type and text.
func (b *Builder) AddText(kind document.BlockType, text document.Text) {
	b.Add(&document.Block{Type: kind, Text: text})
}

// Heading appends a heading.
func (b *Builder) Heading(level int, text document.Text) {
	const deepest = 9
	// A heading is bold anyway.
	if !slices.ContainsFunc(text, func(s document.Span) bool { return !s.Bold && s.Text != " " }) {
		text = restyle(text, func(s *document.Style) { s.Bold = false })
	}
	b.Add(&document.Block{Type: document.Heading, Level: min(max(level, 1), deepest), Text: text})
}

// Item appends a list item. Levels count from 1.
func (b *Builder) Item(level int, marker string, text document.Text) {
	b.Add(&document.Block{Type: document.List, Level: min(max(level, 1), MaxListLevel), Marker: marker, Text: text})
}

// Paragraph appends a paragraph, or displayed formulas if the text has nothing else.
func (b *Builder) Paragraph(text document.Text) {
	if slices.ContainsFunc(text, func(s document.Span) bool { return !s.Math && !isBlank(s.Text) }) {
		b.AddText(document.Paragraph, text)
		return
	}
	for _, s := range text {
		if s.Math {
			b.AddText(document.Formula, document.Text{s})
		}
	}
}

// Code appends a line of code, to the code block before it if there is one.
func (b *Builder) Code(line string) {
	if last := len(b.blocks) - 1; last >= 0 && b.blocks[last].Type == document.Code {
		// Read joins the spans; appending to one string would take quadratic time.
		b.blocks[last].Text = append(b.blocks[last].Text, document.Span{Text: "\n" + line})
	} else if !isBlank(line) {
		b.AddText(document.Code, document.Plain(line))
	}
}

// Comment appends a reviewer's comment, whose content is what read adds.
func (b *Builder) Comment(author string, read func()) {
	text, _ := Flatten(b.Capture(read))
	b.Add(&document.Block{Type: document.Comment, Omitted: document.OmitComment, Author: author, Text: text})
}

// Note returns the blocks of a footnote, whose content is what read adds.
func (b *Builder) Note(mark string, read func()) []*document.Block {
	text, rest := Flatten(b.Capture(read))
	return append([]*document.Block{{Type: document.Footnote, Marker: mark, Text: text}}, rest...)
}

// Margin appends a running header or footer, whose content is what read adds.
func (b *Builder) Margin(kind document.BlockType, read func()) {
	text, _ := Flatten(b.Capture(read))
	b.Add(&document.Block{Type: kind, Omitted: document.OmitRunningHead, Text: text})
}

// Capture returns the blocks that read adds, instead of keeping them.
func (b *Builder) Capture(read func()) []*document.Block {
	outer := b.blocks
	b.blocks = nil
	read()
	captured := b.blocks
	b.blocks = outer
	return captured
}

// Omit keeps the blocks that read adds out of Markdown and text, unless the reason is empty.
func (b *Builder) Omit(reason document.Omission, read func()) {
	start := len(b.blocks)
	read()
	for _, block := range b.blocks[start:] {
		// A hidden sheet's comments must not be shown with the other comments.
		if reason != "" {
			block.Omitted, block.Doubt = reason, ""
		}
	}
}

// HiddenIf is the reason for omitting content that the file may mark as hidden.
func HiddenIf(hidden bool) document.Omission {
	if hidden {
		return document.OmitHidden
	}
	return ""
}

// tieCaptions gives each caption's text to the figure or table beside it.
func tieCaptions(blocks []*document.Block) {
	for i, caption := range blocks {
		if caption.Type != document.Caption {
			continue
		}
		text := caption.Text.String()
		// A table's caption is usually above it, and a figure's below.
		sides := []int{i - 1, i + 1}
		if patterns.Caption(text) == patterns.TableCaption || i+1 < len(blocks) && blocks[i+1].Table != nil && patterns.Caption(text) != patterns.FigureCaption {
			slices.Reverse(sides)
		}
		for _, j := range sides {
			if j >= 0 && j < len(blocks) && blocks[j].Caption == "" && (blocks[j].Table != nil || blocks[j].Type == document.Figure) {
				blocks[j].Caption = text
				break
			}
		}
	}
}
