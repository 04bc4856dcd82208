package edit

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/worddiff"
)

const (
	// maxEdits is more mistakes than a page worth proofreading has.
	maxEdits = 50
	// maxEditBytes is a line or two.
	maxEditBytes = 400
	// A block may have maxChangedShare of its characters changed, and always
	// minChangeable of them. More would be a rewrite, which nothing could check.
	maxChangedShare, minChangeable = 0.2, 12
	// maxHeadingBytes keeps a paragraph from being made a heading.
	maxHeadingBytes = 300
)

// Apply makes the edits that are within bounds, records them under the name by,
// and counts the others. Where exact says that a block's characters are the file's
// own, only its spaces, hyphens and maths may change.
func Apply(edits []Edit, blocks []*document.Block, exact func(*document.Block) bool, by string) (refused int) {
	editors := map[int]*editor{}
	for i, e := range edits {
		if i >= maxEdits || e.Block < 1 || e.Block > len(blocks) {
			refused++
			continue
		}
		if b := blocks[e.Block-1]; editors[e.Block] == nil {
			allowance := max(minChangeable, int(maxChangedShare*float64(utf8.RuneCountInString(b.PlainText()))))
			editors[e.Block] = &editor{block: b, by: by, exact: exact(b), allowance: allowance}
		}
		retyped := e.Type == "" || editors[e.Block].retype(e.Type, e.Level)
		reworded := e.Find == e.Replace || editors[e.Block].reword(e.Find, e.Replace)
		if !retyped || !reworded {
			refused++
		}
	}
	return refused
}

type editor struct {
	block *document.Block
	by    string
	exact bool
	// allowance is the number of characters that may still change.
	allowance int
}

func (e *editor) record(before, after string) {
	e.block.Edit(func(b *document.Block) {
		b.Corrections = append(b.Corrections, document.Correction{By: e.by, Before: before, After: after})
	})
}

func (e *editor) retype(to document.BlockType, level int) bool {
	b := e.block
	isProse := func(t document.BlockType) bool {
		return t == document.Heading || t == document.Paragraph || t == document.Caption
	}
	if !isProse(b.Type) || !isProse(to) || to == document.Heading && len(b.Text.String()) > maxHeadingBytes {
		return b.Type == to
	}
	if level = min(max(level, 0), blockkind.MaxHeadingLevel); to != document.Heading {
		level = 0
	} else if level == 0 {
		level = max(b.Level, 1)
	}
	if to != b.Type || level != b.Level {
		name := func(t document.BlockType, level int) string {
			return strings.TrimSpace(string(t) + " " + strings.Repeat("#", level))
		}
		e.record(name(b.Type, b.Level), name(to, level))
		b.Type, b.Level = to, level
	}
	return true
}

// unmark takes off the Markdown that a model copies along with a block's words.
var unmark = strings.NewReplacer("**", "", "~~", "", "`", "", `\*`, "*", `\_`, "_", `\$`, "$", `\[`, "[", `\]`, "]", `\<`, "<", `\|`, "|", "$", "", "*", "")

func (e *editor) reword(find, replace string) bool {
	if find == "" || max(len(find), len(replace)) > maxEditBytes || strings.ContainsFunc(replace, unicode.IsControl) || hasMarkup(replace) && !hasMarkup(find) {
		return false
	}
	text, at := e.locate(find)
	if text == nil {
		find, replace = unmark.Replace(find), unmark.Replace(replace)
		if text, at = e.locate(find); text == nil {
			return false
		}
	}
	cost := levenshtein.ComputeDistance(find, replace)
	// Only what differs is swapped, so that the styles around it stay.
	head, tail := sharedEnds(find, replace)
	from, to, insert := at+head, at+len(find)-tail, replace[head:len(replace)-tail]
	changed, inMath := splice(*text, from, to, insert)
	if cost > e.allowance || len(changed) == 0 && e.block.Table == nil || e.exact && !inMath && withoutJoins(find) != withoutJoins(replace) {
		return false
	}
	*text, e.allowance = changed, e.allowance-cost
	e.record(find, replace)
	return true
}

// hasMarkup reports whether s has a tag or a link, which in a block would be text
// that the page never had.
func hasMarkup(s string) bool {
	return strings.Contains(s, "](") || strings.Contains(s, "<") && strings.Contains(s, ">")
}

// locate finds the one place where s stands; text is nil if there are none or several.
func (e *editor) locate(s string) (text *document.Text, at int) {
	for _, candidate := range worddiff.Texts(e.block) {
		plain := candidate.String()
		if i := strings.Index(plain, s); i >= 0 {
			if text != nil || strings.LastIndex(plain, s) != i {
				return nil, 0
			}
			text, at = candidate, i
		}
	}
	return text, at
}

// sharedEnds counts the bytes of the whole characters that x and y start and end with.
func sharedEnds(x, y string) (head, tail int) {
	a, b := []rune(x), []rune(y)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		head, a, b = head+utf8.RuneLen(a[0]), a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		tail, a, b = tail+utf8.RuneLen(a[len(a)-1]), a[:len(a)-1], b[:len(b)-1]
	}
	return head, tail
}

// splice swaps the bytes from one offset to another, in the style of the first.
// inMath says that all of them were in one formula.
func splice(text document.Text, from, to int, insert string) (out document.Text, inMath bool) {
	start, inserted := 0, false
	for i, span := range text {
		end := start + len(span.Text)
		within := func(offset int) int { return min(max(offset-start, 0), len(span.Text)) }
		middle := ""
		if !inserted && (from < end || from == to && from == end || i == len(text)-1) {
			middle, inserted, inMath = insert, true, span.Math && to <= end
		}
		span.Text = span.Text[:within(from)] + middle + span.Text[within(to):]
		out, start = out.Append(span), end
	}
	for i, span := range out {
		if span.Math {
			out[i].Text = latex.Safe(latex.Balance(latex.Safe(span.Text)))
		}
	}
	return document.Text(nil).Append(out...), inMath
}

// withoutJoins drops the spaces and hyphens beside letters, which rules may have
// got wrong. Beside a digit they would change a number.
func withoutJoins(s string) string {
	runes := []rune(s)
	var out strings.Builder
	for i, r := range runes {
		beforeDigit := i+1 < len(runes) && unicode.IsDigit(runes[i+1])
		afterLetter := i > 0 && unicode.IsLetter(runes[i-1])
		if isJoin := unicode.IsSpace(r) && (afterLetter || !beforeDigit) || r == '-' && afterLetter; !isJoin {
			out.WriteRune(r)
		}
	}
	return out.String()
}
