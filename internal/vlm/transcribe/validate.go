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

var errLostTags = &vlm.StopError{Kind: vlm.StopConfig, Message: "the server removes the model's tags from its answers; " +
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
	// maxPosterWords is more than a cover or a poster has as text.
	maxPosterWords = 50
)

// validateReply parses an answer, and says what is wrong with it. cutOff says that
// it reached the token limit.
func (a *Client) validateReply(answer string, cutOff bool, q Request, e evidence) (Result, error) {
	answer = replyparse.Unwrap(answer)
	if a.Profile.Format == vlm.FormatDocTags && replyparse.LostDocTags(answer) {
		return Result{}, errLostTags
	}
	layer := worddiff.NewBag(worddiff.Words(q.Layer...))
	result, err := a.parseWithoutLoop(answer, cutOff, q, layer)
	if err != nil {
		return Result{}, err
	}
	if err := checkRegions(&result.Reply, q); err != nil {
		return Result{}, err
	}
	words := worddiff.NewBag(worddiff.Words(result.Blocks...))
	if q.Whole && len(result.EmptyTables) > 0 && layer.Len() < minLayerWords {
		return result, nil // it is weighed once the tables are read
	}
	if !slices.ContainsFunc(result.Blocks, hasContent) {
		// Punch holes and a scanner's shadow are ink to us; the model may know better.
		saysBlank := answer == blankMark && q.SkipBlank && e.amount() != ink.Plenty && e.text().Characters < minWritten
		if saysBlank {
			_, isRead := witness(q, e)
			saysBlank = !isRead
		}
		if saysBlank || q.MayBeEmpty && (answer == "" || answer == blankMark || len(result.Regions) > 0) {
			return Result{Reply: replyparse.Reply{Regions: result.Regions}}, nil
		}
		return Result{}, errEmpty
	}
	if words.ShareIn(layer) < confirmedShare {
		if err := checkWording(answer, result.Blocks, q, words, layer); err != nil {
			return Result{}, err
		}
	}
	switch {
	case result.looped && layer.Len() >= minLayerWords:
		result.Warning = "the model's answer ended in a loop, which was cut off; the text layer supplies the rest"
	case result.looped:
		result.Incomplete = "the model's answer ended in a loop, so the end of the page may be missing"
	}
	if q.Whole && layer.Len() < minLayerWords && (layer.Len() == 0 || layer.ShareIn(words) < minCovered) {
		err = weigh(&result, q, e)
	} else if pictureArea(q.Regions).Area() > 0 && len(result.Regions) == 0 && isMessage(result.Blocks) {
		// It ignores the form that was asked for, so it may well be a remark.
		if err = weigh(&result, q, e); err != nil || e.text().Characters < minWritten {
			return Result{}, errNotThePage
		}
	}
	return result, err
}

// hasContent is false for a block of nothing but punctuation.
func hasContent(b *document.Block) bool {
	return b.Type != document.Paragraph || strings.ContainsFunc(b.Text.String(), func(r rune) bool { return !unicode.IsPunct(r) && !unicode.IsSpace(r) })
}

func (a *Client) parse(answer string, q Request) replyparse.Reply {
	switch {
	case q.Formula && answer != "" && !strings.Contains(answer, "$") && !strings.HasPrefix(answer, `\[`) && !strings.HasPrefix(answer, `\(`) && !isRefusal(answer):
		answer = "$$" + answer + "$$"
	case q.Chart:
		answer = replyparse.AsPipeTable(answer)
	}
	return replyparse.Parse(answer, a.Profile.Format)
}

// checkWording refuses a remark about the page, and text that is not the text layer's.
func checkWording(answer string, blocks []*document.Block, q Request, words, layer worddiff.Bag) error {
	faithful, covered := words.ShareIn(layer), layer.ShareIn(words)
	// A poster or a slide may have most of its words in its pictures.
	mayBeFromPictures := q.HasPictures && layer.Len() < maxPosterWords && words.Len() > 0 && !isMessage(blocks)
	switch opening := blocks[0].PlainText(); {
	case len(answer) <= maxRefusalBytes && isRefusal(opening):
		return errRefusal
	case phrases().description.MatchString(opening) || len(blocks) == 1 && phrases().abstract.MatchString(opening):
		return errSummary
	case layer.Len() < minLayerWords:
		if layer.Len() > 1 && q.Whole && isMessage(blocks) && !resembles(blocks, q.Layer) && covered == 0 {
			return errUnlike
		}
		return nil
	case covered >= minCovered || faithful >= minFaithful || mayBeFromPictures:
		return nil
	}
	if printed, read := MainScript(q.Layer), MainScript(blocks); printed != "" && read != "" && printed != read {
		return errLanguage
	}
	return errUnlike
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
