// Package provider makes the clients that a run talks to models through.
//
// Start with [Resolve], [NewSession] and [Session.Client]. A request passes these
// decorators, one file each, outermost first:
//
//	cached    answers from disk, and merges identical requests
//	loaded    renders the images, once
//	retried   repeats what failed, and refuses what is unusable
//	budgeted  reserves the worst case, and records the cost
//	limited   waits for the rate limits and a slot, held until the answer is stored
//	gated     in a fleet, waits for its limits and records its bill
//	timed     sends one attempt, under the timeout
//
// A dry run and a batch replace all that lies below the cache. The subpackages
// hold the machinery: sdk, cache, ledger, ratelimit and batch.
package provider

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"vlmocr/internal/vlm/profiles"
	"vlmocr/internal/vlm/provider/batch"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/ratelimit"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// Totals is a session's bill.
type Totals = ledger.Totals

// Session is what the clients of one run share: the limiter, the ledger, the
// cache and the connections. It is safe to use concurrently.
type Session struct {
	config Config
	// run tells this session's failures from those of earlier ones.
	run       string
	ledger    *ledger.Ledger
	limiter   *ratelimit.Limiter
	store     *cache.Store // nil without a cache
	queue     *batch.Queue // nil without Config.Batch
	inflight  inflight
	breaker   *breaker
	transport *http.Transport
	// announcements holds a *sync.Once for each model and host.
	announcements sync.Map
	// asked holds the keys of a batch run, which makes each request again once
	// its document's jobs have ended.
	asked sync.Map

	warnOnce sync.Once
	warning  error
}

// NewSession checks the settings. It does no I/O.
func NewSession(config Config) (*Session, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	s := &Session{
		config: config, run: rand.Text(), ledger: &ledger.Ledger{}, breaker: newBreaker(config.StopFor),
		limiter: ratelimit.New(config.Concurrency, config.RPM, config.TPM), transport: newTransport(config.Concurrency),
	}
	if config.MaxCost > 0 {
		s.ledger.SetCap(config.MaxCost)
	}
	if config.CacheDir != "" {
		s.store = cache.New(config.CacheDir, config.CacheSize)
	}
	if config.Batch {
		s.queue = batch.NewQueue(batch.Options{
			CacheDir: config.CacheDir, Store: s.store, Ledger: s.ledger, Run: s.run,
			Timeout: config.Timeout, RetryDelay: config.RetryDelay, Retries: config.Retries, Warn: config.Warn,
		})
	}
	return s, nil
}

// newTransport keeps a connection for each slot, where net/http would keep two.
func newTransport(concurrency int) *http.Transport {
	const connectTimeout, idleTimeout = 10 * time.Second, 90 * time.Second
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: concurrency,
		ForceAttemptHTTP2:   true,
	}
}

// model is what the decorators know of the client inside them.
type model struct {
	name, host string
	// origin identifies the endpoint in the cache key.
	origin  string
	profile vlm.Profile
	// keyed holds the profile's settings as they go into the cache key.
	keyed profiles.KeySettings
}

func newModel(name string, profile vlm.Profile) model {
	return model{name: name, profile: profile, keyed: profiles.KeySettingsOf(profile)}
}

func (m model) predict(req vlm.Request) ledger.Estimate {
	return ledger.Predict(m.name, m.profile.Sampling, req)
}

// Client returns a client for one model at an endpoint. It sends nothing.
func (s *Session) Client(ep Endpoint, name string, profile vlm.Profile) (*Client, error) {
	if err := ep.validate(); err != nil {
		return nil, err
	}
	if name == "" {
		return nil, fmt.Errorf("%s has no default model; name one with --model", ep)
	}
	switch tiers := sdk.Lookup(ep.Provider); {
	case s.config.Flex && !tiers.Flex:
		return nil, fmt.Errorf("%s has no flex tier; --flex needs gemini, openai or vertex", ep.Provider)
	case s.config.Batch && !tiers.Batch:
		return nil, fmt.Errorf("batches cannot be sent to %s; --batch needs gemini, openai or anthropic", ep.Provider)
	}
	if err := s.checkPrice(name, profile); err != nil {
		return nil, err
	}
	client, err := sdk.New(sdk.Options{
		Provider: ep.Provider, BaseURL: ep.baseURL(), APIKey: ep.APIKey,
		Model: name, Sampling: profile.Sampling, Flex: s.config.Flex, Transport: s.transport,
		Cloud: ep.Cloud, Retired: profiles.Retired(ep.Provider, name, time.Now()),
	})
	if err != nil {
		return nil, err
	}
	if ep.Guessed && profile.Price != nil && s.config.MaxCost == 0 {
		s.ledger.SetCap(GuessedMaxCost)
	}
	m := newModel(name, profile)
	m.host, m.origin = ep.Host(), ep.Provider+" "+client.Address().Base
	switch {
	case s.config.DryRun:
		return &Client{cached: &cached{s, m, s.estimator(m, s.config.Flex || s.config.Batch)}}, nil
	case s.config.Batch:
		return &Client{cached: &cached{s, m, s.deferrer(m, client)}}, nil
	}
	return &Client{cached: &cached{s, m, s.sender(m, client)}}, nil
}

// Decorate puts the session's decorators around a client of the caller's own.
// name identifies it in the cache. Flex and Batch don't apply to it.
func (s *Session) Decorate(name string, client vlm.Client, profile vlm.Profile) *Client {
	if err := s.checkPrice(name, profile); err != nil {
		s.breaker.tripPermanently(&vlm.StopError{Kind: vlm.StopConfig, Message: err.Error()})
	}
	m := newModel(name, profile)
	if s.config.DryRun {
		return &Client{cached: &cached{s, m, s.estimator(m, false)}}
	}
	return &Client{cached: &cached{s, m, s.sender(m, custom{client})}}
}

func (s *Session) sender(m model, client vlm.Client) step {
	budget := &budgeted{session: s, model: m}
	budget.next = &limited{s, m, &gated{budget, &timed{s, m, client}}}
	return &loaded{s.breaker, &retried{session: s, next: budget}}
}

func (s *Session) checkPrice(name string, profile vlm.Profile) error {
	if s.config.MaxCost > 0 && profile.Price == nil {
		return fmt.Errorf("--max-cost needs the price of %s; give it as --price IN,OUT, in USD for a million tokens", name)
	}
	return nil
}

// announce returns only once the user is told, whichever request comes first.
func (s *Session) announce(m model) {
	if s.config.Announce != nil {
		once, _ := s.announcements.LoadOrStore([2]string{m.name, m.host}, &sync.Once{})
		once.(*sync.Once).Do(func() { s.config.Announce(m.name, m.host) })
	}
}

func (s *Session) cacheFailed(err error) {
	s.warnOnce.Do(func() {
		err = fmt.Errorf("cannot write the cache, so another run would pay again (%w); choose another --cache-dir", err)
		if s.config.Warn != nil {
			s.config.Warn(err)
		} else {
			s.warning = err
		}
	})
}

// Totals returns the bill so far.
func (s *Session) Totals() Totals { return s.ledger.Totals() }

// Close trims the cache to its size limit and closes the connections. Call it once no
// request is running. Its error never means that an answer was lost.
func (s *Session) Close() error {
	s.transport.CloseIdleConnections()
	if s.queue != nil {
		s.queue.Close()
	}
	if s.store != nil {
		if err := s.store.Trim(); err != nil {
			s.cacheFailed(err)
		}
	}
	return s.warning
}
