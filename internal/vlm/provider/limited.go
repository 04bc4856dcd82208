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
	if failure, ok := errors.AsType[*sdk.Error](err); ok && failure.Kind == sdk.RateLimited {
		pass.Throttled(failure.Delay)
	} else if err != nil {
		pass.Failed()
	} else {
		slotIn(ctx).release = func() { pass.Answered(tokens(reply.Usage)) }
	}
	return reply, err
}

// heldSlot is the limiter's slot of an answer that is not on disk yet. Were it freed at
// once, a kill could lose that answer as well as the request sent in its place.
type heldSlot struct{ release func() }

type slotKey struct{}

// holdSlot is for one request, whose attempts never overlap.
func holdSlot(ctx context.Context) (_ context.Context, free func()) {
	slot := &heldSlot{}
	return context.WithValue(ctx, slotKey{}, slot), slot.free
}

func slotIn(ctx context.Context) *heldSlot { return ctx.Value(slotKey{}).(*heldSlot) }

func (s *heldSlot) free() {
	if s.release != nil {
		s.release()
		s.release = nil
	}
}

func tokens(u vlm.Usage) int { return u.InputTokens + u.OutputTokens }
