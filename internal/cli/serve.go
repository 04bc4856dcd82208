package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"vlmocr/internal/server"
)

// A server holds many documents at once, so its limits are lower than convert's.
const (
	// serveFileBytes is a scanned book.
	serveFileBytes = 256 << 20
	// servePages is a long manual. All of a document's result is in memory at its end.
	servePages = 2000
)

// serveGCPercent keeps the heap closer to what is live than Go's default of 100 does. Most of
// a large heap is the pictures of review pages, which cost the collector nothing to scan.
const serveGCPercent = 50

func newServeCommand() *cobra.Command {
	var (
		flags   conversionFlags
		opts    server.Options
		address string
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Convert documents over HTTP",
		Long: `Convert the documents that are posted to /v1/convert, or dropped on the page at /.
/v1/jobs converts long documents in the background, /v1/ocr is Mistral's OCR API,
and /process is Open WebUI's external loader. /openapi.yaml describes them all.

A request chooses its format, pages and password, and how comments and formulas
are written. All else is set here, by the flags of convert. The workers, the rate
limits, the cache and --max-cost are shared by all requests, for the life of the
process.

To listen on anything but loopback, set VLMOCR_SERVE_TOKEN. Each document must
then come with the header Authorization: Bearer TOKEN.

SIGTERM or Ctrl-C lets the requests in progress finish, and cancels jobs.`,
		Example: `  vlmocr serve
  curl -F file=@paper.pdf 'http://127.0.0.1:8080/v1/convert?format=json&pages=1-3'

  # For other machines, with a model and a cap
  VLMOCR_SERVE_TOKEN=... vlmocr serve --listen :8080 --provider gemini --max-cost 50`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Pipeline, err = flags.options(cmd); err != nil {
				return err
			}
			if flags.report != "" {
				return errors.New("a server writes no --report; read /metrics")
			}
			// A secret that was made with echo ends in a newline.
			opts.Token = strings.TrimSpace(os.Getenv(server.TokenVariable))
			return serve(cmd.Context(), consoleOf(cmd), address, opts)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "listen on this `ADDRESS`; port 0 is any that is free")
	cmd.Flags().IntVar(&opts.Queue, "queue", server.DefaultQueue, "hold at most `N` documents at once, and answer 429 to more")
	cmd.Flags().DurationVar(&opts.DrainTimeout, "drain-timeout", server.DefaultDrainTimeout, "on SIGTERM, cancel the requests that still run after this `TIME`")
	opts.Jobs = server.DefaultJobLimits
	cmd.Flags().IntVar(&opts.Jobs.Count, "job-limit", opts.Jobs.Count, "keep at most `N` jobs, running or finished")
	cmd.Flags().Var((*byteSize)(&opts.Jobs.Bytes), "job-storage", "keep at most this `SIZE` of jobs' results")
	cmd.Flags().DurationVar(&opts.Jobs.TTL, "job-ttl", opts.Jobs.TTL, "delete a job this `TIME` after it has ended")
	flags.opts.Limits.FileBytes, flags.opts.Limits.Pages = serveFileBytes, servePages
	flags.register(cmd)
	// They stay as flags, so that one set in the config file is refused and not ignored.
	for _, name := range []string{"report", "dry-run", "batch"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	cmd.Flags().Lookup("images").Usage = "figures' pictures: `MODE` none (default) or embed"
	return cmd
}

func serve(ctx context.Context, console *console, address string, opts server.Options) error {
	listener, err := server.Listen(address, opts.Token)
	if err != nil {
		return err
	}
	defer listener.Close()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(serveGCPercent)
	}
	opts.Log = console.log
	s, err := server.New(opts)
	if err != nil {
		return err
	}
	console.log(slog.LevelInfo, "listening on http://"+listener.Addr().String(), "address", listener.Addr().String())
	err = s.Serve(ctx, listener)
	if err := s.Close(); err != nil {
		console.say(err.Error())
	}
	if u := s.Usage(); u.Requests+u.CacheHits > 0 {
		console.log(slog.LevelInfo, describeUsage(u), "usage", u)
	}
	switch {
	case errors.Is(err, server.ErrCutShort):
		return exitError{exitInterrupted, err}
	case err != nil:
		return exitError{exitNothing, err}
	}
	return nil
}
