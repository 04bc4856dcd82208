package recognition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"vlmocr/internal/ocr"
	"vlmocr/internal/ocr/engines"
	"vlmocr/internal/ocr/ppocr"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/text/unicodes"
)

// LocalOptions say how models run on this machine. docs/ocr.md has the defaults,
// which a zero value stands for.
type LocalOptions struct {
	// Engine is "ppocr", "tesseract", or "auto" for the first of them that is ready.
	Engine string
	// Tier is the size of PP-OCR: "tiny", "small" or "medium".
	Tier string
	// ModelsDir is the folder that vlmocr models pull fills.
	ModelsDir string
	// Runtime is the path of ONNX Runtime's shared library.
	Runtime string
	// Device is "cpu", "cuda", or "auto" for CUDA if it works.
	Device string
	// Border is added around the core of each line that PP-OCR finds, and Merge is
	// the gap up to which it joins two, both in heights. Negative is none.
	Border, Merge float64
	// MinScore drops a line that is read with less confidence, and MinPunctuationScore
	// one that is only punctuation. Negative keeps all.
	MinScore, MinPunctuationScore float64
}

// Local is an OCR engine, which is opened when a page first needs it.
type Local struct {
	engine *engines.Lazy
	reader *ocr.Reader
}

// LocalUse is what a run tells its OCR engine.
type LocalUse struct {
	// DPI and Lang are as in [Options].
	DPI  float64
	Lang string
	// AnyWayUp lets the engine turn over text that it can't read as it lies.
	AnyWayUp bool
	// Notify, if set, is told when "auto" passes over an engine that is set up.
	Notify func(message string)
}

// NewLocal checks the options, and touches nothing.
func NewLocal(o LocalOptions, use LocalUse) (*Local, error) {
	const maxBorder, maxMerge = 3, 10
	device := onnx.Device(cmp.Or(o.Device, string(onnx.Auto)))
	switch {
	case !slices.Contains([]onnx.Device{onnx.Auto, onnx.CPU, onnx.CUDA}, device):
		return nil, fmt.Errorf("there is no device %q; use auto, cpu or cuda", o.Device)
	case !(o.Border <= maxBorder && o.Merge <= maxMerge):
		return nil, fmt.Errorf("--ocr-border can be at most %d, and --ocr-merge at most %d", maxBorder, maxMerge)
	case !(o.MinScore <= 1 && o.MinPunctuationScore <= 1):
		return nil, errors.New("--ocr-min-score and --ocr-min-punctuation-score can be at most 1")
	}
	choice := cmp.Or(o.Engine, engines.Auto)
	if choice == engines.Auto && device == onnx.CUDA {
		choice = engines.PPOCR // Tesseract would pass over the wish in silence
	}
	engine, err := engines.New(engines.Options{
		Choice: choice, Tier: cmp.Or(o.Tier, modelstore.DefaultTier), Languages: unicodes.Languages(use.Lang), Notify: use.Notify,
		PPOCR: ppocr.Options{
			Runtime: onnx.Runtime{Library: o.Runtime, Device: device}, Store: modelstore.Store{Dir: o.ModelsDir}, AnyWayUp: use.AnyWayUp,
			Border: max(0, cmp.Or(o.Border, ppocr.DefaultBorder)), Merge: max(0, cmp.Or(o.Merge, ppocr.DefaultMerge)),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Local{engine, &ocr.Reader{
		Engine: engine.Get, DPI: use.DPI,
		MinScore: cmp.Or(o.MinScore, ocr.DefaultMinScore), MinPunctuationScore: cmp.Or(o.MinPunctuationScore, ocr.DefaultMinPunctuationScore),
	}}, nil
}

// Open opens the engine now, if it isn't open. Its error says how to get one.
func (l *Local) Open() error {
	_, err := l.reader.Engine()
	return err
}

// scoresWords reports whether the open engine gives each word a confidence of its own.
func (l *Local) scoresWords() bool {
	engine, _ := l.reader.Engine()
	_, ok := engine.(ocr.WordScorer)
	return ok
}

// Close frees the engine. No page may be in progress.
func (l *Local) Close() { l.engine.Close() }
