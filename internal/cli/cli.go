// Package cli is the vlmocr command. Start with [Main]; each subcommand has a file.
//
// Only results go to stdout. Messages go to stderr, one line each, after the
// program's name, in lower case, with the cause and then the remedy.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// heapFloorBytes are never touched, so they take no memory, but the collector counts
// them as live. Without them the heap is so small that it is collected every few pages.
// A higher GOGC would grow a large heap as well.
const heapFloorBytes = 16 << 20

// Main runs the command line in os.Args, and returns the exit code.
func Main() int { return Execute(NewRootCommand()) }

// Execute is Main for any command of ours.
func Execute(root *cobra.Command) int {
	defer runtime.KeepAlive(make([]byte, heapFloorBytes))
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	context.AfterFunc(ctx, restoreSignals) // a second Ctrl-C ends the process at once
	return Run(ctx, root, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run is Execute without the process's own arguments, streams and signals.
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
			err = fmt.Errorf("%[1]s is no command; to convert it, run: vlmocr convert %[1]s", args[0])
		}
	}
	exit := exitError{code: exitUsage, err: err}
	errors.As(err, &exit)
	if exit.err != nil {
		console.log(slog.LevelError, exit.err.Error(), "exit_code", exit.code)
	}
	return exit.code
}

// NewRootCommand returns the vlmocr command.
func NewRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vlmocr",
		Short: "Turn PDFs and images into Markdown and JSON",
		Long: `vlmocr turns PDFs and images into Markdown and JSON.

It reads a sound text layer for free, and sends only scans, broken fonts,
formulas and doubtful tables to a vision language model, if one is set up.
Without one, scans are read by local OCR: see vlmocr doctor.`,
		Example: `  vlmocr convert paper.pdf > paper.md
  vlmocr convert archive/ -o out/ --format markdown,json
  GEMINI_API_KEY=... vlmocr convert scan.pdf -o scan.md --max-cost 1`,
	}
	root.AddCommand(newConvertCommand(), newServeCommand(), newBenchmarkCommand(), newProfileCommand(), newEvalCommand(), newDoctorCommand(), newModelsCommand(), newCacheCommand())
	return root
}

// oneLine keeps a file's name or a server's words from breaking up a message, or
// from driving the terminal.
func oneLine(message string) string {
	return strings.Join(strings.FieldsFunc(message, func(r rune) bool { return r < ' ' || r >= 0x7F && r <= 0x9F }), " ")
}
