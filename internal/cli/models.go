package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/text/unicodes"
	"vlmocr/recognition"
)

// modelsFlags are the flags of convert that determine which local models a run needs.
type modelsFlags struct {
	ocr                    recognition.LocalOptions
	lang, detector, config string
	offline                bool
}

func newModelsCommand() *cobra.Command {
	var flags modelsFlags
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List or download the models for local OCR and layout",
		Example: `  vlmocr models
  vlmocr models pull
  vlmocr models pull --lang ko --detector onnx
  vlmocr models pull --models-dir /media/stick/models   # for a machine with no network`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, needed, err := flags.resolve(cmd)
			if err == nil {
				listModels(cmd.OutOrStdout(), store, needed)
			}
			return err
		},
	}
	set := cmd.PersistentFlags()
	registerModels(set, &flags.ocr)
	set.StringVar(&flags.lang, "lang", "", "comma-separated `CODES` of the languages to read, such as ko or ru,en")
	set.StringVar(&flags.detector, "detector", "rules", "`SOURCE` of the layout; onnx adds the layout model")
	registerConfig(set, &flags.config)
	pull := &cobra.Command{
		Use:   "pull [MODEL...]",
		Short: "Download the named models, or those that the flags and settings need",
		RunE: func(cmd *cobra.Command, names []string) error {
			store, needed, err := flags.resolve(cmd)
			if err == nil && len(names) > 0 {
				needed, err = modelsNamed(names)
			}
			if err != nil {
				return err
			}
			return pullModels(cmd, store, needed, flags.offline)
		},
	}
	pull.Flags().BoolVar(&flags.offline, "offline", false, "only verify the installed models")
	cmd.AddCommand(pull)
	return cmd
}

func (f *modelsFlags) resolve(cmd *cobra.Command) (modelstore.Store, []modelstore.Model, error) {
	if _, err := applySettings(cmd.Flags(), f.config); err != nil {
		return modelstore.Store{}, nil, err
	}
	store := modelstore.Store{Dir: withOCRDefaults(f.ocr).ModelsDir}
	if store.Dir == "" {
		return store, nil, errors.New("you have no cache folder; name one for the models with --models-dir")
	}
	detector, recognizer, err := modelstore.ForOCR(f.ocr.Tier, unicodes.Languages(f.lang))
	needed := []modelstore.Model{detector, recognizer}
	if f.detector == "onnx" {
		needed = append(needed, modelstore.Layout())
	}
	return store, needed, err
}

func modelsNamed(names []string) (named []modelstore.Model, err error) {
	all := modelstore.All()
	for _, name := range names {
		i := slices.IndexFunc(all, func(m modelstore.Model) bool { return strings.EqualFold(m.Name, name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no model %q; vlmocr models lists them", name)
		}
		named = append(named, all[i])
	}
	return named, nil
}

func listModels(w io.Writer, store modelstore.Store, needed []modelstore.Model) {
	for _, m := range modelstore.All() {
		state, use := "ready", ""
		if err := store.Verify(m); errors.Is(err, modelstore.ErrMissing) {
			state = "missing"
		} else if err != nil {
			state = "damaged"
		}
		if slices.ContainsFunc(needed, func(n modelstore.Model) bool { return n.Name == m.Name }) {
			use = "needed"
		}
		fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%-32s %7s  %-8s %s", m.Name, humanize.Bytes(uint64(m.Size())), state, use)))
	}
	fmt.Fprintln(w, "in", store.Dir)
}

func pullModels(cmd *cobra.Command, store modelstore.Store, wanted []modelstore.Model, offline bool) error {
	// HF_ENDPOINT is the standard way to point a Hugging Face client at a mirror.
	hub := cmp.Or(os.Getenv("HF_ENDPOINT"), modelstore.Hub)
	console := consoleOf(cmd)
	for _, m := range wanted {
		if store.Verify(m) != nil {
			if offline {
				return fmt.Errorf("%s has to be downloaded, but --offline is set", m.Name)
			}
			console.say(fmt.Sprintf("pulling %s (%s)", m.Name, humanize.Bytes(uint64(m.Size()))))
			bar := progressbar.NewOptions64(m.Size(), progressbar.OptionSetWriter(console.w), progressbar.OptionSetVisibility(console.terminal),
				progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(30), progressbar.OptionThrottle(barRefresh), progressbar.OptionClearOnFinish())
			err := store.Pull(cmd.Context(), hub, m, bar)
			_ = bar.Finish()
			if err != nil {
				return exitFor(cmd.Context(), err, runReport{})
			}
		}
		fmt.Fprintln(cmd.OutOrStdout(), m.Name, "is ready in", store.Dir)
	}
	return nil
}
