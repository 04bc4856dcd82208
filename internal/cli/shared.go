package cli

// This file is the API that vlmocr-fleet uses, so that both commands have the same flags,
// messages, report and exit codes.

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/profiling"
)

// Flags is a subset of convert's flags, registered on another command.
type Flags struct {
	flags conversionFlags
	cmd   *cobra.Command
}

// RegisterFlags adds the named flags to cmd, along with --quiet, --log-format and --config.
func RegisterFlags(cmd *cobra.Command, names ...string) *Flags {
	f, all := &Flags{cmd: cmd}, &cobra.Command{}
	f.flags.register(all)
	cmd.Flags().SortFlags = false
	for _, name := range slices.Concat(names, []string{"quiet", "log-format", "config"}) {
		cmd.Flags().AddFlag(all.Flags().Lookup(name))
	}
	return f
}

// Options fills in unset flags from the environment and the config file, and validates them.
func (f *Flags) Options() (engine.Options, error) {
	opts, err := f.flags.options(f.cmd)
	if err == nil && f.flags.report != "" {
		err = checkReportPath(f.flags.report)
	}
	return opts, err
}

// Settings returns the named flags that were set, in the form that [Flags.With] takes. Call it
// after Options.
func (f *Flags) Settings(names ...string) map[string]string {
	settings := map[string]string{}
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		// Omit a false boolean, which would otherwise turn off another command's flag.
		if !slices.Contains(names, flag.Name) || flag.Value.Type() == "bool" && flag.Value.String() == "false" {
			return
		}
		switch value := flag.Value.(type) {
		case pflag.SliceValue:
			settings[flag.Name] = strings.Join(value.GetSlice(), ",")
		case *byteSize:
			settings[flag.Name] = strconv.FormatInt(int64(*value), 10)
		default:
			settings[flag.Name] = value.String()
		}
	})
	return settings
}

// With returns the command's options with settings applied over its flags. Call it after Options.
func (f *Flags) With(settings map[string]string) (engine.Options, error) {
	var flags conversionFlags
	all := &cobra.Command{}
	flags.register(all)
	flags = f.flags // the flags of all now point at a copy of the command's values
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := all.Flags().Set(name, settings[name]); err != nil {
			return engine.Options{}, err
		}
	}
	return flags.parse(all.Flags())
}

// Log writes a message to the command's stderr.
func Log(cmd *cobra.Command, level slog.Level, message string, attributes ...any) {
	consoleOf(cmd).log(level, message, attributes...)
}

// Interrupted wraps err so that the command exits with the code for an interruption.
func Interrupted(err error) error { return exitError{exitInterrupted, err} }

// RemoteReport reports on a run that happened elsewhere, in the same way as convert.
type RemoteReport struct {
	conversion
	console *console
}

// NewRemoteReport starts the report of a run over input.
func (f *Flags) NewRemoteReport(input, model string, opts engine.Options) *RemoteReport {
	a := &RemoteReport{console: consoleOf(f.cmd)}
	a.cmd, a.opts, a.reportPath, a.found.Roots = f.cmd, opts, f.flags.report, []string{input}
	a.report = newRunReport(false, model, a.reportPath != "")
	return a
}

// Found records an input file. Add then records its result, unless the run ended first.
func (a *RemoteReport) Found(file discover.File) { a.report.addInput(file) }

// Add records a result. It logs only problems, because a million results may arrive at once.
func (a *RemoteReport) Add(result engine.Result) {
	if d := a.report.add(result, a.opts); d.Error != "" {
		d.Outputs = nil
		logResult(a.console, d, result.Summary, false, false)
	}
}

// Close logs the summary, writes the report, and returns the error that sets the exit code.
// runErr is in the form that an engine's Run returns.
func (a *RemoteReport) Close(usage engine.Usage, took time.Duration, runErr error) error {
	a.runErr = runErr
	a.report.setTotals(usage, (&profiling.Recorder{}).Report(), took)
	if a.report.found > 0 {
		logSummary(a.console, a.report)
		logNotes(a.console, a.report)
	}
	a.logCost(a.console)
	if a.reportPath != "" {
		if err := writeJSON(a.reportPath, a.report); a.runErr == nil {
			a.runErr = err
		}
	}
	if errors.Is(runErr, context.Canceled) {
		return Interrupted(errors.New("the job was cancelled; run the same command again to resume"))
	}
	return a.exit()
}
