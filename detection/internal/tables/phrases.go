package tables

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// A phrase is the text of one cell on one baseline. Lines are nearly that, but a
// line may run over two full cells, and a currency sign may be a line of its own.

// rows groups the phrases of some lines by baseline.
func (f *finder) rows(ls []*lines.Line) [][]*lines.Line {
	phrases := make([]*lines.Line, 0, len(ls))
	for _, l := range ls {
		split, ok := f.phrases[l]
		if !ok {
			split = splitPhrases(l)
			f.phrases[l] = split
		}
		phrases = append(phrases, split...)
	}
	rows := lines.Rows(phrases)
	for i, row := range rows {
		rows[i] = f.joinSigns(row)
	}
	return rows
}

// minCellGap, in ems, is wider than the space between words.
const minCellGap = 0.38

// splitPhrases cuts a line wherever its words show that a cell ends.
func splitPhrases(line *lines.Line) (phrases []*lines.Line) {
	for _, l := range splitAtFillers(line) {
		space := math.Inf(1)
		for i := 1; i < len(l.Words); i++ {
			if !l.Words[i].Glued {
				space = min(space, l.Words[i].Box.X0-l.Words[i-1].Box.X1)
			}
		}
		start := 0
		for i := 1; i <= len(l.Words); i++ {
			switch {
			case i == len(l.Words) && start == 0:
				phrases = append(phrases, l)
			case i == len(l.Words) || beginsCell(l, i, space):
				phrases, start = append(phrases, lines.New(l.Words[start:i:i], l.First+start, l.First+i-1)), i
			}
		}
	}
	return phrases
}

// beginsCell reports whether word i begins a cell that stands so close to the last
// that they were taken for one line, whose narrowest space is given.
func beginsCell(l *lines.Line, i int, space float64) bool {
	before, w := &l.Words[i-1], &l.Words[i]
	gap := w.Box.X0 - before.Box.X1
	if isCurrency(w.Text) && !w.Glued {
		// A sign that its amount is far from, or that stands between two amounts.
		// Some languages put it after the amount, with a real space.
		last := i == len(l.Words)-1
		return last && (!w.Spaced || !hasDigit(before.Text)) && unicodes.Last(w.Text) == '$' || !last && isAmount(l.Words[i+1].Text) && (isAmount(before.Text) || gap > 1.5*space)
	}
	if gap <= 1.3*minCellGap*l.Size {
		return false
	}
	padded := gap > 2*space && (!w.Spaced || gap > 3*space) && unicode.IsLetter(unicodes.Last(before.Text)) &&
		(unicode.IsUpper(unicodes.First(w.Text)) || i == len(l.Words)-1 && isAmount(w.Text))
	// A line above or below may have bridged the gap. Justified text has no space this uneven.
	wide := gap > l.Size && (gap > 3*space || len(l.Words) == 2 && isAmount(w.Text)) && (i > 1 || !patterns.IsMarker(before.Text) && patterns.SectionDepth(before.Text) == 0) &&
		!l.Mono && w.Formula == nil && before.Formula == nil
	return padded || wide || isWholeNumber(before.Text) && isWholeNumber(w.Text) && !isLabel(l)
}

// isWholeNumber leaves out the groups of digits that some languages separate by spaces.
func isWholeNumber(text string) bool {
	return len(text) > 3 && strings.Trim(text, "0123456789,.") == "" && unicode.IsDigit(unicodes.Last(text))
}

const (
	leaderDots = ".…·"
	// minLeaderDots is more than an ellipsis and a full stop.
	minLeaderDots = 5
	typedBars     = "|│┃║"
	typedDashes   = "-=_+─━═┼├┤┬┴┌┐└┘╔╗╚╝╠╣╦╩╬"
)

// splitAtFillers cuts a line at its leaders and typed column rules, and leaves those
// out. Dots with no text before them stay, as they may stand for a missing value.
func splitAtFillers(l *lines.Line) []*lines.Line {
	bars := l.Mono && strings.ContainsAny(l.Text, typedBars)
	if !bars && (!patterns.HasLeader(l.Text) || isLeader(l)) {
		return []*lines.Line{l}
	}
	var parts []*lines.Line
	words, start := separateDots(l.Words), 0
	flush := func(end int) {
		if end > start {
			parts = append(parts, lines.New(words[start:end:end], min(l.First+start, l.Last), min(l.First+end-1, l.Last)))
		}
	}
	for i := 0; i < len(words); {
		end, dots := i, 0
		for ; end < len(words) && strings.Trim(words[end].Text, leaderDots) == ""; end++ {
			dots += len(words[end].Text)
		}
		bar := bars && strings.Trim(words[i].Text, typedBars) == ""
		end = max(end, i+1)
		if bar || dots >= minLeaderDots {
			flush(i)
			start = end
		}
		i = end
	}
	flush(len(words))
	return parts
}

