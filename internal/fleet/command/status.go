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

// progressInterval shows a log that the job is alive, without filling it.
const progressInterval = 10 * time.Second

func newStatusCommand() *cobra.Command {
	var (
		address string
		wait    bool
	)
	cmd := &cobra.Command{
		Use:   "status OUTPUT --temporal HOST:PORT",
		Short: "Show how far a job is, or how it ended",
		Long: `Print one line on the latest job for OUTPUT, which begins with running or ended.
For a job that has ended, the messages and the exit code are those of submit --wait.`,
	}
	registerTemporal(cmd, &address)
	cmd.Flags().BoolVar(&wait, "wait", false, "show the progress until the job ends, and then its outcome")
	flags := cli.RegisterFlags(cmd, "report")
	cmd.RunE = onJob(flags, &address, func(cmd *cobra.Command, job *fleet.Job) error {
		if !job.Running {
			fmt.Fprintln(cmd.OutOrStdout(), "ended")
		} else if line, _, err := describe(cmd.Context(), job); err != nil {
			return err
		} else if fmt.Fprintln(cmd.OutOrStdout(), "running: "+line); !wait {
			if cmd.Flags().Changed("report") {
				return errors.New("there is no report until the job has ended; add --wait")
			}
			return nil
		}
		return follow(cmd, flags, job)
	})
	return cmd
}

// onJob makes a command that works on the job that its argument names.
func onJob(flags *cli.Flags, address *string, work func(*cobra.Command, *fleet.Job) error) func(*cobra.Command, []string) error {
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

// describe says how far a running job is, as a line and as attributes for the log.
func describe(ctx context.Context, job *fleet.Job) (line string, attributes []any, _ error) {
	s, err := job.Status(ctx)
	switch {
	case errors.Is(err, fleet.ErrNoWorker):
		return err.Error(), nil, nil
	case err != nil:
		return "", nil, err
	case s.Found == 0:
		return "listing the input", nil, nil
	}
	line = fmt.Sprintf("%d of %d documents done, %d of them not in full; %d pages", s.Documents, s.Found, s.Troubled, s.Pages)
	if u := s.Usage; u.Requests > 0 && u.PriceKnown {
		line += fmt.Sprintf("; %d requests, $%.4f", u.Requests, u.CostUSD)
	} else if u.Requests > 0 {
		line += fmt.Sprintf("; %d requests", u.Requests)
	}
	return line, []any{"documents_done", s.Documents, "documents_known", s.Found, "pages_done", s.Pages, "cost_usd", s.Usage.CostUSD}, nil
}

// follow waits for a job, and then reports on it as convert does on its run.
func follow(cmd *cobra.Command, flags *cli.Flags, job *fleet.Job) error {
	ctx := cmd.Context()
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { showProgress(watching, cmd, job) })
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
	// The account asks only whether there was one.
	if opts.Model.CacheDir = "shared"; results.Spec.NoCache {
		opts.Model.CacheDir = ""
	}
	report := flags.NewRemoteReport(results.Spec.Input.Show(""), results.Model, opts)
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
		// Any lasting trouble with the server ends the wait, which reports it.
		if line, attributes, err := describe(ctx, job); err == nil && ctx.Err() == nil {
			cli.Log(cmd, slog.LevelInfo, line, attributes...)
		}
	}
}
