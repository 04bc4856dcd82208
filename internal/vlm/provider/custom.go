package provider

import (
	"context"
	"errors"

	"vlmocr/internal/sys/guard"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// custom adapts a library user's client to the decorators. It recovers a panic here,
// so that the attempt still returns its slot and its reserved cost.
type custom struct{ client vlm.Client }

func (c custom) Generate(ctx context.Context, req vlm.Request) (reply vlm.Reply, err error) {
	err = guard.Do(func() (err error) {
		reply, err = c.client.Generate(ctx, req)
		return err
	})
	if u := reply.Usage; !sdk.PlausibleCounts(u.InputTokens, u.OutputTokens, u.ThinkingTokens, u.CacheWriteTokens) {
		reply.Usage = vlm.Usage{} // So it is recorded at its worst case.
	}
	if _, permanent := errors.AsType[*vlm.PermanentError](err); permanent {
		err = &sdk.Error{Kind: sdk.Rejected, Message: err.Error()}
	}
	return reply, err
}
