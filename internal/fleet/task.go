package fleet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/platform"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
	"vlmocr/vlm"
)

// task is one activity's work on one file. Outputs are written to a local temporary folder,
// then copied to the output.
type task struct {
	*session
	file listedFile
	// stamp is the input's stamp when the task began, or empty if the file is gone.
	stamp  string
	dir    string
	shared provider.Shared
	// source is the input on this machine, once it is fetched, and release frees it.
	source  string
	release func()
}

// permanentError is a problem with the file itself, which a retry won't fix.
type permanentError struct{ error }

// runFileActivity wraps every activity that works on a file. Only transient errors, such as
// storage errors, are returned to Temporal for a retry.
func (w *fleetWorker) runFileActivity(ctx context.Context, ref fileRef, work func(context.Context, *task) (outcome, error)) (o outcome, err error) {
	defer startHeartbeat(ctx)()
	s, release, err := w.acquireSession(ctx, ref.Job)
	defer release()
	if stop := s.recordStop(nil); stop != nil {
		return outcome{Delta: usageDelta{Stop: stop}}, nil
	}
	if err == nil {
		if o, err = w.runTask(ctx, s, ref, work); err == nil || asStopError(err) != nil {
			o.Delta = s.takeUsageDelta()
		}
	}
	if stop := asStopError(err); stop != nil {
		o.Delta.Stop = s.recordStop(stop)
		return outcome{Delta: o.Delta}, nil
	}
	return o, err
}

func asStopError(err error) *vlm.StopError {
	if platform.IsDiskFull(err) {
		return &vlm.StopError{Message: err.Error() + "; free some space, and run the same command again to resume"}
	}
	stop, _ := errors.AsType[*vlm.StopError](err)
	return stop
}

func (w *fleetWorker) runTask(ctx context.Context, s *session, ref fileRef, work func(context.Context, *task) (outcome, error)) (o outcome, err error) {
	t := &task{session: s, release: func() {}}
	defer func() { t.release() }()
	if t.file, err = s.file(ctx, ref); err != nil {
		return o, err
	}
	if t.dir, err = os.MkdirTemp("", "vlmocr-output-"); err != nil {
		return o, err
	}
	defer platform.RemoveTempFolder(t.dir)

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	t.shared = provider.Shared{Run: s.job.Run, Gate: w.quota.Gate(s.job.Run, s.rpm, s.tpm)}
	if s.cache != nil {
		t.shared.Answers = sharedCache{ctx, s.cache, fail}
	}
	if o, err = work(ctx, t); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	// Flush the bills now: if the job ends before one arrives, its request is charged at the
	// worst-case cost.
	flushCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	_ = w.quota.Flush(flushCtx)
	return o, err
}

func (t *task) statInput(ctx context.Context) error {
	info, err := t.input.Stat(ctx, string(t.file.Key))
	if t.stamp = info.Stamp; errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // opening the file will report the error
	}
	return err
}

// destination keeps the outputs' base name, which their links to figures depend on.
func (t *task) destination() output.Destination {
	return output.Destination{Base: filepath.Join(t.dir, path.Base(string(t.file.Name)))}
}

// fetch sets source, unless it is set.
func (t *task) fetch(ctx context.Context) error {
	if t.source != "" {
		return nil
	}
	// One byte over the limit is enough for the engine to reject the file.
	local, release, err := t.input.Fetch(ctx, string(t.file.Key), t.opts.Limits.FileBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return permanentError{errors.New("it was removed after the job began")}
	} else if err == nil {
		t.source, t.release = local, release
	}
	return err
}

// read runs a range of the file's pages through the stages.
func (t *task) read(ctx context.Context, earlier engine.Part, choose func(selected int) (from, to int)) (engine.Part, error) {
	if err := t.fetch(ctx); err != nil {
		return engine.Part{}, err
	}
	part, err := t.engine.ReadPart(ctx, engine.PartJob{Path: t.source, To: t.destination(), Choose: choose, Shared: t.shared, Earlier: earlier})
	return part, markPermanent(ctx, err)
}

// markPermanent wraps a conversion error as permanent, unless it is a cancellation or stops the job.
func markPermanent(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || asStopError(err) != nil {
		return err
	}
	return permanentError{err}
}

// publish copies the task's files to the output, figures first. With keepExisting, it overwrites nothing.
func (t *task) publish(ctx context.Context, keepExisting bool) (outputSizes, error) {
	files := outputSizes{}
	return files, filepath.WalkDir(t.dir, func(local string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		key := path.Join(path.Dir(string(t.file.Name)), filepath.ToSlash(strings.TrimPrefix(local, t.dir)))
		if keepExisting {
			if _, err := t.output.Stat(ctx, key); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		data, err := os.ReadFile(local)
		if err == nil {
			files[rawName(key)], err = int64(len(data)), t.writeOutput(ctx, key, data)
		}
		return err
	})
}

// intact reports whether every file exists in p with its recorded size.
func (sizes outputSizes) intact(ctx context.Context, p storage.Store) (bool, error) {
	for key, size := range sizes {
		if info, err := p.Stat(ctx, string(key)); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil || info.Size != size {
			return false, err
		}
	}
	return true, nil
}
