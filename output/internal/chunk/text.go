package chunk

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"vlmocr/document"
	"vlmocr/output/internal/render"
)

// longestWord, in characters, is more than any language's. A longer run is a
// URL, or a script that has no spaces, and may be cut anywhere.
const longestWord = 40

// textSplitter splits the text and not its Markdown, so that each part is styled and
// escaped on its own.
type textSplitter struct {
	whole piece
	spans document.Text
	plain string
	// ends holds the offset in plain at which each span ends.
	ends []int
	from int
}

func newTextSplitter(whole piece) *textSplitter {
	s := &textSplitter{whole: whole, spans: whole.block.Text}
	if b := whole.block; b.Type == document.Figure && b.Description != "" {
		s.spans = slices.Concat(document.Text{{Text: b.Description, Style: document.Style{Italic: true}}, {Text: "\n"}}, b.Text)
	}
	s.plain = s.spans.String()
	end := 0
	for _, span := range s.spans {
		end += len(span.Text)
		s.ends = append(s.ends, end)
	}
	return s
}

func (s *textSplitter) next(room int, fits func(piece) bool) (piece, bool) {
	to := s.cut(room, func(to int) bool { return fits(s.part(to)) })
	next := s.part(to)
	s.from = len(s.plain) - len(strings.TrimLeftFunc(s.plain[to:], unicode.IsSpace))
	return next, s.from < len(s.plain)
}

func (s *textSplitter) cut(room int, fits func(to int) bool) int {
	if to, found := lastThatFits(s.breaks(sentence, room), fits); found {
		return to
	}
	if to, found := lastThatFits(s.breaks(word, room), fits); found {
		return to
	}
	if words := s.breaks(word, longestWord); len(words) > 0 {
		return words[0]
	}
	if to, found := lastThatFits(s.breaks(character, room), fits); found {
		return to
	}
	to := s.from + runeOffset(s.plain[s.from:], longestWord)
	if i := s.spanAt(s.from); isUnsplittable(s.spans[i]) {
		to = s.ends[i]
	}
	for !s.mayBreak(to) {
		to = s.ends[s.spanAt(to)]
	}
	return to
}

// A segmenter returns the first segment of a text, by Unicode's rules.
type segmenter func(text string, state int) (segment string, next int)

func sentence(text string, state int) (string, int) {
	segment, _, state := uniseg.FirstSentenceInString(text, state)
	return segment, state
}

// word ends where a line may, which in CJK is after most characters.
func word(text string, state int) (string, int) {
	segment, _, _, state := uniseg.FirstLineSegmentInString(text, state)
	return segment, state
}

func character(text string, state int) (string, int) {
	segment, _, _, state := uniseg.FirstGraphemeClusterInString(text, state)
	return segment, state
}

// breaks lists the ends of the segments within reach characters.
func (s *textSplitter) breaks(first segmenter, reach int) (breaks []int) {
	// The rules look ahead, and the window's own end is no boundary.
	end := s.from + runeOffset(s.plain[s.from:], reach+1)
	window := end + runeOffset(s.plain[end:], longestWord)
	for at, state := s.from, -1; at < end; {
		var segment string
		segment, state = first(s.plain[at:window], state)
		if at += len(segment); at <= end && s.mayBreak(at) {
			breaks = append(breaks, at)
		}
	}
	return breaks
}

// mayBreak keeps a formula whole, and a footnote's mark with the word before it.
func (s *textSplitter) mayBreak(at int) bool {
	if at == len(s.plain) {
		return true
	}
	i := s.spanAt(at)
	span := s.spans[i]
	return !isUnsplittable(span) || !span.Note && at == s.ends[i]-len(span.Text)
}

func isUnsplittable(span document.Span) bool { return span.Math || span.Note }

func (s *textSplitter) spanAt(offset int) int { return sort.SearchInts(s.ends, offset+1) }

// part is the text up to to. Only the first part has the block's bullet or label.
func (s *textSplitter) part(to int) piece {
	b := &document.Block{Type: document.Paragraph}
	if first := s.whole.block; s.from == 0 {
		b.Type, b.Level, b.Marker = first.Type, first.Level, first.Marker
	}
	for i := s.spanAt(s.from); i < len(s.spans) && s.ends[i]-len(s.spans[i].Text) < to; i++ {
		span := s.spans[i]
		span.Text = s.plain[max(s.from, s.ends[i]-len(span.Text)):min(to, s.ends[i])]
		b.Text = append(b.Text, span)
	}
	return piece{block: b, markdown: render.Markdown(b), origins: originsBetween(s.whole.origins, s.from, to)}
}
