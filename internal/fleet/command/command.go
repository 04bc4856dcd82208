// Package command is the vlmocr-fleet command. Start with [New]; each subcommand has its own
// file. Its flags, messages, report and exit codes come from package cli.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"vlmocr/internal/cli"
)

// New returns the root command. Buckets are opened by the drivers that the program imports.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "vlmocr-fleet",
		Short: "Convert a folder or a bucket on many machines",
		Long: `vlmocr-fleet runs vlmocr convert on many machines, with a Temporal server as its
queue. The input and the output are buckets (s3://, gs:// or azblob://), or folders
that have the same path on every machine.

A worker's flags choose the provider, the model and the OCR engine. A job's flags
choose the input, the output, the rate limits and the cost cap.`,
		Example: `  GEMINI_API_KEY=... vlmocr-fleet worker --temporal localhost:7233 --provider gemini
  vlmocr-fleet submit /mnt/archive -o /mnt/out --temporal localhost:7233 --max-cost 50 --wait`,
	}
	worker, submit := newWorkerCommand(), newSubmitCommand()
	worker.SetFlagErrorFunc(suggestCommand(submit))
	submit.SetFlagErrorFunc(suggestCommand(worker))
	root.AddCommand(worker, submit, newStatusCommand(), newCancelCommand())
	return root
}

// suggestCommand points to the other command when a flag was given to the wrong one of worker and submit.
func suggestCommand(other *cobra.Command) func(*cobra.Command, error) error {
	return func(cmd *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && other.Flags().Lookup(unknown.GetSpecifiedName()) != nil {
			return fmt.Errorf("--%s is a flag of %s; give it there", unknown.GetSpecifiedName(), other.CommandPath())
		}
		return cmd.Root().FlagErrorFunc()(cmd, err)
	}
}

const (
	defaultTaskQueue = "vlmocr"
	// dialTimeout makes a wrong address fail instead of hanging.
	dialTimeout = 10 * time.Second
)

func registerTemporal(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "temporal", "", "`HOST:PORT` of the Temporal server; set its namespace, key and TLS with TEMPORAL_* variables")
}

func registerTaskQueue(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "task-queue", defaultTaskQueue, "the fleet's `NAME`, if several fleets share a server")
}

func dial(cmd *cobra.Command, address string) (client.Client, error) {
	opts, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's settings: %w", err)
	}
	opts.Logger = sdkLog{cmd}
	if opts.HostPort = cmp.Or(address, opts.HostPort); opts.HostPort == "" {
		return nil, errors.New("name the Temporal server, as in --temporal localhost:7233")
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), dialTimeout)
	defer cancel()
	c, err := client.DialContext(ctx, opts)
	if err != nil {
		return nil, orInterrupted(cmd, fmt.Errorf("cannot reach Temporal at %s (%w); start one with: temporal server start-dev", opts.HostPort, err))
	}
	return c, nil
}

func orInterrupted(cmd *cobra.Command, err error) error {
	if err != nil && cmd.Context().Err() != nil {
		return cli.Interrupted(errors.New("interrupted; a job that was started keeps running until vlmocr-fleet cancel"))
	}
	return err
}

// sdkLog forwards only the Temporal SDK's warnings and errors.
type sdkLog struct{ cmd *cobra.Command }

func (sdkLog) Debug(string, ...any) {}
func (sdkLog) Info(string, ...any)  {}

func (l sdkLog) Warn(message string, pairs ...any)  { l.log(slog.LevelWarn, message, pairs) }
func (l sdkLog) Error(message string, pairs ...any) { l.log(slog.LevelError, message, pairs) }

func (l sdkLog) log(level slog.Level, message string, pairs []any) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] == "Error" {
			message += fmt.Sprint(" (", pairs[i+1], ")")
		}
	}
	cli.Log(l.cmd, level, "temporal: "+message, pairs...)
}
