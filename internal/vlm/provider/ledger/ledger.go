// Package ledger counts what a run spends, and keeps it under a cap.
//
// Start with [Ledger.Reserve]: a request sets its worst case aside before it is
// sent, and the [Hold] is settled with what was billed. [Predict] gives the
// worst case.
package ledger

import (
	"context"
	"fmt"
	"math"
	"sync"

	"vlmocr/profiling"
	"vlmocr/vlm"
)

// Totals is the bill so far. In a dry run, it is the estimate.
type Totals struct {
	// Requests counts every attempt, Retries among them.
	Requests, Retries int
	// CacheHits counts answers that cost nothing, and Remembered the failures
	// that were repeated from the cache in place of being sent again.
	CacheHits, Remembered int
	// Refused counts answers that were paid for and could not be used.
	Refused int
	// OutputTokens includes ThinkingTokens.
	InputTokens, OutputTokens, ThinkingTokens int
	// Cost is in US dollars, for the tokens above.
	Cost float64
	// PriceKnown is false when Cost leaves out a model that has no price.
	PriceKnown bool
	// Unanswered counts attempts that may have been billed and returned no count
	// of tokens. UnansweredCost is their worst case. It counts against the cap,
	// and is no part of Cost.
	Unanswered     int
	UnansweredCost float64
	// WorstCost is set by a dry run: the cost if every answer reached its limit.
	WorstCost float64
}

// money is in 1e-12 dollars, so that a sum doesn't depend on its order.
type money int64

const (
	dollar money = 1e12
	// maxDollars keeps sums of money from overflowing.
	maxDollars = 1e6
)

func toMoney(usd float64) money { return money(math.Round(min(usd, maxDollars) * float64(dollar))) }

func (m money) usd() float64 { return float64(m) / float64(dollar) }

func cost(price *vlm.Price, u vlm.Usage) money {
	if price == nil {
		return 0
	}
	return toMoney(price.Cost(u))
}

// Half is the flex and batch rate. An unknown price stays unknown.
func Half(price *vlm.Price) *vlm.Price {
	if price == nil {
		return nil
	}
	return &vlm.Price{Input: price.Input / 2, Output: price.Output / 2}
}

// Ledger is safe to use concurrently. The zero value has no cap.
type Ledger struct {
	mu     sync.Mutex
	totals Totals
	capped bool
	// spent, unanswered and held together never exceed limit.
	limit, spent, unanswered, held money
	worst                          money
	unpriced                       bool
	// settled is closed when a hold ends. It is nil while nobody waits.
	settled chan struct{}
}

// SetCap bounds the spending, in US dollars.
func (l *Ledger) SetCap(usd float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.capped, l.limit = true, toMoney(usd)
}

// Cap is in US dollars, and zero if there is none.
func (l *Ledger) Cap() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.limit.usd()
}

// Totals returns the bill so far.
func (l *Ledger) Totals() Totals {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.totals
	t.Cost, t.UnansweredCost, t.WorstCost = l.spent.usd(), l.unanswered.usd(), l.worst.usd()
	t.PriceKnown = !l.unpriced
	return t
}

// Count changes the counters that involve no money.
func (l *Ledger) Count(change func(*Totals)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.totals)
}

// AddEstimate records a dry run's request.
func (l *Ledger) AddEstimate(price *vlm.Price, e Estimate) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totals.Requests++
	l.record(price, e.Likely)
	l.worst += cost(price, e.Worst)
}

func (l *Ledger) record(price *vlm.Price, u vlm.Usage) {
	l.totals.InputTokens += u.InputTokens
	l.totals.OutputTokens += u.OutputTokens
	l.totals.ThinkingTokens += u.ThinkingTokens
	l.spent += cost(price, u)
	l.unpriced = l.unpriced || price == nil
}

// Reserve sets a worst case aside. When that doesn't fit, it waits for the other
// holds to end; with none left, it returns a [*vlm.StopError].
func (l *Ledger) Reserve(ctx context.Context, price *vlm.Price, worst vlm.Usage) (*Hold, error) {
	for {
		hold, settled, err := l.try(price, worst)
		if settled == nil {
			return hold, err
		}
		end := profiling.Wait(ctx, "budget")
		select {
		case <-settled:
			end()
		case <-ctx.Done():
			end()
			return nil, context.Cause(ctx)
		}
	}
}

// TryReserve is Reserve without the wait: where that would wait, it returns nil, nil.
func (l *Ledger) TryReserve(price *vlm.Price, worst vlm.Usage) (*Hold, error) {
	hold, _, err := l.try(price, worst)
	return hold, err
}

func (l *Ledger) try(price *vlm.Price, worst vlm.Usage) (*Hold, <-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	amount, used := cost(price, worst), l.spent+l.unanswered
	switch {
	case !l.capped || used+l.held+amount <= l.limit:
		return l.hold(price, amount), nil, nil
	case l.held == 0 && used == 0:
		return nil, nil, &vlm.StopError{Kind: vlm.StopBudget, Message: fmt.Sprintf(
			"the cost cap of %g USD is below the %.4f that one request may take; raise --max-cost", l.limit.usd(), amount.usd())}
	case l.held == 0:
		return nil, nil, &vlm.StopError{Kind: vlm.StopBudget, Message: fmt.Sprintf(
			"the cost cap of %g USD is reached (%.4f spent, and the next request may take %.4f); raise --max-cost, or run the same command again to resume",
			l.limit.usd(), used.usd(), amount.usd())}
	case l.settled == nil:
		l.settled = make(chan struct{})
	}
	return nil, l.settled, nil
}

// ForceReserve reserves a worst case whether it fits or not, for what is already sent.
func (l *Ledger) ForceReserve(price *vlm.Price, worst vlm.Usage) *Hold {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hold(price, cost(price, worst))
}

func (l *Ledger) hold(price *vlm.Price, amount money) *Hold {
	l.held += amount
	return &Hold{ledger: l, price: price, amount: amount}
}

// Hold is money reserved for one attempt. Exactly one of its methods ends it.
type Hold struct {
	ledger *Ledger
	price  *vlm.Price
	amount money
}

// Release ends a hold whose attempt cost nothing.
func (h *Hold) Release() { h.end(func(*Ledger) {}) }

// Settle records what was billed, at the price that it was billed at.
func (h *Hold) Settle(price *vlm.Price, u vlm.Usage) { h.end(func(l *Ledger) { l.record(price, u) }) }

// Forfeit records the worst case, for an attempt whose cost will never be known.
func (h *Hold) Forfeit() {
	h.end(func(l *Ledger) {
		l.totals.Unanswered++
		l.unanswered += h.amount
		l.unpriced = l.unpriced || h.price == nil
	})
}

func (h *Hold) end(record func(*Ledger)) {
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held -= h.amount
	record(l)
	if l.settled != nil {
		close(l.settled)
		l.settled = nil
	}
}
