package provider

import (
	"context"
	"sync"

	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/vlm"
)

// estimated sits below the cache in a dry run, and records what would be sent.
type estimated struct {
	session *Session
	model   model
	price   *vlm.Price
	// seen holds the keys of the requests that a real run would have cached by now.
	seen sync.Map
}

func (s *Session) estimator(m model, halfPrice bool) step {
	e := &estimated{session: s, model: m, price: m.profile.Price}
	if halfPrice {
		e.price = ledger.Half(e.price)
	}
	return e
}

func (e *estimated) generate(_ context.Context, _ *call, req vlm.Request) (vlm.Reply, error) {
	if key, err := e.model.key(req); err == nil && e.session.store != nil {
		if _, repeated := e.seen.LoadOrStore(key, true); repeated {
			return vlm.Reply{}, vlm.ErrDryRun
		}
	}
	e.session.ledger.AddEstimate(e.price, e.model.predict(req))
	return vlm.Reply{}, vlm.ErrDryRun
}
