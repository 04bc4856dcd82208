package provider

import (
	"context"
	"errors"

	"vlmocr/internal/provider/wire"
	"vlmocr/vlm"
)

// limited holds an attempt back until the limiter admits it, and tells the
// limiter how it went.
type limited struct {
	session *Session
	model   model
	next    vlm.Client
}

func (l *limited) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	s := l.session
	waiting, done := s.halt.watch(ctx)
	pass, err := s.limiter.Admit(waiting, tokens(l.model.predict(req).Likely))
	done()
	if err != nil {
		return vlm.Reply{}, unsentError{err}
	}
	if err := s.halt.err(); err != nil {
		pass.Failed()
		return vlm.Reply{}, unsentError{err}
	}
	reply, err := l.next.Generate(ctx, req)
	// Before the slot is freed, or the next in line would be sent.
	s.halt.on(err)
	if failure, ok := errors.AsType[*wire.Error](err); ok && failure.Kind == wire.RateLimited {
		pass.Throttled(failure.Delay)
	} else if err != nil {
		pass.Failed()
	} else {
		pass.Answered(tokens(reply.Usage))
	}
	return reply, err
}

func tokens(u vlm.Usage) int { return u.InputTokens + u.OutputTokens }
