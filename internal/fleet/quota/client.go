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

// retryDelay is the pause before a request to the book is sent again.
const retryDelay = time.Second

// Exchanger takes a request to the book.
type Exchanger func(context.Context, Request) (Response, error)

// refusal is the book's own error, which sending again won't mend.
type refusal string

func (r refusal) Error() string { return string(r) }

// Client is one worker's line to the book. It has one request under way at a time, and
// what comes up meanwhile goes together in the next, so the busier a worker is, the
// more attempts each exchange serves. While the book can't be reached, nothing is sent.
type Client struct {
	ctx      context.Context
	exchange Exchanger
	warn     func(error)

	mu sync.Mutex
	// next is being filled, and last is the latest round, sent or not.
	next, last *round
	draining   bool
	inFlight   sync.WaitGroup
}

type round struct {
	Request
	// done is closed once response and err are set.
	done     chan struct{}
	response Response
	err      error
}

// NewClient returns a client that works until ctx ends.
func NewClient(ctx context.Context, exchange Exchanger, warn func(error)) *Client {
	idle := &round{done: make(chan struct{})}
	close(idle.done)
	return &Client{ctx: ctx, exchange: exchange, warn: warn, last: idle}
}

// add puts something into the next request.
func (c *Client) add(fill func(*Request)) *round {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = &round{Request: Request{Version: version, ID: rand.Text()}, done: make(chan struct{})}
		go c.send(c.next, c.last.done)
		c.last = c.next
	}
	fill(&c.next.Request)
	return c.next
}

func (c *Client) send(r *round, turn <-chan struct{}) {
	defer close(r.done)
	<-turn
	c.mu.Lock()
	c.next = nil
	c.mu.Unlock()
	for {
		r.response, r.err = c.exchange(c.ctx, r.Request)
		if _, refused := errors.AsType[refusal](r.err); refused {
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

func (c *Client) book(bill Bill) { c.add(func(r *Request) { r.Bills = append(r.Bills, bill) }) }

// Flush waits until the book has all the bills so far.
func (c *Client) Flush(ctx context.Context) error {
	c.mu.Lock()
	last := c.last
	c.mu.Unlock()
	return await(ctx, last.done)
}

// Close ends a job's account. What is still held then is booked at its worst case.
func (c *Client) Close(ctx context.Context, job string) (Account, error) {
	resp, err := c.exchange(ctx, Request{Version: version, ID: rand.Text(), Close: job})
	return resp.Account, err
}

// Drain lets no more attempts through, and waits for those in flight, which are paid for.
func (c *Client) Drain(ctx context.Context) error {
	c.mu.Lock()
	c.draining = true
	c.mu.Unlock()
	landed := make(chan struct{})
	go func() {
		c.inFlight.Wait()
		close(landed)
	}()
	return await(ctx, landed)
}

// Gate admits one job's attempts, at so many requests and tokens a minute for the whole fleet.
func (c *Client) Gate(job string, rpm, tpm int) provider.Gate {
	return gate{c, Ask{Job: job, RPM: rpm, TPM: tpm}}
}

type gate struct {
	*Client
	terms Ask
}

func (g gate) Admit(ctx context.Context, attempt provider.Attempt) (func(provider.Bill), error) {
	ask := g.terms
	ask.Ticket, ask.Tokens, ask.Timeout = rand.Text(), attempt.Tokens, attempt.Timeout
	ask.Worst, ask.Unpriced = Dollars(attempt.WorstCost), !attempt.Priced
	if attempt.MaxCost > 0 {
		ask.Cap = max(1, Dollars(attempt.MaxCost))
	}
	err := g.awaitLeave(ctx, ask)
	if err == nil && g.takeOff() {
		return func(b provider.Bill) {
			g.book(Bill{
				Ticket: ask.Ticket, Unanswered: b.Unanswered, Cost: Dollars(b.Cost),
				Input: b.Usage.InputTokens, Output: b.Usage.OutputTokens, Thinking: b.Usage.ThinkingTokens,
			})
			g.inFlight.Done()
		}, nil
	}
	g.book(Bill{Ticket: ask.Ticket, Unsent: true})
	if err == nil {
		err = await(ctx, nil) // any other error would cost the page, which another worker can read
	}
	return nil, err
}

func (c *Client) awaitLeave(ctx context.Context, ask Ask) error {
	for {
		var i int
		r := c.add(func(r *Request) { i, r.Asks = len(r.Asks), append(r.Asks, ask) })
		if err := await(ctx, r.done); err != nil {
			return err
		} else if r.err != nil {
			return r.err
		}
		answer := r.response.Answers[i]
		if answer.Stop != nil {
			return answer.Stop
		}
		if err := sleep(ctx, answer.Wait); err != nil || !answer.Again {
			return err
		}
	}
}

func (c *Client) takeOff() bool {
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
