package engine

import (
	"fmt"

	"vlmocr/internal/job/resume"
)

// fingerprints tell whether earlier work was done as this engine would do it.
type fingerprints struct {
	// reading is for one page, and output for a document's files.
	reading, output string
	// model is empty when there is none. It is kept apart, so that a run without a
	// key doesn't undo what a model has read.
	model string
}

// newFingerprints hashes whole structs. Tag a new field of one omitzero in JSON, or all
// that earlier releases finished is done again.
func newFingerprints(o Options, m models) (f fingerprints) {
	ocr := o.OCR
	ocr.ModelsDir, ocr.Runtime, ocr.Device = "", "", ""
	f.reading = resume.Fingerprint(fmt.Sprintf("%T %T", o.Detector, o.Sorter), o.Recognizer, o.ONNXLayout, o.VLMLayout, o.DPI, o.Preprocess,
		o.Lang, o.BlockCorrection, o.PageCorrection, o.DescribeFigures, ocr, o.Output.Images)
	if o.Verify {
		f.reading = resume.Fingerprint(f.reading, "verify")
	}
	if len(o.Stages) > 0 {
		names := []any{f.reading}
		for _, stage := range o.Stages {
			names = append(names, stage.Name())
		}
		f.reading = resume.Fingerprint(names...)
	}
	f.output = resume.Fingerprint(f.reading, fmt.Sprint(o.Pages), o.MaxPages, o.Output)
	if m.main == nil {
		return f
	}
	var used []any
	for _, m := range []*model{m.main, m.simple, m.fallback} {
		if m != nil {
			profile := m.profile
			profile.Price = nil
			used = append(used, m.name, profile)
		}
	}
	f.model = resume.Fingerprint(used...)
	return f
}

func (e *Engine) fingerprintsOf(job Job) fingerprints {
	if job.Pages.ranges == nil && job.Output == nil {
		return e.fingerprints
	}
	opts := e.opts
	opts.Pages, opts.Output = e.pagesOf(job), e.outputOf(job)
	return newFingerprints(opts, e.models)
}
