package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vlmocr/internal/eval"
)

func newEvalCommand() *cobra.Command {
	var (
		worst   int
		asJSON  bool
		augment augmentation
	)
	cmd := &cobra.Command{
		Use:   "eval SET_DIR OUTPUT_DIR",
		Short: "Score converted Markdown against ground truth",
		Long: `Score a folder of Markdown, from any converter, against ground truth.

The files in SET_DIR choose the metrics, for all of which 1 is perfect:
  truth/NAME.md      text and order (nid), tables (teds), sections (mhs)
  tables/NAME.html   adjacent cell pairs (f1, precision, recall)
  facts.jsonl        the fraction of facts that pass, by type and group
  tests.jsonl        the same for olmOCR-Bench, apart from its formulas

Each document is read from OUTPUT_DIR/NAME.md, with subfolders mirrored.
A missing output scores as an empty one.

A fact is one JSON object on a line, of type present, absent, order, count,
table, row or regex:
  {"pdf": "invoice.pdf", "type": "present", "text": "Total due 41.20"}`,
		Example: `  # Convert a set's documents, then score them
  vlmocr convert myset/docs -o out
  vlmocr eval myset out

  # See the ten worst documents, and the facts that they fail
  vlmocr eval myset out --worst 10

  # Read one score in a script
  vlmocr eval myset out --json | jq .overall

  # See how far the score drops on rotated, mirrored and faded pages
  vlmocr eval myset out --augment --recognizer ocr --seed 7`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("eval takes two folders: vlmocr eval SET_DIR OUTPUT_DIR")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if worst < 0 {
				return errors.New("--worst can't be negative")
			}
			if augment.on {
				return augment.run(cmd, args[0], args[1], worst, asJSON)
			}
			if flag := firstChanged(cmd.Flags(), "worst", "json", "augment"); flag != "" {
				return fmt.Errorf("--%s has no effect without --augment", flag)
			}
			report, err := eval.Run(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			if asJSON {
				return report.WriteJSON(cmd.OutOrStdout(), worst)
			}
			return report.WriteText(cmd.OutOrStdout(), worst)
		},
	}
	augment.register(cmd)
	cmd.Flags().IntVar(&worst, "worst", 0, "also list the `N` lowest-scoring documents")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// firstChanged returns the name of a flag that is set on the command line and is not in allowed.
func firstChanged(flags *pflag.FlagSet, allowed ...string) (name string) {
	flags.Visit(func(flag *pflag.Flag) {
		if name == "" && !slices.Contains(allowed, flag.Name) {
			name = flag.Name
		}
	})
	return name
}
