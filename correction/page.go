package correction

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"vlmocr/correction/internal/edit"
	"vlmocr/document"
	"vlmocr/internal/vlm/transcribe"
)

type pageCorrector struct{ model *transcribe.Client }

func (c pageCorrector) Correct(ctx context.Context, page *document.Page) error {
	if c.model == nil {
		return nil
	}
	return warnOrStop(ctx, page, byProofread, c.proofread(ctx, page))
}

func (c pageCorrector) proofread(ctx context.Context, page *document.Page) error {
	blocks := slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool {
		return b.Omitted != "" || b.Type == document.Figure
	})
	if len(blocks) == 0 {
		return nil
	}
	if c.model.Profile.Prompts.Proofread == "" {
		return errNoPrompt
	}
	var listing strings.Builder
	for i, b := range blocks {
		text := markedText(b)
		if b.Fragment != nil && b.Fragment.Markdown != "" {
			text = b.Fragment.Markdown
		}
		fmt.Fprintf(&listing, "\n\nBlock %d (%s):\n%s", i+1, b.Type, strings.TrimSpace(text))
	}
	q := transcribe.Request{Prompt: c.model.Profile.Prompts.Proofread, PromptSuffix: listing.String(), Area: page.Bounds()}
	answer, err := c.model.Text(ctx, page, q, func(answer string) error {
		_, err := edit.Parse(answer, blocks)
		return err
	})
	if err != nil {
		return err
	}
	edits, err := edit.Parse(answer, blocks)
	exact := func(b *document.Block) bool { return matchesTextLayer(page, b) }
	if refused := edit.Apply(edits, blocks, exact, byProofread); refused > 0 {
		page.Warn(fmt.Sprintf("%s: %d of %d edits were too large, unclear or against the text layer, and were not made", byProofread, refused, len(edits)))
	}
	return err
}
