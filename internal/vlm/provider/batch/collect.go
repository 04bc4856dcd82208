package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// maxFailedPolls lets a wait of hours outlast some minutes without a network.
const maxFailedPolls = 15

// check collects a job if it has ended.
func (r *run) check(ctx context.Context, j *job) error {
	var state sdk.Job
	err := r.once(ctx, func(ctx context.Context) (err error) {
		state, err = j.target.Client.Poll(ctx, j.ID)
		return err
	})
	if errors.Is(err, sdk.ErrGone) {
		state, err = sdk.Job{Ended: true, Failure: err.Error()}, nil
	}
	if err == nil && state.Ended {
		err = r.locked(ctx, func() error { return r.collect(ctx, j, state) })
	}
	if err == nil {
		j.failedPolls = 0
		return nil
	}
	if _, ok := asTransient(err); ok && j.failedPolls < maxFailedPolls {
		j.failedPolls++
		return nil
	}
	if isStop(err) {
		return err
	}
	return fmt.Errorf("cannot collect the batch: %w; run the same command again to resume", err)
}

// collect puts a job's answers in the cache, and only then deletes its record.
func (r *run) collect(ctx context.Context, j *job, state sdk.Job) error {
	if _, err := os.Stat(j.path(r.dir)); errors.Is(err, fs.ErrNotExist) {
		// Another process has collected it, and has it on its bill.
		for _, hold := range j.holds {
			hold.Release()
		}
		r.untrack(j)
		return nil
	}
	results := map[cache.Key]sdk.Result{}
	lost := state.Failure == sdk.ErrGone.Error()
	for _, file := range state.Files {
		err := r.call(ctx, func(ctx context.Context) error {
			found, err := j.target.Client.Results(ctx, file, len(j.Items))
			for _, result := range found {
				results[cache.Key(result.Key)] = result
			}
			return err
		})
		if errors.Is(err, sdk.ErrGone) {
			state.Failure, lost = err.Error(), true
		} else if err != nil {
			return err
		}
	}
	if j.Unconfirmed && !j.answeredBy(results) {
		j.others = append(j.others, j.ID)
		if err := r.find(ctx, j); err != nil {
			return err
		}
		if j.ID != "" {
			return j.save(r.dir)
		}
		// The files are another job's, and must not be deleted.
		state, results = sdk.Job{Failure: "the batch was never created"}, nil
	}
	for key := range j.holds {
		if result, ok := results[key]; ok {
			if err := r.store(key, result); err != nil {
				return diskError(err)
			}
		}
	}
	missing := fmt.Sprintf("%s; run the same command again to send it again", cmp.Or(state.Failure, "the batch holds no answer to the request"))
	for key := range j.holds {
		result, ok := results[key]
		if !ok {
			result.Err = &sdk.Error{Message: missing, MaybeBilled: lost}
		}
		r.settle(j, key, result)
	}
	r.untrack(j)
	return r.discard(ctx, j, state.Files...)
}

// answeredBy reports whether the results are those of the job's own requests.
func (j *job) answeredBy(results map[cache.Key]sdk.Result) bool {
	for key := range j.Items {
		if _, ok := results[key]; !ok {
			return false
		}
	}
	return true
}

func (r *run) store(key cache.Key, result sdk.Result) error {
	if sdk.IsKind(result.Err, sdk.Rejected) {
		return r.Store.Put(key, cache.Entry{Rejected: result.Err.Error(), Run: r.Options.Run})
	}
	if result.Err != nil {
		return nil
	}
	entry := cache.EntryOf(result.Reply)
	entry.Unread = true
	return r.Store.Put(key, entry)
}

func (r *run) settle(j *job, key cache.Key, result sdk.Result) {
	failure, _ := errors.AsType[*sdk.Error](result.Err)
	switch hold := j.holds[key]; {
	case result.Reply.Usage != vlm.Usage{}:
		hold.Settle(j.target.Price, result.Reply.Usage)
	case result.Err == nil, failure != nil && failure.MaybeBilled:
		hold.Forfeit()
	default:
		hold.Release()
	}
	if result.Err == nil {
		r.progress.Answered++
		return
	}
	r.progress.Failed++
	r.progress.Failures[result.Err.Error()]++
	r.fail(key, result.Err)
	if isStop(result.Err) {
		r.stop = cmp.Or(r.stop, result.Err)
	}
}

func (r *run) untrack(j *job) {
	r.jobs = slices.DeleteFunc(r.jobs, func(other *job) bool { return other == j })
}
