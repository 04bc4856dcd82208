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
	flags.StringVar(&o.Engine, "ocr-engine", engines.Auto, "OCR `ENGINE`: ppocr, tesseract, or auto for the first one that is set up")
	registerModels(flags, o)
	flags.StringVar(&o.Runtime, "onnxruntime", "", "load ONNX Runtime from this shared library `FILE` (default: the one that vlmocr-setup-ocr installs)")
	flags.StringVar(&o.Device, "device", string(onnx.Auto), "`DEVICE` for local models: cpu, cuda, or auto to try cuda first")
	flags.Float64Var(&o.Border, "ocr-border", ppocr.DefaultBorder, "pad each detected line by `N` times its height")
	flags.Float64Var(&o.Merge, "ocr-merge", ppocr.DefaultMerge, "merge boxes on the same row that are at most `N` line heights apart")
	flags.Float64Var(&o.MinScore, "ocr-min-score", ocr.DefaultMinScore, "drop lines with a confidence below `SCORE`")
	flags.Float64Var(&o.MinPunctuationScore, "ocr-min-punctuation-score", ocr.DefaultMinPunctuationScore, "minimum `SCORE` for lines that have only punctuation or a single letter")
}

func registerModels(flags *pflag.FlagSet, o *recognition.LocalOptions) {
	flags.StringVar(&o.Tier, "ocr-tier", modelstore.DefaultTier, "`SIZE` of the PP-OCR models: tiny, small or medium")
	flags.StringVar(&o.ModelsDir, "models-dir", "", "keep local models in `DIR` (default: vlmocr/models in your cache folder)")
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
