package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// cached serves stored answers and stored permanent failures.
type cached struct {
	session *Session
	model   model
	next    step
}

var errNoID = errors.New("an image without an id cannot be cached")

// key covers everything that affects an answer. The tier and the price don't, so an
// answer bought in a batch serves a plain run.
func (m model) key(req vlm.Request) (cache.Key, error) {
	limit := req.MaxOutputTokens
	if limit == m.profile.MaxOutputTokens {
		limit = m.keyed.MaxOutputTokens
	}
	parts := []any{m.origin, m.name, m.keyed.Sampling, req.System, req.Prompt, limit}
	for _, image := range req.Images {
		if image.ID == "" {
			return "", errNoID
		}
		parts = append(parts, image.ID, image.Width, image.Height)
	}
	return cache.KeyOf(parts...)
}

func (c *cached) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	req.MaxOutputTokens = cmp.Or(max(0, req.MaxOutputTokens), defaultMaxOutputTokens)
	key, err := c.model.key(req)
	if errors.Is(err, errNoID) {
		return c.next.generate(ctx, call, req)
	} else if err != nil {
		return vlm.Reply{}, &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
			"the sampling fields of %s cannot be sent (%v); change its profile", c.model.name, err)}
	}
	r := cacheAccess{c.session, call.Shared}
	repeated := false
	if c.session.config.Batch {
		_, repeated = c.session.asked.LoadOrStore(key, true)
	}
	shared, finish, err := c.session.inflight.join(ctx, key, func(e cache.Entry) bool { return refusalReason(req, e.Reply()) == "" || failed(e) })
	if err != nil {
		return vlm.Reply{}, err
	}
	if shared != nil {
		return r.replay(req, *shared, repeated)
	}
	var result *cache.Entry
	defer func() { finish(result) }()
	if entry, ok, err := r.lookup(key, req); err != nil {
		return vlm.Reply{}, err
	} else if ok {
		return r.replay(req, entry, repeated)
	}
	if entry, ok := c.earlierAnswer(r, req); ok {
		return r.replay(req, entry, repeated)
	}
	reply, err := c.next.generate(ctx, call, req)
	if result = r.entryFor(reply, err); result != nil {
		r.put(key, *result)
	}
	return reply, err
}

// earlierAnswer finds an answer to the request's earlier form. A failure doesn't count,
// as it may be why the request changed.
func (c *cached) earlierAnswer(r cacheAccess, req vlm.Request) (cache.Entry, bool) {
	if req.Earlier == nil {
		return cache.Entry{}, false
	}
	key, err := c.model.key(*req.Earlier)
	if err != nil {
		return cache.Entry{}, false
	}
	entry, ok, _ := r.lookup(key, req) // an entry that can't be read is a miss
	return entry, ok && !failed(entry)
}

// cacheAccess is one request's view of the cache.
type cacheAccess struct {
	session *Session
	Shared
}

type diskAnswers struct {
	*cache.Store
	session *Session
}

func (f diskAnswers) Put(key cache.Key, entry cache.Entry) {
	if err := f.Store.Put(key, entry); err != nil {
		f.session.cacheFailed(err)
	}
}

func failed(e cache.Entry) bool { return e.Refused != "" || e.Rejected != "" }

// lookup finds an entry that makes sending unnecessary.
func (r cacheAccess) lookup(key cache.Key, req vlm.Request) (cache.Entry, bool, error) {
	s := r.session
	if r.Answers == nil {
		return cache.Entry{}, false, nil
	}
	entry, ok, err := r.Answers.Get(key)
	if errors.Is(err, cache.ErrNewer) {
		err = &vlm.StopError{Kind: vlm.StopConfig, Message: "the cache has answers from a newer vlmocr; upgrade, or pay for them again with another --cache-dir"}
	}
	if !ok || sdk.BlamesServerSetup(entry.Rejected) {
		return entry, false, err
	}
	reason := refusalReason(req, entry.Reply())
	switch {
	case entry.Unread:
		// A batch's answer is validated on first use.
		entry.Unread, entry.Refused, entry.Run = false, reason, r.Run
		if reason != "" {
			s.ledger.Count(func(t *Totals) { t.Refused++ })
		}
		r.put(key, entry)
	case reason != "" && s.config.Force && entry.Run != r.Run:
		return entry, false, nil
	case !s.config.DryRun:
		r.Answers.Touch(key)
	}
	return entry, true, nil
}

// replay returns the stored outcome. An answer that an older check
// refused is good if it passes now, and one that it accepted is stale if it fails.
// A repeated request was counted the first time.
func (r cacheAccess) replay(req vlm.Request, entry cache.Entry, repeated bool) (vlm.Reply, error) {
	s := r.session
	count := s.ledger.Count
	if repeated {
		count = func(func(*Totals)) {}
	}
	reason := refusalReason(req, entry.Reply())
	if reason == "" {
		count(func(t *Totals) { t.CacheHits++ })
		return entry.Reply(), nil
	}
	if entry.Run != r.Run {
		count(func(t *Totals) { t.Remembered++ })
	}
	if !failed(entry) {
		return vlm.Reply{}, &vlm.RefusedError{Reply: entry.Reply(), Reason: reason, Stale: true}
	}
	if entry.Rejected != "" {
		return vlm.Reply{}, &sdk.Error{Kind: sdk.Rejected, Message: entry.Rejected}
	}
	return vlm.Reply{}, &vlm.RefusedError{Reply: entry.Reply(), Reason: entry.Refused}
}

// entryFor returns nil for an outcome that another try might change.
func (r cacheAccess) entryFor(reply vlm.Reply, err error) *cache.Entry {
	if err == nil {
		return new(cache.EntryOf(reply))
	}
	if _, ok := errors.AsType[loadError](err); ok {
		return nil
	}
	if refused, ok := errors.AsType[*vlm.RefusedError](err); ok {
		entry := cache.EntryOf(refused.Reply)
		entry.Refused, entry.Run = refused.Reason, r.Run
		return &entry
	}
	if sdk.IsKind(err, sdk.Rejected) {
		return &cache.Entry{Rejected: err.Error(), Run: r.Run}
	}
	return nil
}

func (r cacheAccess) put(key cache.Key, entry cache.Entry) {
	if r.Answers != nil && !r.session.config.DryRun {
		r.Answers.Put(key, entry)
	}
}
