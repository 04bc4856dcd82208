package vlm

import "errors"

// These say that a request was not sent, and that nothing went wrong: asking
// again in another way, or asking another model, would only add to the bill.
var (
	// ErrDryRun says that the request was recorded as an estimate.
	ErrDryRun = errors.New("not sent in a dry run")
	// ErrDeferred says that the request waits for a batch. Once that is
	// collected, the same request is answered from the cache.
	ErrDeferred = errors.New("waiting for a batch")
)

// StopKind says why no further request can succeed.
type StopKind int

// The kinds of stop.
const (
	// StopConfig is a bad key, an unknown model or the like: the user must
	// change something.
	StopConfig StopKind = iota + 1
	// StopQuota is a provider's quota or credit running out.
	StopQuota
	// StopBudget is the run's own cost cap.
	StopBudget
)

// StopError ends the whole run. Its message gives the cause and the remedy.
type StopError struct {
	Kind    StopKind
	Message string
}

func (e *StopError) Error() string { return e.Message }

// RefusedError says that the model answered, and that no answer could be used.
type RefusedError struct {
	// Reply is the last one. It may hold part of an answer.
	Reply Reply
	// Reason is short and in lower case, such as "the answer was cut off".
	Reason string
	// Stale says that Reply comes from the cache, and passed the check when it was stored.
	// It is paid for, so nothing should be sent in its place unless the user asks.
	Stale bool
}

func (e *RefusedError) Error() string { return e.Reason }

// PermanentError is returned by a [Client] for a request that would fail again, such as
// one that is too large. The request is not retried, and the cache remembers the failure.
// Any other error is taken to be temporary.
type PermanentError struct{ Err error }

func (e *PermanentError) Error() string { return e.Err.Error() }

func (e *PermanentError) Unwrap() error { return e.Err }
