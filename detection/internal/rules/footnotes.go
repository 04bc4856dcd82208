package rules

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	noteSigns = "*∗†‡§¶"
	// maxNoteSize, in ems of the body, allows for word processors, which set
	// notes hardly smaller.
	maxNoteSize = 0.96
)

// noteMark is the number or sign that a line begins with, as a footnote would.
func noteMark(l *lines.Line) string {
	first := &l.Words[0]
	if len(l.Words) > 1 && l.IsRaised(first) && len(first.Text) <= 3 {
		return first.Text
	}
	if sign := l.Text[:len(l.Text)-len(strings.TrimLeft(l.Text, noteSigns))]; sign != "" && sign != l.Text {
		return sign
	}
	lead := l.Lead()
	if number := strings.TrimRight(lead, ".)"); lead != l.Text && number != "" && len(number) <= 3 && strings.TrimFunc(number, unicode.IsDigit) == "" {
		return lead
	}
	return ""
}

// markFootnotes finds the small marked blocks with no body text under them, and
// the marks in the text that refer to them.
func (f *frame) markFootnotes() {
	var low, notes []*block
	last := 0
	for _, b := range f.blocks {
		if b.Type != document.Paragraph && b.Type != document.List || b.Omitted != "" || b.Box.Y1 < f.bounds.Y1/2 {
			continue
		}
		head := b.lines[0]
		raised := head.IsRaised(&head.Words[0])
		if head.Size > maxNoteSize*f.body.size && !raised || f.hasBodyUnder(b) {
			continue
		}
		low = append(low, b)
		mark := noteMark(head)
		if mark == "" {
			continue
		}
		// Some fonts raise their digits by design, so that no mark shows as raised.
		// Bare numbers that count up in small type are notes all the same.
		number, err := strconv.Atoi(mark)
		counts := err == nil && last > 0 && number == last+1 && head.Size < 0.9*f.body.size
		if last = number; f.markReferences(b, strings.TrimRight(mark, ".)")) || raised || counts || !unicode.IsDigit(unicodes.First(mark)) {
			notes = append(notes, b)
		}
	}
	// What is set as those notes are, level with them or just above, is a note too,
	// or the rest of one from the page before.
	for _, b := range low {
		mark := noteMark(b.lines[0])
		if slices.ContainsFunc(notes, func(note *block) bool {
			near := mark != "" || b.Box.OverlapY(note.Box) > -b.lines[0].Size || b.Box.Y0 > note.Box.Y0
			return note == b || near && b.Type == document.Paragraph && lines.SameSize(sizeOf(b), sizeOf(note)) && !patterns.IsSourceNote(b.lines[0].Text) ||
				mark != "" && lines.SameSize(sizeOf(b), sizeOf(note))
		}) {
			b.Type, b.Marker = document.Footnote, mark
		}
	}
}

func (f *frame) hasBodyUnder(note *block) bool {
	return slices.ContainsFunc(f.blocks, func(b *block) bool {
		if b.Omitted != "" || b.Box.Y0 < note.Box.CenterY() || b.Box.OverlapX(note.Box) <= 0 {
			return false
		}
		return b.Table != nil || len(b.lines) > 0 && b.lines[0].Size > 1.05*note.lines[0].Size && b.lines[0].Tokens() > 3
	})
}

// markReferences marks the first raised word above a note that is its mark. A
// power after a number or a single letter is not one.
func (f *frame) markReferences(note *block, mark string) bool {
	for _, b := range f.blocks {
		if b == note || b.Omitted != "" || b.Table != nil || b.Type == document.Footnote || b.Type == document.Formula || b.Type == document.Code {
			continue
		}
		for _, l := range b.lines {
			for i := 1; i < len(l.Words); i++ {
				w, before := &l.Words[i], l.Words[i-1].Text
				power := w.Glued && (len(before) <= 2 && !unicode.IsPunct(unicodes.Last(before)) || l.Words[i-1].Font.Math)
				if w.Text == mark && !w.Note && l.IsRaised(w) && !power {
					w.Note = true
					return true
				}
			}
		}
	}
	return false
}
