package chunk

import (
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

// Size is the limit of a chunk's text.
type Size struct {
	Limit int
	// InTokens counts cl100k_base tokens and not characters.
	InTokens bool
}

// maxCharsPerToken is twice what English prose has. Text with more is a run of one symbol,
// and counting it as longer than it is bounds the tokenizer's work, which is quadratic in a word.
const maxCharsPerToken = 10

// The vocabulary takes tens of milliseconds to load, so only those who count tokens wait for it.
var tokenizer = sync.OnceValue(codec.NewCl100kBase)

// of measures a text. Beyond the limit, the result is only a lower bound.
func (s Size) of(text string) int {
	chars := utf8.RuneCountInString(text)
	if !s.InTokens {
		return chars
	}
	least := (chars + maxCharsPerToken - 1) / maxCharsPerToken
	if least > s.Limit {
		return least
	}
	tokens, err := tokenizer().Count(text)
	if err != nil {
		return len(text) // a token has at least one byte
	}
	return max(tokens, least)
}

// maxChars is the most characters that can fit beside what is used.
func (s Size) maxChars(used int) int {
	if s.InTokens {
		return min(s.Limit-used, 1<<24) * maxCharsPerToken // the bound prevents overflow
	}
	return s.Limit - used
}
