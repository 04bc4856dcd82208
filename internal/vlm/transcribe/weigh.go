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
	// On a page with few marks there is no photograph, and minWrittenAlone are a word.
	minWrittenAlone = 3
	// A message that is maxExcess times as long as a few clear words is not those words.
	maxExcess = 4
)

// hasWriting reports whether the ink shows at least a word or two.
func (e evidence) hasWriting() bool {
	n := e.text().Characters
	return n >= minWritten || n >= minWrittenAlone && e.amount() == ink.Little
}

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
	got -= omitRepeats(result, got, q, e)
	hasFigure := got > 0 && showsFigure(result.Blocks, got)
	if hasFigure {
		want = written.InLongLines // the rest may be the figure's labels
	}
	share, missing := float64(got)/float64(max(1, want)), want-got
	if got > 0 && !hasFigure && mayBeMessage(result.Blocks) {
		tooShort := share < minShare && missing >= minMissingInMessage && isMessage(withoutFigures(result.Blocks))
		tooLong := e.hasWriting() && got > maxExcess*max(want, minWritten) && e.amount() == ink.Little
		if agrees, known := agreesWithWitness(result.Blocks, q, e); known && !agrees || !known && (tooShort || tooLong) {
			return errNotThePage
		}
	}
	remark := closingRemark(result.Blocks)
	switch {
	case got == 0 && want >= minMissing:
		return errNotThePage
	case isAllIllegible(result.Blocks):
		result.Incomplete = "the model could read none of the page"
	case got == 0 && e.hasWriting():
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

// showsFigure reports whether an answer of some length has a figure that may hold much of
// the ink. An image link with no place, beside a few words of prose, is often the page itself.
func showsFigure(blocks []*document.Block, length int) bool {
	return slices.ContainsFunc(blocks, func(b *document.Block) bool {
		return b.Type == document.Figure && (b.Box.Area() > 0 || length >= minMissing || !isMessage(withoutFigures(blocks)))
	})
}

func withoutFigures(blocks []*document.Block) []*document.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *document.Block) bool { return b.Type == document.Figure })
}

// isAllIllegible reports whether an answer is only what the prompts ask for in place of unreadable words.
func isAllIllegible(blocks []*document.Block) bool {
	words := worddiff.Words(blocks...)
	return len(words) > 0 && !slices.ContainsFunc(words, func(w worddiff.Word) bool { return !strings.HasPrefix(w.Text.String(), "[illegible]") })
}

// omitRepeats omits the paragraphs that only repeat earlier text, if the page has no room
// for them and is accounted for without them. It returns their length.
func omitRepeats(result *Result, got int, q Request, e evidence) (repeated int) {
	const minExcess, minLength = 1.7, 40
	want := e.text().Characters
	if want < minMissing {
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
	rest, room := got-repeated, minExcess*float64(want)
	if inkIsFull := rest >= want && float64(rest) < room && float64(got) >= room; repeated == 0 || !inkIsFull && !isSeenOnce(repeats, q, e) {
		return 0
	}
	for _, b := range repeats {
		b.Omitted = document.OmitInvented
	}
	result.Warning = "the model repeated a paragraph for which the page has no room; the copy is left out"
	return repeated
}

// isSeenOnce reports whether OCR, having read most of the page, has each block's text just once.
func isSeenOnce(blocks []*document.Block, q Request, e evidence) bool {
	const minFound, maxFoundTwice = 0.7, 0.3
	seen, known := witness(q, e)
	left := letterRuns(seen, phraseLength)
	return known && !slices.ContainsFunc(blocks, func(b *document.Block) bool {
		runs := letterRuns([]*document.Block{b}, phraseLength)
		found := runs.ShareIn(left)
		left.Remove(runs)
		return found < minFound || runs.ShareIn(left) > maxFoundTwice
	})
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

// mayBeMessage is a looser [isMessage]: a remark may have a heading or a list too.
func mayBeMessage(blocks []*document.Block) bool {
	length := 0
	for _, b := range blocks {
		if length += len(b.Text.String()); b.Table != nil || slices.ContainsFunc(b.Text, func(s document.Span) bool { return s.Math }) {
			return false
		}
	}
	return length <= maxRefusalBytes
}

// witness returns what OCR read. That is known to settle a matter only if it is most
// of the characters that the ink shows.
func witness(q Request, e evidence) (seen []*document.Block, known bool) {
	if q.Witness == nil || !e.hasWriting() {
		return nil, false
	}
	seen = q.Witness()
	return seen, countCharacters(seen) >= max(minWrittenAlone, e.text().Characters*2/3)
}

func agreesWithWitness(blocks []*document.Block, q Request, e evidence) (agrees, known bool) {
	seen, known := witness(q, e)
	return resembles(blocks, seen), known
}

// Runs of wordLength letters survive a misread word, and those of phraseLength come once on a page.
const wordLength, phraseLength = 4, 10

func letterRuns(blocks []*document.Block, length int) worddiff.Bag {
	bag, letters := worddiff.Bag{}, []rune(worddiff.Characters(worddiff.Words(blocks...)))
	for i := 0; i == 0 || i+length <= len(letters); i++ {
		bag[string(letters[i:min(i+length, len(letters))])]++
	}
	return bag
}

// resembles reports whether either text has much of the other. Unrelated texts share
// hardly any runs of letters.
func resembles(x, y []*document.Block) bool {
	const minShared = 0.25
	a, b := letterRuns(x, wordLength), letterRuns(y, wordLength)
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
