package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"gocloud.dev/blob"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet"
	"vlmocr/internal/fleet/storage"
)

// progressInterval is often enough to show that the job is alive, without flooding a log.
const progressInterval = 10 * time.Second

func newStatusCommand() *cobra.Command {
	var (
		address string
		wait    bool
	)
	cmd := &cobra.Command{
		Use:   "status OUTPUT --temporal HOST:PORT",
		Short: "Show a job's progress or result",
		Long: `Print one line about the latest job for OUTPUT, starting with "running" or "ended".
For a job that has ended, the messages and the exit code are those of submit --wait.`,
	}
	registerTemporal(cmd, &address)
	cmd.Flags().BoolVar(&wait, "wait", false, "show the progress until the job ends, and then its outcome")
	flags := cli.RegisterFlags(cmd, "report")
	cmd.RunE = withJob(flags, &address, func(cmd *cobra.Command, job *fleet.Job) error {
		if !job.Running {
			fmt.Fprintln(cmd.OutOrStdout(), "ended")
		} else if line, _, err := describeProgress(cmd.Context(), job); err != nil {
			return err
		} else if fmt.Fprintln(cmd.OutOrStdout(), "running: "+line); !wait {
			if cmd.Flags().Changed("report") {
				return errors.New("there is no report until the job has ended; add --wait")
			}
			return nil
		}
		return waitAndReport(cmd, flags, job)
	})
	return cmd
}

// withJob returns a RunE function that calls work on the job named by the command's argument.
func withJob(flags *cli.Flags, address *string, work func(*cobra.Command, *fleet.Job) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name the job by its output, as in: %s /mnt/out", cmd.CommandPath())
		}
		output, err := storage.Parse(args[0])
		if err != nil {
			return err
		}
		if _, err := flags.Options(); err != nil {
			return err
		}
		c, err := dial(cmd, *address)
		if err != nil {
			return err
		}
		defer c.Close()
		job, err := fleet.Jobs{Temporal: c, Buckets: blob.DefaultURLMux()}.Find(cmd.Context(), output)
		if err == nil {
			err = work(cmd, job)
		}
		return orInterrupted(cmd, err)
	}
}

// describeProgress returns a running job's progress as a line and as log attributes.
func describeProgress(ctx context.Context, job *fleet.Job) (line string, attributes []any, _ error) {
	s, err := job.Status(ctx)
	switch {
	case errors.Is(err, fleet.ErrNoWorker):
		return err.Error(), nil, nil
	case err != nil:
		return "", nil, err
	case s.Found == 0:
		return "listing the input", nil, nil
	}
	line = fmt.Sprintf("%d of %d documents done, %d of them degraded or failed; %d pages", s.Documents, s.Found, s.Incomplete, s.Pages)
	if u := s.Usage; u.Requests > 0 && u.PriceKnown {
		line += fmt.Sprintf("; %d requests, $%.4f", u.Requests, u.CostUSD)
	} else if u.Requests > 0 {
		line += fmt.Sprintf("; %d requests", u.Requests)
	}
	return line, []any{"documents_done", s.Documents, "documents_known", s.Found, "pages_done", s.Pages, "cost_usd", s.Usage.CostUSD}, nil
}

// waitAndReport waits for a job, and then reports on it as convert does.
func waitAndReport(cmd *cobra.Command, flags *cli.Flags, job *fleet.Job) error {
	ctx := cmd.Context()
	progressCtx, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { showProgress(progressCtx, cmd, job) })
	results, err := job.Wait(ctx)
	stop()
	watcher.Wait()
	if err != nil {
		return orInterrupted(cmd, err)
	}
	defer results.Close()
	opts, err := jobOptions(flags, results.Spec.Settings)
	if err != nil {
		return err
	}
	// The report only checks whether there was a cache, so any name will do.
	if opts.Model.CacheDir = "shared"; results.Spec.NoCache {
		opts.Model.CacheDir = ""
	}
	report := flags.NewRemoteReport(results.Spec.Input.Display(""), results.Model, opts)
	if err := results.Each(ctx, report.Found, report.Add); err != nil {
		return orInterrupted(cmd, err)
	}
	return report.Close(results.Usage, results.Took, results.Err)
}

func showProgress(ctx context.Context, cmd *cobra.Command, job *fleet.Job) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(progressInterval):
		}
		// Errors are ignored here: a persistent one also ends job.Wait, which reports it.
		if line, attributes, err := describeProgress(ctx, job); err == nil && ctx.Err() == nil {
			cli.Log(cmd, slog.LevelInfo, line, attributes...)
		}
	}
}
