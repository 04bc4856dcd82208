package provider

import (
	"cmp"
	"errors"
	"math"
	"time"
)

// The defaults.
const (
	// DefaultConcurrency is within the lowest paid tiers' rate limits.
	DefaultConcurrency = 8
	// DefaultRetries outlasts an outage of several seconds.
	DefaultRetries = 4
	// DefaultTimeout lets a slow local model finish a dense page.
	DefaultTimeout = 5 * time.Minute
	// DefaultFlexTimeout is the longest that the flex tier is said to take.
	DefaultFlexTimeout = 15 * time.Minute
	// DefaultCacheSize holds some 200,000 pages.
	DefaultCacheSize = 1 << 30
	// GuessedMaxCost, in US dollars, guards a user who didn't ask for a provider.
	GuessedMaxCost = 5.0

	defaultRetryDelay = 500 * time.Millisecond
	// defaultMaxOutputTokens is for a request that sets none: without a bound
	// there is no worst case.
	defaultMaxOutputTokens = 8192
)

// Config holds a session's settings. Zero means the default, unless a field says otherwise.
type Config struct {
	// NeedsGate refuses to send a request whose client has no [Gate].
	NeedsGate bool

	// Concurrency bounds the requests in flight.
	Concurrency int
	// RPM and TPM bound the requests and the tokens of any minute. Zero is no limit.
	RPM, TPM int
	// Timeout bounds one attempt.
	Timeout time.Duration
	// Retries is how often a failed request is sent again. Zero is never: see
	// [DefaultRetries].
	Retries int
	// RetryDelay is the first pause when the server names none. It doubles each time.
	RetryDelay time.Duration
	// StopFor is how long nothing is sent after a provider has caused a stop. Zero is forever.
	StopFor time.Duration

	// MaxCost is the hard cap in US dollars. Zero is no cap, or [GuessedMaxCost]
	// once a guessed endpoint with a known price is in use.
	MaxCost float64
	// DryRun answers from the cache only. Any other request is recorded as an
	// estimate, and returns [vlm.ErrDryRun].
	DryRun bool
	// Flex asks for the slow tier that costs half.
	Flex bool
	// Batch makes uncached requests return [vlm.ErrDeferred], and leaves them to
	// [Session.RunBatch].
	Batch bool

	// CacheDir is the cache's folder. Empty is no cache.
	CacheDir string
	// CacheSize is its limit in bytes. Negative is no limit.
	CacheSize int64
	// Force sends again the requests that failed permanently in an earlier run.
	// Good answers still come from the cache.
	Force bool

	// Announce is called once for each model, before its first request is sent.
	// The host is empty for a client given to [Session.Decorate].
	Announce func(model, host string)
	// Warn is told of a batch file that can't be deleted, and, once, that the cache
	// can't be written. Without it, [Session.Close] returns the latter error.
	Warn func(error)
}

func (c Config) validate() error {
	switch {
	case c.Concurrency < 0, c.RPM < 0, c.TPM < 0:
		return errors.New("--concurrency, --rpm and --tpm cannot be negative")
	case c.Timeout < 0, c.Retries < 0, c.RetryDelay < 0:
		return errors.New("--timeout and --retries cannot be negative")
	case c.MaxCost < 0, math.IsNaN(c.MaxCost):
		return errors.New("--max-cost must be a positive number of US dollars")
	case c.Batch && c.Flex:
		return errors.New("--batch and --flex cannot be combined; either one halves the price")
	case c.Batch && c.CacheDir == "":
		return errors.New("--batch collects its answers into the cache; leave out --no-cache")
	}
	return nil
}

func (c Config) withDefaults() Config {
	if c.Flex {
		c.Timeout = cmp.Or(c.Timeout, DefaultFlexTimeout)
	}
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.Concurrency = cmp.Or(c.Concurrency, DefaultConcurrency)
	c.RetryDelay = cmp.Or(c.RetryDelay, defaultRetryDelay)
	c.CacheSize = cmp.Or(c.CacheSize, DefaultCacheSize)
	return c
}
