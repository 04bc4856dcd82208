package transcribe

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/replyparse"
	"vlmocr/vlm"
)

var (
	errEmpty    = errors.New("the answer was empty")
	errLoop     = errors.New("the answer repeats itself")
	errRefusal  = errors.New("the model declined to read the page")
	errSummary  = errors.New("the answer describes the page instead of copying it")
	errLanguage = errors.New("the answer is not in the page's language")
	errUnlike   = errors.New("the answer is a summary or a translation, not the page's text")
)

var errLostTags = &vlm.StopError{Kind: vlm.StopConfig, Message: "the server leaves the model's tags out of its answers; " +
	"start llama-server with --special, or have another server keep special tokens"}

// blankMark is what the prompts ask for when nothing is on a page.
const blankMark = "<!-- blank -->"

const (
	// minLayerWords are needed before a text layer says what an answer should hold.
	minLayerWords = 12
	// An answer is other text when it has under minCovered of the layer's words,
	// and under minFaithful of its own are the layer's. One that only stops short
	// is fixed in block correction.
	minCovered, minFaithful = 0.3, 0.5
	// confirmedShare of an answer's words in the layer shows that the page says so.
	confirmedShare = 0.8
)

// validateReply parses an answer, and says what is wrong with it.
func (a *Client) validateReply(answer string, q Request, amount func() ink.Amount) (replyparse.Reply, error) {
	answer = replyparse.Unwrap(answer)
	if a.Profile.Format == vlm.FormatDocTags && replyparse.LostDocTags(answer) {
		return replyparse.Reply{}, errLostTags
	}
	if q.Formula && answer != "" && !strings.Contains(answer, "$") && !strings.HasPrefix(answer, `\[`) && !strings.HasPrefix(answer, `\(`) && !isRefusal(answer) {
		answer = "$$" + answer + "$$"
	}
	if hasShortRepeat(answer) {
		return replyparse.Reply{}, errLoop
	}
	reply := replyparse.Parse(answer, a.Profile.Format)
	layer, words := worddiff.NewBag(worddiff.Words(q.Layer...)), worddiff.NewBag(worddiff.Words(reply.Blocks...))
	if len(reply.Blocks) == 0 {
		// Punch holes and a scanner's shadow are ink to us; the model may know better.
		saysBlank := answer == blankMark && q.SkipBlank && amount() != ink.Plenty
		if saysBlank || q.MayBeEmpty && (answer == "" || answer == blankMark || len(reply.Regions) > 0) {
			return reply, nil
		}
		return reply, errEmpty
	}
	faithful := words.ShareIn(layer)
	if faithful >= confirmedShare {
		return reply, nil
	}
	switch opening := reply.Blocks[0].PlainText(); {
	case slices.ContainsFunc(reply.Blocks, hasLoopingRows) || loops(prose(reply.Blocks)):
		return reply, errLoop
	case len(answer) <= maxRefusalBytes && isRefusal(opening):
		return reply, errRefusal
	case phrases().description.MatchString(opening) || len(reply.Blocks) == 1 && phrases().abstract.MatchString(opening):
		return reply, errSummary
	case layer.Len() < minLayerWords:
		return reply, nil
	}
	if layer.ShareIn(words) >= minCovered || faithful >= minFaithful {
		return reply, nil
	}
	if ours, theirs := MainScript(q.Layer), MainScript(reply.Blocks); ours != "" && theirs != "" && ours != theirs {
		return reply, errLanguage
	}
	return reply, errUnlike
}

// maxRefusalBytes is more than a model says when it declines.
const maxRefusalBytes = 800

// phrases all name the task, as a letter too may begin "I'm sorry" and a manual
// "This document describes".
var phrases = sync.OnceValue(func() (p struct{ refusal, description, abstract *regexp.Regexp }) {
	const (
		cannot = `\bi(?: can(?:no|['’])t| can not| won['’]t| will not| could(?: no|n['’])t|(?: am|['’]m| was) (?:unable|not able|not allowed) to| do(?: no|n['’])t see)(?: be able to)?`
		task   = `(?:assist|help|comply|do|fulfill?)(?: you)?(?: with)? (?:that|this|(?:that|this|your|the) request)(?:[.!]|$)` +
			`|[^.]{0,30}\b(?:transcri\w+|ocr)\b` +
			`|(?:\w+ ){0,3}(?:read\w*|process\w*|extract\w*|reproduc\w+|provid\w+|convert\w*|view|see|identify\w*|an|any)\b[^.]{0,40}\b(?:images?|copyrighted|verbatim|(?:this|that) (?:document|page|content|text))\b`
		verbs = `(?:shows|contains|depicts|displays|appears|seems|features|presents|is (?:an?|of|too|blank|blurry))\b`
	)
	p.refusal = regexp.MustCompile(`(?i)^.{0,120}?(?:` + cannot + ` ?(?:` + task + `)|\bas an ai\b[^.]{0,40}` + cannot + `)`)
	p.description = regexp.MustCompile(`(?i)^(?:(?:this|the)(?: provided| attached| uploaded| scanned)? (?:image|scan|screenshot) ` + verbs +
		`|(?:this|the) (?:document |page |text )?(?:appears|seems) to be an? (?:scan|page|document|letter|photo|form|report)` +
		`|here(?: is|['’]s) an? (?:brief |short )?(?:summary|description|translation) of (?:the|this) (?:page|image|document|text|content))`)
	p.abstract = regexp.MustCompile(`(?i)^(?:(?:in )?summary[:,] )?(?:this|the) (?:document|page|text) (?:discusses|describes|contains|shows|summari[sz]es|outlines|presents|is about|is an?)\b`)
	return p
})

func isRefusal(opening string) bool { return phrases().refusal.MatchString(opening) }

// MainScript names the writing system of most letters, as ISO 15924 does; "" if
// there are too few to tell.
func MainScript(blocks []*document.Block) string {
	const minLetters = 30
	scripts := []struct {
		code    string
		letters *unicode.RangeTable
	}{
		{"Latn", unicode.Latin}, {"Cyrl", unicode.Cyrillic}, {"Grek", unicode.Greek}, {"Arab", unicode.Arabic}, {"Hebr", unicode.Hebrew},
		{"Deva", unicode.Devanagari}, {"Thai", unicode.Thai}, {"Hani", unicode.Han}, {"Hani", unicode.Hiragana}, {"Hani", unicode.Katakana},
		{"Kore", unicode.Hangul},
	}
	count, best := map[string]int{"": minLetters}, ""
	for _, w := range worddiff.Words(blocks...) {
		for _, r := range w.Key {
			for _, s := range scripts {
				if !w.Math && unicode.Is(s.letters, r) {
					if count[s.code]++; count[s.code] > count[best] {
						best = s.code
					}
					break
				}
			}
		}
	}
	return best
}
