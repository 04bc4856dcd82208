package provider

import (
	"context"
	"slices"

	"vlmocr/vlm"
)

// loaded renders the images before the request queues, so that rendering overlaps
// with the waits of other requests, and a retry renders nothing.
type loaded struct {
	breaker *breaker
	next    step
}

// loadError is the caller's own failure, which says nothing about the request.
type loadError struct{ error }

func (e loadError) Unwrap() error { return e.error }

func (l *loaded) generate(ctx context.Context, call *call, req vlm.Request) (vlm.Reply, error) {
	if err := l.breaker.err(); err != nil {
		return vlm.Reply{}, err
	}
	req, err := load(ctx, req)
	if err != nil {
		return vlm.Reply{}, err
	}
	return l.next.generate(ctx, call, req)
}

// load returns the request with its images in memory.
func load(ctx context.Context, req vlm.Request) (vlm.Request, error) {
	req.Images = slices.Clone(req.Images)
	for i, image := range req.Images {
		data, mimeType, err := image.Load(ctx)
		if err != nil {
			return req, loadError{err}
		}
		req.Images[i].Load = func(context.Context) ([]byte, string, error) { return data, mimeType, nil }
	}
	return req, nil
}
