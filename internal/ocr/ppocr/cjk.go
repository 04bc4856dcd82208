package ppocr

import (
	"slices"
	"unicode"

	"golang.org/x/text/width"

	"vlmocr/internal/text/unicodes"
)

// The default recognizer knows some 18,000 Chinese and Japanese characters, and finds them in the
// signs, rules and blots of pages that have none.

const (
	// sureCJKScore is reached by printed characters, and seldom by a blot.
	sureCJKScore = 0.9
	// minCJKShare of a page's letters, or minSureCJK different ones, make it a page that uses the script.
	minCJKShare, minSureCJK = 0.2, 8
)

// lookalikes are CJK characters with the shape of a sign. The recognizer is sure of them either way.
var lookalikes = map[string]string{
	"十": "+", "二": "=", "ニ": "=", "一": "—", "ー": "—", "三": "≡", "丨": "|", "士": "±", "土": "±", "干": "∓", "乂": "×", "メ": "×",
	"口": "□", "ロ": "□", "〇": "O", "丁": "T", "工": "I", "丄": "⊥", "上": "⊥", "厂": "Γ", "入": "λ", "人": "λ", "八": "Λ", "ノ": "/", "丿": "/",
	"卜": "⊢", "丶": ",", "く": "<", "へ": "^", "。": ".", "、": ",", "・": "·", "【": "[", "】": "]", "〔": "[", "〕": "]",
	"《": "«", "》": "»", "〈": "<", "〉": ">", "「": "[", "」": "]", "〜": "~", "〃": "\"",
}

// isCJK includes the punctuation and the wide forms of Chinese and Japanese, and not Korean.
func isCJK(text string) bool {
	const punctuationFrom, punctuationTo, wideFrom, wideTo = 0x3001, 0x30FF, 0xFF01, 0xFF5E
	r := unicodes.First(text)
	return r >= punctuationFrom && r <= punctuationTo || r >= wideFrom && r <= wideTo || unicode.Is(unicode.Han, r)
}

// lookalike returns the character of a Latin page that c has the shape of, if any.
func (c character) lookalike() string {
	if narrow := width.Fold.String(c.text); narrow != c.text {
		return narrow
	}
	return lookalikes[c.text]
}

// isSureCJK reports whether c is evidence of Chinese or Japanese.
func (c character) isSureCJK() bool {
	return c.score >= sureCJKScore && isCJK(c.text) && unicode.IsLetter(unicodes.First(c.text)) && c.lookalike() == ""
}

// replaceStrayCJK lets the page's script decide. On a page in another script, it keeps the Chinese
// and Japanese words that were read clearly, and replaces other such characters.
func replaceStrayCJK(readings []reading) {
	if usesCJK(readings) {
		return
	}
	for i, r := range readings {
		var kept []character
		for rest := r.chars; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(c character) bool { return isCJK(c.text) != isCJK(rest[0].text) })
			if n < 0 {
				n = len(rest)
			}
			run := rest[:n]
			if rest = rest[n:]; !isCJK(run[0].text) || isCJKWord(run, r) {
				kept = append(kept, run...)
				continue
			}
			for _, c := range run {
				if c = c.withoutCJK(); c.text != "" {
					kept = append(kept, c)
				}
			}
		}
		readings[i].chars = kept
	}
}

func usesCJK(readings []reading) bool {
	sure := map[string]bool{}
	var letters, sureLetters float64
	for _, r := range readings {
		for _, c := range r.chars {
			if unicode.IsLetter(unicodes.First(c.text)) {
				letters++
			}
			if c.isSureCJK() {
				sure[c.text] = true
				sureLetters++
			}
		}
	}
	return len(sure) >= minSureCJK || sureLetters > minCJKShare*letters
}

// isCJKWord reports whether a run of CJK characters in a line is really printed there.
func isCJKWord(run []character, line reading) bool {
	if !slices.ContainsFunc(run, character.isSureCJK) {
		return false
	}
	letters := reading{chars: slices.DeleteFunc(slices.Clone(run), func(c character) bool { return !unicode.IsLetter(unicodes.First(c.text)) })}
	if letters.length() == 1 { // alone on its line it is a logo or a blot, and on a doubtful line a sign
		return line.length() > len(run) && line.score() >= confidentScore
	}
	return letters.score() >= sureCJKScore
}

// withoutCJK returns what a stray character stands for. A guess gets the probability that was left over.
func (c character) withoutCJK() character {
	const dashes = "-–—−"
	sign := c.lookalike()
	switch {
	case sign == "—" && c.other != "" && slices.Contains([]rune(dashes), unicodes.First(c.other)):
		c.text = c.other
	case sign != "":
		c.text = sign
	default:
		c.text, c.score = c.other, min(c.score, 1-c.score)
	}
	return c
}
