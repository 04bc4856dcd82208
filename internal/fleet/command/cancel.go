package command

import (
	"log/slog"

	"github.com/spf13/cobra"

	"vlmocr/internal/cli"
	"vlmocr/internal/fleet"
)

func newCancelCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "cancel OUTPUT --temporal HOST:PORT",
		Short: "Cancel a job",
		Long: `Cancel the job that writes to OUTPUT. Its workers stop within seconds. Finished
documents are kept, and submitting the job again resumes it.`,
	}
	registerTemporal(cmd, &address)
	cmd.RunE = withJob(cli.RegisterFlags(cmd), &address, func(cmd *cobra.Command, job *fleet.Job) error {
		if !job.Running {
			cli.Log(cmd, slog.LevelInfo, "the job has ended already")
			return nil
		}
		err := job.Cancel(cmd.Context())
		if err == nil {
			cli.Log(cmd, slog.LevelInfo, "the job is ending; vlmocr-fleet status --wait shows what it did")
		}
		return err
	})
	return cmd
}
