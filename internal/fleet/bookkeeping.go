package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"

	"vlmocr/internal/fleet/storage"
	"vlmocr/vlm"
)

// list stores the input's file list in batches, so that no history has to contain it. It also
// detects configuration errors before any file is queued.
func (w *fleetWorker) list(ctx context.Context, job jobRef) (listing, error) {
	defer startHeartbeat(ctx)()
	s, release, err := w.acquireSession(ctx, job)
	defer release()
	if _, stop := errors.AsType[*vlm.StopError](err); stop || errors.Is(err, errStateMissing) {
		return listing{}, temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
	} else if err != nil {
		return listing{}, err
	}
	if err := s.output.Clear(ctx, jobsFolder, job.Run); err != nil {
		return listing{}, err
	}
	files := batcher{store: s.output, size: w.batchFiles, key: job.filesKey}
	skipped := batcher{store: s.output, size: w.batchFiles, key: job.skippedKey}
	for file, err := range s.input.Walk(ctx, job.Output) {
		f, to := listedFile{Key: rawName(file.Path), Name: rawName(file.Name)}, &files
		if file.Err != nil {
			f.Error = file.Err.Error()
		} else if file.Skipped {
			to = &skipped
		}
		if err == nil {
			err = to.add(ctx, f)
		}
		if err != nil {
			return listing{}, fmt.Errorf("cannot list the input: %w", err)
		}
	}
	return listing{files.count, w.batchFiles}, errors.Join(files.end(ctx), skipped.end(ctx))
}

// batcher stores a list as numbered batches. An empty batch marks the end, because an earlier
// attempt may have left further batches.
type batcher struct {
	store          storage.Store
	key            func(n int) string
	size           int
	count, batches int
	pending        []listedFile
}

func (b *batcher) add(ctx context.Context, file listedFile) error {
	b.count++
	if b.pending = append(b.pending, file); len(b.pending) < b.size {
		return nil
	}
	return b.flush(ctx)
}

func (b *batcher) flush(ctx context.Context) error {
	batch, key := b.pending, b.key(b.batches)
	b.pending, b.batches = nil, b.batches+1
	return save(ctx, b.store, key, batch)
}

func (b *batcher) end(ctx context.Context) error {
	if len(b.pending) > 0 {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	return b.flush(ctx)
}

// withOutput opens only the output, so that work can run even if this worker can't open the job's session.
func (w *fleetWorker) withOutput(ctx context.Context, job jobRef, work func(storage.Store) error) error {
	p, err := storage.Open(ctx, w.Buckets, job.Output)
	if err != nil {
		return err
	}
	defer p.Close()
	return work(p)
}

func (w *fleetWorker) saveOutcomes(ctx context.Context, job jobRef, batch int, outcomes []outcome) error {
	return w.withOutput(ctx, job, func(p storage.Store) error { return save(ctx, p, job.outcomesKey(batch), outcomes) })
}

func (w *fleetWorker) endJob(ctx context.Context, job jobRef, total usageDelta, took time.Duration) error {
	account, err := w.quota.Close(ctx, job.Run)
	if err != nil {
		return err
	}
	result := jobResult{Stop: total.Stop, Usage: totalUsage(account, total), Took: took}
	s, release, err := w.acquireSession(ctx, job)
	if err == nil {
		result.Model = s.engine.ModelName()
	}
	release()
	w.closeIfUnused(s)
	return w.withOutput(ctx, job, func(p storage.Store) error { return save(ctx, p, job.resultKey(), result) })
}
