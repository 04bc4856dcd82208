// Package cli is the vlmocr command. Start with [Main]; each subcommand has its own file.
//
// Only results go to stdout. Messages go to stderr, one lower-case line each, prefixed by the
// program's name. An error gives the cause and then the remedy.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"

	_ "vlmocr/internal/cli/startup" // tunes the garbage collector
	"vlmocr/internal/sys/ctxio"
	"vlmocr/internal/sys/platform"

	"github.com/spf13/cobra"
)

// Main runs the command line in os.Args, and returns the exit code.
func Main() int { return Execute(NewRootCommand()) }

// Execute is Main for any root command, such as vlmocr-fleet's.
func Execute(root *cobra.Command) int {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), stopSignals()...)
	defer restoreSignals()
	context.AfterFunc(ctx, restoreSignals) // a second Ctrl-C ends the process at once
	ctx, stdout, stderr := stopOnBrokenPipe(ctx)
	code := Run(ctx, root, os.Args[1:], ctxio.NewReader(ctx, os.Stdin), stdout, stderr)
	if platform.IsBrokenPipe(context.Cause(ctx)) {
		return exitBrokenPipe
	}
	return code
}

// Run is Execute with explicit arguments and streams, and no signal handling.
func Run(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root.Version, root.SilenceErrors, root.SilenceUsage = buildVersion(), true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	groupFlagsInHelp(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	console := newConsole(stderr)
	console.program = root.Name()
	err := root.ExecuteContext(context.WithValue(ctx, consoleKey{}, console))
	if err == nil {
		return exitOK
	}
	if _, _, unknown := root.Find(args); unknown != nil && root.Name() == "vlmocr" {
		if _, missing := os.Stat(args[0]); missing == nil {
			err = fmt.Errorf("%[1]s is not a command; to convert it, run: vlmocr convert %[1]s", args[0])
		}
	}
	exit := exitError{code: exitUsage, err: err}
	errors.As(err, &exit)
	if exit.code == exitUsage && ctx.Err() != nil {
		exit = exitError{exitInterrupted, errors.New("interrupted")}
	}
	if exit.err != nil {
		console.log(slog.LevelError, exit.err.Error(), "exit_code", exit.code)
	}
	return exit.code
}

// NewRootCommand returns the vlmocr command.
func NewRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vlmocr",
		Short: "Turn documents into Markdown and JSON",
		Long: `vlmocr turns PDFs, images, Office files, web pages and mail into Markdown and JSON.

It reads text from the file itself where it can. If a vision language model is set
up, it sends that model only the scans, the text in broken fonts, and uncertain
tables and formulas. Without a model, it reads scans with local OCR.
Run vlmocr doctor to see what is set up.`,
		Example: `  vlmocr convert paper.pdf > paper.md
  vlmocr convert archive/ -o out/ --format markdown,json
  GEMINI_API_KEY=... vlmocr convert scan.pdf -o scan.md --max-cost 1`,
	}
	root.AddCommand(newConvertCommand(), newServeCommand(), newMCPCommand(), newBenchmarkCommand(), newProfileCommand(), newEvalCommand(), newDoctorCommand(), newModelsCommand(), newCacheCommand())
	return root
}

// oneLine replaces control characters, so that a file name or a server's message can't break a
// line or send escape sequences to the terminal.
func oneLine(message string) string {
	return strings.Join(strings.FieldsFunc(message, func(r rune) bool { return r < ' ' || r >= 0x7F && r <= 0x9F }), " ")
}
