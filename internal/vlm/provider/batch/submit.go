package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// A job stays well below the providers' limits, of which the lowest are 200 MB
// and 50,000 requests. Its input is in memory while it is uploaded.
const (
	maxJobBytes = 64 << 20
	maxJobItems = 10_000
)

// submit starts jobs for as many requests as fit under the cap. The lock is held.
func (r *run) submit(ctx context.Context) error {
	if err := r.resume(ctx); err != nil {
		return err
	}
	for len(r.unsent) > 0 {
		j, items, err := r.reserveJob()
		if len(items) == 0 {
			return err
		}
		if err := r.start(ctx, j, items); err != nil {
			for _, hold := range j.holds {
				hold.Release()
			}
			return fmt.Errorf("cannot submit the batch: %w", err)
		}
		r.track(j)
	}
	return nil
}

// resume takes over the jobs on disk that hold any of our requests, and drops
// the requests that need no sending any more.
func (r *run) resume(ctx context.Context) error {
	records, err := readRecords(r.dir)
	if err != nil {
		return err
	}
	for _, rec := range records {
		i := slices.IndexFunc(r.unsent, func(it *item) bool { _, ok := rec.Items[it.key]; return ok })
		if i >= 0 {
			err = r.adopt(ctx, rec, r.unsent[i].target)
		} else if time.Since(rec.Created) > recordLifetime {
			err = rec.remove(r.dir)
		}
		if err != nil {
			return err
		}
	}
	// Another process collected them. One with no line and no answer comes back
	// with the next conversion.
	r.unsent = slices.DeleteFunc(r.unsent, func(it *item) bool {
		entry, ok, newer := r.Store.Get(it.key)
		return it.size == 0 || newer != nil || ok && (entry.Unread || !it.replaces)
	})
	return nil
}

func (r *run) adopt(ctx context.Context, rec *record, target *Target) error {
	target.Announce()
	j := &job{record: rec, target: target, holds: map[cache.Key]*ledger.Hold{}}
	if rec.ID == "" {
		if err := r.find(ctx, j); err != nil {
			return err
		}
		if rec.ID == "" {
			return r.discard(ctx, j)
		}
		if err := rec.save(r.dir); err != nil {
			return err
		}
	}
	for key, worst := range rec.Items {
		j.holds[key] = r.Ledger.ForceReserve(target.Price, vlm.Usage{InputTokens: worst.Input, OutputTokens: worst.Output})
	}
	r.progress.Resumed += len(j.holds)
	r.track(j)
	return nil
}

func (r *run) track(j *job) {
	r.jobs = append(r.jobs, j)
	r.unsent = slices.DeleteFunc(r.unsent, func(it *item) bool { return j.holds[it.key] != nil })
	r.Ledger.Count(func(t *ledger.Totals) { t.Requests += len(j.holds) })
}

// reserveJob reserves the next job's worth of requests. With none and no error, the
// cap has no room until a job ends.
func (r *run) reserveJob() (*job, []*item, error) {
	j := &job{
		record: &record{Version: recordVersion, Label: labelPrefix + rand.Text(), Created: time.Now(), Items: map[cache.Key]tokens{}},
		target: r.unsent[0].target, holds: map[cache.Key]*ledger.Hold{},
	}
	var items []*item
	var size int64
	for _, it := range r.unsent {
		if it.target != j.target {
			continue
		}
		if size += it.size; len(items) == maxJobItems || len(items) > 0 && size > maxJobBytes {
			break
		}
		hold, err := r.Ledger.TryReserve(j.target.Price, it.worst)
		if hold == nil {
			return j, items, err
		}
		items, j.holds[it.key], j.Items[it.key] = append(items, it), hold, tokens{it.worst.InputTokens, it.worst.OutputTokens}
	}
	return j, items, nil
}

func (r *run) start(ctx context.Context, j *job, items []*item) error {
	lines, err := r.lines(items)
	if err != nil {
		return err
	}
	j.target.Announce()
	err = r.call(ctx, func(ctx context.Context) (err error) {
		j.Input, err = j.target.Client.Upload(ctx, j.Label, lines)
		return err
	})
	if err != nil {
		return err
	}
	if err := j.save(r.dir); err != nil {
		return err
	}
	if err := r.create(ctx, j, lines); err != nil {
		return err
	}
	return j.save(r.dir)
}

// create never repeats itself blindly: a call that failed may have made the job.
// Until that is known the record stays, for the next run to check.
func (r *run) create(ctx context.Context, j *job, lines []byte) error {
	for failures := 0; ; failures++ {
		err := r.once(ctx, func(ctx context.Context) (err error) {
			j.ID, err = j.target.Client.Create(ctx, sdk.Submission{Label: j.Label, File: j.Input, Lines: lines})
			return err
		})
		if err == nil {
			return nil
		}
		failure, ok := asTransient(err)
		if !ok {
			return cmp.Or(r.discard(ctx, j), err)
		}
		// The pause also gives a new job the time to be listed.
		if err := sleep(ctx, "retry delay", max(failure.Delay, min(r.RetryDelay<<min(failures, 10), maxPause))); err != nil {
			return err
		}
		if failure.Kind != sdk.RateLimited {
			if err := r.find(ctx, j); err != nil || j.ID != "" {
				return err
			}
		}
		if failures >= r.Retries {
			return err
		}
	}
}

// find sets the job's id, or clears it if the provider has no such job.
func (r *run) find(ctx context.Context, j *job) error {
	records, err := readRecords(r.dir)
	if err != nil {
		return err
	}
	s := sdk.Submission{Label: j.Label, Created: j.Created, Requests: len(j.Items), Exclude: slices.Clone(j.others)}
	for _, other := range records {
		if !other.Unconfirmed {
			s.Exclude = append(s.Exclude, other.ID)
		}
	}
	return r.call(ctx, func(ctx context.Context) error {
		match, err := j.target.Client.Find(ctx, s)
		if err == nil {
			j.ID, j.Unconfirmed = match.ID, match.Unconfirmed
		}
		return err
	})
}

// discard forgets a job, and deletes its files at the provider, as they hold pages.
func (r *run) discard(ctx context.Context, j *job, results ...string) error {
	if err := j.remove(r.dir); err != nil {
		return err
	}
	for _, file := range results {
		r.removeFile(ctx, j.target, file, j.ID)
	}
	if j.Input != "" {
		r.removeFile(ctx, j.target, j.Input, "")
	}
	return nil
}

// removeFile only warns of a failure, as no answer depends on it.
func (r *run) removeFile(ctx context.Context, target *Target, file, id string) {
	err := r.call(ctx, func(ctx context.Context) error { return target.Client.Remove(ctx, file, id) })
	if err != nil && r.Warn != nil {
		r.Warn(fmt.Errorf("cannot delete %s at %s (%w); it holds your pages or their text until it expires there", file, target.Client.Address().Host, err))
	}
}
