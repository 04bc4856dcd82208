// Package dehyphen undoes what typesetting did to a text: it joins wrapped
// lines, takes out the hyphens that only split a word, and expands ligatures.
// Start with [MendPage].
package dehyphen

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
	"vlmocr/internal/text/unicodes"
)

const softHyphen = "\u00ad"

// MendPage joins the lines of every block that was read line by line.
func MendPage(page *document.Page) {
	lexicon := NewLexicon(page.Blocks)
	lexicon.lostHyphens = page.Layer != nil && page.Layer.OldOCR
	for _, b := range page.Blocks {
		if b.Source != document.SourceVLM {
			lexicon.Mend(b)
		}
	}
}

// Mend joins the lines of one block. Call it once: afterwards its newlines are breaks to keep.
func (l *Lexicon) Mend(b *document.Block) {
	for cell := range b.Table.Cells() {
		cell.Text = l.unwrap(expandLigatures(cell.Text))
	}
	b.Text = expandLigatures(b.Text)
	if b.Type != document.Code {
		b.Text = l.unwrap(b.Text)
	}
}

// Join continues a text that a column's or a page's end cut off. It changes
// neither part.
func (l *Lexicon) Join(head, tail document.Text) document.Text {
	if len(head) == 0 || len(tail) == 0 {
		return slices.Concat(head, tail)
	}
	out := slices.Clone(head)
	last := &out[len(out)-1]
	trim, glue := l.atBreak(last.Text, tail[0].Text)
	last.Text = last.Text[:len(last.Text)-trim]
	space := document.Span{Text: glue}
	if last.Style == tail[0].Style {
		space.Style = last.Style
	}
	return out.Append(space).Append(tail...)
}

// unwrap resolves the newlines of a text.
func (l *Lexicon) unwrap(text document.Text) document.Text {
	if !slices.ContainsFunc(text, func(s document.Span) bool {
		return strings.Contains(s.Text, "\n") || strings.Contains(s.Text, blocktext.LineSeparator) || strings.Contains(s.Text, softHyphen)
	}) {
		return text
	}
	out := make(document.Text, 0, len(text))
	for i, span := range text {
		var joined strings.Builder
		joined.Grow(len(span.Text))
		for rest := span.Text; ; {
			line, after, wrapped := strings.Cut(rest, "\n")
			if !wrapped {
				joined.WriteString(line)
				break
			}
			// Where the style changes at the break, the neighbour holds the word.
			before, next := &line, after
			if line == "" && len(out) > 0 {
				before = &out[len(out)-1].Text
			}
			if next == "" && i+1 < len(text) {
				next = text[i+1].Text
			}
			head := *before
			if before == &line && joined.Len() == 0 && len(out) > 0 && !strings.Contains(line, " ") {
				head = out[len(out)-1].Text + line
			}
			trim, glue := l.atBreak(head, next)
			if isSplitAddress(*before, next, span.Link) {
				trim, glue = 0, ""
			}
			*before = (*before)[:len(*before)-trim]
			joined.WriteString(line)
			joined.WriteString(glue)
			rest = after
		}
		span.Text = strings.ReplaceAll(joined.String(), blocktext.LineSeparator, "\n")
		out = out.Append(span)
	}
	for i := range out {
		out[i].Text = showSoftHyphens(out[i].Text)
	}
	return out
}

// showSoftHyphens deals with the soft hyphens that no line ended at. One that
// is in a text layer was drawn, and some producers map every hyphen to it.
func showSoftHyphens(s string) string { return strings.ReplaceAll(s, softHyphen, "-") }

// atBreak says how many bytes to take off a line's end, and what to put between
// it and the next line.
func (l *Lexicon) atBreak(before, after string) (trim int, glue string) {
	head := before[strings.LastIndexAny(before, " \n")+1:]
	tail := after
	if end := strings.IndexAny(after, " \n"); end >= 0 {
		tail = after[:end]
	}
	last, first := unicodes.Last(head), unicodes.First(tail)
	stem := strings.TrimSuffix(head, string(last))
	switch {
	case head == "" || tail == "":
		return 0, " "
	case unicodes.Unspaced(last) && (unicodes.Unspaced(first) || unicode.IsPunct(last)) || unicodes.Unspaced(first) && unicode.IsPunct(first):
		return 0, ""
	case last == ':' && strings.HasPrefix(tail, "//") && isAddressScheme(stem):
		return 0, ""
	case isAddress(head):
		if strings.ContainsRune("/-_=?&", last) && !unicode.IsUpper(first) || last == '.' && strings.Contains(tail, "/") && !isAddress(tail) {
			return 0, ""
		}
		return 0, " "
	case stem == "":
		return 0, " "
	case isHyphen(last):
		if !unicode.IsLetter(unicodes.Last(stem)) || !unicode.IsLetter(first) {
			return 0, ""
		}
		if isConjunction(tail) && !l.has(lastWord(stem)+tail) {
			return 0, " " // "short- and long-term"
		}
		if l.keepsHyphen(stem, tail) {
			return 0, ""
		}
		return len(head) - len(stem), ""
	case l.isSplitWord(head, tail):
		return 0, ""
	case last == '—' || last == '–' || last == '/':
		return 0, "" // closed up on its left, so on its right too
	}
	return 0, " "
}

func isHyphen(r rune) bool { return r == '-' || r == '\u00ad' || r == '‐' || r == '¬' }

func isAddress(word string) bool {
	return strings.Contains(word, "://") || strings.HasPrefix(strings.TrimLeft(word, "(<["), "www.")
}

func isAddressScheme(word string) bool {
	return slices.Contains([]string{"http", "https", "ftp", "file"}, strings.TrimLeft(word, "(<["))
}

// isSplitAddress reports whether a link's address runs over the break.
func isSplitAddress(before, after, address string) bool {
	head, tail := before[strings.LastIndexByte(before, ' ')+1:], after
	if end := strings.IndexAny(after, " \n"); end >= 0 {
		tail = after[:end]
	}
	return address != "" && head != "" && tail != "" && strings.Contains(address, head+strings.TrimRight(tail, ".,;)"))
}

func isConjunction(word string) bool {
	switch word {
	case "and", "or", "und", "oder", "och", "og":
		return true
	}
	return false
}

var ligatures = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "ﬅ", "st", "ﬆ", "st")

func expandLigatures(text document.Text) document.Text {
	const ligatureLead = "\xef\xac" // how U+FB00 to U+FB3F begin in UTF-8
	for i := range text {
		if strings.Contains(text[i].Text, ligatureLead) {
			text[i].Text = ligatures.Replace(text[i].Text)
		}
	}
	return text
}
