package cli

// This file is what another command of ours, vlmocr-fleet, takes from this one, so
// that the two have the same flags, messages, report and exit codes.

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

// Flags are some of convert's flags, on another command.
type Flags struct {
	flags conversionFlags
	cmd   *cobra.Command
}

// RegisterFlags gives cmd the named flags, and those for settings and messages.
func RegisterFlags(cmd *cobra.Command, names ...string) *Flags {
	f, all := &Flags{cmd: cmd}, &cobra.Command{}
	f.flags.register(all)
	cmd.Flags().SortFlags = false
	for _, name := range slices.Concat(names, []string{"quiet", "log-format", "config"}) {
		cmd.Flags().AddFlag(all.Flags().Lookup(name))
	}
	return f
}

// Options completes the command's flags from the environment and the config file,
// and checks them.
func (f *Flags) Options() (engine.Options, error) {
	opts, err := f.flags.options(f.cmd)
	if err == nil && f.flags.report != "" {
		err = checkReportPath(f.flags.report)
	}
	return opts, err
}

// Settings gives those of the named flags that were set, as [Flags.With] takes them.
// Call it after Options.
func (f *Flags) Settings(names ...string) map[string]string {
	settings := map[string]string{}
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		// A switch that is off says nothing, and must not turn off another command's.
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

// With gives the options that the flags would, had these been among them. Call it after Options.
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

// Interrupted is an error with the exit code of that name.
func Interrupted(err error) error { return exitError{exitInterrupted, err} }

// Account reports on a run that was made elsewhere, as convert does on its own.
type Account struct {
	conversion
	console *console
}

// NewAccount starts the account of a run with those options, over input.
func (f *Flags) NewAccount(input, model string, opts engine.Options) *Account {
	a := &Account{console: consoleOf(f.cmd)}
	a.cmd, a.opts, a.reportPath, a.found.Roots = f.cmd, opts, f.flags.report, []string{input}
	a.report = newRunReport(false, model, a.reportPath != "")
	return a
}

// Found lists a file, and Add what became of it, unless the run ended first.
func (a *Account) Found(file discover.File) { a.report.note(file) }

// Add speaks only of trouble, as there may be a million results at once.
func (a *Account) Add(result engine.Result) {
	if d := a.report.add(result, a.opts); d.Error != "" {
		d.Outputs = nil
		sayResult(a.console, d, result.Summary, false, false)
	}
}

// Close sums up, writes the report, and returns the error that gives the exit code.
// runErr is as a pipeline's Run gives it.
func (a *Account) Close(usage engine.Usage, took time.Duration, runErr error) error {
	a.runErr = runErr
	a.report.settle(usage, (&profiling.Recorder{}).Report(), took)
	if a.report.found > 0 {
		saySummary(a.console, a.report)
	}
	a.sayCost(a.console)
	if a.reportPath != "" {
		if err := writeJSON(a.reportPath, a.report); a.runErr == nil {
			a.runErr = err
		}
	}
	if errors.Is(runErr, context.Canceled) {
		return Interrupted(errors.New("the job was cancelled; the same command carries on"))
	}
	return a.exit()
}
