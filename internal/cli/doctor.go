package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"vlmocr/internal/cli/doctor"
)

func newDoctorCommand() *cobra.Command {
	var (
		flags          conversionFlags
		online, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check which components work, and show how to set up the rest",
		Long: `Run each component on a sample page, with the settings that convert would use.

A component is ready, missing (optional and not set up) or broken. The exit code
is 1 if any is broken. Nothing is sent anywhere without --online.`,
		Example: `  vlmocr doctor
  vlmocr doctor --online --provider gemini
  vlmocr doctor --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := flags.options(cmd)
			if err != nil {
				return err
			}
			opts.Notify = consoleOf(cmd).say
			checks, err := doctor.Run(cmd.Context(), opts, online)
			if cmd.Context().Err() != nil {
				return exitFor(cmd.Context(), cmd.Context().Err(), runReport{})
			} else if err != nil {
				return err
			}
			ok := !slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Broken })
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"version": buildVersion(), "ok": ok, "checks": checks})
			} else {
				for _, c := range checks {
					fmt.Fprintf(cmd.OutOrStdout(), "%-12s %-8s %s\n", c.Name, c.Status, oneLine(c.Detail))
				}
			}
			if err != nil || !ok {
				return exitError{exitNothing, err}
			}
			return nil
		},
	}
	flags.register(cmd)
	showOnly(cmd.Flags(), "provider", "model", "base-url", "lang", "ocr-tier", "models-dir", "onnxruntime", "device", "cache-dir", "config")
	cmd.Flags().BoolVar(&online, "online", false, "also send the model one tiny request")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// showOnly hides all other flags from the help. They still work.
func showOnly(flags *pflag.FlagSet, names ...string) {
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(names, flag.Name) })
}
