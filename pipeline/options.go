package pipeline

import (
	"time"

	"vlmocr/detection"
	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/stages"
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
	// Lang names the languages to expect, as comma-separated codes.
	Lang string
	// These three are extra work for the model.
	BlockCorrection, PageCorrection, DescribeFigures bool
	// Verify checks what a model reads on a scan against local OCR, or an old OCR layer.
	Verify bool

	// Stages are the caller's own, and are timed like the eight. They run in order after
	// block correction, when every block has its text and the page still has its pixels.
	// One that is a stages.Finisher sees the whole document before it is assembled.
	Stages []stages.Stage

	Model ModelOptions
	// OCR is off unless its Engine is set.
	OCR    recognition.LocalOptions
	Output output.Options

	// Workers bounds the MuPDF processes, and the pages being computed on.
	Workers int
	// WorkerExecutable is the program that MuPDF runs in, if not this one. It must
	// import this package.
	WorkerExecutable string
	// PageTimeout bounds each stage's computing on one page, but not its wait for a
	// model; by default a minute.
	PageTimeout time.Duration
	Limits      input.Limits
	// Force converts again what an earlier run finished, and sends again the requests
	// that failed permanently. Good answers still come from the cache.
	Force bool

	// Notify receives the lines that a person should see as they happen, such as
	// which host is about to be sent pages. It may be called concurrently.
	Notify func(message string)
	// Progress is told of each document opened and page finished, one call at a time.
	Progress func(Progress)
}

// Progress counts the pages of the documents that have been opened so far.
type Progress struct{ PagesDone, PagesKnown int }

// ModelOptions say which model reads what the text layer can't, and within what limits.
type ModelOptions struct {
	// Provider is gemini, openai, openrouter, anthropic, vertex or ollama. If it is empty,
	// it is the first of gemini, openai and openrouter that LookupKey has a key for.
	Provider string
	// Name defaults to the provider's cheapest model that reads well.
	Name    string
	BaseURL string
	// LookupKey is given a name such as GEMINI_API_KEY, or for vertex
	// GOOGLE_APPLICATION_CREDENTIALS. os.Getenv will do.
	LookupKey func(name string) string
	// Client, if set, is used in place of a provider. Name identifies it in the cache.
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
	// StopFor is how long an exhausted quota or a rejected key stops all requests, for a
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

func (o Options) forEngine() engine.Options {
	opts := engine.Options{
		Pages: o.Pages.set, MaxPages: o.MaxPages, Password: o.Password,
		Detector: o.Detector, Sorter: o.Sorter, Recognizer: o.Recognizer, ONNXLayout: o.ONNXLayout, VLMLayout: o.VLMLayout,
		DPI: o.DPI, Preprocess: o.Preprocess, Lang: o.Lang,
		BlockCorrection: o.BlockCorrection, PageCorrection: o.PageCorrection, DescribeFigures: o.DescribeFigures, Verify: o.Verify,
		Stages: o.Stages, Model: engine.ModelOptions(o.Model), OCR: o.OCR, Output: o.Output,
		Workers: o.Workers, WorkerExecutable: o.WorkerExecutable, PageTimeout: o.PageTimeout, Limits: o.Limits, Force: o.Force,
		Reword: reword,
	}
	if o.Notify != nil {
		opts.Notify = func(message string) { o.Notify(reword(message)) }
	}
	if o.Progress != nil {
		opts.Progress = func(p engine.Progress) { o.Progress(Progress(p)) }
	}
	return opts
}

// PageSet is a selection of pages. The zero value is all of them.
type PageSet struct{ set engine.PageSet }

// ParsePages reads a list such as "1,3,10-20". A range with no end, "10-", runs to
// the last page.
func ParsePages(list string) (PageSet, error) {
	set, err := engine.ParsePages(list)
	return PageSet{set}, err
}
