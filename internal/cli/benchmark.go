package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// measureFlags are the flags of benchmark and profile: convert's, plus their own.
type measureFlags struct {
	conversionFlags
	inputs  []string
	results string
}

func (f *measureFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.inputs, "input", nil, "the `FILE` to convert, instead of an argument")
	cmd.Flags().StringVarP(&f.results, "output", "o", "", "write the results as JSON to `FILE`")
	f.conversionFlags.register(cmd)
}

// plan validates the flags before anything is timed.
func (f *measureFlags) plan(cmd *cobra.Command, args []string) (*conversion, error) {
	if f.results != "" {
		if err := checkReportPath(f.results); err != nil {
			return nil, err
		}
	}
	return newMeasurement(cmd, &f.conversionFlags, append(f.inputs, args...))
}

// printResults prints and saves the timings, unless no page was converted.
func (f *measureFlags) printResults(c *conversion) {
	if c.report.Pages == 0 {
		return
	}
	printTimings(c.cmd.OutOrStdout(), c.report)
	if f.results != "" {
		c.runErr = cmp.Or(c.runErr, writeJSON(f.results, c.report))
	}
}

func newBenchmarkCommand() *cobra.Command {
	var flags measureFlags
	cmd := &cobra.Command{
		Use:   "benchmark INPUT...",
		Short: "Time each of the eight stages",
		Long: `Convert as vlmocr convert would, discard the output, and print the time taken by
each stage. It accepts the flags of convert, and model requests cost the same.

Times are summed over pages that run in parallel. A stage's total is its working
time; time spent waiting in queues and rate limiters is shown separately.`,
		Example: `  vlmocr benchmark paper.pdf --max-pages 5
  vlmocr benchmark --input paper.pdf --output results.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := flags.plan(cmd, args)
			if err != nil {
				return err
			}
			if err := c.run(); err != nil {
				return err
			}
			flags.printResults(c)
			return c.exit()
		},
	}
	flags.register(cmd)
	return cmd
}

func printTimings(w io.Writer, r runReport) {
	_ = r.WriteTable(w)
	row := func(name, format string, values ...any) {
		fmt.Fprintf(w, "%-20s "+format+"\n", append([]any{name}, values...)...)
	}
	const megabyte = 1e6
	row("pages", "%d in %.3f s", r.Pages, r.Seconds)
	row("pages a second", "%.1f", r.PagesPerSecond)
	row("peak memory", "%.0f MB, of which workers %.0f MB", float64(r.PeakMemory+r.WorkersPeakMemory)/megabyte, float64(r.WorkersPeakMemory)/megabyte)
	row("document opens", "%d", r.DocumentOpens)
	row("requests", "%d", r.Usage.Requests)
	row("cache hits", "%d", r.Usage.CacheHits)
	row("tokens", "%d in, %d out", r.Usage.InputTokens, r.Usage.OutputTokens)
}
