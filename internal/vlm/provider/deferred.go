package provider

import (
	"context"
	"fmt"

	"vlmocr/internal/vlm/provider/batch"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// BatchProgress is how far [Session.RunBatch] has come.
type BatchProgress = batch.Progress

// RunBatch sends the deferred requests as batch jobs, waits for them, and puts
// the answers in the cache. A request that an earlier run submitted is waited
// for, not sent again. progress may be nil.
//
// Convert again afterwards, also after a [*vlm.StopError]: each request then gets
// its answer or its error. That may defer new ones, such as the halves of a page
// whose answer was refused, so repeat until no request is deferred.
func (s *Session) RunBatch(ctx context.Context, progress func(BatchProgress)) (BatchProgress, error) {
	if s.queue == nil {
		return BatchProgress{}, nil
	}
	if err := s.breaker.err(); err != nil {
		return BatchProgress{}, err
	}
	result, err := s.queue.Run(ctx, progress)
	s.breaker.tripOn(err)
	return result, err
}

// PendingBatches describes the jobs in a cache folder that no run has collected,
// or is empty.
func PendingBatches(cacheDir string) string {
	jobs, requests, err := batch.Pending(cacheDir)
	switch {
	case err != nil:
		return err.Error()
	case jobs == 0:
		return ""
	}
	return fmt.Sprintf("batch jobs are not collected yet (jobs: %d, requests: %d); run their command again, with --batch", jobs, requests)
}

// deferred sits below the cache in a batch run, and queues what would be sent.
type deferred struct {
	session *Session
	model   model
	target  *batch.Target
}

func (s *Session) deferrer(m model, client *sdk.Client) step {
	target := &batch.Target{Client: client, Price: ledger.Half(m.profile.Price), Announce: func() { s.announce(m) }}
	return &deferred{s, m, target}
}

func (d *deferred) generate(ctx context.Context, _ *call, req vlm.Request) (vlm.Reply, error) {
	s := d.session
	key, err := d.model.key(req)
	if err != nil {
		return vlm.Reply{}, fmt.Errorf("cannot add the request to a batch: %w", err)
	}
	if err := s.queue.Failure(key); err != nil {
		return vlm.Reply{}, err
	}
	if err := s.breaker.err(); err != nil {
		return vlm.Reply{}, err
	}
	err = s.queue.Add(d.target, key, d.model.predict(req).Worst, func() ([]byte, error) {
		req, err := load(ctx, req)
		if err != nil {
			return nil, err
		}
		line, err := d.target.Client.BatchLine(ctx, string(key), req)
		s.breaker.tripOn(err)
		return line, err
	})
	if err != nil {
		return vlm.Reply{}, err
	}
	return vlm.Reply{}, vlm.ErrDeferred
}
