package cli

import (
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"vlmocr/internal/mcp"
)

func newMCPCommand() *cobra.Command {
	var (
		flags conversionFlags
		opts  mcp.Options
	)
	cmd := &cobra.Command{
		Use:   "mcp --root DIR",
		Short: "Let an agent read documents, over the Model Context Protocol",
		Long: `Serve the Model Context Protocol on standard input and output. An MCP client, such
as a coding agent, starts this command itself.

The agent can list the documents in the --root folders, get a document's outline,
read pages or a section as Markdown, search for words, and view a page as an image.
It cannot write to those folders or read outside them, even through a symbolic link.

The flags of convert control how documents are read, and the cache is shared with
convert. --max-cost applies to the whole life of the process.`,
		Example: `  vlmocr mcp --root ~/papers --root ~/reports --max-cost 2`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Pipeline, err = flags.options(cmd); err != nil {
				return err
			}
			if flags.report != "" {
				return errors.New("mcp writes no --report; leave it out")
			}
			console := consoleOf(cmd)
			opts.Version, opts.Pipeline.Notify, opts.Pipeline.Warn = buildVersion(), console.say, console.warn
			s, err := mcp.New(opts)
			if err != nil {
				return err
			}
			err = s.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			if err := s.Close(); err != nil {
				console.say(err.Error())
			}
			if u := s.Usage(); u.Requests+u.CacheHits > 0 {
				console.log(slog.LevelInfo, describeUsage(u), "usage", u)
			}
			if err != nil {
				return exitError{exitNothing, err}
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&opts.Roots, "root", nil, "let the agent read the documents in `DIR`; may be repeated")
	_ = cmd.MarkFlagDirname("root")
	flags.opts.Limits.FileBytes, flags.opts.Limits.Pages = serveFileBytes, servePages
	flags.register(cmd)
	// A config file that convert shares may set these, so they stay as flags.
	for _, name := range []string{"report", "dry-run", "batch", "format", "images", "pages", "max-pages", "page-markers", "chunk-size", "chunk-tokens"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}
