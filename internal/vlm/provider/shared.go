package provider

import (
	"context"
	"time"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/vlm"
)

// Shared is what the sessions of one run have in common when they are in several processes.
type Shared struct {
	// Run names the run, to tell its failures from those of earlier ones.
	Run string
	// Answers, if set, takes the place of the cache folder.
	Answers Answers
	Gate    Gate
}

// Answers stores the outcomes of requests.
type Answers interface {
	// Get's error keeps the request from being sent. Put deals with its own.
	Get(cache.Key) (entry cache.Entry, found bool, err error)
	Put(cache.Key, cache.Entry)
	// Touch marks an entry as used.
	Touch(cache.Key)
}

// Gate applies one rate limit and one cost cap to the attempts of all the sessions.
type Gate interface {
	// Admit waits until an attempt may be sent, and returns a function that records its bill.
	// A [*vlm.StopError] says that none may.
	Admit(context.Context, Attempt) (record func(Bill), err error)
}

// Attempt is a request that is ready to be sent.
type Attempt struct {
	// Tokens is an estimate.
	Tokens int
	// WorstCost and MaxCost, the run's cap or zero, are in US dollars.
	WorstCost, MaxCost float64
	Priced             bool
	// Timeout is the longest that it can take.
	Timeout time.Duration
}

// Bill is the cost of an attempt.
type Bill struct {
	// Unanswered says that it may have been billed, and returned no token counts.
	Unanswered bool
	Usage      vlm.Usage
	Cost       float64
}

// gated has the [Gate] admit and record an attempt, if there is one. It lies inside
// the limiter, so that an attempt never queues after it was counted.
type gated struct {
	// budget knows the model, and how far its bills exceed their worst case.
	budget *budgeted
	next   step
}

func (g *gated) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	gate := call.Gate
	if gate == nil {
		if g.budget.session.config.NeedsGate {
			return vlm.Reply{}, unsentError{&vlm.StopError{Kind: vlm.StopConfig, Message: "internal error: a request would bypass the fleet's cost cap"}}
		}
		return g.next.generate(ctx, call, req)
	}
	s, price, estimate := g.budget.session, g.budget.model.profile.Price, g.budget.model.predict(req)
	attempt := Attempt{Tokens: tokens(estimate.Likely), MaxCost: s.ledger.Cap(), Priced: price != nil, Timeout: s.config.Timeout}
	if price != nil {
		attempt.WorstCost = price.Cost(g.budget.corrected(estimate.Worst))
	}
	waiting, done := s.breaker.watch(ctx)
	record, err := gate.Admit(waiting, attempt)
	done()
	if err != nil {
		return vlm.Reply{}, unsentError{err}
	}
	reply, err := g.next.generate(ctx, call, req)
	bill := Bill{Usage: reply.Usage, Unanswered: reply.Usage == vlm.Usage{} && maybeBilled(reply, err)}
	if reply.HalfPrice {
		price = ledger.Half(price)
	}
	if price != nil {
		bill.Cost = price.Cost(reply.Usage)
	}
	record(bill)
	return reply, err
}
