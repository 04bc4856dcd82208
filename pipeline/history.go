package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/output"
	"vlmocr/recognition"
)

// history is what earlier runs left of one job. A nil one remembers nothing.
type history struct {
	*Pipeline
	job    Job
	output output.Options
	// fingerprints are the job's own, if it has options of its own.
	fingerprints fingerprints
	state        *resume.State
	input        resume.Input
	record       *resume.Record
	// restorable says that there are checkpoints to look for.
	restorable bool
}

// recall waits for any other process that is at the same job.
func (p *Pipeline) recall(ctx context.Context, job Job) (*history, error) {
	if job.StateDir == "" || job.To.Base == "" || job.Reader != nil {
		return nil, nil
	}
	// Whatever is wrong with such an input, opening it will say.
	if info, err := os.Stat(job.Path); err != nil || !info.Mode().IsRegular() || info.Size() > p.opts.Limits.FileBytes {
		return nil, nil
	}
	state, err := p.states.Open(ctx, job.StateDir, stateName(job))
	if err != nil {
		return nil, fmt.Errorf("cannot keep the run's state: %w", err)
	}
	h := &history{Pipeline: p, job: job, output: p.outputOf(job), fingerprints: p.fingerprintsOf(job), state: state}
	var known resume.Input
	if !p.opts.Force {
		h.record, err = state.Record()
		if h.restorable = state.HasCheckpoints(); h.restorable && err == nil {
			err = state.CheckVersions()
		}
		if err != nil {
			state.Close()
			return nil, err
		}
	}
	if h.record != nil {
		known = h.record.Input
	}
	if h.input, err = resume.Identify(job.Path, known); err != nil {
		state.Close()
		return nil, nil
	}
	return h, nil
}

// stateName is the output's path from the state folder, so that an output folder
// with its state inside can be moved.
func stateName(job Job) string {
	base, _ := filepath.Abs(job.To.Base)
	folder, _ := filepath.Abs(job.StateDir)
	name, _ := filepath.Rel(folder, base) // both are absolute
	return name
}

func (h *history) close() {
	if h != nil {
		h.state.Close()
	}
}

// finished reports whether the outputs are there, and converting again would give
// nothing better.
func (h *history) finished() (summary Summary, ok bool) {
	if h == nil || h.record == nil {
		return Summary{}, false
	}
	r := h.record
	switch {
	case r.Input.SHA256 != h.input.SHA256,
		!maps.Equal(r.Files, resume.Measure(filepath.Dir(h.job.To.Base), slices.Collect(maps.Keys(r.Files)))),
		json.Unmarshal(r.Summary, &summary) != nil,
		!h.stands(r, h.fingerprints):
		return Summary{}, false
	}
	if h.restorable {
		h.dropCheckpoints(summary) // a run was killed before it could
	}
	if r.Input != h.input {
		r.Input = h.input
		_ = h.state.Finish(*r) // only spares reading the input next time
	}
	return summary, true
}

// stands reports whether the same input would come out no better now.
func (p *Pipeline) stands(r *resume.Record, now fingerprints) bool {
	otherModel := r.Doubtful && now.model != "" && now.model != r.Model
	return r.Recipe == now.recipe && !otherModel && (!r.LackedOCR || !p.hasOCR())
}

func (p *Pipeline) hasOCR() bool {
	return p.local.ocr != nil && p.opts.Recognizer != recognition.Text && p.local.ocr.Open() == nil
}

// reopen withdraws the record while the outputs are being replaced.
func (h *history) reopen() {
	if h != nil && (h.record != nil || h.opts.Force) {
		h.state.Reopen()
	}
}

func (h *history) pageKey() string {
	return resume.Fingerprint(h.input.SHA256, h.fingerprints.reading, h.fingerprints.model)
}

// restore fills a page from its checkpoint, if it has one and its figures are there.
func (h *history) restore(page *document.Page, outcome *pageOutcome) bool {
	if h == nil || !h.restorable {
		return false
	}
	c := h.state.Checkpoint(page.Number, h.pageKey())
	if c == nil || slices.Contains(slices.Collect(maps.Values(resume.Measure(filepath.Dir(h.job.To.Base), figureFiles(c.Page)))), -1) {
		return false
	}
	*page, outcome.route = *c.Page, c.Route
	return true
}

// isCostly reports whether a model or OCR read the page.
func (o *pageOutcome) isCostly() bool { return strings.Contains(o.route, ": ") }

func (h *history) save(page *document.Page, outcome *pageOutcome) error {
	if h == nil || !outcome.isCostly() || outcome.unsettled || outcome.deferred.Load() {
		return nil
	}
	return h.state.Save(resume.Checkpoint{Key: h.pageKey(), Route: outcome.route, Page: page})
}

// finish records a document that is written, unless some page is worth another try.
func (h *history) finish(doc *document.Document, outcomes []pageOutcome, summary Summary) error {
	if h == nil || h.opts.Model.DryRun {
		return nil
	}
	record, settled := h.recordOf(doc, outcomes, summary, h.fingerprints)
	var files []string
	for _, page := range doc.Pages {
		files = append(files, figureFiles(page)...)
	}
	if doc.Status() != document.StatusFailed && h.output.Images == output.ImagesFiles {
		removeOtherFigures(h.job.To.Base+assetpath.Suffix, files)
	}
	if !settled {
		return nil
	}
	for _, path := range h.job.To.Files(h.output) {
		files = append(files, filepath.Base(path))
	}
	record.Input, record.Files = h.input, resume.Measure(filepath.Dir(h.job.To.Base), files)
	if err := h.state.Finish(record); err != nil {
		return err
	}
	h.dropCheckpoints(summary)
	return nil
}

// recordOf leaves out the input and the files. It is settled unless some page is worth another try.
func (p *Pipeline) recordOf(doc *document.Document, outcomes []pageOutcome, summary Summary, f fingerprints) (record resume.Record, settled bool) {
	record, settled = resume.Record{Recipe: f.recipe, Model: f.model}, true
	for i, page := range doc.Pages {
		o := &outcomes[i]
		settled = settled && !o.unsettled
		record.Doubtful = record.Doubtful || o.doubt != noDoubt || o.isCostly()
		record.LackedOCR = record.LackedOCR || !isWhole(page) && !p.hasOCR()
	}
	record.Summary, _ = json.Marshal(summary) // plain data
	return record, settled
}

// dropCheckpoints keeps those of a document with pages that another reader may mend.
func (h *history) dropCheckpoints(summary Summary) {
	if summary.Status == document.StatusOK && h.state.HasCheckpoints() {
		h.state.DropCheckpoints()
	}
}

// figureFiles lists a page's pictures, by their paths from the outputs' folder.
func figureFiles(page *document.Page) (paths []string) {
	for _, b := range page.Blocks {
		if address, err := url.Parse(b.Image); err == nil && b.Image != "" && address.Scheme == "" {
			paths = append(paths, filepath.Clean(address.Path))
		}
	}
	return paths
}

// removeOtherFigures clears out the pictures of an earlier version of the document.
func removeOtherFigures(folder string, keep []string) {
	entries, _ := os.ReadDir(folder)
	kept := map[string]bool{}
	for _, path := range keep {
		kept[filepath.Base(path)] = true
	}
	for _, entry := range entries {
		if assetpath.IsFigure(entry.Name()) && !kept[entry.Name()] {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
