package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

// timed sends one attempt, under the timeout.
type timed struct {
	session *Session
	model   model
	next    vlm.Client
}

func (t *timed) generate(ctx context.Context, _ *call, req vlm.Request) (vlm.Reply, error) {
	s := t.session
	s.announce(t.model)
	s.ledger.Count(func(t *Totals) { t.Requests++ })
	defer profiling.Span(ctx, "request")()
	attempt, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	reply, err := t.next.Generate(attempt, req)
	timedOut := errors.Is(attempt.Err(), context.DeadlineExceeded) && ctx.Err() == nil
	if err != nil && timedOut && !sdk.IsKind(err, sdk.Unreachable) {
		return reply, &sdk.Error{MaybeBilled: true, Message: fmt.Sprintf(
			"no reply from %s within %s; raise --timeout", cmp.Or(t.model.host, t.model.name), s.config.Timeout)}
	}
	return reply, err
}
