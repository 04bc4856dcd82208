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
	"syscall"

	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
	"vlmocr/vlm"
)

// task is one activity's work on one file. Outputs are made in a folder on this
// machine, and copied from there.
type task struct {
	*session
	file listed
	// stamp is the input's when the task began, and empty if it is gone.
	stamp  string
	dir    string
	shared provider.Shared
}

// badFile is an error that another attempt would meet again.
type badFile struct{ error }

// onFile is what every activity on a file does around its work. Only an error that
// may pass, such as the storage's, goes to Temporal to be tried again.
func (m *machine) onFile(ctx context.Context, ref fileRef, work func(context.Context, *task) (outcome, error)) (o outcome, err error) {
	defer beat(ctx)()
	s, leave, err := m.enter(ctx, ref.Job)
	defer leave()
	if stop := s.halt(nil); stop != nil {
		return outcome{Effort: effort{Stop: stop}}, nil
	}
	if err == nil {
		if o, err = m.perform(ctx, s, ref, work); err == nil || stopIn(err) != nil {
			o.Effort = s.effort()
		}
	}
	if stop := stopIn(err); stop != nil {
		o.Effort.Stop = s.halt(stop)
		return outcome{Effort: o.Effort}, nil
	}
	return o, err
}

func stopIn(err error) *vlm.StopError {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return &vlm.StopError{Message: err.Error() + "; make room, and the same command carries on"}
	}
	stop, _ := errors.AsType[*vlm.StopError](err)
	return stop
}

func (m *machine) perform(ctx context.Context, s *session, ref fileRef, work func(context.Context, *task) (outcome, error)) (o outcome, err error) {
	t := &task{session: s}
	if t.file, err = s.file(ctx, ref); err != nil {
		return o, err
	}
	if t.dir, err = os.MkdirTemp("", "vlmocr-output-"); err != nil {
		return o, err
	}
	defer os.RemoveAll(t.dir)

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	t.shared = provider.Shared{Run: s.job.Run, Gate: m.meter.Gate(s.job.Run, s.rpm, s.tpm)}
	if s.cache != nil {
		t.shared.Answers = answers{ctx, s.cache, fail}
	}
	if o, err = work(ctx, t); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	// A bill that is late is booked at its worst case, should the job end first.
	flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	_ = m.meter.Flush(flushing)
	return o, err
}

func (t *task) takeStamp(ctx context.Context) error {
	info, err := t.input.Stat(ctx, string(t.file.Key))
	if t.stamp = info.Stamp; errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // opening it will say so
	}
	return err
}

// destination keeps the outputs' own name, by which they link to their figures.
func (t *task) destination() output.Destination {
	return output.Destination{Base: filepath.Join(t.dir, path.Base(string(t.file.Name)))}
}

// read takes some of the file's pages through the stages.
func (t *task) read(ctx context.Context, choose func(selected int) (from, to int)) (engine.Part, error) {
	// One byte over the limit is enough for the pipeline to refuse it.
	local, release, err := t.input.Fetch(ctx, string(t.file.Key), t.opts.Limits.FileBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return engine.Part{}, badFile{errors.New("it was removed after the job began")}
	} else if err != nil {
		return engine.Part{}, err
	}
	defer release()
	part, err := t.engine.ReadPart(ctx, engine.PartJob{Path: local, To: t.destination(), Choose: choose, Shared: t.shared})
	return part, blameFile(ctx, err)
}

// blameFile marks the converter's error as the file's, unless it ends the task or the job.
func blameFile(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || stopIn(err) != nil {
		return err
	}
	return badFile{err}
}

// publish copies what the task has made to the output, figures first. With
// keepEarlier, it replaces nothing.
func (t *task) publish(ctx context.Context, keepEarlier bool) (written, error) {
	files := written{}
	return files, filepath.WalkDir(t.dir, func(local string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		key := path.Join(path.Dir(string(t.file.Name)), strings.TrimPrefix(local, t.dir))
		if keepEarlier {
			if _, err := t.output.Stat(ctx, key); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		data, err := os.ReadFile(local)
		if err == nil {
			files[rawText(key)], err = int64(len(data)), t.output.Write(ctx, key, data)
		}
		return err
	})
}

// intact reports whether the files are in a place, at their sizes.
func (w written) intact(ctx context.Context, p storage.Place) (bool, error) {
	for key, size := range w {
		if info, err := p.Stat(ctx, string(key)); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil || info.Size != size {
			return false, err
		}
	}
	return true, nil
}
