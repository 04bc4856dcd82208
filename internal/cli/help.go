package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroups are the help sections of convert, and of the commands that share its flags. A
// flag in no group is listed first, under "Common flags".
var flagGroups = []struct{ title, names string }{
	{"Output", "images math keep-headers comments page-markers chunk-size chunk-tokens"},
	{"Reading", "recognizer detector dpi preprocess"},
	{"Models", "base-url fallback-model fallback-base-url simple-model verify block-correction page-correction describe-figures profiles model-profile"},
	{"Cost and cache", "price flex batch cache-dir cache-size no-cache"},
	{"Local OCR", "ocr-engine ocr-tier device models-dir onnxruntime ocr-border ocr-merge ocr-min-score ocr-min-punctuation-score"},
	{"Speed and rate limits", "workers concurrency rpm tpm retries timeout"},
	{"Limits", "page-timeout worker-memory file-size-limit page-limit pixel-limit object-limit worker-executable"},
	{"Scripting", "files-from force report quiet log-format config"},
}

// maxUngrouped flags fit on a screen.
const maxUngrouped = 20

// FlagUsages lists a command's flags, in sections if there are many.
func FlagUsages(cmd *cobra.Command) string {
	var flags []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	if len(flags) <= maxUngrouped {
		return usages("Flags", flags)
	}
	var grouped []string
	for _, group := range flagGroups {
		var members []*pflag.Flag
		for name := range strings.FieldsSeq(group.names) {
			if i := slices.IndexFunc(flags, func(f *pflag.Flag) bool { return f.Name == name }); i >= 0 {
				members = append(members, flags[i])
				flags = slices.Delete(flags, i, i+1)
			}
		}
		if members != nil {
			grouped = append(grouped, usages(group.title, members))
		}
	}
	return strings.Join(slices.Insert(grouped, 0, usages("Common flags", flags)), "\n\n")
}

func usages(title string, flags []*pflag.Flag) string {
	set := pflag.NewFlagSet(title, pflag.ContinueOnError)
	set.SortFlags = false
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	return title + ":\n" + strings.TrimRight(set.FlagUsages(), "\n")
}

// Register once, in init: Cobra keeps template functions in an unsynchronized global map, and
// commands may run concurrently.
func init() { cobra.AddTemplateFunc("flagUsages", FlagUsages) }

func groupFlagsInHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}", "{{flagUsages .}}", 1))
}
