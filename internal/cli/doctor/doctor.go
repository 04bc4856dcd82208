// Package doctor checks each component of the program on a built-in sample page. Start with [Run].
package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/ocr/engines"
	"vlmocr/internal/ocr/tesseract"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition"
)

// Status is the outcome of checking a component.
type Status string

// The statuses.
const (
	Ready Status = "ready"
	// Missing is an optional component that is not set up.
	Missing Status = "missing"
	Broken  Status = "broken"
	// Untried is a model that is configured, but was not called because requests weren't allowed.
	Untried Status = "untried"
)

// Check is the result for one component.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Detail says what was found, or how to install the component.
	Detail string `json:"detail"`
}

// sampleNumber is the text that must be recognized in the sample. It is a number because every
// OCR alphabet has digits.
const sampleNumber = "1859"

// sample is a PDF with one line of text. MuPDF doesn't need a cross-reference table.
const sample = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 216 72]/Contents 4 0 R
  /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 59>> stream
BT /F 12 Tf 30 32 Td (The harbour opened in 1859.) Tj ET   
endstream endobj
trailer <</Root 1 0 R>>
%%EOF
`

// Run checks the components as opts configures them. It returns an error only for invalid options.
func Run(ctx context.Context, opts engine.Options, online bool) ([]Check, error) {
	if _, err := recognition.NewLocal(opts.OCR, recognition.LocalUse{}); err != nil {
		return nil, err
	}
	if online && opts.Model.Offline {
		return nil, errors.New("--online and --offline rule each other out")
	}
	local := engine.Options{Workers: 1, WorkerExecutable: opts.WorkerExecutable, Lang: opts.Lang, OCR: opts.OCR, Model: engine.ModelOptions{Offline: true}}
	var checks []Check
	check := func(name, detail string, err error) {
		c := Check{name, Ready, detail}
		if err != nil {
			c.Status, c.Detail = Broken, err.Error()
		}
		if errors.Is(err, onnx.ErrNotInstalled) || errors.Is(err, modelstore.ErrMissing) || errors.Is(err, tesseract.ErrNotInstalled) || errors.Is(err, tesseract.ErrNoLanguage) {
			c.Status = Missing
		}
		checks = append(checks, c)
	}
	check("render", "MuPDF draws a page", checkRendering(ctx, opts.WorkerExecutable))
	check("cache", opts.Model.CacheDir, checkWritable(opts.Model.CacheDir))
	if opts.Model.CacheDir == "" {
		checks[len(checks)-1] = Check{"cache", Missing, "answers are not kept; name a folder with --cache-dir"}
	}
	version, err := onnx.Runtime{Library: opts.OCR.Runtime}.Load()
	check("onnxruntime", version+" at "+opts.OCR.Runtime, err)
	for _, engine := range []string{engines.PPOCR, engines.Tesseract} {
		with := local
		with.Recognizer, with.OCR.Engine = recognition.OCR, engine
		reader, err := convertSample(ctx, with)
		check(engine, reader, err)
	}
	local.ONNXLayout = true
	_, err = convertSample(ctx, local)
	check("layout", modelstore.Layout().Name, err)
	return append(checks, checkModel(ctx, opts, online)), nil
}

func checkRendering(ctx context.Context, executable string) error {
	opener := input.NewOpener(input.Options{Workers: 1, Executable: executable})
	defer opener.Close()
	file, err := opener.OpenReader(ctx, strings.NewReader(sample))
	if err != nil {
		return err
	}
	defer file.Close()
	page := document.NewPage(1)
	if err := file.ReadPage(ctx, page); err != nil {
		return err
	}
	blank, err := transcribe.IsBlank(ctx, page, page.Bounds())
	if blank {
		return errors.New("a page with text came out blank; install vlmocr again")
	}
	return err
}

func checkWritable(dir string) error {
	if dir == "" {
		return nil
	}
	path, written := filepath.Join(dir, fmt.Sprintf(".doctor-%d", os.Getpid())), []byte(sample)
	if err := atomicfile.Write(path, written); err != nil {
		return fmt.Errorf("%w; choose another --cache-dir", err)
	}
	defer os.Remove(path)
	if read, err := os.ReadFile(path); err != nil || !bytes.Equal(read, written) {
		return fmt.Errorf("what is written to %s cannot be read back; choose another --cache-dir", dir)
	}
	return nil
}

// convertSample converts the sample, and returns the name of the engine or model that read it.
func convertSample(ctx context.Context, opts engine.Options) (reader string, err error) {
	p, err := engine.New(opts)
	if err != nil {
		return "", err
	}
	defer p.Close()
	var result engine.Result
	err = p.Run(ctx, slices.Values([]engine.Job{{Path: "sample.pdf", Reader: strings.NewReader(sample)}}), func(r engine.Result) { result = r })
	if err = cmp.Or(err, result.Err); err != nil {
		return "", err
	}
	page := result.Document.Pages[0]
	if page.Cause != "" {
		return "", errors.New(page.Cause)
	}
	for _, b := range page.Blocks {
		if _, reader, _ := strings.Cut(b.Route, ": read by "); strings.Contains(b.PlainText(), sampleNumber) {
			return reader, nil
		}
	}
	return "", errors.New("it ran, but did not read the sample's line; check its settings")
}

func checkModel(ctx context.Context, opts engine.Options, online bool) Check {
	model := opts.Model
	model.CacheDir, model.Retries, model.Batch, model.Flex, model.DryRun, model.Fallback, model.Simple = "", -1, false, false, false, "", ""
	with := engine.Options{Workers: 1, WorkerExecutable: opts.WorkerExecutable, Model: model, Notify: opts.Notify}
	p, err := engine.New(with)
	if err != nil {
		return Check{"vlm", Broken, err.Error()}
	}
	name := p.ModelName()
	_ = p.Close() // there is no cache to trim
	switch {
	case model.Offline:
		return Check{"vlm", Missing, "--offline rules out a model"}
	case name == "":
		return Check{"vlm", Missing, "set GEMINI_API_KEY or OPENAI_API_KEY, or use --provider ollama"}
	case !online:
		return Check{"vlm", Untried, name + " is set up; --online sends it one tiny request"}
	}
	with.Recognizer = recognition.VLM
	if _, err := convertSample(ctx, with); err != nil {
		return Check{"vlm", Broken, err.Error()}
	}
	return Check{"vlm", Ready, name}
}
