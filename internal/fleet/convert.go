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

// convert converts a file, unless an earlier job already did or it is long enough to split.
// Like every activity here, it is idempotent: each write replaces a whole file with the same
// bytes, and the record is written last.
func (w *fleetWorker) convert(ctx context.Context, ref fileRef) (outcome, error) {
	return w.runFileActivity(ctx, ref, func(ctx context.Context, t *task) (outcome, error) {
		if t.file.Error != "" {
			return outcome{Status: document.StatusFailed}, nil
		}
		previous, err := t.loadRecord(ctx)
		if err != nil || previous.Run == t.job.Run {
			return previous.outcome(), err
		}
		if unchanged, err := t.isUnchanged(ctx, previous); err != nil || unchanged {
			o := previous.outcome()
			o.Unchanged, o.Outdated = true, engine.IsOutdated(previous.Conversion)
			return o, err
		}
		if err := t.checkDocuments(ctx, output.Destination{Base: string(t.file.Name)}.Files(t.opts.Output)); err != nil {
			return t.finish(ctx, previous, nil, nil, err)
		}
		var docSplit *split
		part, err := t.read(ctx, engine.Part{}, func(selected int) (int, int) {
			if selected <= w.partPages {
				return 0, selected
			}
			pages := max(w.partPages, (selected+maxParts-1)/maxParts)
			docSplit = &split{Parts: (selected + pages - 1) / pages, PartPages: pages}
			return 0, 0
		})
		if err == nil && docSplit != nil {
			return outcome{Split: docSplit}, nil
		}
		return t.finish(ctx, previous, []engine.Part{part}, outputSizes{}, err)
	})
}

// readPart converts and stores one part of a long file, unless this job or an earlier one already did.
// From a part that is incomplete or outdated, it keeps the pages that convert would keep.
func (w *fleetWorker) readPart(ctx context.Context, ref partRef) (outcome, error) {
	return w.runFileActivity(ctx, ref.File, func(ctx context.Context, t *task) (outcome, error) {
		key := t.file.partKey(ref.Part)
		previous, err := load[storedPart](ctx, t.output, key)
		if err = errors.Join(err, t.statInput(ctx)); err != nil {
			return outcome{}, err
		}
		current := storedPart{Run: t.job.Run, Stamp: t.stamp, Fingerprint: resume.Fingerprint(t.engine.Fingerprint(), ref.Split)}
		var earlier storedPart
		if previous != nil && previous.Stamp == current.Stamp && previous.Fingerprint == current.Fingerprint && (previous.Run == current.Run || !t.opts.Force) {
			intact, err := previous.Figures.intact(ctx, t.output)
			if err != nil || intact && (previous.Run == current.Run || previous.succeeded() && !previous.Part.IsOutdated()) {
				return outcome{}, err
			} else if intact {
				earlier = *previous
			}
		}
		// If the file grew before any part recorded its stamp, it has pages that no part covers.
		grown := false
		current.Part, err = t.read(ctx, earlier.Part, func(selected int) (int, int) {
			if grown = selected > ref.Split.Parts*ref.Split.PartPages; grown {
				return 0, 0
			}
			return min(selected, ref.Part*ref.Split.PartPages), min(selected, (ref.Part+1)*ref.Split.PartPages)
		})
		if grown && err == nil {
			err = permanentError{errChanged}
		}
		if permanent, ok := errors.AsType[permanentError](err); ok {
			current.Error = permanent.Error()
		} else if err != nil {
			return outcome{}, err
		}
		if current.Figures, err = t.publish(ctx, false); err != nil {
			return outcome{}, err
		}
		// The figures of the pages that were kept are in the output already.
		for _, figure := range current.Part.Figures() {
			key := rawName(path.Join(path.Dir(string(t.file.Name)), figure))
			if _, published := current.Figures[key]; !published {
				current.Figures[key] = earlier.Figures[key]
			}
		}
		return outcome{}, save(ctx, t.output, key, current)
	})
}

// succeeded reports whether every page is ok and none is worth retrying.
func (p *storedPart) succeeded() bool {
	return p.Error == "" && p.Part.Document.Status() == document.StatusOK &&
		!slices.ContainsFunc(p.Part.Pages, func(page engine.PartPage) bool { return page.Retryable })
}

var errChanged = errors.New("it changed while it was being converted; submit the job again")

// join assembles a long file's outputs from its parts.
func (w *fleetWorker) join(ctx context.Context, ref partRef) (outcome, error) {
	return w.runFileActivity(ctx, ref.File, func(ctx context.Context, t *task) (outcome, error) {
		previous, err := t.loadRecord(ctx)
		o := previous.outcome()
		if err == nil && previous.Run != t.job.Run {
			parts, figures, failure := t.loadParts(ctx, ref.Split.Parts)
			o, err = t.finish(ctx, previous, parts, figures, failure)
		}
		// Keep the parts of a degraded or failed document, so that the next job can reuse the good ones.
		if err == nil && o.Status == document.StatusOK {
			err = t.output.Clear(ctx, t.file.partsFolder(), "")
		}
		return o, err
	})
}

