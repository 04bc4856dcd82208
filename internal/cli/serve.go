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
		Long: `Start an HTTP server that converts documents. Its main routes are:

  /              a web page that you can drop files on
  /v1/convert    converts the document that you post
  /v1/jobs       converts a long document in the background
  /v1/ocr        Mistral's OCR API
  /process       Open WebUI's external document loader
  /openapi.yaml  describes every route

A request can set the format, the pages, the password, and how comments and
formulas are written. Everything else is set by the server's flags. All requests
share the workers, the rate limits, the cache and --max-cost.

To listen on an address other than loopback, set VLMOCR_SERVE_TOKEN. Clients must
then send the header "Authorization: Bearer TOKEN".

SIGTERM or Ctrl-C lets the requests in progress finish, and cancels jobs.`,
		Example: `  vlmocr serve
  curl -F file=@paper.pdf 'http://127.0.0.1:8080/v1/convert?format=json&pages=1-3'

  # Accept requests from other machines, with a model and a cost cap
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
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "listen on `ADDRESS`; port 0 picks a free port")
	cmd.Flags().IntVar(&opts.Queue, "queue", server.DefaultQueue, "accept at most `N` documents at once, and return 429 for more")
	cmd.Flags().DurationVar(&opts.DrainTimeout, "drain-timeout", server.DefaultDrainTimeout, "on SIGTERM, cancel requests that are still running after `TIME`")
	opts.Jobs = server.DefaultJobLimits
	cmd.Flags().IntVar(&opts.Jobs.Count, "job-limit", opts.Jobs.Count, "keep at most `N` jobs, running or finished")
	cmd.Flags().Var((*byteSize)(&opts.Jobs.Bytes), "job-storage", "limit the total `SIZE` of stored job results")
	cmd.Flags().DurationVar(&opts.Jobs.TTL, "job-ttl", opts.Jobs.TTL, "keep a job for `TIME` after it ends")
	flags.opts.Limits.FileBytes, flags.opts.Limits.Pages = serveFileBytes, servePages
	flags.register(cmd)
	// They stay as flags, so that one set in the config file is refused and not ignored.
	for _, name := range []string{"report", "dry-run", "batch"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	cmd.Flags().Lookup("images").Usage = "`MODE` for saving figures: none (default) or embed"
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
