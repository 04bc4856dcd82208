package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/output"
)

// convert does a file that no earlier job has, unless it is long. Like every activity
// here, it can be repeated at any point: each write replaces a file whole with the
// same bytes, and the record comes last.
func (m *machine) convert(ctx context.Context, ref fileRef) (outcome, error) {
	return m.onFile(ctx, ref, func(ctx context.Context, t *task) (outcome, error) {
		if t.file.Error != "" {
			return outcome{Status: document.StatusFailed}, nil
		}
		past, err := t.recall(ctx)
		if err != nil || past.Run == t.job.Run {
			return past.outcome(), err
		}
		if unchanged, err := t.isUnchanged(ctx, past); err != nil || unchanged {
			o := past.outcome()
			o.Unchanged = true
			return o, err
		}
		var cut *split
		part, err := t.read(ctx, func(selected int) (int, int) {
			if selected <= m.partPages {
				return 0, selected
			}
			pages := max(m.partPages, (selected+maxParts-1)/maxParts)
			cut = &split{Parts: (selected + pages - 1) / pages, PartPages: pages}
			return 0, 0
		})
		if err == nil && cut != nil {
			return outcome{Split: cut}, nil
		}
		return t.finish(ctx, past, []engine.Part{part}, written{}, err)
	})
}

// readPart stores one part of a long file, unless this job or an earlier one has.
func (m *machine) readPart(ctx context.Context, ref partRef) (outcome, error) {
	return m.onFile(ctx, ref.File, func(ctx context.Context, t *task) (outcome, error) {
		key := t.file.partKey(ref.Part)
		past, err := load[storedPart](ctx, t.output, key)
		if err = errors.Join(err, t.takeStamp(ctx)); err != nil {
			return outcome{}, err
		}
		now := storedPart{Run: t.job.Run, Stamp: t.stamp, Recipe: resume.Fingerprint(t.engine.Fingerprint(), ref.Split)}
		if past != nil && past.Stamp == now.Stamp && past.Recipe == now.Recipe && (past.Run == now.Run || !t.opts.Force && past.isWhole()) {
			if intact, err := past.Figures.intact(ctx, t.output); intact || err != nil {
				return outcome{}, err
			}
		}
		// A file that grew before any part took its stamp has pages that no part would read.
		grown := false
		now.Part, err = t.read(ctx, func(selected int) (int, int) {
			if grown = selected > ref.Split.Parts*ref.Split.PartPages; grown {
				return 0, 0
			}
			return min(selected, ref.Part*ref.Split.PartPages), min(selected, (ref.Part+1)*ref.Split.PartPages)
		})
		if grown && err == nil {
			err = badFile{errChanged}
		}
		if bad, ok := errors.AsType[badFile](err); ok {
			now.Error = bad.Error()
		} else if err != nil {
			return outcome{}, err
		}
		if now.Figures, err = t.publish(ctx, false); err != nil {
			return outcome{}, err
		}
		return outcome{}, store(ctx, t.output, key, now)
	})
}

// isWhole reports whether no other reader could do better.
func (p *storedPart) isWhole() bool {
	return p.Error == "" && p.Part.Document.Status() == document.StatusOK &&
		!slices.ContainsFunc(p.Part.Pages, func(page engine.PartPage) bool { return page.Retryable })
}

var errChanged = errors.New("it changed while it was being converted; submit the job again")

// join makes a long file's outputs of its parts.
func (m *machine) join(ctx context.Context, ref partRef) (outcome, error) {
	return m.onFile(ctx, ref.File, func(ctx context.Context, t *task) (outcome, error) {
		past, err := t.recall(ctx)
		o := past.outcome()
		if err == nil && past.Run != t.job.Run {
			parts, figures, failure := t.loadParts(ctx, ref.Split.Parts)
			o, err = t.finish(ctx, past, parts, figures, failure)
		}
		// Those of a document with trouble spare the next job its good pages.
		if err == nil && o.Status == document.StatusOK {
			err = t.output.Clear(ctx, t.file.partsFolder(), "")
		}
		return o, err
	})
}

func (t *task) loadParts(ctx context.Context, count int) (parts []engine.Part, figures written, _ error) {
	figures = written{}
	for n := range count {
		stored, err := mustLoad[storedPart](ctx, t.output, t.file.partKey(n))
		switch {
		case err != nil:
			return nil, nil, err
		case stored.Error != "":
			return nil, nil, badFile{errors.New(stored.Error)}
		case stored.Stamp != t.stamp:
			return nil, nil, badFile{errChanged}
		}
		// JSON has changed a name that isn't UTF-8.
		stored.Part.Document.Name = path.Base(t.spec.Input.Show(string(t.file.Key)))
		parts = append(parts, stored.Part)
		maps.Copy(figures, stored.Figures)
	}
	return parts, figures, nil
}

// recall takes the input's stamp, and gives the file's record, or an empty one.
func (t *task) recall(ctx context.Context) (record, error) {
	past, err := load[record](ctx, t.output, t.file.recordKey())
	if err = errors.Join(err, t.takeStamp(ctx)); err != nil || past == nil {
		return record{}, err
	}
	return *past, nil
}

func (t *task) isUnchanged(ctx context.Context, past record) (bool, error) {
	if t.opts.Force || !past.Settled || past.Stamp != t.stamp || !t.engine.UpToDate(past.How) {
		return false, nil
	}
	return past.Written.intact(ctx, t.output)
}

// finish writes and records a document, or records that reading it failed with err.
// figures are those that are in the output already.
func (t *task) finish(ctx context.Context, past record, parts []engine.Part, figures written, err error) (outcome, error) {
	now := record{Run: t.job.Run, Stamp: t.stamp}
	if err == nil {
		now.How, now.Settled, err = t.engine.JoinParts(ctx, parts, t.destination())
		err = blameFile(ctx, err)
	}
	if bad, ok := errors.AsType[badFile](err); ok {
		now.Error, now.Written = bad.Error(), past.Written
	} else if err != nil {
		return outcome{}, err
	} else if now.Written, err = t.replace(ctx, past, figures, now.summary().Status); err != nil {
		return outcome{}, err
	}
	return now.outcome(), store(ctx, t.output, t.file.recordKey(), now)
}

// replace puts the new outputs in the place of the old. A document of which nothing
// was read replaces none.
func (t *task) replace(ctx context.Context, past record, figures written, status document.Status) (written, error) {
	if past.Settled {
		past.Settled = false // it must not vouch for outputs that are half replaced
		if err := store(ctx, t.output, t.file.recordKey(), past); err != nil {
			return nil, err
		}
	}
	files, err := t.publish(ctx, status == document.StatusFailed)
	maps.Copy(files, figures)
	for key := range past.Written {
		_, kept := files[key]
		isFigure := path.Dir(string(key)) == string(t.file.Name)+assetpath.Suffix
		if err == nil && isFigure && !kept && status != document.StatusFailed && t.opts.Output.Images == output.ImagesFiles {
			err = t.output.Remove(ctx, string(key))
		}
	}
	return files, err
}

func (r record) summary() (s engine.Summary) {
	if json.Unmarshal(r.How.Summary, &s) != nil {
		s.Status = document.StatusFailed
	}
	return s
}

func (r record) outcome() outcome {
	s := r.summary()
	return outcome{Status: s.Status, Pages: s.Pages, Routes: s.Routes}
}