func (t *task) loadParts(ctx context.Context, count int) (parts []engine.Part, figures outputSizes, _ error) {
	figures = outputSizes{}
	for n := range count {
		stored, err := mustLoad[storedPart](ctx, t.output, t.file.partKey(n))
		switch {
		case err != nil:
			return nil, nil, err
		case stored.Error != "":
			return nil, nil, permanentError{errors.New(stored.Error)}
		case stored.Stamp != t.stamp:
			return nil, nil, permanentError{errChanged}
		}
		// Restore the name, which JSON encoding alters if it isn't UTF-8.
		stored.Part.Document.Name = path.Base(t.spec.Input.Display(string(t.file.Key)))
		parts = append(parts, stored.Part)
		maps.Copy(figures, stored.Figures)
	}
	return parts, figures, nil
}

// loadRecord reads the input's stamp, and returns the file's record, or an empty one.
func (t *task) loadRecord(ctx context.Context) (record, error) {
	previous, err := load[record](ctx, t.output, t.file.recordKey())
	if err = errors.Join(err, t.statInput(ctx)); err != nil || previous == nil {
		return record{}, err
	}
	return *previous, nil
}

func (t *task) isUnchanged(ctx context.Context, previous record) (bool, error) {
	if t.opts.Force || !previous.Final || previous.Stamp != t.stamp || !t.engine.UpToDate(previous.Conversion) {
		return false, nil
	}
	return previous.Outputs.intact(ctx, t.output)
}

// finish writes a document's outputs and record or, if err is set, records the failure.
// figures lists the figures that are already in the output.
func (t *task) finish(ctx context.Context, previous record, parts []engine.Part, figures outputSizes, err error) (outcome, error) {
	current := record{Run: t.job.Run, Stamp: t.stamp}
	if err == nil && slices.Contains(t.opts.Output.Formats, output.PDF) {
		err = t.fetch(ctx)
	}
	if err == nil {
		parts[0].Document.Folder = path.Dir(string(t.file.Name))
		current.Conversion, current.Final, err = t.engine.JoinParts(ctx, parts, t.source, t.destination())
		err = markPermanent(ctx, err)
	}
	if err == nil {
		err = t.checkDocuments(ctx, current.summary().Files(output.Destination{Base: string(t.file.Name)}, t.opts.Output))
	}
	if permanent, ok := errors.AsType[permanentError](err); ok {
		current = record{Run: current.Run, Stamp: current.Stamp, Error: permanent.Error(), Outputs: previous.Outputs}
	} else if err != nil {
		return outcome{}, err
	} else if current.Outputs, err = t.replace(ctx, previous, figures, current.summary().Status); err != nil {
		return outcome{}, err
	}
	return current.outcome(), save(ctx, t.output, t.file.recordKey(), current)
}

// replace replaces the old outputs with the new. A failed document never overwrites existing outputs.
func (t *task) replace(ctx context.Context, previous record, figures outputSizes, status document.Status) (outputSizes, error) {
	if previous.Final {
		previous.Final = false // the record must not mark half-replaced outputs as up to date
		if err := save(ctx, t.output, t.file.recordKey(), previous); err != nil {
			return nil, err
		}
	}
	files, err := t.publish(ctx, status == document.StatusFailed)
	maps.Copy(files, figures)
	for key := range previous.Outputs {
		_, kept := files[key]
		isFigure := path.Dir(string(key)) == string(t.file.Name)+assetpath.Suffix
		if err == nil && isFigure && !kept && status != document.StatusFailed && t.opts.Output.Images == output.ImagesFiles {
			err = t.output.Remove(ctx, string(key))
		}
		if err == nil && assetpath.IsLaterTable(string(key)) && !kept && status != document.StatusFailed && slices.Contains(t.opts.Output.Formats, output.CSV) {
			err = t.removeMarked(ctx, string(key))
		}
	}
	return files, err
}

func (r record) summary() (s engine.Summary) {
	if json.Unmarshal(r.Conversion.Summary, &s) != nil {
		s.Status = document.StatusFailed
	}
	return s
}

func (r record) outcome() outcome {
	s := r.summary()
	return outcome{Status: s.Status, Pages: s.Pages, Routes: s.Routes, Omitted: s.Omitted, Doubts: s.Doubts, Tables: s.Tables, HasNotes: len(s.Notes) > 0}
}
