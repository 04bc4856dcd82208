// Package ppocr is the PP-OCR engine: one model detects text lines, and another recognizes
// them. Start with [Open], then [Engine.Read].
package ppocr

import (
	"context"
	"slices"
	"sync"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/crop"
	"vlmocr/internal/onnx/graph"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

const (
	// DefaultBorder undoes the shrinking of lines that the detector was trained with.
	DefaultBorder = 0.75
	// DefaultMerge merges boxes that nearly touch, because each would clip the other's letters.
	DefaultMerge = 0.1
)

// Options name the models and tune the boxes.
type Options struct {
	Runtime              onnx.Runtime
	Store                modelstore.Store
	Detector, Recognizer modelstore.Model
	// OtherRecognizers are tried, if they are installed, on a page that Recognizer can't read.
	OtherRecognizers []modelstore.Model
	// ExpectCJK keeps every Chinese or Japanese character, even on a page that has few.
	ExpectCJK bool
	// Border is added on every side of a line's kernel (the shrunken region that the detector
	// predicts), in kernel heights.
	Border float64
	// Merge is the largest gap, in line heights, at which boxes on one row are merged.
	Merge float64
	// AnyWayUp enables auto-rotation: low-confidence lines are also tried upside down.
	AnyWayUp bool
}

// Engine is an [ocr.Engine].
type Engine struct {
	opts       Options
	detector   *crop.Model
	recognizer *recognizer
	// others open the installed recognizers for other scripts.
	others []*lazyRecognizer
	// buffers pools *crop.Buffers. At most one per CPU slot is in use.
	buffers sync.Pool
}

// Open verifies and loads the models.
func Open(opts Options) (*Engine, error) {
	if err := opts.Runtime.Installed(); err != nil {
		return nil, err
	}
	e := &Engine{opts: opts, buffers: sync.Pool{New: func() any { return &crop.Buffers{} }}}
	var err error
	if e.detector, err = load(opts, opts.Detector, detectorNormalization, cudaTile, func(g *graph.Model) { g.ApproximateGELU() }); err != nil {
		return nil, err
	}
	if e.recognizer, err = openRecognizer(opts, opts.Recognizer); err != nil {
		e.detector.Close()
		return nil, err
	}
	for _, m := range opts.OtherRecognizers {
		e.others = append(e.others, &lazyRecognizer{model: m})
	}
	return e, nil
}

// Name returns the recognizer's name and device.
func (e *Engine) Name() string { return e.recognizer.name }

// ScoresWords marks the engine as an [ocr.WordScorer].
func (e *Engine) ScoresWords() {}

// Close frees the models.
func (e *Engine) Close() {
	e.detector.Close()
	e.recognizer.model.Close()
	for _, other := range e.others {
		other.close()
	}
}

// Read detects and recognizes every line.
func (e *Engine) Read(ctx context.Context, pixels raster.Plane) ([]ocr.Line, error) {
	img := &crop.Image{Plane: pixels}
	defer img.Close()
	boxes, components, err := e.detect(ctx, img)
	if err != nil {
		return nil, err
	}
	r := e.recognizer
	readings, err := e.readPage(ctx, img, r, boxes)
	if err != nil {
		return nil, err
	}
	other, err := e.betterRecognizer(ctx, img, readings)
	if other != nil {
		r = other
		readings, err = e.readPage(ctx, img, r, boxes)
	}
	if err != nil {
		return nil, err
	}
	if readings, err = e.readMissedCells(ctx, img, r, readings, components); err != nil {
		return nil, err
	}
	mendDecimals(readings)
	illegible := make([]float64, len(readings))
	for i, reading := range readings {
		if reading.isIllegible() {
			illegible[i] = reading.box.length
		}
	}
	if !e.opts.ExpectCJK {
		replaceStrayCJK(readings)
	}
	lines := make([]ocr.Line, len(readings))
	for i, reading := range readings {
		mendCapitals(reading.chars)
		lines[i] = reading.line()
		lines[i].Engine, lines[i].Illegible = r.name, illegible[i]
	}
	return lines, nil
}

// readPage recognizes each line the right way up.
func (e *Engine) readPage(ctx context.Context, img *crop.Image, r *recognizer, boxes []lineBox) ([]reading, error) {
	turns, err := e.detectOrientations(ctx, img, r, boxes)
	if err != nil {
		return nil, err
	}
	boxes = slices.Clone(boxes)
	for i := range boxes {
		boxes[i].turn = turns[boxes[i].turn]
	}
	readings, err := e.readLines(ctx, img, r, boxes)
	if err != nil {
		return nil, err
	}
	return readings, e.retryRotated(ctx, img, r, readings)
}

// parallel runs n tasks concurrently, each with a CPU slot and buffers, so that even a single
// page uses every core.
func (e *Engine) parallel(ctx context.Context, name string, n int, work func(ctx context.Context, i int, b *crop.Buffers) error) error {
	return cpulimit.Each(ctx, n, func(ctx context.Context, i int) error {
		defer profiling.Span(ctx, name)()
		b := e.buffers.Get().(*crop.Buffers)
		defer e.buffers.Put(b)
		return work(ctx, i, b)
	})
}
