package pipeline

import (
	"fmt"

	"vlmocr/internal/job/resume"
	"vlmocr/vlm"
)

// fingerprints tell whether earlier work was done as this pipeline would do it.
type fingerprints struct {
	// reading is for one page, and recipe for a document's files.
	reading, recipe string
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
	f.recipe = resume.Fingerprint(f.reading, fmt.Sprint(o.Pages), o.MaxPages, o.Output)
	if m.main == nil {
		return f
	}
	var used []any
	for _, model := range []*vlm.Model{m.main, m.simple, m.fallback} {
		if model != nil {
			profile := model.Profile
			profile.Price = nil
			used = append(used, model.Name, profile)
		}
	}
	f.model = resume.Fingerprint(used...)
	return f
}

func (p *Pipeline) fingerprintsOf(job Job) fingerprints {
	if job.Pages.ranges == nil && job.Output == nil {
		return p.fingerprints
	}
	opts := p.opts
	opts.Pages, opts.Output = p.pagesOf(job), p.outputOf(job)
	return newFingerprints(opts, p.models)
}
