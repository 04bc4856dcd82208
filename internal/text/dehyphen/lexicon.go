package dehyphen

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// Lexicon is the evidence of how an author spells: the words of some blocks.
type Lexicon struct {
	blocks []*document.Block
	// lostHyphens says that the text is from an OCR run, which may have dropped them.
	lostHyphens bool
	// text is built on first use, as most pages have few hyphens or none.
	text string
}

// NewLexicon takes its words from blocks.
func NewLexicon(blocks []*document.Block) *Lexicon { return &Lexicon{blocks: blocks} }

// has reports whether word occurs whole in the blocks, in any case.
func (l *Lexicon) has(word string) bool { return l.find(word, true) }

// find looks for a word that starts with s or, if whole, is s.
func (l *Lexicon) find(s string, whole bool) bool {
	if l.text == "" {
		var all strings.Builder
		for _, b := range l.blocks {
			all.WriteString(b.PlainText())
			all.WriteByte(' ')
		}
		l.text = ligatures.Replace(strings.ToLower(all.String()))
	}
	s = strings.ToLower(s)
	for from := 0; s != ""; {
		at := strings.Index(l.text[from:], s)
		if at < 0 {
			break
		}
		at += from
		from = at + len(s)
		before, after := l.text[:at], l.text[from:]
		splitBefore := strings.HasSuffix(before, "-\n") || strings.HasSuffix(before, softHyphen+"\n")
		splitAfter := strings.HasPrefix(after, "-\n") || strings.HasPrefix(after, softHyphen+"\n")
		starts := !unicode.IsLetter(unicodes.Last(before)) && !splitBefore
		ends := !unicode.IsLetter(unicodes.First(after)) && !splitAfter
		if starts && (ends || !whole) {
			return true
		}
	}
	return false
}

const (
	// stemLetters of the second half are enough to know a word in another
	// inflection: "docu-ments" by "document".
	stemLetters = 4
	// minFreeWord is the length from which a half that also occurs alone is a
	// word, and not a syllable that happens to be one ("in-", "-able").
	minFreeWord = 5
)

// isSplitWord reports whether the two sides of a line's end, with no hyphen, are
// the halves of a word that occurs whole elsewhere.
func (l *Lexicon) isSplitWord(head, tail string) bool {
	left, right := lastWord(head), firstWord(tail)
	return l.lostHyphens && left != "" && unicode.IsLower(unicodes.First(right)) && l.has(left+right) && !l.find(left+" ", false)
}

// keepsHyphen decides whether the hyphen between stem and tail, the two sides of
// a line's end, is part of the word.
func (l *Lexicon) keepsHyphen(stem, tail string) bool {
	left, right := lastWord(stem), firstWord(tail)
	rightStem := string([]rune(right)[:min(stemLetters, utf8.RuneCountInString(right))])
	switch {
	case l.has(left + right):
		return false
	case l.find(left+"-"+rightStem, false):
		return true
	case l.find(left+rightStem, false):
		return false
	case utf8.RuneCountInString(left) == 1 || utf8.RuneCountInString(right) == 1:
		return true // no typesetter splits off one letter
	case unicode.IsUpper(unicodes.First(right)) != unicode.IsUpper(unicodes.Last(left)):
		return true // "Anglo-Saxon", "DNA-based"
	case isCompoundPart(strings.ToLower(left), right):
		return true
	case strings.HasSuffix(stem, "-"+left) || strings.HasPrefix(tail, right+"-"):
		// A compound is split at one of its own hyphens, if its parts are words.
		return len(left) <= 3 && strings.HasSuffix(stem, "-"+left) || len(right) <= 3 && strings.HasPrefix(tail, right+"-") || l.has(left) && l.has(right)
	}
	return len(left) >= minFreeWord && len(right) >= minFreeWord && l.has(left) && l.has(right)
}

// isCompoundPart knows the English words that nearly always take a hyphen.
func isCompoundPart(left, right string) bool {
	switch left {
	case "self", "well", "non", "half", "cross", "quasi", "long", "high", "low", "large", "short", "third":
		// But not before a mere ending: "high-er", "self-ish", "large-ly".
		return len(right) > 3 && right != "ness" && right != "light" && right != "lights" && right != "lighted" && right != "ways"
	}
	switch right {
	case "based", "specific", "related", "driven", "oriented", "scale", "term", "level", "known", "friendly", "making":
		return len(left) > 2
	}
	return false
}

func lastWord(s string) string { return s[len(strings.TrimRightFunc(s, isWordRune)):] }

func firstWord(s string) string { return s[:len(s)-len(strings.TrimLeftFunc(s, isWordRune))] }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
