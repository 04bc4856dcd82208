// Package engines selects an available OCR engine and opens it on first use. Start with [New].
package engines

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"vlmocr/internal/ocr"
	"vlmocr/internal/ocr/ppocr"
	"vlmocr/internal/ocr/tesseract"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
)

// The values of Options.Choice.
const (
	// Auto uses PP-OCR if it is ready, and falls back to Tesseract.
	Auto      = "auto"
	PPOCR     = "ppocr"
	Tesseract = "tesseract"
)

// Options configure both engines.
type Options struct {
	Choice, Tier string
	Languages    []string
	// PPOCR's models are selected by Tier and Languages.
	PPOCR ppocr.Options
	// Notify is called when PP-OCR is installed but unusable, so that Tesseract is used instead.
	Notify func(message string)
}

// Lazy is an engine that is opened on first use.
type Lazy struct {
	opts   Options
	once   sync.Once
	engine ocr.Engine
	err    error
}

// New validates the options without opening anything.
func New(opts Options) (*Lazy, error) {
	if !slices.Contains([]string{Auto, PPOCR, Tesseract}, opts.Choice) {
		return nil, fmt.Errorf("there is no OCR engine %q; use auto, ppocr or tesseract", opts.Choice)
	}
	_, _, err := modelstore.ForOCR(opts.Tier, nil)
	return &Lazy{opts: opts}, err
}

// Get opens the engine on the first call.
func (l *Lazy) Get() (ocr.Engine, error) {
	l.once.Do(func() { l.engine, l.err = l.open() })
	return l.engine, l.err
}

// Close frees the engine, if it was opened.
func (l *Lazy) Close() {
	l.once.Do(func() {})
	if l.engine != nil {
		l.engine.Close()
	}
	l.engine, l.err = nil, errors.New("the OCR engine is closed")
}

func (l *Lazy) open() (ocr.Engine, error) {
	switch l.opts.Choice {
	case PPOCR:
		return l.openPPOCR()
	case Tesseract:
		return l.openTesseract()
	}
	engine, ppocrErr := l.openPPOCR()
	if ppocrErr == nil {
		return engine, nil
	}
	hasRuntime := l.opts.PPOCR.Runtime.Installed() == nil
	engine, tesseractErr := l.openTesseract()
	switch {
	case tesseractErr == nil && hasRuntime && l.opts.Notify != nil:
		l.opts.Notify("reading with Tesseract, as " + ppocrErr.Error())
	case tesseractErr != nil && hasRuntime:
		return nil, ppocrErr
	case errors.Is(tesseractErr, tesseract.ErrNotInstalled):
		return nil, errors.New("no OCR engine is set up; install Tesseract, or " + onnx.Remedy)
	}
	return engine, tesseractErr
}

func (l *Lazy) openPPOCR() (_ ocr.Engine, err error) {
	opts := l.opts.PPOCR
	if opts.Detector, opts.Recognizer, err = modelstore.ForOCR(l.opts.Tier, l.opts.Languages); err != nil {
		return nil, err
	}
	if opts.ExpectCJK = modelstore.HasCJK(l.opts.Languages); len(l.opts.Languages) == 0 {
		opts.OtherRecognizers = modelstore.ForOtherScripts()
	}
	engine, err := ppocr.Open(opts)
	if err != nil {
		return nil, err
	}
	return engine, nil
}

func (l *Lazy) openTesseract() (ocr.Engine, error) {
	engine, err := tesseract.Open(l.opts.Languages, l.opts.PPOCR.AnyWayUp)
	if err != nil {
		return nil, err
	}
	return engine, nil
}
