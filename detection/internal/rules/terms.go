package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	// maxTermIndent, in ems, is the deepest that a description hangs. Two addresses side by side are further apart.
	maxTermIndent = 12
	maxTermWords  = 4
	// tabSlack, in points, allows for rounding at a tab stop.
	tabSlack = 0.6
)

// termEntry is a term, and the first line of the description that hangs beside it.
type termEntry struct{ term, text *lines.Line }

// attachTerms puts each term of a description list on one line with its description. Terms on
// neighbouring rows would otherwise be read as a paragraph of their own, apart from what they mean.
func (f *frame) attachTerms() {
	if f.page.Layer.Scan {
		return // OCR finds every column a row at a time
	}
	var list []termEntry
	var attached []*lines.Line
	endList := func() {
		if needsAttaching(list) {
			for _, e := range list {
				*e.term = *lines.Join(e.term, e.text)
				f.terms[e.term], attached = true, append(attached, e.text)
			}
		}
		list = nil
	}
	for i := 0; i+1 < len(f.free); i++ {
		e := termEntry{f.free[i], f.free[i+1]}
		if !e.isEntry() || f.isTurned(e.term) || f.isTurned(e.text) {
			continue
		}
		if len(list) > 0 && !e.alignsWith(list[0]) {
			endList()
		}
		list = append(list, e)
		i++
	}
	endList()
	if len(attached) > 0 {
		f.remove(attached)
	}
}

func (e termEntry) isEntry() bool {
	term, text := e.term, e.text
	if text.First != term.Last+1 || math.Abs(term.Base-text.Base) > term.Size/4 || text.Box.X0 <= term.Box.X1 {
		return false
	}
	letters, _ := patterns.Letters(text.Text)
	return text.Box.X0-term.Box.X0 < maxTermIndent*text.Size && term.Tokens() <= maxTermWords && letters > 2 &&
		term.Size < largerSize*text.Size && !text.RightToLeft && !isMostlyFormula(text) && !patterns.IsNumeric(term.Text) && markerOf(text) == ""
}

func (e termEntry) alignsWith(o termEntry) bool {
	return math.Abs(e.term.Box.X0-o.term.Box.X0) < tabSlack && math.Abs(e.text.Box.X0-o.text.Box.X0) < tabSlack
}

// needsAttaching reports whether the terms are a command's options, or two of them are on
// neighbouring rows. Side headings have more space, or wrap beside a sentence that wraps too.
func needsAttaching(list []termEntry) bool {
	for i := 1; i < len(list); i++ {
		above, e := list[i-1], list[i]
		pitch := (e.term.Base - above.term.Base) / e.text.Size
		startsAfresh := patterns.EndsSentence(above.text.Text) || e.term.Mono && !e.text.Mono
		if pitch > 0 && pitch < maxPitch && startsAfresh {
			return true
		}
	}
	return slices.ContainsFunc(list, func(e termEntry) bool { return isOption(e.term.Text) })
}

// isOption reports whether text begins with a command-line option, such as "-v" or "--help".
func isOption(text string) bool {
	name := strings.TrimLeft(text, "-−")
	return name != text && unicode.IsLetter(unicodes.First(name)) && !strings.HasSuffix(name, "-")
}
