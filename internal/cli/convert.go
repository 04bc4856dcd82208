package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"vlmocr/internal/job/discover"
)

func newConvertCommand() *cobra.Command {
	var (
		flags        conversionFlags
		target, list string
	)
	cmd := &cobra.Command{
		Use:   "convert INPUT... [-o FILE|DIR]",
		Short: "Convert documents to Markdown, JSON and more",
		Long: `Convert documents. An INPUT is a file, a folder, or - for standard input.

Scans and pages with uncertain text are sent to a model if you pass --provider, or
if GEMINI_API_KEY, GOOGLE_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY is set.
Without a model, scans are read by local OCR, if that is set up.

To resume, run the same command again. Finished documents are skipped unless
their content or the options have changed.

You can also set a flag in the config file, or with an environment variable such
as VLMOCR_MAX_COST.

Exit codes:
  0    every page was read
  1    nothing could be converted
  2    invalid usage, or a rejected API key
  3    some pages are degraded or failed
  4    stopped by --max-cost or a quota
  130  interrupted`,
		Example: `  # Print Markdown on standard output
  vlmocr convert paper.pdf

  # Write a file, and save its figures in paper.assets/
  vlmocr convert paper.pdf -o paper.md

  # Convert a folder and its subfolders without using the network
  vlmocr convert archive/ -o out/ --format markdown,json --offline

  # Read scans with a model: estimate the cost, then run with a cap
  vlmocr convert scans/ -o out/ --provider gemini --dry-run
  vlmocr convert scans/ -o out/ --provider gemini --max-cost 2

  # Make retrieval chunks and a review page from an earlier run's JSON
  vlmocr convert out/paper.json -o review/ --format chunks,html

  # Make a scan searchable, or extract the tables to a workbook
  vlmocr convert scan.pdf -o searchable.pdf
  vlmocr convert report.pdf -o tables.xlsx

  # Read every page with local OCR, in Korean
  vlmocr convert scan.pdf --recognizer ocr --lang ko

  # Use a self-hosted model
  vlmocr convert scan.png --provider openai --base-url http://localhost:8080/v1 --model my-model`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && list == "" {
				return errors.New("name a file or a folder to convert, as in: vlmocr convert paper.pdf")
			}
			opts, err := flags.options(cmd)
			if err != nil {
				return err
			}
			if list != "" {
				listed, err := readList(cmd, list)
				if err != nil {
					return err
				}
				if args = append(args, listed...); len(args) == 0 {
					return exitError{exitNothing, fmt.Errorf("%s lists no file", list)}
				}
			}
			c := conversion{cmd: cmd, opts: opts, found: discover.Find(args, target), reportPath: flags.report}
			if c.plan, err = newPlan(cmd, c.found, target, &c.opts); err != nil {
				return err
			}
			c.found.Formats, c.found.StateDir = c.opts.Output.Formats, cachedStateDir(c.opts)
			if err := c.run(); err != nil {
				return err
			}
			if opts.Model.DryRun && c.runErr == nil {
				printEstimate(cmd.OutOrStdout(), c.report)
			}
			return c.exit()
		},
	}
	cmd.Flags().StringVarP(&target, "output", "o", "", "write to `PATH`, which is a folder, or a file for a single input (default: stdout)")
	cmd.Flags().StringVar(&list, "files-from", "", "also convert the paths listed in `FILE`, one per line; - means standard input")
	flags.register(cmd)
	return cmd
}

// readList reads the paths that --files-from names.
func readList(cmd *cobra.Command, path string) ([]string, error) {
	if path == discover.Stdin {
		return discover.ReadList(cmd.InOrStdin())
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--files-from: %w", err)
	}
	defer f.Close()
	return discover.ReadList(f)
}
