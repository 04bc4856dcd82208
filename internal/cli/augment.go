package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"vlmocr/internal/eval"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/output"
)

// defaultAugmentations imitate a careless scan.
const defaultAugmentations = "rotate=-5..5@0.5,rotate=90@0.1,rotate=180@0.1,flip=horizontal@0.05,brightness=0.7..1.3@0.5,contrast=0.5..1.5@0.5"

// augmentation converts a set twice, the second time with distorted page images.
type augmentation struct {
	on        bool
	operators string
	seed      uint64
	flags     conversionFlags
}

func (a *augmentation) register(cmd *cobra.Command) {
	a.flags.register(cmd)
	showOnly(cmd.Flags())
	cmd.Flags().BoolVar(&a.on, "augment", false, "convert SET_DIR/docs with and without image distortions, and report the drop in score; takes convert's flags")
	cmd.Flags().StringVar(&a.operators, "augmentations", defaultAugmentations, "distortions to apply, as a `CHAIN` of operators with ranges and probabilities")
	cmd.Flags().Uint64Var(&a.seed, "seed", 1, "use `NUMBER` as the random seed for the distortions")
}

func (a *augmentation) run(cmd *cobra.Command, setDir, outputDir string, worst int, asJSON bool) error {
	opts, err := a.flags.options(cmd)
	if err != nil {
		return err
	}
	if _, err := preprocess.Parse(a.operators); err != nil {
		return fmt.Errorf("--augmentations: %w", err)
	}
	if opts.Model.DryRun {
		return errors.New("a dry run leaves nothing to score; leave out --dry-run")
	}
	// Validate the set before anything is paid for.
	if _, err := eval.Run(cmd.Context(), setDir, setDir); err != nil {
		return err
	}
	opts.Output.Formats, opts.Output.Images = []output.Format{output.Markdown}, output.ImagesNone
	plain, cost, err := convertAndScore(cmd, opts, setDir, filepath.Join(outputDir, "plain"))
	if err != nil {
		return err
	}
	if opts.Model.MaxCost > 0 { // the cap is for both runs together
		opts.Model.MaxCost = max(opts.Model.MaxCost-cost, math.SmallestNonzeroFloat64)
	}
	opts.Preprocess = fmt.Sprintf("seed=%d,%s,%s", a.seed, cmp.Or(a.operators, "none"), cmp.Or(opts.Preprocess, preprocess.Default))
	augmented, _, err := convertAndScore(cmd, opts, setDir, filepath.Join(outputDir, "augmented"))
	if err != nil {
		return err
	}
	return a.print(cmd.OutOrStdout(), plain, augmented, worst, asJSON)
}

func convertAndScore(cmd *cobra.Command, opts engine.Options, setDir, outputDir string) (report *eval.Report, cost float64, err error) {
	docs := filepath.Join(setDir, "docs")
	c := conversion{cmd: cmd, opts: opts, found: discover.Find([]string{docs}, outputDir)}
	if c.plan, err = newPlan(cmd, c.found, outputDir, &c.opts); err != nil {
		return nil, 0, err
	}
	// Remove earlier outputs, so that a document that fails now isn't scored on stale output.
	documents := 0
	for f := range c.found.Files() {
		if f.Skipped || f.Path == docs {
			continue
		}
		documents++
		for _, path := range c.plan.destination(f).Files(c.opts.Output) {
			_ = os.Remove(path)
		}
	}
	if documents == 0 {
		return nil, 0, fmt.Errorf("--augment converts the documents in %s, and there are none", docs)
	}
	c.plan.stateDir = ""
	if err := c.run(); err != nil {
		return nil, 0, err
	}
	if c.runErr != nil {
		return nil, 0, c.exit()
	}
	readsImage := func(route engine.Route) bool { return route.Reader == engine.ByOCR || route.Reader == engine.ByVLM }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.report.Routes)), readsImage) {
		return nil, 0, errors.New("no page was read from its image, so distortions would change nothing; add --recognizer ocr or --recognizer vlm")
	}
	report, err = eval.Run(cmd.Context(), setDir, outputDir)
	return report, c.report.Usage.CostUSD, err
}

func (a *augmentation) print(w io.Writer, plain, augmented *eval.Report, worst int, asJSON bool) error {
	before, after, drop := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, m := range augmented.Means() {
		after[m.Metric] = m.Value
	}
	table := fmt.Sprintf("%-10s %6s %10s %7s\n", "metric", "plain", "augmented", "fall")
	for _, m := range plain.Means() {
		before[m.Metric], drop[m.Metric] = m.Value, m.Value-after[m.Metric]
		table += fmt.Sprintf("%-10s %6.3f %10.3f %7.3f\n", m.Metric, m.Value, after[m.Metric], drop[m.Metric])
	}
	if asJSON {
		return json.NewEncoder(w).Encode(map[string]any{"seed": a.seed, "augmentations": a.operators, "plain": before, "augmented": after, "fall": drop})
	}
	if worst > 0 {
		if err := augmented.WriteText(w, worst); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, table)
	return err
}
