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

// list writes the input's files out in batches, so that no history has to hold them.
// It also finds what is wrong with the set-up, before any file is queued.
func (m *machine) list(ctx context.Context, job jobRef) (listing, error) {
	defer beat(ctx)()
	s, leave, err := m.enter(ctx, job)
	defer leave()
	if _, stop := errors.AsType[*vlm.StopError](err); stop || errors.Is(err, errLost) {
		return listing{}, temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
	} else if err != nil {
		return listing{}, err
	}
	if err := s.output.Clear(ctx, jobsFolder, job.Run); err != nil {
		return listing{}, err
	}
	files := batcher{place: s.output, size: m.batchFiles, key: job.filesKey}
	skipped := batcher{place: s.output, size: m.batchFiles, key: job.skippedKey}
	for file, err := range s.input.Walk(ctx, job.Output) {
		f, to := listed{Key: rawText(file.Path), Name: rawText(file.Name)}, &files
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
	return listing{files.count, m.batchFiles}, errors.Join(files.end(ctx), skipped.end(ctx))
}

// batcher stores a list as numbered batches. An empty one ends it, as an earlier
// attempt may have left more.
type batcher struct {
	place          storage.Place
	key            func(n int) string
	size           int
	count, batches int
	open           []listed
}

func (b *batcher) add(ctx context.Context, file listed) error {
	b.count++
	if b.open = append(b.open, file); len(b.open) < b.size {
		return nil
	}
	return b.flush(ctx)
}

func (b *batcher) flush(ctx context.Context) error {
	batch, key := b.open, b.key(b.batches)
	b.open, b.batches = nil, b.batches+1
	return store(ctx, b.place, key, batch)
}

func (b *batcher) end(ctx context.Context) error {
	if len(b.open) > 0 {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	return b.flush(ctx)
}

// inOutput is for work that needs only the output, whatever else is wrong with this worker.
func (m *machine) inOutput(ctx context.Context, job jobRef, work func(storage.Place) error) error {
	p, err := storage.Open(ctx, m.Buckets, job.Output)
	if err != nil {
		return err
	}
	defer p.Close()
	return work(p)
}

func (m *machine) noteBatch(ctx context.Context, job jobRef, batch int, outcomes []outcome) error {
	return m.inOutput(ctx, job, func(p storage.Place) error { return store(ctx, p, job.outcomesKey(batch), outcomes) })
}

func (m *machine) end(ctx context.Context, job jobRef, total effort, took time.Duration) error {
	account, err := m.meter.Close(ctx, job.Run)
	if err != nil {
		return err
	}
	e := ending{Stop: total.Stop, Usage: usageOf(account, total), Took: took}
	s, leave, err := m.enter(ctx, job)
	if err == nil {
		e.Model = s.engine.ModelName()
	}
	leave()
	m.retire(s)
	return m.inOutput(ctx, job, func(p storage.Place) error { return store(ctx, p, job.endingKey(), e) })
}
