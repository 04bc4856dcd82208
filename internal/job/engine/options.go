package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"vlmocr/detection"
	"vlmocr/input"
	"vlmocr/internal/job/resume"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/stages"
	"vlmocr/vlm"
)

// Options configure an [Engine]. pipeline.Options documents the fields that both have.
type Options struct {
	Pages                                            PageSet
	MaxPages                                         int
	Password                                         string
	Detector                                         detection.Detector
	Sorter                                           ordering.Sorter
	Recognizer                                       recognition.Mode
	ONNXLayout                                       bool
	VLMLayout                                        bool
	DPI                                              float64
	Preprocess                                       string
	Lang                                             string
	BlockCorrection, PageCorrection, DescribeFigures bool
	Verify                                           bool
	Stages                                           []stages.Stage

	Model            ModelOptions
	OCR              recognition.LocalOptions
	Output           output.Options
	Workers          int
	WorkerExecutable string
	PageTimeout      time.Duration
	Limits           input.Limits
	Force            bool
	Notify           func(message string)
	Progress         func(Progress)

	// Reword, if set, rewrites each page's cause and warnings for the front end. Messages
	// name settings by their flags, which only a user of the command can act on.
	Reword func(message string) string
	// Warn is Notify for the lines that must be seen even in a quiet run. It defaults to Notify.
	Warn func(message string)
	// InFleet refuses any request that would bypass the gate of [PartJob.Shared].
	InFleet bool
}

// Progress counts the pages of the documents that have been opened so far.
type Progress struct{ PagesDone, PagesKnown int }

// ModelOptions has the fields of pipeline.ModelOptions, which documents them.
type ModelOptions struct {
	Provider              string
	Name                  string
	BaseURL               string
	LookupKey             func(name string) string
	Client                vlm.Client
	Offline               bool
	Simple, Fallback      string
	FallbackBaseURL       string
	ProfilesFile, Profile string
	Price                 *vlm.Price
	Concurrency, RPM, TPM int
	Timeout               time.Duration
	Retries               int
	StopFor               time.Duration
	MaxCost               float64
	DryRun                bool
	Flex, Batch           bool
	CacheDir              string
	CacheSize             int64
}

// The range of resolutions at which print can be read, and a page fits a request.
const minDPI, maxDPI = 36, 1200

func (o Options) validate() error {
	switch {
	case o.Workers < 0 || o.MaxPages < 0 || o.PageTimeout < 0:
		return errors.New("--workers, --max-pages and --page-timeout can't be negative")
	case min(o.Limits.FileBytes, o.Limits.WorkerMemory, o.Limits.Pixels, int64(min(o.Limits.Pages, o.Limits.Objects, o.Output.ChunkSize, o.Output.ChunkTokens))) < 0:
		return errors.New("a limit or a size can't be negative")
	case o.DPI != 0 && !(o.DPI >= minDPI && o.DPI <= maxDPI):
		return fmt.Errorf("--dpi must be between %d and %d", minDPI, maxDPI)
	case !slices.Contains([]recognition.Mode{"", recognition.Auto, recognition.Text, recognition.OCR, recognition.VLM}, o.Recognizer):
		return fmt.Errorf("there is no recognizer %q; use auto, text, ocr or vlm", o.Recognizer)
	case !o.modelReads() && (o.VLMLayout || o.DescribeFigures):
		return fmt.Errorf("--detector vlm and --describe-figures need a model to read the page; leave out --recognizer %s", o.Recognizer)
	case o.Recognizer == recognition.OCR && o.OCR.Engine == "":
		return errors.New("--recognizer ocr needs an engine; use --ocr-engine auto")
	}
	return validateOutput(o.Output)
}

func validateOutput(o output.Options) error {
	if !slices.Contains([]output.Images{"", output.ImagesNone, output.ImagesFiles, output.ImagesEmbed}, o.Images) {
		return fmt.Errorf("--images can't be %q; use files, embed or none", o.Images)
	}
	for _, format := range o.Formats {
		if !slices.Contains(output.AllFormats(), format) {
			return fmt.Errorf("there is no format %q; use markdown, text, json, chunks, html, pdf, xlsx or csv", format)
		}
	}
	return nil
}

// DefaultImages says how figures are saved beside output files. PDFs and spreadsheets link to none.
func DefaultImages(formats []output.Format) output.Images {
	if len(formats) > 0 && !slices.ContainsFunc(formats, func(f output.Format) bool { return !resume.NeedsMarker(f) }) {
		return output.ImagesNone
	}
	return output.ImagesFiles
}

// modelReads reports whether the Recognizer allows a model to read pages.
func (o Options) modelReads() bool {
	return o.Recognizer != recognition.Text && o.Recognizer != recognition.OCR
}

// modelUser names the first option that can't do without a model, or is empty.
func (o Options) modelUser() string {
	switch {
	case o.Recognizer == recognition.VLM:
		return "--recognizer vlm"
	case o.VLMLayout:
		return "--detector vlm"
	case o.BlockCorrection:
		return "--block-correction"
	case o.Verify:
		return "--verify"
	case o.PageCorrection:
		return "--page-correction"
	case o.DescribeFigures:
		return "--describe-figures"
	}
	return ""
}
