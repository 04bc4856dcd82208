package correction

import (
	"context"
	"errors"
	"slices"
	"strings"

	"vlmocr/correction/internal/reconcile"
	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/transcribe"
)

var errNoPrompt = errors.New("the model's profile has no prompt for it")

const (
	// maxReviewed blocks share the page's one request.
	maxReviewed = 16
	// minAgreement is the share of its words that each reading must have in the
	// other. Below it, the second is about something else.
	minAgreement = 0.5
	// illegible is what the prompts ask for in the place of a guess.
	illegible = "[illegible]"
)

// review has the page's doubtful blocks read once more, in one request.
func (c blockCorrector) review(ctx context.Context, page *document.Page) error {
	q := transcribe.Request{Prompt: c.model.Profile.Prompts.Review, Area: page.Bounds()}
	var doubtful []*document.Block
	for _, b := range page.Blocks {
		if !isDoubtful(page, b) || len(doubtful) == maxReviewed {
			continue
		}
		region := transcribe.Region{Kind: string(b.Type), Reading: markedText(b)}
		if !b.Box.Contains(page.Bounds()) {
			region.Box = b.Box
		}
		doubtful, q.Regions = append(doubtful, b), append(q.Regions, region)
	}
	if len(doubtful) == 0 {
		return nil
	}
	if q.Prompt == "" {
		return errNoPrompt
	}
	reply, err := c.model.Blocks(ctx, page, q)
	if err != nil {
		return err
	}
	for i, old := range doubtful {
		candidates := reply.Regions[i+1]
		if len(reply.Regions) == 0 {
			candidates = reply.Blocks
		}
		if read := closest(old, candidates, len(reply.Regions) > 0 || len(doubtful) == 1); read != nil {
			c.replace(page, old, read)
		}
	}
	return nil
}

// isDoubtful reports whether a block has a likely mistake that no text layer rules out.
func isDoubtful(page *document.Page, b *document.Block) bool {
	switch {
	case b.Omitted != "" || b.Type == document.Figure:
		return false
	case b.Source == document.SourceText:
		// Garbled words are gone from such a block, and a table that was kept has met the model.
		return b.Doubt != "" && b.Doubt != document.DoubtGarbled && answerOf(page, b) == nil
	case b.Table != nil && (b.Table.Confidence < 1 || !matchesTextLayer(page, b)):
		return true
	}
	text := b.PlainText()
	return b.Source == document.SourceOCR && b.Doubt != "" || b.Type == document.Formula ||
		strings.Contains(text, illegible) || strings.Contains(text, document.Unreadable) ||
		slices.ContainsFunc(b.Corrections, func(c document.Correction) bool { return c.By == byLaTeX })
}

func answerOf(page *document.Page, b *document.Block) *document.Answer {
	for _, answer := range page.Answers {
		if slices.Contains(answer.Blocks, b) {
			return answer
		}
	}
	return nil
}

// matchesTextLayer reports whether a block's characters, maths apart, are the file's own.
func matchesTextLayer(page *document.Page, b *document.Block) bool {
	if b.Source == document.SourceText {
		return b.Doubt != document.DoubtOldOCR && (page.Layer == nil || !page.Layer.OldOCR)
	}
	answer := answerOf(page, b)
	if answer == nil {
		return false
	}
	// What the model read off a picture or a garbled font has no equal in the layer.
	words := worddiff.NewBag(worddiff.Words(b))
	return words.Len() > 0 && words.ShareIn(worddiff.NewBag(worddiff.Words(answer.Layer...))) == 1
}

// closest picks the block that is another reading of old, if there is one. Two
// formulas have no words to compare, so they must be known to belong together.
func closest(old *document.Block, candidates []*document.Block, belong bool) (best *document.Block) {
	words, bestAgreement := worddiff.NewBag(worddiff.Words(old)), minAgreement
	delete(words, strings.Trim(illegible, "[]"))
	for _, b := range candidates {
		theirs := worddiff.NewBag(worddiff.Words(b))
		agreement := min(words.ShareIn(theirs), theirs.ShareIn(words))
		sole := belong && len(candidates) == 1
		if sole && b.Type != document.Figure && (old.Type == document.Formula) == (b.Type == document.Formula) && (b.Type == document.Formula || words.Len() == 0) {
			return b
		}
		if agreement >= bestAgreement && b.Omitted == "" && (old.Table == nil) == (b.Table == nil) {
			best, bestAgreement = b, agreement
		}
	}
	return best
}

// replace swaps a block for its second reading, which the text layer checks in turn.
func (c blockCorrector) replace(page *document.Page, old, read *document.Block) {
	at, before := slices.Index(page.Blocks, old), markedText(old)
	if markedText(read) == before {
		return
	}
	read = new(*read) // one block of a plain answer may be the closest to two
	transcribe.Inherit(read, old)
	read.Box, read.Doubt, read.Corrections = old.Box, old.Doubt, old.Corrections
	read.Route = "second look: read by " + c.model.Name
	page.Blocks[at] = read
	repairLaTeX(read)
	if matchesTextLayer(page, old) && old.Source == document.SourceText || old.Table != nil && matchesTextLayer(page, old) {
		answer := &document.Answer{Blocks: []*document.Block{read}, Layer: []*document.Block{old}}
		page.Answers = append(page.Answers, answer)
		reconcile.Answer(page, answer)
	} else if matchesTextLayer(page, old) && !sameWords(old, read) {
		page.Blocks[at] = old
		return
	}
	if after := markedText(read); after != before {
		read.Corrections = append(read.Corrections, document.Correction{By: byReview, Before: before, After: after})
	}
}

// sameWords reports whether two blocks differ in nothing but maths and punctuation.
func sameWords(x, y *document.Block) bool {
	ours, theirs := worddiff.NewBag(worddiff.Words(x)), worddiff.NewBag(worddiff.Words(y))
	return ours.ShareIn(theirs) == 1 && theirs.ShareIn(ours) == 1
}

// markedText is a block's text with dollar signs around its maths, and a table's
// rows with bars between the cells.
func markedText(b *document.Block) string {
	mark := func(text document.Text) string {
		var out strings.Builder
		for _, span := range text {
			if span.Math {
				span.Text = "$" + span.Text + "$"
			}
			out.WriteString(span.Text)
		}
		return out.String()
	}
	if b.Table == nil {
		return mark(b.Text)
	}
	rows := make([]string, len(b.Table.Rows))
	for r, row := range b.Table.Rows {
		rows[r] = "|"
		for _, cell := range row {
			rows[r] += " " + mark(cell.Text) + " |"
		}
	}
	return strings.Join(rows, "\n")
}
