package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"vlmocr/detection"
	"vlmocr/input"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

// Options configure a [Pipeline]. The zero value reads text layers on every core,
// and touches neither the network nor the environment.
type Options struct {
	// Pages selects pages; MaxPages then keeps the first so many. Zero is all.
	Pages    PageSet
	MaxPages int
	// Password is tried on every locked document.
	Password string

	// Detector and Sorter default to detection.Rules and ordering.XYCut.
	Detector detection.Detector
	Sorter   ordering.Sorter
	// Recognizer says which sources of text may be used; by default recognition.Auto.
	Recognizer recognition.Mode
	// ONNXLayout has PP-DocLayoutV3 find and order the blocks, in the place of
	// Detector and Sorter. It runs as OCR says.
	ONNXLayout bool
	// VLMLayout takes every page's blocks from the model, not from the Detector.
	VLMLayout bool
	// DPI is that of the pictures that a model or OCR sees; by default the model's
	// profile's, and 300 for OCR.
	DPI float64
	// Preprocess is the chain of operators that those pictures pass, as
	// docs/preprocessing.md describes it. By default it sets a scan upright and straight.
	Preprocess string
	// Lang names the languages to expect, as codes parted by commas.
	Lang string
	// These three are extra work for the model.
	BlockCorrection, PageCorrection, DescribeFigures bool

	Model ModelOptions
	// OCR is off unless its Engine is set.
	OCR    recognition.LocalOptions
	Output output.Options

	// Workers bounds the MuPDF processes, and the pages being computed on.
	Workers int
	// WorkerExecutable is the program that MuPDF runs in, if not this one. It must
	// import this package.
	WorkerExecutable string
	// PageTimeout bounds MuPDF's work on one page; by default a minute.
	PageTimeout time.Duration
	Limits      input.Limits
	// Force converts again what an earlier run finished, and sends again the requests
	// that failed for good. Good answers still come from the cache.
	Force bool

	// Notify receives the lines that a person should see as they happen, such as
	// which host is about to be sent pages. It may be called concurrently.
	Notify func(message string)
	// Progress is told of each document opened and page finished, one call at a time.
	Progress func(Progress)
}

// Progress counts the pages of the documents that have been opened so far.
type Progress struct{ PagesDone, PagesKnown int }

// ModelOptions say which model reads what the text layer can't, and on what terms.
type ModelOptions struct {
	// Provider is gemini, openai, openrouter or ollama. If it is empty, the first
	// that LookupKey has a key for is taken.
	Provider string
	// Name defaults to the provider's cheapest model that reads well.
	Name    string
	BaseURL string
	// LookupKey is given a name such as GEMINI_API_KEY. os.Getenv will do.
	LookupKey func(name string) string
	// Client, if set, is used in place of a provider. Name stands for it in the cache.
	Client vlm.Client
	// Offline rules out every model, whatever else is set.
	Offline bool

	// Simple is a cheaper model for plain text, and Fallback one for what the main
	// model fails on. Each is "MODEL" or "PROVIDER:MODEL".
	Simple, Fallback string
	FallbackBaseURL  string
	// ProfilesFile adds to the built-in profiles; Profile names the main model's.
	ProfilesFile, Profile string
	// Price is that of the main model, and of any other whose price is unknown.
	Price *vlm.Price

	// Concurrency bounds the requests in flight, and RPM and TPM the requests and
	// tokens of any minute. Zero is 8, and no limit.
	Concurrency, RPM, TPM int
	// Timeout bounds one attempt; by default five minutes.
	Timeout time.Duration
	// Retries is how often a failed request is sent again. Zero is 4; negative is never.
	Retries int
	// StopFor is how long a spent quota or a refused key stops all requests, for a
	// pipeline that outlives one run. Zero is for its life, as with MaxCost.
	StopFor time.Duration

	// MaxCost is a hard cap in US dollars for the pipeline's life.
	MaxCost float64
	// DryRun sends and writes nothing. Usage then gives an estimate.
	DryRun bool
	// Flex and Batch are the providers' slow tiers, at half price.
	Flex, Batch bool

	// CacheDir keeps every answer, so that none is paid for twice. Empty is no cache.
	CacheDir string
	// CacheSize is its limit in bytes. Zero is 1 GiB; negative is none.
	CacheSize int64
}

// The range of resolutions at which print can be read, and a page fits a request.
const minDPI, maxDPI = 36, 1200

func (o Options) validate() error {
	switch {
	case o.Workers < 0 || o.MaxPages < 0 || o.PageTimeout < 0:
		return errors.New("--workers, --max-pages and --page-timeout can't be negative")
	case min(o.Limits.FileBytes, o.Limits.WorkerMemory, o.Limits.Pixels, int64(min(o.Limits.Pages, o.Limits.Objects, o.Output.ChunkSize))) < 0:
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
		if !slices.Contains(output.Formats(), format) {
			return fmt.Errorf("there is no format %q; use markdown, text, json, chunks or html", format)
		}
	}
	return nil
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
	case o.PageCorrection:
		return "--page-correction"
	case o.DescribeFigures:
		return "--describe-figures"
	}
	return ""
}
