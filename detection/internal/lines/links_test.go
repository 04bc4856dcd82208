package lines

import (
	"strings"
	"testing"

	"vlmocr/document"
)

func TestWidenLinks(t *testing.T) {
	// A star marks a linked word, a plus one with no space before it, and a slash ends a line.
	for text, want := range map[string]string{
		"*includin +g forms":          "*includin *g forms",
		"*1.62 +5% due":               "*1.62 *5% due",
		"*The *Bank of / *New *York":  "*The *Bank *of / *New *York",
		"*Notes +, and":               "*Notes , and",
		"*港 +は":                       "*港 は",
		"*Notes and *Bonds":           "*Notes and *Bonds",
		"*Notes a b c d / *Bonds":     "*Notes a b c d / *Bonds",
		"*Notes are due / in *spring": "*Notes are due / in *spring",
	} {
		var ls []document.Line
		for line := range strings.SplitSeq(text, " / ") {
			var l document.Line
			for word := range strings.FieldsSeq(line) {
				w := document.Word{Text: strings.TrimLeft(word, "*+"), Glued: word[0] == '+'}
				if word[0] == '*' {
					w.Link = "https://example.com"
				}
				l.Words = append(l.Words, w)
			}
			ls = append(ls, l)
		}
		widenLinks(ls)
		var got []string
		for _, l := range ls {
			for _, w := range l.Words {
				got = append(got, map[bool]string{true: "*"}[w.Link != ""]+w.Text)
			}
			got = append(got, "/")
		}
		if got := strings.Join(got[:len(got)-1], " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
