// Package pipeline converts PDFs and images to Markdown, text and JSON.
//
// Start with [New]. [Pipeline.Convert] gives one file as a document, which
// output.Encode turns into bytes; [Pipeline.Run] converts many side by side and
// writes them out. One pipeline shares its workers, limiter, cache and budget
// among everything that it converts, and is safe to use concurrently.
//
// MuPDF runs in child processes, which are this same program started again:
// importing this package makes them serve MuPDF before main is reached.
package pipeline

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"vlmocr/correction"
	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/vlm/provider"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/profiling"
	"vlmocr/recognition"
	"vlmocr/stages"
)

// Pipeline holds what conversions share.
type Pipeline struct {
	opts         Options
	opener       *input.Opener
	models       models
	local        local
	states       *resume.Stores
	fingerprints fingerprints
	recorder     *profiling.Recorder
	slots        cpulimit.Slots
	// window bounds the pages in progress, and with them the memory in use.
	window chan struct{}
	// middle are the stages between input and rendering. All documents share them,
	// and pageCorrection.
	middle         []stages.Stage
	pageCorrection stages.Stage

	mu       sync.Mutex
	progress Progress
}

// pagesPerWorker keeps a page ready for each worker while others are in Go.
const pagesPerWorker = 4

// New checks the options and builds the stages. It sends nothing, and opens only
// the local models that every page will need. Its errors are mistakes in the
// options or the set-up.
func New(opts Options) (*Pipeline, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	opts.Limits = opts.Limits.WithDefaults()
	m, err := connect(opts)
	if err != nil {
		return nil, err
	}
	l, err := openLocal(opts)
	if err != nil {
		_ = m.session.Close() // it has written nothing
		return nil, err
	}
	inProgress := pagesPerWorker * opts.Workers
	if m.main != nil {
		// Half as many again are rendered while the others wait for their answers.
		inProgress += cmp.Or(opts.Model.Concurrency, provider.DefaultConcurrency) * 3 / 2
	}
	p := &Pipeline{
		opts: opts, models: m, local: l, recorder: &profiling.Recorder{},
		states: &resume.Stores{ReadOnly: opts.Model.DryRun}, fingerprints: newFingerprints(opts, m),
		opener: input.NewOpener(input.Options{
			Workers: opts.Workers, Executable: opts.WorkerExecutable, PageTimeout: opts.PageTimeout, Password: opts.Password, Limits: opts.Limits,
		}),
		slots: cpulimit.NewSlots(opts.Workers), window: make(chan struct{}, inProgress),
		middle:         middleStages(opts, m, l),
		pageCorrection: stages.PageCorrection(correction.NewPageCorrector(correcting(opts, m, opts.PageCorrection))),
	}
	p.chain(nil, output.Writer{}) // so that a report lists all eight, whatever happens
	return p, nil
}

func middleStages(opts Options, m models, l local) []stages.Stage {
	reading := recognition.Options{
		Mode: opts.Recognizer, Model: m.main, SimpleModel: m.simple, FallbackModel: m.fallback, NoModel: m.missing,
		DPI: opts.DPI, Lang: opts.Lang, DescribeFigures: opts.DescribeFigures, Layout: opts.VLMLayout,
	}
	if opts.Detector == nil {
		opts.Detector = detection.Rules()
	}
	if opts.Sorter == nil {
		opts.Sorter = ordering.XYCut()
	}
	detector, sorter := opts.Detector, opts.Sorter
	if l.layout != nil {
		detector, sorter = l.layout, ordering.AsDetected()
		reading.Split = l.layout.Regions
	}
	reading.Local, reading.Arrange = l.ocr, arrange(stages.Detection(detector), stages.Ordering(sorter))
	if opts.Recognizer == recognition.OCR {
		detector, sorter = opts.Detector, opts.Sorter // no layout model for blocks that OCR replaces
	}
	return []stages.Stage{
		stages.Detection(detector),
		stages.Ordering(sorter),
		stages.Recognition(recognition.New(reading)),
		stages.BlockCorrection(correction.NewBlockCorrector(correcting(opts, m, opts.BlockCorrection))),
	}
}

// arrange is the two stages in one, through which recognition passes the words that
// local OCR has read.
func arrange(detect, sort stages.Stage) func(context.Context, *document.Page) error {
	return func(ctx context.Context, page *document.Page) error {
		if err := detect.Process(ctx, page); err != nil {
			return err
		}
		return sort.Process(ctx, page)
	}
}

func correcting(opts Options, m models, withModel bool) correction.Options {
	if !withModel {
		return correction.Options{}
	}
	return correction.Options{Model: m.main, DPI: opts.DPI}
}

// chain is the eight stages for one document, each in the timing decorator.
func (p *Pipeline) chain(file *input.File, writer output.Writer) (chain []profiling.TimedStage) {
	first := []stages.Stage{preparing{stages.Input(file), p.local}}
	last := []stages.Stage{stages.Rendering(writer.Options), p.pageCorrection, stages.Output(writer)}
	for _, stage := range slices.Concat(first, p.middle, last) {
		chain = append(chain, p.recorder.Wrap(stage))
	}
	return chain
}

// Convert reads one file and writes nothing. Pages that could not be read are no
// error: their Status says so.
func (p *Pipeline) Convert(ctx context.Context, path string) (*document.Document, error) {
	var result Result
	err := p.Run(ctx, slices.Values([]Job{{Path: path}}), func(r Result) { result = r })
	return result.Document, cmp.Or(err, result.Err)
}

// Recorder holds the timings of the stages. Use its Context with profiling.Span to
// time other work in the same report.
func (p *Pipeline) Recorder() *profiling.Recorder { return p.recorder }

// Close ends the workers, frees the local models, and holds the cache to its size.
// Its error never means that output was lost.
func (p *Pipeline) Close() error {
	p.opener.Close()
	p.local.close()
	p.states.Close()
	return p.models.session.Close()
}

func (p *Pipeline) notify(message string) {
	if p.opts.Notify != nil {
		p.opts.Notify(message)
	}
}

func (p *Pipeline) advance(done, known int) {
	if p.opts.Progress == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.progress.PagesDone += done
	p.progress.PagesKnown += known
	p.opts.Progress(p.progress)
}
