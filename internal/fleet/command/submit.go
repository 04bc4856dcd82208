package command

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"gocloud.dev/blob"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/discover"
)

// jobFlags are stored with a job, and apply on every worker.
var jobFlags = []string{
	"format", "pages", "max-pages", "images", "math", "keep-headers", "comments", "page-markers", "chunk-size", "chunk-tokens",
	"recognizer", "detector", "offline", "verify", "block-correction", "page-correction", "describe-figures", "dpi", "lang", "preprocess",
	"ocr-border", "ocr-merge", "ocr-min-score", "ocr-min-punctuation-score",
	"max-cost", "rpm", "tpm", "flex", "file-size-limit", "page-limit", "pixel-limit", "object-limit", "force",
}

func newSubmitCommand() *cobra.Command {
	var (
		address, taskQueue, target string
		wait                       bool
	)
	cmd := &cobra.Command{
		Use:   "submit INPUT -o OUTPUT --temporal HOST:PORT",
		Short: "Start converting a folder, a bucket or one file",
		Long: `Start a job. To refer to it later in status and cancel, give the same OUTPUT.

--max-cost applies to the job across all workers, and --rpm and --tpm count
the requests of all jobs. The provider and the model are flags of the workers.

Submit the same job again to resume it: finished documents are skipped, and no
answer is paid for twice. If the job is still running, nothing new is started.

With --wait, the exit codes are those of vlmocr convert.`,
		Example: `  vlmocr-fleet submit /mnt/archive -o /mnt/out --temporal localhost:7233 --wait
  vlmocr-fleet submit 's3://scans/1920s?region=eu-west-1' -o 's3://texts/1920s?region=eu-west-1' \
      --temporal localhost:7233 --format markdown,json --rpm 4000 --max-cost 500`,
	}
	cmd.Flags().StringVarP(&target, "output", "o", "", "write to the folder or bucket at `LOCATION`")
	registerTemporal(cmd, &address)
	registerTaskQueue(cmd, &taskQueue)
	cmd.Flags().BoolVar(&wait, "wait", false, "show the progress until the job ends, and then its outcome")
	flags := cli.RegisterFlags(cmd, slices.Concat([]string{"report"}, jobFlags, []string{"cache-dir", "no-cache"})...)
	cmd.Flag("cache-dir").Usage = "keep the model's answers in the folder or bucket at `LOCATION` (default: in the output)"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || target == "" {
			return errors.New("name one input and an output, as in: vlmocr-fleet submit /mnt/archive -o /mnt/out")
		}
		if cmd.Flags().Changed("report") && !wait {
			return errors.New("--report needs --wait; or get it later, with vlmocr-fleet status --report")
		}
		// Read the flag before the config file is applied: a cache configured for convert is
		// probably local to this machine.
		cache := cmd.Flag("cache-dir").Value.String()
		opts, err := flags.Options()
		if err != nil {
			return err
		}
		if opts.Model.RPM < 0 || opts.Model.TPM < 0 {
			return errors.New("--rpm and --tpm cannot be negative")
		}
		spec := fleet.Spec{Settings: flags.Settings(jobFlags...), NoCache: cmd.Flag("no-cache").Value.String() == "true"}
		output, err := parseLocations(&spec, args[0], target, cache)
		if err != nil {
			return err
		}
		c, err := dial(cmd, address)
		if err != nil {
			return err
		}
		defer c.Close()
		job, started, err := fleet.Jobs{Temporal: c, Buckets: blob.DefaultURLMux()}.Submit(cmd.Context(), taskQueue, spec, output)
		if err != nil {
			return orInterrupted(cmd, err)
		}
		state := "started"
		if !started {
			state = "is running already"
		}
		cli.Log(cmd, slog.LevelInfo, fmt.Sprintf("the job for %s %s, as workflow %s", output.Display(""), state, job.ID()), "workflow_id", job.ID())
		if !wait {
			return nil
		}
		return waitAndReport(cmd, flags, job)
	}
	return cmd
}

// parseLocations parses the input, output and cache, and validates them as far as this machine can.
func parseLocations(spec *fleet.Spec, input, target, cache string) (output storage.Address, err error) {
	if spec.Input, err = storage.Parse(input); err != nil {
		return "", err
	}
	if _, err := os.Stat(string(spec.Input)); err != nil && filepath.IsAbs(string(spec.Input)) {
		return "", fmt.Errorf("cannot read %s: %w", input, errors.Unwrap(err))
	}
	if cache != "" {
		if spec.Cache, err = storage.Parse(cache); err != nil {
			return "", fmt.Errorf("--cache-dir: %w", err)
		}
	}
	if output, err = storage.Parse(target); err != nil {
		return "", err
	}
	info, err := os.Stat(string(output))
	if _, named := discover.FormatOf(output.Display("")); named && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("%s is named like one file; give -o a folder, and choose with --format", target)
	}
	return output, nil
}
