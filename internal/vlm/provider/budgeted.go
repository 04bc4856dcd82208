package provider

import (
	"context"
	"errors"
	"math"
	"sync"

	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// budgeted reserves an attempt's worst case, and records its actual cost.
type budgeted struct {
	session *Session
	model   model
	next    step

	mu sync.Mutex
	// excess is the largest fraction by which a bill exceeded its worst case:
	// a model may count images in a way of its own, or ignore the output limit.
	excess struct{ input, output float64 }
}

// unsentError is the error of an attempt that was never sent.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

func (b *budgeted) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	s, price := b.session, b.model.profile.Price
	worst := b.model.predict(req).Worst
	waiting, done := s.breaker.watch(ctx)
	// At the full price, as a server may ignore a request for the flex tier.
	hold, err := s.ledger.Reserve(waiting, price, b.corrected(worst))
	done()
	if err != nil {
		s.breaker.tripOn(err)
		return vlm.Reply{}, unsentError{err}
	}
	reply, err := b.next.generate(ctx, call, req)
	switch {
	case reply.Usage != vlm.Usage{}:
		if reply.HalfPrice {
			price = ledger.Half(price)
		}
		b.learn(worst, reply.Usage)
		hold.Settle(price, reply.Usage)
	case maybeBilled(reply, err):
		hold.Forfeit()
	default:
		hold.Release()
	}
	return reply, err
}

// maybeBilled reports whether an attempt that returned no token counts may have been billed.
func maybeBilled(reply vlm.Reply, err error) bool {
	if err == nil {
		return reply.Finish != vlm.FinishBlocked || reply.Text != ""
	}
	if failure, ok := errors.AsType[*sdk.Error](err); ok {
		return failure.MaybeBilled
	}
	_, unsent := errors.AsType[unsentError](err)
	_, stop := errors.AsType[*vlm.StopError](err)
	return !unsent && !stop
}

func (b *budgeted) corrected(worst vlm.Usage) vlm.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	worst.InputTokens += int(math.Ceil(float64(worst.InputTokens) * b.excess.input))
	worst.OutputTokens += int(math.Ceil(float64(worst.OutputTokens) * b.excess.output))
	return worst
}

func (b *budgeted) learn(worst, billed vlm.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.excess.input = max(b.excess.input, float64(billed.InputTokens)/float64(worst.InputTokens)-1)
	b.excess.output = max(b.excess.output, float64(billed.OutputTokens)/float64(worst.OutputTokens)-1)
}
