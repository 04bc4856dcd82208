package command

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"gocloud.dev/blob"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet"
	"vlmocr/internal/job/engine"
)

// workerFlags configure the machine. A job can't set them, so it never decides where a key is
// sent, and no secret is stored with it.
var workerFlags = []string{
	"provider", "model", "base-url", "offline", "price", "fallback-model", "fallback-base-url", "simple-model", "profiles", "model-profile",
	"password", "ocr-engine", "ocr-tier", "models-dir", "onnxruntime", "device",
	"workers", "concurrency", "retries", "timeout", "page-timeout", "worker-memory",
}

func newWorkerCommand() *cobra.Command {
	var address, taskQueue string
	cmd := &cobra.Command{
		Use:   "worker --temporal HOST:PORT",
		Short: "Run a worker, which converts files until it is stopped",
		Long: `Run a worker on each machine, and give all workers the same model and OCR engine.
API keys come from the environment or the config file, as for vlmocr convert.

On SIGTERM or Ctrl-C it lets the requests in flight finish, and requeues its files.`,
		Args: cobra.NoArgs,
	}
	registerTemporal(cmd, &address)
	registerTaskQueue(cmd, &taskQueue)
	flags := cli.RegisterFlags(cmd, workerFlags...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts, err := flags.Options()
		if err != nil {
			return err
		}
		// Validate the flags now, not when the first job arrives.
		p, err := engine.New(opts)
		if err != nil {
			return err
		}
		model := p.ModelName()
		_ = p.Close() // it has written nothing
		c, err := dial(cmd, address)
		if err != nil {
			return err
		}
		defer c.Close()

		// Two files per core keep the cores busy during waits for Temporal and storage.
		files := 2 * cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
		if model != "" {
			files += opts.Model.Concurrency
		}
		cli.Log(cmd, slog.LevelInfo, fmt.Sprintf("taking work from %s, %d files at a time, with %s", taskQueue, files, cmp.Or(model, "no model")))
		return fleet.Work(cmd.Context(), c, taskQueue, fleet.WorkerOptions{
			Files: files, Buckets: blob.DefaultURLMux(),
			Warn: func(message string) { cli.Log(cmd, slog.LevelWarn, message) },
			Configure: func(settings map[string]string) (engine.Options, error) {
				opts, err := jobOptions(flags, settings)
				opts.Notify = func(message string) { cli.Log(cmd, slog.LevelInfo, message) }
				return opts, err
			},
		})
	}
	return cmd
}

// jobOptions applies a job's settings over a command's own flags.
func jobOptions(flags *cli.Flags, settings map[string]string) (engine.Options, error) {
	for name, value := range settings {
		if !slices.Contains(jobFlags, name) || name == "offline" && value != "true" {
			return engine.Options{}, fmt.Errorf("a job can't set --%s in this vlmocr-fleet; use the same release on every machine", name)
		}
	}
	return flags.With(settings)
}
