package provider

import (
	"context"
	"errors"

	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// limited holds an attempt back until the limiter admits it, and tells the
// limiter how it went.
type limited struct {
	session *Session
	model   model
	next    step
}

func (l *limited) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	s := l.session
	waiting, done := s.breaker.watch(ctx)
	permit, err := s.limiter.Admit(waiting, tokens(l.model.predict(req).Likely))
	done()
	if err != nil {
		return vlm.Reply{}, unsentError{err}
	}
	if err := s.breaker.err(); err != nil {
		permit.Failed()
		return vlm.Reply{}, unsentError{err}
	}
	reply, err := l.next.generate(ctx, call, req)
	// Before the slot is freed, or the next in line would be sent.
	s.breaker.tripOn(err)
	if failure, ok := errors.AsType[*sdk.Error](err); ok && failure.Kind == sdk.RateLimited {
		permit.Throttled(failure.Delay)
	} else if err != nil {
		permit.Failed()
	} else {
		call.releaseSlot = func() { permit.Answered(tokens(reply.Usage)) }
	}
	return reply, err
}

func tokens(u vlm.Usage) int { return u.InputTokens + u.OutputTokens }
