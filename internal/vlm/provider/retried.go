package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

const (
	// maxBackoff keeps a long series of retries from sleeping through a recovery.
	maxBackoff = 30 * time.Second
	// throttleRetries come on top of the user's for a 429, which costs nothing.
	// With them the pauses add up to more than the minute that limits count by.
	throttleRetries = 6
	// maxGrownTokens is an output limit that current models all accept.
	maxGrownTokens = 32768
)

// retried repeats attempts that failed, and lets only whole, checked answers out.
type retried struct {
	session *Session
	next    step
	// answers counts the replies to all requests: while it grows, a 429 is only a queue.
	answers atomic.Int64
	// down says that a request spent its retries and never got a connection.
	// Until one does, each request gets one attempt, so a long run fails fast.
	down atomic.Bool
}

// generate asks twice at most for an answer, as each is paid for, and the caller
// has better remedies than a third.
func (r *retried) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	reply, err := r.ask(ctx, call, req, false)
	refused, ok := errors.AsType[*vlm.RefusedError](err)
	if !ok || refused.Reply.Finish == vlm.FinishBlocked || r.session.config.Retries == 0 {
		return reply, err
	}
	if refused.Reply.Finish == vlm.FinishLength && !endsInLoop(refused.Reply.Text) {
		req.MaxOutputTokens = max(req.MaxOutputTokens, min(2*req.MaxOutputTokens, maxGrownTokens))
	}
	call.freeSlot()
	reply, err = r.ask(ctx, call, req, true)
	if sdk.IsKind(err, sdk.Rejected) {
		// The larger limit doesn't fit the model, and the first failure is the true one.
		return vlm.Reply{}, refused
	}
	return reply, err
}

// ask gets one answer, and judges it.
func (r *retried) ask(ctx context.Context, call *call, req vlm.Request, again bool) (vlm.Reply, error) {
	reply, err := r.persist(ctx, call, req, again)
	if err != nil {
		return vlm.Reply{}, err
	}
	if reason := judge(req, reply); reason != "" {
		r.session.ledger.Count(func(t *Totals) { t.Refused++ })
		if reply.Finish == vlm.FinishStop { // so it was the check that refused
			if stop, ok := errors.AsType[*vlm.StopError](req.Check(reply)); ok {
				r.session.halt.on(stop)
				return vlm.Reply{}, stop
			}
		}
		return vlm.Reply{}, &vlm.RefusedError{Reply: reply, Reason: reason}
	}
	return reply, nil
}

// judge says why a reply can't be used, or returns "".
func judge(req vlm.Request, reply vlm.Reply) (reason string) {
	detail := strings.ToLower(cmp.Or(reply.Detail, "no reason given"))
	switch reply.Finish {
	case vlm.FinishStop:
		if req.Check != nil {
			if err := req.Check(reply); err != nil {
				return cmp.Or(err.Error(), "the answer failed its check")
			}
		}
		return ""
	case vlm.FinishLength:
		return "the answer was cut off"
	case vlm.FinishBlocked:
		return fmt.Sprintf("the provider blocked the answer (%s)", detail)
	}
	return fmt.Sprintf("the model stopped early (%s)", detail)
}

// endsInLoop spots a model that would fill any limit, and so isn't given a larger one.
func endsInLoop(text string) bool {
	// Longer than any run that a real page repeats so often.
	const tail, repeats = 200, 4
	return len(text) >= tail && strings.Count(text, text[len(text)-tail:]) >= repeats
}

// persist sends the request until the model replies.
func (r *retried) persist(ctx context.Context, call *call, req vlm.Request, again bool) (vlm.Reply, error) {
	s := r.session
	failures, throttles, answers := 0, 0, r.answers.Load()
	for {
		reply, err := r.next.generate(ctx, call, req)
		if _, unsent := errors.AsType[unsentError](err); again && !unsent {
			s.ledger.Count(func(t *Totals) { t.Retries++ })
		}
		if err == nil {
			r.answers.Add(1)
			r.down.Store(false)
			return reply, nil
		}
		if ctx.Err() != nil {
			return reply, context.Cause(ctx)
		}
		if stop, ok := errors.AsType[*vlm.StopError](err); ok {
			return reply, stop
		}
		failure, ok := errors.AsType[*sdk.Error](err)
		if !ok {
			failure = &sdk.Error{Kind: sdk.Transient} // From a client that isn't ours.
		}
		switch failure.Kind {
		case sdk.Rejected:
			return reply, err
		case sdk.RateLimited:
			if now := r.answers.Load(); now != answers {
				answers, throttles = now, 0
			}
			if throttles++; s.config.Retries == 0 || throttles > s.config.Retries+throttleRetries {
				return reply, r.giveUp(failure)
			}
		default:
			unreachable := failure.Kind == sdk.Unreachable
			if failures++; failures > s.config.Retries || unreachable && r.down.Load() {
				r.down.Store(unreachable)
				return reply, err
			}
		}
		if err := r.pause(ctx, cmp.Or(failure.Delay, r.backoff(failures+throttles))); err != nil {
			return reply, err
		}
		again = true
	}
}

// giveUp stops the run, as a server that lets nothing through would fail every page.
func (r *retried) giveUp(failure *sdk.Error) error {
	stop := &vlm.StopError{Kind: vlm.StopQuota, Message: fmt.Sprintf(
		"the rate limit lets no request through (%s); run the same command again later, or with a lower --rpm or --tpm", failure)}
	r.session.halt.on(stop)
	return stop
}

// backoff doubles with each failure, with jitter so that requests don't return together.
func (r *retried) backoff(failures int) time.Duration {
	delay := r.session.config.RetryDelay
	for i := 1; i < failures && delay < maxBackoff; i++ {
		delay = min(2*delay, maxBackoff)
	}
	return delay + rand.N(delay/2+1)
}

func (r *retried) pause(ctx context.Context, delay time.Duration) error {
	defer profiling.Wait(ctx, "retry delay")()
	ctx, done := r.session.halt.watch(ctx)
	defer done()
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
