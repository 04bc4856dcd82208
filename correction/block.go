package correction

import (
	"context"
	"slices"
	"strings"

	"vlmocr/correction/internal/reconcile"
	"vlmocr/document"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/text/dehyphen"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/transcribe"
)

// The authors of corrections, besides reconcile.By.
const (
	byLaTeX     = "latex repair"
	byReview    = "block correction"
	byProofread = "page correction"
)

type blockCorrector struct{ model *transcribe.Client }

func (c blockCorrector) Correct(ctx context.Context, page *document.Page) error {
	if page.Status == document.StatusFailed {
		return nil
	}
	dehyphen.MendPage(page)
	if len(page.Answers) > 0 {
		if err := cpulimit.Do(ctx, func(context.Context) error { checkAnswers(page); return nil }); err != nil {
			return err
		}
	}
	for _, b := range page.Blocks {
		repairLaTeX(b)
	}
	var err error
	if c.model != nil {
		err = warnOrStop(ctx, page, byReview, c.review(ctx, page))
	}
	if slices.ContainsFunc(page.Blocks, hasUnknownCharacter) {
		page.Degrade("a word has a character that could not be read, and shows it as U+FFFD")
	}
	return err
}

// hasUnknownCharacter reports whether U+FFFD touches a letter or a digit in a block's content.
func hasUnknownCharacter(b *document.Block) bool {
	for _, text := range worddiff.Texts(b) {
		for rest := text.String(); b.Omitted == "" && strings.Contains(rest, document.Unreadable); {
			var before string
			before, rest, _ = strings.Cut(rest, document.Unreadable)
			if unicodes.Alphanumeric(unicodes.Last(before)) || unicodes.Alphanumeric(unicodes.First(rest)) {
				return true
			}
		}
	}
	return false
}

func checkAnswers(page *document.Page) {
	evidence := page.Blocks[:len(page.Blocks):len(page.Blocks)]
	for _, answer := range page.Answers {
		evidence = append(evidence, answer.Layer...)
	}
	lexicon := dehyphen.NewLexicon(evidence)
	for _, answer := range page.Answers {
		for _, b := range answer.Layer {
			if b.Type != document.Figure { // it was fixed with the page
				lexicon.Mend(b)
			}
		}
	}
	for _, answer := range page.Answers {
		reconcile.Answer(page, answer)
	}
}

// repairLaTeX has work only in a model's blocks, as no other source gives LaTeX.
func repairLaTeX(b *document.Block) {
	if b.Source != document.SourceVLM {
		return
	}
	for _, text := range worddiff.Texts(b) {
		for i, span := range *text {
			if !span.Math {
				continue
			}
			if repaired := latex.Safe(latex.Balance(span.Text)); repaired != span.Text {
				(*text)[i].Text = repaired
				b.Corrections = append(b.Corrections, document.Correction{By: byLaTeX, Before: span.Text, After: repaired})
			}
		}
		*text = document.Text(nil).Append(*text...) // a formula may have been nothing but strays
	}
}

// warnOrStop turns a failed request into a warning, unless it ends the run.
func warnOrStop(ctx context.Context, page *document.Page, step string, err error) error {
	if fatal := transcribe.Fatal(ctx, err); fatal != nil {
		return fatal
	}
	if err != nil && !transcribe.NotSent(err) {
		page.Warn(step + " was skipped: " + transcribe.Reason(err))
	}
	return nil
}
