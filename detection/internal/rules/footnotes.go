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
	// maxNotes is more than a page has. Such small text is the labels of a map.
	maxNotes = 300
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
	if mark := l.Text[:len(l.Text)-len(strings.TrimLeftFunc(l.Text, isSuperscriptDigit))]; mark != "" && mark != l.Text {
		return mark
	}
	lead := l.Lead()
	if number := strings.TrimRight(lead, ".)"); lead != l.Text && number != "" && len(number) <= 3 && strings.TrimFunc(number, unicode.IsDigit) == "" {
		return lead
	}
	return ""
}

func isSuperscriptDigit(r rune) bool {
	return r >= '²' && strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹", r)
}

// markFootnotes finds the small marked blocks with no body text under them, and
// the marks in the text that refer to them.
func (f *frame) markFootnotes() {
	var low, notes []*block
	last := 0
	shown, references := f.indexBlocks(isShown), f.raisedWords()
	for _, b := range f.blocks {
		if f.stopped() {
			return
		}
		if b.Type != document.Paragraph && b.Type != document.List || b.Omitted != "" || b.Box.Y1 < f.bounds.Y1/2 {
			continue
		}
		head := b.lines[0]
		raised := head.IsRaised(&head.Words[0])
		if head.Size > maxNoteSize*f.body.size && !raised || f.hasBodyUnder(b, shown) {
			continue
		}
		if len(low) == maxNotes {
			break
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
		if last = number; references.mark(b, strings.TrimRight(mark, ".)")) || raised || counts || !unicode.IsDigit(unicodes.First(mark)) {
			notes = append(notes, b)
		}
	}
	isNumber := func(mark string) bool { return unicode.IsDigit(unicodes.First(mark)) }
	numbered := slices.ContainsFunc(notes, func(note *block) bool { return isNumber(noteMark(note.lines[0])) })
	// What is set as those notes are, level with them or just above, is a note too,
	// or the rest of one from the page before.
	for _, b := range low {
		mark := noteMark(b.lines[0])
		if isNumber(mark) && !numbered {
			continue // such as a house number, among notes that have signs
		}
		if slices.ContainsFunc(notes, func(note *block) bool {
			near := mark != "" || b.Box.OverlapY(note.Box) > -b.lines[0].Size || b.Box.Y0 > note.Box.Y0
			return note == b || near && b.Type == document.Paragraph && lines.SameSize(sizeOf(b), sizeOf(note)) && !patterns.IsSourceNote(b.lines[0].Text) ||
				mark != "" && lines.SameSize(sizeOf(b), sizeOf(note))
		}) {
			b.Type, b.Marker = document.Footnote, mark
		}
	}
}

func (f *frame) hasBodyUnder(note *block, shown blockIndex) bool {
	return shown.any(document.Box{X0: note.Box.X0, Y0: note.Box.CenterY(), X1: note.Box.X1, Y1: f.bounds.Y1}, func(b *block) bool {
		if b.Box.Y0 < note.Box.CenterY() || b.Box.OverlapX(note.Box) <= 0 {
			return false
		}
		// A footer that is still on the page is no body text.
		isFooter := len(b.lines) == 1 && (!b.lines[0].Bold || b.lines[0].Size < smallType*f.body.size) && b.Box.Y0 > (1-farMargin)*f.bounds.Y1 && b.Box.Y0-note.Box.Y1 > wideMarginGap*f.body.size
		return b.Table != nil || len(b.lines) > 0 && !isFooter && b.lines[0].Size > 1.05*note.lines[0].Size && b.lines[0].Tokens() > 3
	})
}

// reference is a raised word that may be a note's mark.
type reference struct {
	word *document.Word
	in   *block
}

// references lists them by their text.
type references map[string][]reference

// raisedWords finds the raised words of the text. A power after a number or a single
// letter is not among them.
func (f *frame) raisedWords() references {
	found := references{}
	for _, b := range f.blocks {
		if b.Omitted != "" || b.Table != nil || b.Type == document.Formula || b.Type == document.Code {
			continue
		}
		for _, l := range b.lines {
			for i := 1; i < len(l.Words); i++ {
				w, before := &l.Words[i], l.Words[i-1].Text
				power := w.Glued && (len(before) <= 2 && !unicode.IsPunct(unicodes.Last(before)) || l.Words[i-1].Font.Math)
				if l.IsRaised(w) && !power {
					found[w.Text] = append(found[w.Text], reference{w, b})
				}
			}
		}
	}
	return found
}

// mark marks the first word outside a note that refers to it, if there is one.
func (r references) mark(note *block, mark string) bool {
	i := slices.IndexFunc(r[mark], func(ref reference) bool { return ref.in != note && !ref.word.Note })
	if i >= 0 {
		r[mark][i].word.Note = true
	}
	return i >= 0
}

func isStar(marker string) bool { return marker == "*" || marker == "∗" }

// starsAreNotes reports whether a star at the start of a line is a note's mark, and no
// bullet: there is only one, or some word of the page has one after it.
func (f *frame) starsAreNotes() bool {
	items := 0
	for _, l := range f.free {
		if isStar(l.Lead()) {
			items++
		}
	}
	refers := func(l *lines.Line) bool {
		for i := range l.Words {
			w := &l.Words[i]
			if last := unicodes.Last(w.Text); (last == '*' || last == '∗') && w.Formula == nil && !w.Font.Mono && (!isStar(w.Text) || i > 0 && w.Glued) {
				return true
			}
		}
		return false
	}
	return items <= 1 || slices.ContainsFunc(f.free, refers) || slices.ContainsFunc(f.blocks, func(b *block) bool { return slices.ContainsFunc(b.lines, refers) })
}
