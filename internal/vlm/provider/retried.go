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

	"vlmocr/internal/text/repetition"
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

// retried repeats attempts that failed, and returns only complete, validated answers.
type retried struct {
	session *Session
	next    step
	// answers counts the replies to all requests: while it grows, a 429 only means waiting.
	answers atomic.Int64
	// down says that a request used up its retries and never got a connection.
	// Until one does, each request gets one attempt, so a long run fails fast.
	down atomic.Bool
}

// generate pays for two answers at most: the caller has better fallbacks than a third.
func (r *retried) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	reply, err := r.sendAndValidate(ctx, call, req, false)
	refused, ok := errors.AsType[*vlm.RefusedError](err)
	if !ok || refused.Reply.Finish == vlm.FinishBlocked || r.session.config.Retries == 0 {
		return reply, err
	}
	// A model in a loop would fill any limit, so it does not get a larger one.
	if _, loops := repetition.AtEnd(refused.Reply.Text); refused.Reply.Finish == vlm.FinishLength && !loops {
		req.MaxOutputTokens = max(req.MaxOutputTokens, min(2*req.MaxOutputTokens, maxGrownTokens))
	}
	call.freeSlot()
	reply, err = r.sendAndValidate(ctx, call, req, true)
	if sdk.IsKind(err, sdk.Rejected) {
		// The larger limit doesn't fit the model, and the first failure is the true one.
		return vlm.Reply{}, refused
	}
	return reply, err
}

// sendAndValidate gets one answer and validates it.
func (r *retried) sendAndValidate(ctx context.Context, call *call, req vlm.Request, isRetry bool) (vlm.Reply, error) {
	reply, err := r.sendWithRetries(ctx, call, req, isRetry)
	if err != nil {
		return vlm.Reply{}, err
	}
	if reason := refusalReason(req, reply); reason != "" {
		r.session.ledger.Count(func(t *Totals) { t.Refused++ })
		if reply.Finish == vlm.FinishStop { // so it was the check that refused
			if stop, ok := errors.AsType[*vlm.StopError](req.Check(reply)); ok {
				r.session.breaker.tripOn(stop)
				return vlm.Reply{}, stop
			}
		}
		return vlm.Reply{}, &vlm.RefusedError{Reply: reply, Reason: reason}
	}
	return reply, nil
}

// refusalReason says why a reply can't be used, or returns "".
func refusalReason(req vlm.Request, reply vlm.Reply) (reason string) {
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

// sendWithRetries sends the request until the model replies.
func (r *retried) sendWithRetries(ctx context.Context, call *call, req vlm.Request, isRetry bool) (vlm.Reply, error) {
	s := r.session
	failures, throttles, answers := 0, 0, r.answers.Load()
	for {
		reply, err := r.next.generate(ctx, call, req)
		if _, unsent := errors.AsType[unsentError](err); isRetry && !unsent {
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
				return reply, r.stopRun(failure)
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
		isRetry = true
	}
}

// stopRun stops the run, as a server that lets nothing through would fail every page.
func (r *retried) stopRun(failure *sdk.Error) error {
	stop := &vlm.StopError{Kind: vlm.StopQuota, Message: fmt.Sprintf(
		"the provider's rate limit is rejecting every request (%s); run the same command again later, or with a lower --rpm or --tpm", failure)}
	r.session.breaker.tripOn(stop)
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
	ctx, done := r.session.breaker.watch(ctx)
	defer done()
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
