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

	flags.StringSliceVar(&f.formats, "format", nil, "comma-separated `FORMATS`: markdown (default), text, json, chunks, html, pdf, xlsx, csv")
	choice("format", "markdown", "text", "json", "chunks", "html", "pdf", "xlsx", "csv")
	flags.StringVar(&f.pages, "pages", "", "convert only this `LIST` of pages, such as 1,3,10-20")
	flags.IntVar(&o.MaxPages, "max-pages", 0, "convert only the first `N` pages of each document")
	flags.StringVar(&f.images, "images", "", "how to save figures: `MODE` files (default with -o), embed or none")
	choice("images", "files", "embed", "none")
	flags.StringVar(&f.math, "math", "latex", "write formulas in this `STYLE`: latex, or plain for linear text")
	choice("math", "latex", "plain")
	flags.BoolVar(&o.Output.KeepHeaders, "keep-headers", false, "keep running headers, footers and page numbers")
	flags.BoolVar(&o.Output.Comments, "comments", false, "include reviewers' comments, which are otherwise only in the JSON")
	flags.BoolVar(&o.Output.PageMarkers, "page-markers", false, "mark where each page begins")
	flags.IntVar(&o.Output.ChunkSize, "chunk-size", output.DefaultChunkSize, "limit each chunk to `N` characters")
	flags.IntVar(&o.Output.ChunkTokens, "chunk-tokens", 0, "limit each chunk to `N` tokens (cl100k_base) instead")
	flags.StringVar(&o.Password, "password", "", "the `PASSWORD` of encrypted documents")
	flags.StringVar(&f.report, "report", "", "write a JSON report of the run to `FILE`")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only warnings and errors")
	flags.StringVar(&f.logFormat, "log-format", "text", "write messages in this `FORMAT`: text or json")
	choice("log-format", "text", "json")

	flags.StringVar(&f.recognizer, "recognizer", "auto", "`SOURCE` of the text: auto, or text, ocr or vlm for every page")
	choice("recognizer", "auto", "text", "ocr", "vlm")
	flags.StringVar(&m.Provider, "provider", "", "`NAME`: gemini, openai, openrouter, anthropic, vertex or ollama (default: gemini, openai or openrouter, whichever has a key)")
	choice("provider", provider.Names()...)
	flags.StringVar(&m.Name, "model", "", "the model's `NAME` (default: a low-cost model of the provider)")
	flags.StringVar(&m.BaseURL, "base-url", "", "the provider's `URL`, for a self-hosted server; needs --provider")
	flags.BoolVar(&m.Offline, "offline", false, "use no network, whatever keys are set")
	flags.BoolVar(&m.DryRun, "dry-run", false, "estimate requests and cost; send and write nothing")
	flags.Float64Var(&m.MaxCost, "max-cost", 0, "stop before spending more than `USD`")
	flags.StringVar(&f.price, "price", "", "the model's price as `IN,OUT`, in USD per million tokens")
	flags.BoolVar(&m.Flex, "flex", false, "use the provider's slow tier, at half price")
	flags.BoolVar(&m.Batch, "batch", false, "use the provider's batch API, at half price; may take a day")

	flags.StringVar(&m.Fallback, "fallback-model", "", "`[PROVIDER:]MODEL` for pages that the main model fails on")
	flags.StringVar(&m.FallbackBaseURL, "fallback-base-url", "", "the fallback provider's `URL`")
	flags.StringVar(&m.Simple, "simple-model", "", "a cheaper `[PROVIDER:]MODEL` for regions of plain text")
	flags.StringVar(&f.detector, "detector", "rules", "`SOURCE` of the layout: rules, onnx or vlm")
	choice("detector", "rules", "onnx", "vlm")
	flags.BoolVar(&o.BlockCorrection, "block-correction", false, "have the model recheck low-confidence blocks")
	flags.BoolVar(&o.Verify, "verify", false, "check the model's reading of each scan against local OCR, and mark what stays in dispute")
	flags.BoolVar(&o.PageCorrection, "page-correction", false, "have the model proofread each page")
	flags.BoolVar(&o.DescribeFigures, "describe-figures", false, "have the model write alt text, and a chart's data")
	flags.Float64Var(&o.DPI, "dpi", 0, "the `DPI` of page images (default: the model profile's; 300 for OCR)")
	flags.StringVar(&o.Lang, "lang", "", "comma-separated language `CODES` to expect, such as de,en")
	flags.StringVar(&m.ProfilesFile, "profiles", "", "a YAML `FILE` of model profiles, prompts and prices")
	flags.StringVar(&m.Profile, "model-profile", "", "the profile's `NAME` (default: matched by the model's name)")

	flags.StringVar(&o.Preprocess, "preprocess", preprocess.Default, "a comma-separated `CHAIN` of image operators applied before OCR or the model, or none")
	registerOCR(flags, &o.OCR)
	choice("ocr-engine", engines.Auto, engines.PPOCR, engines.Tesseract)
	choice("ocr-tier", modelstore.Tiers()...)
	choice("device", string(onnx.Auto), string(onnx.CPU), string(onnx.CUDA))

	flags.IntVar(&o.Workers, "workers", 0, "use `N` CPU workers (default: one per core)")
	flags.IntVar(&m.Concurrency, "concurrency", provider.DefaultConcurrency, "keep at most `N` requests in flight")
	flags.IntVar(&m.RPM, "rpm", 0, "send at most `N` requests per minute")
	flags.IntVar(&m.TPM, "tpm", 0, "use at most `N` tokens per minute")
	flags.IntVar(&m.Retries, "retries", provider.DefaultRetries, "retry a failed request up to `N` times")
	flags.DurationVar(&m.Timeout, "timeout", 0, "give up on a request after this `TIME` (default 5m; 15m with --flex)")
	flags.DurationVar(&o.PageTimeout, "page-timeout", mupdf.DefaultTimeout, "give up on reading a page after this `TIME`")
	registerLimits(flags, &o.Limits)
	flags.StringVar(&o.WorkerExecutable, "worker-executable", "", "start MuPDF's workers through this `PROGRAM`, such as an emulator's wrapper (default: this one)")

	f.cache.register(flags)
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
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
