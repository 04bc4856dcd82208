package chunk

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/serialize"
)

// piece is a block, or a part of one, as a chunk shows it.
type piece struct {
	// block is nil for a comment about a page.
	block    *document.Block
	markdown string
	origins  []serialize.Origin
	image    string
	path     []heading
	// keepWithNext says that the piece belongs with the one that follows.
	keepWithNext bool
}

type heading struct {
	level int
	title string
	// block tells apart sections with the same title.
	block *document.Block
}

// packer fills one chunk after another.
type packer struct {
	size Size
	path []heading
	done [][]piece

	open   []piece
	joiner serialize.Joiner
	// used is the size of the open chunk.
	used int
}

func pack(entries []serialize.Entry, size Size) [][]piece {
	shown := map[*document.Page]bool{}
	for _, e := range entries {
		if e.Block != nil && pieceOf(e).markdown != "" {
			for _, origin := range e.Origins {
				shown[origin.Page] = true
			}
		}
	}
	p := packer{size: size}
	for i, e := range entries {
		switch page := e.Origins[0].Page; {
		case e.Block == nil && !shown[page]:
			p.addUnreadPage(page)
		case e.Block == nil:
			// The chunks that cite the page carry its status.
		case e.Block.Type == document.Heading:
			p.addHeading(e)
		default:
			p.addBlock(e, i+1 < len(entries) && leadsInto(e, entries[i+1]))
		}
	}
	p.closeAt(len(p.open))
	return p.done
}

// leadsInto reports whether an entry says what the next one is: a table's caption, unit or
// lead-in, or a label such as "Exhibit 21" above the first heading of a page.
func leadsInto(e, next serialize.Entry) bool {
	b := e.Block
	switch {
	case next.Block == nil:
		return false
	case next.Block.Type == document.Heading:
		page := e.Origins[0].Page
		return b.Type == document.Caption && page == next.Origins[0].Page && page.Blocks[0] == b
	case next.Block.Table == nil:
		return false
	}
	text := b.Text.String()
	isUnit := strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")")
	isTitle := b.Look != nil && b.Look.Bold
	return b.Type == document.Caption || b.Type == document.Paragraph && (isUnit || isTitle || strings.HasSuffix(text, ":"))
}

// pieceOf is all of an entry. A figure's image is left out, as it can't be searched.
func pieceOf(e serialize.Entry) piece {
	if e.Block.Image == "" {
		return piece{block: e.Block, markdown: e.Text(false), origins: e.Origins}
	}
	b := *e.Block
	b.Image = ""
	whole := piece{block: &b, markdown: render.Markdown(&b), origins: e.Origins}
	if !strings.HasPrefix(e.Block.Image, "data:") {
		whole.image = e.Block.Image
	}
	return whole
}

// addUnreadPage gives a page that was not read a chunk of its own, as no other chunk would report it.
func (p *packer) addUnreadPage(page *document.Page) {
	p.closeBody()
	remark := serialize.Entry{Remark: fmt.Sprintf("page %d %s", page.Number, page.Status)}
	p.done = append(p.done, []piece{{markdown: remark.Text(false), origins: []serialize.Origin{{Page: page}}, path: p.path}})
}

// addHeading begins a chunk, so that an edit moves no boundary outside its section.
func (p *packer) addHeading(e serialize.Entry) {
	title := strings.Join(strings.Fields(withoutNotes(e.Block.Text).String()), " ")
	whole := pieceOf(e)
	whole.keepWithNext = true
	p.closeBody()
	// Only a run of headings that would fill a chunk by itself is split.
	if p.used > 0 && !p.fits(whole) {
		p.closeAt(len(p.open))
	}
	outer := slices.DeleteFunc(slices.Clone(p.path), func(h heading) bool { return h.level >= levelOf(e.Block) })
	p.path = append(outer, heading{levelOf(e.Block), truncate(title), e.Block})
	p.add(whole)
}

func levelOf(b *document.Block) int { return min(max(b.Level, 1), blockkind.MaxHeadingLevel) }

func withoutNotes(text document.Text) document.Text {
	return slices.DeleteFunc(slices.Clone(text), func(s document.Span) bool { return s.Note })
}

// addBlock splits a block only if it is too long for a chunk that it begins.
func (p *packer) addBlock(e serialize.Entry, keepWithNext bool) {
	whole := pieceOf(e)
	if whole.markdown != "" && !p.fits(whole) {
		p.closeBody()
	}
	if whole.markdown == "" || p.fits(whole) {
		// A picture without words must not end a chunk of headings.
		whole.keepWithNext = keepWithNext && p.size.of(whole.markdown) <= p.size.Limit/2 || whole.markdown == "" && (len(p.open) == 0 || p.open[len(p.open)-1].keepWithNext)
		p.add(whole)
		return
	}
	if n := len(p.open); n > 0 && p.open[n-1].block.Type != document.Heading && p.open[n-1].markdown != "" {
		// A caption or a lead-in, unlike a heading, is not worth an overlong chunk.
		if first, _ := splitter(whole)(p.size.maxChars(p.used), p.fits); !p.fits(first) {
			p.closeAt(n)
		}
	}
	for split, more := splitter(whole), true; more; {
		var next piece
		next, more = split(p.size.maxChars(p.used), p.fits)
		next.image, whole.image = whole.image, ""
		if p.add(next); more && next.markdown != "" {
			p.closeAt(len(p.open))
		}
	}
}

func (p *packer) fits(next piece) bool {
	text, _ := p.joiner.Next(next.block, next.markdown)
	return p.used+p.size.of(text) <= p.size.Limit
}

func (p *packer) add(next piece) {
	var text string
	text, p.joiner = p.joiner.Next(next.block, next.markdown)
	next.path = p.path
	p.open, p.used = append(p.open, next), p.used+p.size.of(text)
}

// closeBody ends the open chunk before the pieces that lead into the next.
func (p *packer) closeBody() {
	n := len(p.open)
	for n > 0 && p.open[n-1].keepWithNext {
		n--
	}
	if n > 0 {
		p.closeAt(n)
	}
}

// closeAt makes a chunk of the first n open pieces, if they have any text.
func (p *packer) closeAt(n int) {
	if slices.ContainsFunc(p.open[:n], func(each piece) bool { return each.markdown != "" }) {
		p.done = append(p.done, slices.Clip(p.open[:n]))
	}
	p.open = p.open[n:]
	var text string
	text, p.joiner = join(p.open)
	p.used = p.size.of(text)
}

func join(pieces []piece) (string, serialize.Joiner) {
	var out strings.Builder
	var joiner serialize.Joiner
	for _, each := range pieces {
		var text string
		text, joiner = joiner.Next(each.block, each.markdown)
		out.WriteString(text)
	}
	return out.String(), joiner
}

func length(text string) int { return utf8.RuneCountInString(text) }
