package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"vlmocr/internal/inputs"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// conversion is one run of the pipeline, as convert, benchmark and profile make it.
type conversion struct {
	cmd        *cobra.Command
	opts       pipeline.Options
	found      inputs.Found
	jobs       []pipeline.Job
	reportPath string
	// measure asks the workers for their memory too.
	measure bool

	report runReport
	runErr error
}

// run converts the jobs and tells the user how it goes. Its error is one of usage;
// how the run itself ended is for [conversion.exit].
func (c *conversion) run() error {
	if c.reportPath != "" {
		if err := checkReportPath(c.reportPath); err != nil {
			return err
		}
	}
	ctx := c.cmd.Context()
	console := newConsole(c.cmd.ErrOrStderr())
	c.opts.Notify, c.opts.Progress = console.say, console.progress
	start := time.Now()
	p, err := pipeline.New(c.opts)
	if err != nil {
		return err
	}
	c.report = newRunReport(c.found, c.opts.Model.DryRun, p.ModelName())
	for _, problem := range c.found.Problems {
		console.say(problem.Path + ": " + problem.Err.Error())
	}
	c.runErr = p.Run(ctx, slices.Values(c.jobs), func(result pipeline.Result) {
		// Without a model the warnings only say that there is none, so they stay in the JSON.
		withWarnings := c.report.Model != "" && !c.report.DryRun
		for _, line := range describeResult(c.report.add(result, c.opts), result.Document, withWarnings) {
			console.say(line)
		}
	})
	console.close()
	c.report.finish(p, time.Since(start))
	if c.measure {
		resources := p.Resources(ctx)
		c.report.Resources = &resources
	}
	if err := p.Close(); err != nil {
		console.say(err.Error())
	}

	if !c.found.Single && len(c.report.Documents) > 0 && !c.opts.Model.DryRun {
		console.say(summarize(c.report))
	}
	c.sayCost(console)
	if c.reportPath != "" {
		c.runErr = cmp.Or(c.runErr, writeJSON(c.reportPath, c.report))
	}
	return nil
}

// sayCost keeps quiet if every request was turned away, so that a bad key is one line.
func (c *conversion) sayCost(console *console) {
	u := c.report.Usage
	spent := u.InputTokens+u.OutputTokens+u.Unanswered > 0
	if c.report.DryRun || !spent && u.CacheHits+u.Remembered == 0 {
		return
	}
	if spent && c.runErr != nil && c.opts.Model.CacheDir == "" {
		console.say("there is no cache, so another run pays again for these answers")
	}
	console.say(describeUsage(u))
}

func (c *conversion) exit() error {
	if len(c.report.Documents) == 0 && c.runErr == nil {
		return exitError{exitNothing, fmt.Errorf("there is no PDF or image in %s", strings.Join(c.found.Roots, ", "))}
	}
	return exitFor(c.cmd.Context(), c.runErr, c.report.Documents)
}

// newMeasurement plans a run whose output is made and thrown away.
func newMeasurement(cmd *cobra.Command, flags *conversionFlags, paths []string) (*conversion, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a file or a folder, as in: " + cmd.CommandPath() + " paper.pdf")
	}
	opts, err := flags.options(cmd)
	if err != nil {
		return nil, err
	}
	if opts.Output.Images == output.ImagesFiles {
		opts.Output.Images = output.ImagesEmbed // the same work, with nothing left behind
	}
	found := inputs.Find(paths, "")
	jobs := newJobs(cmd, found, func(inputs.File) output.Destination { return output.Destination{Stream: io.Discard} })
	return &conversion{cmd: cmd, opts: opts, found: found, jobs: jobs, reportPath: flags.report, measure: true}, nil
}
