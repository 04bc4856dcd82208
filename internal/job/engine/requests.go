package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/vlm"
)

// requests says what became of one page's requests.
type requests struct{ made, deferred atomic.Bool }

// pageModels are the run's models as one page's stages use them. Any may be nil.
type pageModels struct{ main, simple, fallback *vlm.Model }

func (m models) forPage(shared provider.Shared, r *requests) pageModels {
	bind := func(m *model) *vlm.Model {
		if m == nil {
			return nil
		}
		return &vlm.Model{Name: m.name, Profile: m.profile, Client: requestTracker{m.client.With(shared), r}}
	}
	return pageModels{bind(m.main), bind(m.simple), bind(m.fallback)}
}

// requestTracker notes what becomes of each request.
type requestTracker struct {
	client   vlm.Client
	requests *requests
}

func (t requestTracker) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	reply, err := t.client.Generate(ctx, req)
	if !errors.Is(err, transcribe.ErrBlank) {
		t.requests.made.Store(true)
	}
	if errors.Is(err, vlm.ErrDeferred) {
		t.requests.deferred.Store(true)
	}
	return reply, err
}