func isLeader(l *lines.Line) bool {
	return patterns.HasLeader(l.Text) && strings.Trim(l.Text, leaderDots+" ") == ""
}

// separateDots copies words, and makes a word of its own of a leader inside one.
func separateDots(words []document.Word) (out []document.Word) {
	const dotWidth = 0.5 // of an average character
	out = make([]document.Word, 0, len(words)+2)
	for _, w := range words {
		at := max(strings.Index(w.Text, "...."), strings.Index(w.Text, "……"))
		if at < 0 || w.Formula != nil {
			out = append(out, w)
			continue
		}
		after := strings.TrimLeft(w.Text[at:], leaderDots)
		texts := [...]string{w.Text[:at], w.Text[at : len(w.Text)-len(after)], after}
		var widths [3]float64
		for i, text := range texts {
			widths[i] = float64(utf8.RuneCountInString(text))
		}
		if !w.Font.Mono && w.Text[at] == '.' {
			widths[1] *= dotWidth
		}
		unit, x := w.Box.Width()/(widths[0]+widths[1]+widths[2]), w.Box.X0
		for i, text := range texts {
			if text != "" {
				part := w
				part.Text, part.Box.X0, part.Box.X1 = text, x, x+widths[i]*unit
				out, x = append(out, part), part.Box.X1
			}
		}
	}
	return out
}

// joinSigns puts each sign or note mark that is set in a column of its own with its amount, and
// drops the leaders that follow a label. A drawn rule keeps a sign apart.
func (f *finder) joinSigns(row []*lines.Line) []*lines.Line {
	joined := row[:1]
	for _, l := range row[1:] {
		last := &joined[len(joined)-1]
		prev := *last
		gap := (l.Box.X0 - prev.Box.X1) / l.Size
		prefix := (isCurrency(prev.Text) || prev.Text == "(" || prev.Text == "$(" || prev.Text == "$ (") && (isAmount(l.Text) || isYear(l.Text))
		suffix := strings.Trim(l.Text, ")% ") == "" && isAmount(prev.Text) && (gap < 1 || l.Text[0] == ')' && patterns.EndsOpen(prev.Text))
		mark := l.Size < 0.8*prev.Size && l.Chars <= len("(10)") && gap < 1.5 && prev.Base-l.Base > prev.Size/10
		switch {
		case isLeader(l) && isLabel(prev) && gap < 1.5:
		case (prefix || suffix || mark) && !f.ruledBetween(prev, l):
			*last = lines.Join(prev, l)
		default:
			joined = append(joined, l)
		}
	}
	return joined
}

func (f *finder) ruledBetween(left, right *lines.Line) bool {
	y := left.Box.CenterY()
	return slices.ContainsFunc(between(f.Rules.Vertical, left.Box.X1-1, right.Box.X0+1), func(r Rule) bool { return !r.Edge && r.From < y && r.To > y })
}

// readTypedRules makes rules of the rows that are nothing but dashes, as typed
// tables have. Their lines then have no phrases.
func (f *finder) readTypedRules() {
	const minDashes = 4
	isDashes := func(l *lines.Line) bool { return strings.Trim(l.Text, typedDashes+typedBars+" ") == "" }
	var typed []Rule
	for _, l := range f.Lines {
		if l.Chars < minDashes || !isDashes(l) || !strings.ContainsAny(l.Text, typedDashes) {
			continue
		}
		y := l.Box.CenterY()
		if len(f.touching(document.Box{X0: f.Bounds.X0, Y0: y, X1: f.Bounds.X1, Y1: y}, func(o *lines.Line) bool { return !isDashes(o) })) > 0 {
			continue
		}
		f.phrases[l] = nil
		for _, w := range l.Words {
			typed = append(typed, Rule{At: y, From: w.Box.X0, To: w.Box.X1})
		}
	}
	if len(typed) > 0 {
		f.Rules.Horizontal = slices.SortedStableFunc(slices.Values(append(typed, f.Rules.Horizontal...)), byPlace)
	}
}
