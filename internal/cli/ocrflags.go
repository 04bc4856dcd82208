package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/pflag"

	"vlmocr/internal/ocr"
	"vlmocr/internal/ocr/engines"
	"vlmocr/internal/ocr/ppocr"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/recognition"
)

func registerOCR(flags *pflag.FlagSet, o *recognition.LocalOptions) {
	flags.StringVar(&o.Engine, "ocr-engine", engines.Auto, "local OCR's `ENGINE`: ppocr, tesseract, or auto for the first that is ready")
	registerModels(flags, o)
	flags.StringVar(&o.Runtime, "onnxruntime", "", "ONNX Runtime's shared library `FILE` (default: the one that vlmocr-setup-ocr installs)")
	flags.StringVar(&o.Device, "device", string(onnx.Auto), "run local models on `DEVICE` cpu or cuda; auto tries cuda first")
	flags.Float64Var(&o.Border, "ocr-border", ppocr.DefaultBorder, "crop each line with a border of `N` times its core's height")
	flags.Float64Var(&o.Merge, "ocr-merge", ppocr.DefaultMerge, "merge boxes on one row that are at most `N` line heights apart")
	flags.Float64Var(&o.MinScore, "ocr-min-score", ocr.DefaultMinScore, "drop lines with a confidence below `SCORE`")
	flags.Float64Var(&o.MinPunctuationScore, "ocr-min-punctuation-score", ocr.DefaultMinPunctuationScore, "the minimum `SCORE` for lines of only punctuation or a single letter")
}

func registerModels(flags *pflag.FlagSet, o *recognition.LocalOptions) {
	flags.StringVar(&o.Tier, "ocr-tier", modelstore.DefaultTier, "PP-OCR's `SIZE`: tiny, small or medium")
	flags.StringVar(&o.ModelsDir, "models-dir", "", "the local models' `DIR` (default: vlmocr/models in your cache folder)")
}

// withOCRDefaults fills in the default paths, which don't depend on --cache-dir.
func withOCRDefaults(o recognition.LocalOptions) recognition.LocalOptions {
	if home := (&cacheFlags{}).folder(); home != "" {
		o.ModelsDir, o.Runtime = cmp.Or(o.ModelsDir, filepath.Join(home, "models")), cmp.Or(o.Runtime, onnx.LibraryIn(home))
	}
	// On the command line 0 means zero, but in LocalOptions it means the default, and a
	// negative value means zero.
	for _, setting := range []*float64{&o.Border, &o.Merge, &o.MinScore, &o.MinPunctuationScore} {
		*setting = cmp.Or(*setting, -1)
	}
	return o
}
