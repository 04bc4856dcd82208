package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// conversion is one run of the engine, for convert, benchmark or profile.
type conversion struct {
	cmd        *cobra.Command
	opts       engine.Options
	found      discover.Found
	plan       plan
	reportPath string
	// measure also collects the workers' memory use.
	measure bool

	// mu guards report, which both the input walk and the result callback update.
	mu     sync.Mutex
	report runReport
	runErr error
}

// run converts the inputs and logs the progress. It returns only usage errors;
// [conversion.exit] reports how the run itself ended.
func (c *conversion) run() error {
	if c.reportPath != "" {
		if err := cmp.Or(checkReportPath(c.reportPath), c.checkReportIsApart()); err != nil {
			return err
		}
	}
	ctx := c.cmd.Context()
	console := consoleOf(c.cmd)
	c.opts.Notify, c.opts.Warn, c.opts.Progress = console.say, console.warn, console.progress
	start := time.Now()
	p, err := engine.New(c.opts)
	if err != nil {
		return err
	}
	// List every document only if a report will be written.
	c.report = newRunReport(c.opts.Model.DryRun, p.ModelName(), c.reportPath != "" || c.measure)
	c.runErr = p.Run(ctx, c.jobs(console), func(result engine.Result) { c.finished(console, result) })
	console.close()
	c.report.finish(p, time.Since(start))
	if c.measure {
		resources := p.Resources(ctx)
		c.report.Resources = &resources
	}
	if err := p.Close(); err != nil {
		console.warn(err.Error())
	}

	if !c.found.Single() && c.report.found > 0 && !c.opts.Model.DryRun {
		logSummary(console, c.report)
	}
	if c.plan.toFiles && !c.opts.Model.DryRun {
		logNotes(console, c.report)
	}
	c.logCost(console)
	if c.reportPath != "" {
		c.runErr = cmp.Or(c.runErr, writeJSON(c.reportPath, c.report))
	}
	return nil
}

// jobs walks the inputs lazily. After the run stops it keeps walking, to count the remaining
// files, unless the user interrupted it.
func (c *conversion) jobs(console *console) iter.Seq[engine.Job] {
	return func(yield func(engine.Job) bool) {
		wanted := true
		for f := range c.found.Files() {
			if c.cmd.Context().Err() != nil {
				return
			}
			c.mu.Lock()
			c.report.addInput(f)
			c.mu.Unlock()
			if f.Skipped || !wanted {
				continue
			}
			job := engine.Job{Path: f.Path, To: c.plan.destination(f), StateDir: c.plan.stateDir, KeepOtherFiles: c.plan.isAmongInputs(f)}
			job.KeepOtherDocuments = c.plan.folder != ""
			job.Folder = filepath.ToSlash(filepath.Dir(f.Name))
			if f.Path == discover.Stdin {
				job.Reader = c.cmd.InOrStdin()
			}
			if err := cmp.Or(f.Err, c.plan.check(job.To, c.opts)); err != nil {
				c.finished(console, engine.Result{Job: job, Err: err})
			} else {
				wanted = yield(job)
			}
		}
	}
}

func (c *conversion) finished(console *console, result engine.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Without a model, the warnings only say that there is none, so they appear only in the JSON.
	withWarnings := c.report.Model != "" && !c.report.DryRun && !result.Unchanged
	logResult(console, c.report.add(result, c.opts), result.Summary, withWarnings, c.found.Single())
}

// logCost logs nothing if every request was rejected, so that a bad key gives a single line.
func (c *conversion) logCost(console *console) {
	u := c.report.Usage
	spent := u.InputTokens+u.OutputTokens+u.Unanswered > 0
	if c.report.DryRun || !spent && u.CacheHits+u.Remembered == 0 {
		return
	}
	if spent && c.runErr != nil && c.opts.Model.CacheDir == "" {
		console.say("there is no cache, so another run would pay for these answers again")
	}
	console.log(slog.LevelInfo, describeUsage(u), "usage", u)
}

func (c *conversion) exit() error {
	if c.report.found == 0 && c.runErr == nil {
		return exitError{exitNothing, fmt.Errorf("there is no document in %s", strings.Join(c.found.Roots, ", "))}
	}
	return exitFor(c.cmd.Context(), c.runErr, c.report)
}

// newMeasurement plans a run whose output is generated and discarded.
func newMeasurement(cmd *cobra.Command, flags *conversionFlags, paths []string) (*conversion, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a file or a folder, as in: " + cmd.CommandPath() + " paper.pdf")
	}
	opts, err := flags.options(cmd)
	if err != nil {
		return nil, err
	}
	if opts.Output.Images == output.ImagesFiles {
		opts.Output.Images = output.ImagesEmbed // the same work, without leaving files
	}
	discard := plan{destination: func(discover.File) output.Destination { return output.Destination{Stream: io.Discard} }}
	return &conversion{cmd: cmd, opts: opts, found: discover.Find(paths, ""), plan: discard, reportPath: flags.report, measure: true}, nil
}
