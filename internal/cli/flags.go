package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/ocr/engines"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

// conversionFlags are the flags of convert, which benchmark and profile share.
type conversionFlags struct {
	// opts holds the flags that need no parsing.
	opts engine.Options

	config, report, math                       string
	recognizer, detector, pages, images, price string
	formats                                    []string
	cache                                      cacheFlags
	logFormat                                  string
	quiet, noCache                             bool
}

func (f *conversionFlags) register(cmd *cobra.Command) {
	flags, o, m := cmd.Flags(), &f.opts, &f.opts.Model
	flags.SortFlags = false
	choice := func(name string, choices ...string) {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}

	flags.StringSliceVar(&f.formats, "format", nil, "comma-separated output `FORMATS`: markdown (default), text, json, chunks, html, pdf, xlsx, csv")
	choice("format", "markdown", "text", "json", "chunks", "html", "pdf", "xlsx", "csv")
	flags.StringVar(&f.pages, "pages", "", "convert only the pages in `LIST`, such as 1,3,10-20")
	flags.IntVar(&o.MaxPages, "max-pages", 0, "convert only the first `N` pages of each document")
	flags.StringVar(&f.images, "images", "", "`MODE` for saving figures: files (default with -o), embed or none")
	choice("images", "files", "embed", "none")
	flags.StringVar(&f.math, "math", "latex", "`STYLE` for formulas: latex, or plain for plain text")
	choice("math", "latex", "plain")
	flags.BoolVar(&o.Output.KeepHeaders, "keep-headers", false, "keep running headers, footers and page numbers")
	flags.BoolVar(&o.Output.Comments, "comments", false, "include reviewers' comments, which are otherwise only in the JSON")
	flags.BoolVar(&o.Output.PageMarkers, "page-markers", false, "insert a marker at the start of each page")
	flags.IntVar(&o.Output.ChunkSize, "chunk-size", output.DefaultChunkSize, "limit each chunk to `N` characters")
	flags.IntVar(&o.Output.ChunkTokens, "chunk-tokens", 0, "limit each chunk to `N` tokens (cl100k_base) instead of characters")
	flags.StringVar(&o.Password, "password", "", "open encrypted documents with `PASSWORD`")
	flags.StringVar(&f.report, "report", "", "write a JSON report of the run to `FILE`")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only warnings and errors")
	flags.StringVar(&f.logFormat, "log-format", "text", "`FORMAT` of messages: text or json")
	choice("log-format", "text", "json")

	flags.StringVar(&f.recognizer, "recognizer", "auto", "`SOURCE` of the text: auto chooses for each page; text, ocr or vlm forces one")
	choice("recognizer", "auto", "text", "ocr", "vlm")
	flags.StringVar(&m.Provider, "provider", "", "`NAME` of the model provider: gemini, openai, openrouter, anthropic, vertex or ollama (default: chosen by API key)")
	choice("provider", provider.Names()...)
	flags.StringVar(&m.Name, "model", "", "`NAME` of the model (default: one of the provider's low-cost models)")
	flags.StringVar(&m.BaseURL, "base-url", "", "`URL` of a self-hosted or compatible server; requires --provider")
	flags.BoolVar(&m.Offline, "offline", false, "never use the network, even if an API key is set")
	flags.BoolVar(&m.DryRun, "dry-run", false, "estimate the requests and cost without sending or writing anything")
	flags.Float64Var(&m.MaxCost, "max-cost", 0, "stop before spending more than this many `USD`")
	flags.StringVar(&f.price, "price", "", "the model's price as `IN,OUT`, in USD per million tokens")
	flags.BoolVar(&m.Flex, "flex", false, "use the provider's slower flex tier, at half price")
	flags.BoolVar(&m.Batch, "batch", false, "use the provider's batch API, at half price; may take a day")

	flags.StringVar(&m.Fallback, "fallback-model", "", "use `[PROVIDER:]MODEL` for pages that the main model fails on")
	flags.StringVar(&m.FallbackBaseURL, "fallback-base-url", "", "`URL` of the fallback model's server")
	flags.StringVar(&m.Simple, "simple-model", "", "use a cheaper `[PROVIDER:]MODEL` for regions of plain text")
	flags.StringVar(&f.detector, "detector", "rules", "`SOURCE` of the layout: rules, onnx (a local layout model) or vlm")
	choice("detector", "rules", "onnx", "vlm")
	flags.BoolVar(&o.BlockCorrection, "block-correction", false, "have the model reread low-confidence blocks")
	flags.BoolVar(&o.Verify, "verify", false, "check the model's text for each scan against local OCR, and mark disagreements")
	flags.BoolVar(&o.PageCorrection, "page-correction", false, "have the model proofread each page")
	flags.BoolVar(&o.DescribeFigures, "describe-figures", false, "have the model write alt text for figures and extract the data of charts")
	flags.Float64Var(&o.DPI, "dpi", 0, "render pages at this `DPI` (default: set by the model's profile; 300 for OCR)")
	flags.StringVar(&o.Lang, "lang", "", "comma-separated `CODES` of the documents' languages, such as de,en")
	flags.StringVar(&m.ProfilesFile, "profiles", "", "read model profiles, prompts and prices from this YAML `FILE`")
	flags.StringVar(&m.Profile, "model-profile", "", "`NAME` of the profile to use (default: chosen by the model's name)")

	flags.StringVar(&o.Preprocess, "preprocess", preprocess.Default, "comma-separated `CHAIN` of image operators to apply before OCR or the model, or none")
	registerOCR(flags, &o.OCR)
	choice("ocr-engine", engines.Auto, engines.PPOCR, engines.Tesseract)
	choice("ocr-tier", modelstore.Tiers()...)
	choice("device", string(onnx.Auto), string(onnx.CPU), string(onnx.CUDA))

	flags.IntVar(&o.Workers, "workers", 0, "use `N` CPU workers (default: one per core)")
	flags.IntVar(&m.Concurrency, "concurrency", provider.DefaultConcurrency, "keep at most `N` requests in flight")
	flags.IntVar(&m.RPM, "rpm", 0, "send at most `N` requests per minute")
	flags.IntVar(&m.TPM, "tpm", 0, "use at most `N` tokens per minute")
	flags.IntVar(&m.Retries, "retries", provider.DefaultRetries, "retry a failed request up to `N` times")
	flags.DurationVar(&m.Timeout, "timeout", 0, "give up on a request after `TIME` (default 5m; 15m with --flex)")
	flags.DurationVar(&o.PageTimeout, "page-timeout", mupdf.DefaultTimeout, "give up on a page after `TIME`")
	registerLimits(flags, &o.Limits)
	flags.StringVar(&o.WorkerExecutable, "worker-executable", "", "start MuPDF workers with `PROGRAM`, such as an emulator's wrapper script (default: this executable)")

	f.cache.register(flags)
	flags.BoolVar(&f.noCache, "no-cache", false, "do not read or write the cache")
	flags.BoolVar(&o.Force, "force", false, "reconvert finished documents, and retry permanent failures")
	registerConfig(flags, &f.config)
}

