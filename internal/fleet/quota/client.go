package quota

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

// retryDelay is the wait before a failed request to the ledger is retried.
const retryDelay = time.Second

// Exchanger sends a request to the ledger.
type Exchanger func(context.Context, Request) (Response, error)

// rejectedError is an error from the ledger itself, which a retry won't fix.
type rejectedError string

func (r rejectedError) Error() string { return string(r) }

// Client is one worker's connection to the ledger. It has one request in flight at a time, and
// batches whatever arrives meanwhile into the next, so a busier worker handles more attempts
// per exchange. While the ledger is unreachable, no attempt is admitted.
type Client struct {
	ctx      context.Context
	exchange Exchanger
	warn     func(error)

	mu sync.Mutex
	// next is the batch being filled. last is the most recent batch, sent or not.
	next, last *batch
	draining   bool
	inFlight   sync.WaitGroup
}

type batch struct {
	Request
	// done is closed once response and err are set.
	done     chan struct{}
	response Response
	err      error
}

// NewClient returns a client that works until ctx ends.
func NewClient(ctx context.Context, exchange Exchanger, warn func(error)) *Client {
	idle := &batch{done: make(chan struct{})}
	close(idle.done)
	return &Client{ctx: ctx, exchange: exchange, warn: warn, last: idle}
}

// add lets fill add to the next request, and returns that request's batch.
func (c *Client) add(fill func(*Request)) *batch {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = &batch{Request: Request{Version: version, ID: rand.Text()}, done: make(chan struct{})}
		go c.send(c.next, c.last.done)
		c.last = c.next
	}
	fill(&c.next.Request)
	return c.next
}

func (c *Client) send(r *batch, previousDone <-chan struct{}) {
	defer close(r.done)
	<-previousDone
	c.mu.Lock()
	c.next = nil
	c.mu.Unlock()
	for {
		r.response, r.err = c.exchange(c.ctx, r.Request)
		if _, rejected := errors.AsType[rejectedError](r.err); rejected {
			r.err = &vlm.StopError{Kind: vlm.StopConfig, Message: r.err.Error()}
			return
		}
		if r.err == nil || c.ctx.Err() != nil {
			return
		}
		c.warn(r.err)
		_ = sleep(c.ctx, retryDelay) // the next exchange fails too
	}
}

func (c *Client) report(bill Bill) { c.add(func(r *Request) { r.Bills = append(r.Bills, bill) }) }

// Flush waits until the ledger has received all bills so far.
func (c *Client) Flush(ctx context.Context) error {
	c.mu.Lock()
	last := c.last
	c.mu.Unlock()
	return await(ctx, last.done)
}

// Close closes a job's account. Attempts still in flight are charged at their worst-case cost.
func (c *Client) Close(ctx context.Context, job string) (Account, error) {
	resp, err := c.exchange(ctx, Request{Version: version, ID: rand.Text(), Close: job})
	return resp.Account, err
}

// Drain stops admitting attempts, and waits for those in flight, which are already paid for.
func (c *Client) Drain(ctx context.Context) error {
	c.mu.Lock()
	c.draining = true
	c.mu.Unlock()
	finished := make(chan struct{})
	go func() {
		c.inFlight.Wait()
		close(finished)
	}()
	return await(ctx, finished)
}

// Gate returns the gate for one job's attempts. rpm and tpm are limits for the whole fleet.
func (c *Client) Gate(job string, rpm, tpm int) provider.Gate {
	return gate{c, Reservation{Job: job, RPM: rpm, TPM: tpm}}
}

type gate struct {
	*Client
	template Reservation
}

func (g gate) Admit(ctx context.Context, attempt provider.Attempt) (func(provider.Bill), error) {
	res := g.template
	res.Ticket, res.Tokens, res.Timeout = rand.Text(), attempt.Tokens, attempt.Timeout
	res.WorstCost, res.Unpriced = Dollars(attempt.WorstCost), !attempt.Priced
	if attempt.MaxCost > 0 {
		res.Cap = max(1, Dollars(attempt.MaxCost))
	}
	err := g.awaitPermission(ctx, res)
	if err == nil && g.beginAttempt() {
		return func(bill provider.Bill) {
			g.report(Bill{
				Ticket: res.Ticket, Unanswered: bill.Unanswered, Cost: Dollars(bill.Cost),
				Input: bill.Usage.InputTokens, Output: bill.Usage.OutputTokens, Thinking: bill.Usage.ThinkingTokens,
			})
			g.inFlight.Done()
		}, nil
	}
	g.report(Bill{Ticket: res.Ticket, Unsent: true})
	if err == nil {
		err = await(ctx, nil) // draining: wait for cancellation, because any other error would fail a page that another worker can read
	}
	return nil, err
}

func (c *Client) awaitPermission(ctx context.Context, res Reservation) error {
	for {
		var i int
		r := c.add(func(r *Request) { i, r.Reservations = len(r.Reservations), append(r.Reservations, res) })
		if err := await(ctx, r.done); err != nil {
			return err
		} else if r.err != nil {
			return r.err
		}
		decision := r.response.Decisions[i]
		if decision.Stop != nil {
			return decision.Stop
		}
		if err := sleep(ctx, decision.Wait); err != nil || !decision.Retry {
			return err
		}
	}
}

func (c *Client) beginAttempt() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.draining {
		c.inFlight.Add(1)
	}
	return !c.draining
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
