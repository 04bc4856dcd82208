package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/output"
	"vlmocr/recognition"
)

// rulesVersion rises with each release whose rules give other output, so that what an
// earlier one read for free is read again. Release 0.1 is 0.
const rulesVersion = 1

// resumeState is what earlier runs left of one job. A nil one remembers nothing.
type resumeState struct {
	*Engine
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

// loadState waits for any other process that is working on the same job.
func (e *Engine) loadState(ctx context.Context, job Job) (*resumeState, error) {
	if job.StateDir == "" || job.To.Base == "" || job.Reader != nil {
		return nil, nil
	}
	// Whatever is wrong with such an input, opening it will say.
	if info, err := os.Stat(job.Path); err != nil || !info.Mode().IsRegular() || info.Size() > e.opts.Limits.FileBytes {
		return nil, nil
	}
	state, err := e.states.Open(ctx, job.StateDir, resume.Name(job.StateDir, job.To.Base))
	if err != nil {
		return nil, fmt.Errorf("cannot keep the run's state: %w", err)
	}
	s := &resumeState{Engine: e, job: job, output: e.outputOf(job), fingerprints: e.fingerprintsOf(job), state: state}
	var known resume.Input
	if !e.opts.Force {
		s.record, err = state.Record()
		if s.restorable = state.HasCheckpoints(); s.restorable && err == nil {
			err = state.CheckVersions()
		}
		if err != nil {
			state.Close()
			return nil, err
		}
	}
	if s.record != nil {
		known = s.record.Input
	}
	if s.input, err = resume.Identify(job.Path, known); err != nil {
		state.Close()
		return nil, nil
	}
	return s, nil
}

func (s *resumeState) close() {
	if s != nil {
		s.state.Close()
	}
}

// finished reports whether the outputs are there, and converting again would give
// nothing better.
func (s *resumeState) finished() (summary Summary, ok bool) {
	if s == nil || s.record == nil {
		return Summary{}, false
	}
	r := s.record
	switch {
	case r.Input.SHA256 != s.input.SHA256,
		!maps.Equal(r.Files, resume.Measure(filepath.Dir(s.job.To.Base), slices.Collect(maps.Keys(r.Files)))),
		json.Unmarshal(r.Summary, &summary) != nil,
		!s.upToDate(r, s.fingerprints):
		return Summary{}, false
	}
	if s.restorable {
		s.dropCheckpoints(summary) // a run was killed before it could
	}
	if r.Input != s.input {
		r.Input = s.input
		_ = s.state.Finish(*r) // only saves hashing the input next time
	}
	return summary, true
}

// upToDate reports whether a stored result can be reused for the same input.
func (e *Engine) upToDate(r *resume.Record, now fingerprints) bool {
	otherModel := r.Doubtful && now.model != "" && now.model != r.Model
	return r.Recipe == now.output && !otherModel && (!r.LackedOCR || !e.hasOCR()) && (!IsOutdated(*r) || wasPaidFor(r))
}

// IsOutdated reports whether an earlier release, with other rules, made the record.
func IsOutdated(r resume.Record) bool { return r.Rules < rulesVersion }

// wasPaidFor reports whether a model read any page of a finished document.
func wasPaidFor(r *resume.Record) bool {
	var summary Summary
	_ = json.Unmarshal(r.Summary, &summary) // a damaged summary has no routes
	for route := range summary.Routes {
		if route.mayBePaid(r.Model != "") {
			return true
		}
	}
	return false
}

func (e *Engine) hasOCR() bool {
	return e.local.ocr != nil && e.opts.Recognizer != recognition.Text && e.local.ocr.Open() == nil
}

// reopen withdraws the record while the outputs are being replaced.
func (s *resumeState) reopen() {
	if s != nil && (s.record != nil || s.opts.Force) {
		s.state.Reopen()
	}
}

func (s *resumeState) pageKey() string {
	return resume.Fingerprint(s.input.SHA256, s.fingerprints.reading, s.fingerprints.model)
}

// restore fills a page from its checkpoint, if it has one and its figures are there.
func (s *resumeState) restore(page *document.Page, outcome *pageOutcome) bool {
	if s == nil || !s.restorable {
		return false
	}
	c := s.state.Checkpoint(page.Number, s.pageKey())
	if c == nil || slices.Contains(slices.Collect(maps.Values(resume.Measure(filepath.Dir(s.job.To.Base), figureFiles(c.Page)))), -1) {
		return false
	}
	if !isReusable(parseRoute(c.Route), c.Rules, s.fingerprints) {
		return false
	}
	*page, outcome.route = *c.Page, parseRoute(c.Route)
	page.Overlay = c.Overlay
	return true
}

// isReusable reports whether a stored page serves in place of reading it again. One that
// earlier rules read serves only if it may have been paid for.
func isReusable(route Route, rules int, f fingerprints) bool {
	return rules >= rulesVersion || route.mayBePaid(f.model != "")
}

func (s *resumeState) save(page *document.Page, outcome *pageOutcome) error {
	if s == nil || !outcome.route.usedModelOrOCR() || outcome.retryable || outcome.deferred.Load() {
		return nil
	}
	return s.state.Save(resume.Checkpoint{Key: s.pageKey(), Rules: rulesVersion, Route: outcome.route.String(), Page: page, Overlay: page.Overlay})
}

// finish records a document that is written, unless some page is worth another try.
func (s *resumeState) finish(doc *document.Document, outcomes []pageOutcome, summary Summary) error {
	if s == nil || s.opts.Model.DryRun {
		return nil
	}
	record, final := s.recordOf(doc, outcomes, summary, s.fingerprints)
	var files []string
	for _, page := range doc.Pages {
		files = append(files, figureFiles(page)...)
	}
	if doc.Status() != document.StatusFailed && s.output.Images == output.ImagesFiles {
		removeOtherFigures(s.job.To.Base+assetpath.Suffix, files)
	}
	var outputs []string
	for _, path := range summary.Files(s.job.To, s.output) {
		outputs = append(outputs, filepath.Base(path))
	}
	if !final {
		// Without a record, only this keeps a later run from taking them for input.
		return s.state.SaveOutputs(slices.Compact(slices.Sorted(slices.Values(append(outputs, s.state.Outputs()...)))))
	}
	files = append(files, outputs...)
	record.Input, record.Files = s.input, resume.Measure(filepath.Dir(s.job.To.Base), files)
	if err := s.state.Finish(record); err != nil {
		return err
	}
	s.dropCheckpoints(summary)
	return nil
}

// recordOf leaves out the input and the files. It is final unless some page is worth another try.
func (e *Engine) recordOf(doc *document.Document, outcomes []pageOutcome, summary Summary, f fingerprints) (record resume.Record, final bool) {
	record, final = resume.Record{Rules: rulesVersion, Recipe: f.output, Model: f.model}, summary.NoPDF == ""
	for i, page := range doc.Pages {
		o := &outcomes[i]
		final = final && !o.retryable
		record.Doubtful = record.Doubtful || o.doubt != noDoubt || o.route.usedModelOrOCR()
		record.LackedOCR = record.LackedOCR || !succeeded(page) && !e.hasOCR()
	}
	record.Summary, _ = json.Marshal(summary) // plain data
	return record, final
}

// dropCheckpoints keeps those of a document with pages that another reader may fix.
func (s *resumeState) dropCheckpoints(summary Summary) {
	if summary.Status == document.StatusOK && s.state.HasCheckpoints() {
		s.state.DropCheckpoints()
	}
}

// figureFiles lists a page's pictures, by their paths from the outputs' folder.
func figureFiles(page *document.Page) (paths []string) {
	for _, b := range page.Blocks {
		if address, err := url.Parse(b.Image); err == nil && b.Image != "" && address.Scheme == "" {
			paths = append(paths, filepath.ToSlash(filepath.Clean(address.Path)))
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
