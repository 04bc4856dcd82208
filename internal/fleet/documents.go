package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/resume"
)

// PDFs and spreadsheets get the markers of package resume, in the same place as convert's.
func markerKey(key string) string { return discover.StateFolder + "/" + resume.MarkerName("../"+key) }

func needsMarker(key string) bool {
	format, _ := discover.FormatOf(key)
	return resume.NeedsMarker(format)
}

// isReplaceable reports whether the output has no file at key, or one that a job wrote.
func (t *task) isReplaceable(ctx context.Context, key string) (bool, error) {
	info, err := t.output.Stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	marker, err := t.output.Read(ctx, markerKey(key))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return resume.MarkerFits(marker, info.Size), err
}

// checkDocuments refuses to replace the input, or any PDF or spreadsheet of the user's. Even
// --force doesn't, as such a file may be another task's input.
func (t *task) checkDocuments(ctx context.Context, keys []string) error {
	for _, key := range keys {
		if !needsMarker(key) {
			continue
		}
		shown := t.job.Output.Display(key)
		if shown == t.spec.Input.Display(string(t.file.Key)) {
			return permanentError{fmt.Errorf("%s is an input, and would be overwritten; choose another -o", shown)}
		}
		if replaceable, err := t.isReplaceable(ctx, key); err != nil {
			return err
		} else if !replaceable {
			return permanentError{fmt.Errorf("%s was not written by vlmocr, and would be replaced; move it, or choose another -o", shown)}
		}
	}
	return nil
}

// writeOutput marks a file before it is written, so that a retry may replace it.
func (t *task) writeOutput(ctx context.Context, key string, data []byte) error {
	if !needsMarker(key) {
		return t.output.Write(ctx, key, data)
	}
	if err := t.output.Write(ctx, markerKey(key), resume.Marker(resume.AnySize)); err != nil {
		return err
	}
	if err := t.output.Write(ctx, key, data); err != nil {
		return err
	}
	return t.output.Write(ctx, markerKey(key), resume.Marker(int64(len(data))))
}

func (t *task) removeMarked(ctx context.Context, key string) error {
	if replaceable, err := t.isReplaceable(ctx, key); !replaceable {
		return err
	}
	return errors.Join(t.output.Remove(ctx, key), t.output.Remove(ctx, markerKey(key)))
}