// options fills in unset flags from the environment and the config file, and validates those
// that the engine doesn't.
func (f *conversionFlags) options(cmd *cobra.Command) (engine.Options, error) {
	lookupKey, err := applySettings(cmd.Flags(), f.config)
	if err != nil {
		return engine.Options{}, err
	}
	if err := consoleOf(cmd).configure(f.logFormat, f.quiet); err != nil {
		return engine.Options{}, err
	}
	f.opts.Model.LookupKey = lookupKey
	return f.parse(cmd.Flags())
}

func (f *conversionFlags) parse(flags *pflag.FlagSet) (_ engine.Options, err error) {
	opts := f.opts
	opts.Recognizer, opts.VLMLayout = recognition.Mode(f.recognizer), f.detector == "vlm"
	opts.ONNXLayout, opts.OCR = f.detector == "onnx", withOCRDefaults(opts.OCR)
	opts.Output.Images, opts.Output.PlainMath = output.Images(f.images), f.math == "plain"
	for _, name := range f.formats {
		if format := parseFormat(name); !slices.Contains(opts.Output.Formats, format) {
			opts.Output.Formats = append(opts.Output.Formats, format)
		}
	}
	switch {
	case f.detector != "rules" && !opts.ONNXLayout && !opts.VLMLayout:
		return opts, fmt.Errorf("there is no detector %q; use rules, onnx or vlm", f.detector)
	case f.math != "latex" && f.math != "plain":
		return opts, fmt.Errorf("--math can't be %q; use latex or plain", f.math)
	case opts.Model.Concurrency < 1:
		return opts, errors.New("--concurrency must be at least 1")
	case opts.Output.ChunkSize < 1:
		return opts, errors.New("--chunk-size must be at least 1")
	case opts.Model.Retries < 0:
		return opts, errors.New("--retries can't be negative")
	case flags.Changed("max-cost") && !(opts.Model.MaxCost > 0):
		return opts, errors.New("--max-cost must be above 0; to spend nothing, use --offline")
	case opts.Model.Retries == 0:
		opts.Model.Retries = -1
	}
	if f.pages != "" {
		if opts.Pages, err = engine.ParsePages(f.pages); err != nil {
			return opts, fmt.Errorf("--pages: %w", err)
		}
	}
	if opts.Model.Price, err = parsePrice(f.price); err != nil {
		return opts, err
	}
	if !f.noCache {
		opts.Model.CacheDir, opts.Model.CacheSize = f.cache.folder(), cmp.Or(int64(f.cache.size), -1)
	}
	return opts, nil
}

// parseFormat accepts a format's name or its file extension.
func parseFormat(name string) output.Format {
	name = strings.ToLower(strings.TrimSpace(name))
	if format, ok := discover.FormatOf("." + name); ok {
		return format
	}
	return output.Format(name)
}

func parsePrice(text string) (*vlm.Price, error) {
	if text == "" {
		return nil, nil
	}
	in, out, _ := strings.Cut(text, ",")
	var amounts [2]float64
	for i, part := range []string{in, out} {
		var err error
		amounts[i], err = strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || !(amounts[i] >= 0) || math.IsInf(amounts[i], 0) {
			return nil, fmt.Errorf("--price can't be %q; give USD per million input and output tokens, such as 0.30,2.50", text)
		}
	}
	return &vlm.Price{Input: amounts[0], Output: amounts[1]}, nil
}
