package transcribe

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/replyparse"
)

var (
	errNotThePage = errors.New("the answer is not the text that the page shows")
	errPartial    = errors.New("the answer stops short")
)

// evidence is what an answer can be weighed against where there is no text layer.
// Each function does its work on first use.
type evidence struct {
	amount func() ink.Amount
	text   func() ink.Text
}

// The ink's estimate errs low: a whole transcription has a tenth to a half more
// characters than it says.
const (
	// Under minShare of the estimate, an answer is asked for again.
	minShare = 0.5
	// Under wholeShare, it is kept and the page is degraded.
	wholeShare = 0.8
	// minMissing characters are more than a logo or a running head that a model skips.
	minMissing = 40
	// minMissingInMessage is the same for an answer that may be no transcription at all.
	minMissingInMessage = 12
	// minWritten characters in lines are a word or two, and no accident of a photograph.
	minWritten = 7
	// A message that is maxExcess times as long as a few clear words is not those words.
	maxExcess = 4
)

// Weigh checks blocks that were read in parts as if they were one answer to q. It
// returns why text may be missing, or an error if they cannot stand for the page.
func (a *Client) Weigh(ctx context.Context, page *document.Page, q Request, blocks []*document.Block) (incomplete string, err error) {
	if worddiff.NewBag(worddiff.Words(q.Layer...)).Len() > 0 {
		return "", nil // the text layer has checked each part
	}
	result := Result{Reply: replyparse.Reply{Blocks: blocks}}
	err = weigh(&result, q, a.plan(page, q).evidence(ctx))
	return result.Incomplete, err
}

func (s *requestImage) evidence(ctx context.Context) evidence {
	return evidence{func() ink.Amount { return s.amount(ctx) }, sync.OnceValue(func() ink.Text { return s.countText(ctx) })}
}

// weigh compares the length of an answer for a whole area with the area's ink. It
// returns errPartial for one that is worth keeping if no better comes.
func weigh(result *Result, q Request, e evidence) error {
	got, written := countCharacters(result.Blocks), e.text()
	want := written.Characters
	got -= omitRepeats(result, got, want)
	if got > 0 && slices.ContainsFunc(result.Blocks, func(b *document.Block) bool { return b.Type == document.Figure }) {
		want = written.InLongLines // the rest may be the figure's labels
	}
	share, missing := float64(got)/float64(max(1, want)), want-got
	if isMessage(result.Blocks) {
		tooShort := share < minShare && missing >= minMissingInMessage
		tooLong := want >= minWritten && got > maxExcess*want && e.amount() == ink.Little
		if agrees, known := agreesWithWitness(result.Blocks, q, want); known && !agrees || !known && (tooShort || tooLong) {
			return errNotThePage
		}
	}
	remark := closingRemark(result.Blocks)
	switch {
	case got == 0 && want >= minMissing:
		return errNotThePage
	case got == 0 && want >= minWritten:
		result.Incomplete = "the model gave a picture and no text, though there is writing on the page"
	case missing >= minMissing && (share < minShare || result.looped), hasEllipsis(remark) && !isRemarkPrinted(result.Blocks, q):
		return errPartial
	case missing >= minMissing && share < wholeShare:
		result.Incomplete = "the model's answer is much shorter than the page, so text may be missing"
	case remark != "" && (missing > 0 || isSentence(remark)) && !isRemarkPrinted(result.Blocks, q):
		result.Incomplete = "the model's answer ends in a remark in brackets, so text may be missing"
	}
	return nil
}

// omitRepeats omits the paragraphs that only repeat earlier ones, if the ink has no room
// for them and is accounted for without them. It returns their length.
func omitRepeats(result *Result, got, want int) (repeated int) {
	const minExcess, minLength = 1.7, 40
	if float64(got) < minExcess*float64(want) || want < minMissing {
		return 0
	}
	var earlier strings.Builder
	var repeats []*document.Block
	for _, b := range result.Blocks {
		text := worddiff.Characters(worddiff.Words(b))
		if b.Type == document.Paragraph && len(text) >= minLength && strings.Contains(earlier.String(), text) {
			repeats, repeated = append(repeats, b), repeated+len([]rune(text))
		}
		earlier.WriteString(text)
	}
	if rest := float64(got - repeated); repeated == 0 || rest < float64(want) || rest >= minExcess*float64(want) {
		return 0
	}
	for _, b := range repeats {
		b.Omitted = document.OmitInvented
	}
	result.Warning = "the model repeated a paragraph for which the page has no room; the copy is left out"
	return repeated
}

func countCharacters(blocks []*document.Block) (n int) {
	for _, w := range worddiff.Words(blocks...) {
		n += len([]rune(w.Characters()))
	}
	return n
}

// isMessage reports whether an answer has the form of a remark to the user: a
// paragraph or two of plain prose. So has a short true page.
func isMessage(blocks []*document.Block) bool {
	const maxParagraphs = 3
	length := 0
	for _, b := range blocks {
		if length += len(b.Text.String()); b.Type != document.Paragraph {
			return false
		}
	}
	return len(blocks) <= maxParagraphs && length <= maxRefusalBytes
}

// agreesWithWitness compares an answer with what OCR read. That is known to settle
// the matter only if OCR read most of the characters that the ink shows.
func agreesWithWitness(blocks []*document.Block, q Request, written int) (agrees, known bool) {
	if q.Witness == nil || written < minWritten {
		return false, false
	}
	seen := q.Witness()
	if countCharacters(seen) < written*2/3 {
		return false, false
	}
	return resembles(blocks, seen), true
}

// resembles reports whether either text has much of the other. It compares runs of
// letters, which survive a misread word. Unrelated texts share hardly any.
func resembles(x, y []*document.Block) bool {
	const runLength, minShared = 4, 0.25
	runs := func(blocks []*document.Block) worddiff.Bag {
		bag, letters := worddiff.Bag{}, []rune(worddiff.Characters(worddiff.Words(blocks...)))
		for i := 0; i == 0 || i+runLength <= len(letters); i++ {
			bag[string(letters[i:min(i+runLength, len(letters))])]++
		}
		return bag
	}
	a, b := runs(x), runs(y)
	return max(a.ShareIn(b), b.ShareIn(a)) >= minShared
}

var inBrackets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\[(（【][^\[\]]{8,200}[\])）】][.… ]*$`) })

// closingRemark returns an answer's last paragraph if it is all in brackets. A model
// that gives up says so there.
func closingRemark(blocks []*document.Block) string {
	for _, b := range slices.Backward(blocks) {
		if b.Omitted == "" {
			return inBrackets().FindString(b.Text.String())
		}
	}
	return ""
}

func hasEllipsis(remark string) bool {
	return strings.HasPrefix(remark, "[") && (strings.Contains(remark, "…") || strings.Contains(remark, "..."))
}

// isSentence reports whether a remark is more than a label such as "[Official seal]",
// and not the note that contracts print before a blank or their signatures.
func isSentence(remark string) bool {
	const minWords = 5
	remark = strings.ToLower(remark)
	return remark[0] == '[' && len(strings.Fields(remark)) >= minWords && !strings.Contains(remark, "blank") && !strings.Contains(remark, "signature")
}

// isRemarkPrinted reports whether OCR too reads an answer's closing remark.
func isRemarkPrinted(blocks []*document.Block, q Request) bool {
	const minFound = 0.8
	remark := worddiff.NewBag(worddiff.Words(&document.Block{Text: document.Plain(closingRemark(blocks))}))
	return q.Witness != nil && remark.ShareIn(worddiff.NewBag(worddiff.Words(q.Witness()...))) >= minFound
}
