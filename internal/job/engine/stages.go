package engine

import (
	"context"

	"vlmocr/correction"
	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/vlm/provider"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/stages"
)

// conversion is what the stages need to know of one document.
type conversion struct {
	job    Job
	file   *input.File
	writer output.Writer
	// shared is set in a fleet.
	shared   provider.Shared
	progress *progress
	// depth counts the documents that this one is embedded in.
	depth int
}

// stagesFor lists the stages of one page, in order. They note in outcome what the
// scheduler needs afterwards. A page that has failed skips all but the output stage.
func (e *Engine) stagesFor(c conversion, outcome *pageOutcome) []stages.Finisher {
	models := e.models.forPage(c.shared, &outcome.requests)
	detector, sorter := e.layoutSteps()
	list := []stages.Finisher{
		noteInputError(e.inputStage(c), outcome),
		e.timed(stages.Detection(detector)),
		e.timed(stages.Ordering(sorter)),
		noteDoubt(e.readEmbedded(e.recognitionStage(models, outcome), c, outcome), outcome),
		e.blockCorrectionStage(models),
	}
	for _, custom := range e.opts.Stages {
		list = append(list, e.timed(custom))
	}
	list = append(list,
		e.timed(stages.Rendering(c.writer.Options)),
		e.timed(stages.PageCorrection(correction.NewPageCorrector(e.correctionOptions(models, e.opts.PageCorrection)))))
	for i, stage := range list {
		list[i] = skipFailed(stage)
	}
	return append(list, noteNewWarnings(e.withOverlay(e.outputStage(c), c), outcome))
}

func (e *Engine) timed(stage stages.Stage) stages.Finisher { return e.recorder.Wrap(stage) }

// inputStage also attaches the run's preprocessing to the page's pixels.
func (e *Engine) inputStage(c conversion) stages.Finisher {
	read := stages.Input(c.file)
	return around(e.timed(read), func(_ context.Context, page *document.Page, process func() error) error {
		err := process()
		e.local.chain.Attach(page, e.local.notes)
		return err
	})
}

func (e *Engine) recognitionStage(m pageModels, outcome *pageOutcome) stages.Finisher {
	return e.planOCR(e.timed(stages.Recognition(e.recognizer(m))), outcome)
}

func (e *Engine) blockCorrectionStage(m pageModels) stages.Finisher {
	return e.timed(stages.BlockCorrection(correction.NewBlockCorrector(e.correctionOptions(m, e.opts.BlockCorrection))))
}

func (e *Engine) outputStage(c conversion) stages.Finisher { return e.timed(stages.Output(c.writer)) }

// layoutSteps leaves out the layout model where OCR will replace every block.
func (e *Engine) layoutSteps() (detection.Detector, ordering.Sorter) {
	if e.opts.Recognizer == recognition.OCR {
		return e.configuredLayoutSteps()
	}
	return e.ocrLayoutSteps()
}

// ocrLayoutSteps are those for the words that local OCR has read.
func (e *Engine) ocrLayoutSteps() (detection.Detector, ordering.Sorter) {
	if e.local.layout != nil {
		return e.local.layout, ordering.AsDetected()
	}
	return e.configuredLayoutSteps()
}

func (e *Engine) configuredLayoutSteps() (detection.Detector, ordering.Sorter) {
	detector, sorter := e.opts.Detector, e.opts.Sorter
	if detector == nil {
		detector = detection.Rules()
	}
	if sorter == nil {
		sorter = ordering.XYCut()
	}
	return detector, sorter
}

func (e *Engine) recognizer(m pageModels) recognition.Recognizer {
	opts := recognition.Options{
		Mode: e.opts.Recognizer, Model: m.main, SimpleModel: m.simple, FallbackModel: m.fallback, NoModel: e.models.missing,
		DPI: e.opts.DPI, Lang: e.opts.Lang, DescribeFigures: e.opts.DescribeFigures, Layout: e.opts.VLMLayout, Verify: e.opts.Verify,
		Local: e.local.ocr, Arrange: e.detectAndOrder,
	}
	if e.opts.Model.DryRun {
		opts.Local = nil
	}
	if e.local.layout != nil {
		opts.Split = e.local.layout.Regions
	}
	return recognition.New(opts)
}

// detectAndOrder finds the blocks among the words that local OCR has read.
func (e *Engine) detectAndOrder(ctx context.Context, page *document.Page) error {
	detector, sorter := e.ocrLayoutSteps()
	if err := e.timed(stages.Detection(detector)).Process(ctx, page); err != nil {
		return err
	}
	return e.timed(stages.Ordering(sorter)).Process(ctx, page)
}

func (e *Engine) correctionOptions(m pageModels, withModel bool) correction.Options {
	if !withModel {
		return correction.Options{}
	}
	return correction.Options{Model: m.main, DPI: e.opts.DPI}
}
