package provider

import (
	"cmp"
	"context"

	"vlmocr/vlm"
)

// Client is a [vlm.Client] for one model, with all of its session's decorators.
type Client struct {
	cached *cached
	shared Shared
}

// With returns a client that also uses what the processes of a fleet share.
func (c *Client) With(shared Shared) *Client { return &Client{c.cached, shared} }

// Generate implements [vlm.Client].
func (c *Client) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	s, call := c.cached.session, &call{Shared: c.shared}
	call.Run = cmp.Or(call.Run, s.run)
	if call.Answers == nil && s.store != nil {
		call.Answers = diskAnswers{s.store, s}
	}
	defer call.freeSlot()
	return c.cached.generate(ctx, call, req)
}

// step is one decorator.
type step interface {
	generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error)
}

// call is the state of one request, which every decorator sees. Its attempts never overlap.
type call struct {
	Shared
	// releaseSlot frees the limiter's slot of an answer that is not on disk yet. If the
	// slot were freed at once, a kill could lose that answer and the next request's too.
	releaseSlot func()
}

func (c *call) freeSlot() {
	if c.releaseSlot != nil {
		c.releaseSlot()
		c.releaseSlot = nil
	}
}
