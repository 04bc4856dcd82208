package transcribe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/vlm"
)

// maxEmptyTables bounds what one page can cost.
const maxEmptyTables = 4

// readEmptyTables asks for each table that an answer only marks, as a picture of its own,
// unless the text layer has that table and is sure of it. It then weighs the whole.
func (a *Client) readEmptyTables(ctx context.Context, page *document.Page, q Request, e evidence, reply Result) (Result, error) {
	missing := false
	for i, table := range slices.Backward(reply.EmptyTables) {
		isKnown := func(b *document.Block) bool { return b.Table != nil && b.Doubt == "" && table.Box.Holds(b.Box) }
		if slices.ContainsFunc(q.Layer, isKnown) {
			continue
		}
		var crop Result
		if i < maxEmptyTables {
			var err error
			crop, err = a.Blocks(ctx, page, Request{Prompt: cmp.Or(a.Profile.Prompts.Table, q.Prompt), Area: table.Box.Grow(Margin)})
			if Fatal(ctx, err) != nil || NotSent(err) {
				return Result{}, err
			}
		}
		missing = missing || crop.Incomplete != "" || !slices.ContainsFunc(crop.Blocks, func(b *document.Block) bool { return b.Table != nil })
		reply.Blocks = slices.Insert(reply.Blocks, table.Index, crop.Blocks...)
	}
	if worddiff.NewBag(worddiff.Words(q.Layer...)).Len() >= minLayerWords {
		return reply, nil // the text layer supplies what is missing
	}
	if missing {
		reply.Incomplete = "the model marked a table and did not read it"
	}
	err := errEmpty
	if len(reply.Blocks) > 0 {
		err = weigh(&reply, q, e)
	}
	switch {
	case err == nil:
		return reply, nil
	case !errors.Is(err, errPartial):
		reply = Result{}
	}
	return reply, &vlm.RefusedError{Reason: err.Error()}
}
