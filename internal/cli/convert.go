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
		Long: `Convert files, folders (recursively), or - for standard input.

Each flag can also be set by an environment variable, such as VLMOCR_MAX_COST, or
in the config file. A model is used if one of GEMINI_API_KEY, GOOGLE_API_KEY,
OPENAI_API_KEY and OPENROUTER_API_KEY is set, or a provider is named.
Without one, scans are read by local OCR, if an engine is set up.

Run the same command again to resume: documents that are finished, and whose
input and options are unchanged, are skipped.

Exit codes: 0 all pages read; 1 nothing converted; 2 wrong usage or a bad key;
3 some pages degraded or failed; 4 stopped by --max-cost or a quota;
130 interrupted.`,
		Example: `  # Markdown on stdout
  vlmocr convert paper.pdf

  # A file, with its figures in paper.assets/
  vlmocr convert paper.pdf -o paper.md

  # A folder tree, mirrored, with no network
  vlmocr convert archive/ -o out/ --format markdown,json --offline

  # Scans through a model: see the cost first, then cap it
  vlmocr convert scans/ -o out/ --provider gemini --dry-run
  vlmocr convert scans/ -o out/ --provider gemini --max-cost 2

  # Chunks for retrieval and a page to review, from an earlier run's JSON
  vlmocr convert out/paper.json -o review/ --format chunks,html

  # A searchable PDF, and the tables as a workbook
  vlmocr convert scan.pdf -o searchable.pdf
  vlmocr convert report.pdf -o tables.xlsx

  # Every page by local OCR, in Korean
  vlmocr convert scan.pdf --recognizer ocr --lang ko

  # A self-hosted server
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
	cmd.Flags().StringVarP(&target, "output", "o", "", "write to this `PATH`: a file for one input, or a folder (default: stdout)")
	cmd.Flags().StringVar(&list, "files-from", "", "also convert the paths in `FILE`, one per line; - is standard input")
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
