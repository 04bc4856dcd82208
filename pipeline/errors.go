package pipeline

import (
	"strings"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/problem"
	"vlmocr/vlm"
)

// ErrClosed is the error of a conversion that Close ended, or that began after it.
var ErrClosed error = engine.ErrClosed

// OptionError is an error that a change of [Options] can fix. It wraps the underlying
// error, so errors.Is still finds input.ErrLocked, input.ErrLimit and the like.
type OptionError struct {
	// Fields are the options that the message names, such as "Limits.Pages".
	Fields []string
	Err    error
}

func (e *OptionError) Error() string { return reword(e.Err.Error()) }

func (e *OptionError) Unwrap() error { return e.Err }

// optionFields maps the flags that messages name to the fields of [Options].
var optionFields = map[string]string{
	"--pages":                     "Pages",
	"--max-pages":                 "MaxPages",
	"--password":                  "Password",
	"--recognizer":                "Recognizer",
	"--dpi":                       "DPI",
	"--preprocess":                "Preprocess",
	"--lang":                      "Lang",
	"--block-correction":          "BlockCorrection",
	"--verify":                    "Verify",
	"--page-correction":           "PageCorrection",
	"--describe-figures":          "DescribeFigures",
	"--workers":                   "Workers",
	"--page-timeout":              "PageTimeout",
	"--force":                     "Force",
	"--file-size-limit":           "Limits.FileBytes",
	"--page-limit":                "Limits.Pages",
	"--pixel-limit":               "Limits.Pixels",
	"--object-limit":              "Limits.Objects",
	"--worker-memory":             "Limits.WorkerMemory",
	"--format":                    "Output.Formats",
	"--images":                    "Output.Images",
	"--ocr-engine":                "OCR.Engine",
	"--ocr-tier":                  "OCR.Tier",
	"--models-dir":                "OCR.ModelsDir",
	"--device":                    "OCR.Device",
	"--ocr-border":                "OCR.Border",
	"--ocr-merge":                 "OCR.Merge",
	"--ocr-min-score":             "OCR.MinScore",
	"--ocr-min-punctuation-score": "OCR.MinPunctuationScore",
	"--provider":                  "Model.Provider",
	"--model":                     "Model.Name",
	"--base-url":                  "Model.BaseURL",
	"--offline":                   "Model.Offline",
	"--fallback-model":            "Model.Fallback",
	"--fallback-base-url":         "Model.FallbackBaseURL",
	"--profiles":                  "Model.ProfilesFile",
	"--model-profile":             "Model.Profile",
	"--price":                     "Model.Price",
	"--concurrency":               "Model.Concurrency",
	"--rpm":                       "Model.RPM",
	"--tpm":                       "Model.TPM",
	"--timeout":                   "Model.Timeout",
	"--retries":                   "Model.Retries",
	"--max-cost":                  "Model.MaxCost",
	"--dry-run":                   "Model.DryRun",
	"--flex":                      "Model.Flex",
	"--batch":                     "Model.Batch",
	"--cache-dir":                 "Model.CacheDir",
}

// phrases are the remedies in which a flag has no field of the same meaning.
var phrases = strings.NewReplacer(
	"leave out --no-cache", "set --cache-dir",
	"--detector vlm", "Options.VLMLayout",
	"the same command", "the same jobs",
)

// reword names fields where a message names flags.
func reword(message string) string {
	return problem.ReplaceFlags(phrases.Replace(message), func(flag string) string {
		if field := optionFields[flag]; field != "" {
			return "Options." + field
		}
		return flag
	})
}

func rewordError(err error) error {
	if err == nil {
		return nil
	}
	if stop, ok := err.(*vlm.StopError); ok { //nolint:errorlint // callers may assert this very type
		return &vlm.StopError{Kind: stop.Kind, Message: reword(stop.Message)}
	}
	var fields []string
	for _, flag := range problem.Flags(phrases.Replace(err.Error())) {
		if field := optionFields[flag]; field != "" {
			fields = append(fields, field)
		}
	}
	if fields == nil {
		return err
	}
	return &OptionError{fields, err}
}
