package fleet

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gocloud.dev/blob"

	"vlmocr/document"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// Results are a finished job's results, read from its output's state folder.
type Results struct {
	Spec  Spec
	Model string
	Usage engine.Usage
	Took  time.Duration
	// Err is why the job ended early, in the form that an engine's Run returns.
	Err error

	job    jobRef
	output storage.Store
}

func openResults(ctx context.Context, buckets *blob.URLMux, job jobRef, cancelled bool) (*Results, error) {
	p, err := storage.Open(ctx, buckets, job.Output)
	if err != nil {
		return nil, err
	}
	spec, specErr := mustLoad[Spec](ctx, p, job.specKey())
	end, err := mustLoad[jobResult](ctx, p, job.resultKey())
	if cancelled && errors.Is(err, errStateMissing) {
		err = nil // a terminated job writes no result
	}
	if err = cmp.Or(specErr, err); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	r := &Results{Spec: spec, Model: end.Model, Usage: end.Usage, Took: end.Took, job: job, output: p}
	switch {
	case cancelled:
		r.Err = context.Canceled
	case end.Stop != nil && end.Stop.Kind != 0:
		r.Err = end.Stop
	case end.Stop != nil:
		r.Err = errors.New(end.Stop.Message)
	}
	return r, nil
}

// Close closes the output.
func (r *Results) Close() error { return r.output.Close() }

// Each calls found for each input file, and then ended, unless the file was skipped or the job
// stopped before finishing it. It holds one batch in memory at a time.
func (r *Results) Each(ctx context.Context, found func(discover.File), ended func(engine.Result)) error {
	err := r.batches(ctx, r.job.skippedKey, func(_ int, files []listedFile) error {
		for _, file := range files {
			found(discover.File{Path: r.Spec.Input.Display(string(file.Key)), Skipped: true})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.batches(ctx, r.job.filesKey, func(n int, files []listedFile) error {
		outcomes, err := load[[]outcome](ctx, r.output, r.job.outcomesKey(n))
		if err != nil {
			return err
		}
		for i, file := range files {
			found(discover.File{Path: r.Spec.Input.Display(string(file.Key))})
			if outcomes == nil || (*outcomes)[i].Status == "" {
				continue
			}
			result, err := r.result(ctx, file, (*outcomes)[i])
			if err != nil {
				return err
			}
			ended(result)
		}
		return nil
	})
}

func (r *Results) batches(ctx context.Context, key func(int) string, each func(int, []listedFile) error) error {
	for n := 0; ; n++ {
		files, err := load[[]listedFile](ctx, r.output, key(n))
		if err != nil || files == nil {
			return err
		}
		if err := each(n, *files); err != nil {
			return err
		}
	}
}

// result reads the file's record only if its status is not ok, or it has notes.
func (r *Results) result(ctx context.Context, file listedFile, o outcome) (engine.Result, error) {
	result := engine.Result{
		Job:       engine.Job{Path: r.Spec.Input.Display(string(file.Key)), To: output.Destination{Base: r.job.Output.Display(string(file.Name))}},
		Summary:   engine.Summary{Status: o.Status, Pages: o.Pages, Routes: o.Routes, Omitted: o.Omitted, Doubts: o.Doubts, Tables: o.Tables},
		Unchanged: o.Unchanged, Outdated: o.Outdated,
	}
	cause := cmp.Or(file.Error, o.RetriesExhausted)
	if cause == "" && (o.Status != document.StatusOK || o.HasNotes) {
		stored, err := mustLoad[record](ctx, r.output, file.recordKey())
		if err != nil {
			return result, err
		}
		result.Summary, cause = stored.summary(), stored.Error
	}
	if cause != "" {
		result.Err = errors.New(cause)
	}
	return result, nil
}
