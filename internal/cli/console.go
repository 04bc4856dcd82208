package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"vlmocr/internal/job/engine"
)

const (
	// barDelay avoids flashing a progress bar in a short run.
	barDelay = 200 * time.Millisecond
	// barRefresh is the progress bar's redraw interval; faster is unreadable.
	barRefresh = 100 * time.Millisecond
	// lineInterval is often enough to show that the run is alive, without flooding a log.
	lineInterval = 10 * time.Second
)

// console writes messages and progress to stderr: a progress bar on a terminal, and plain
// lines or JSON otherwise. It is safe for concurrent use.
type console struct {
	mu       sync.Mutex
	w        io.Writer
	program  string
	terminal bool
	// quiet suppresses everything but warnings and errors.
	quiet bool
	// json is nil for plain lines.
	json *slog.Logger
	bar  *progressbar.ProgressBar
	// nextProgress is the earliest time for the next progress update.
	nextProgress time.Time
}

func newConsole(w io.Writer) *console {
	c := &console{w: w, nextProgress: time.Now().Add(lineInterval)}
	if f, ok := w.(interface{ Fd() uintptr }); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		c.terminal, c.nextProgress = true, time.Now().Add(barDelay)
	}
	return c
}

type consoleKey struct{}

// consoleOf returns the console shared by the whole command line.
func consoleOf(cmd *cobra.Command) *console { return cmd.Context().Value(consoleKey{}).(*console) }

// configure applies --log-format and --quiet, before anything else uses the console.
func (c *console) configure(format string, quiet bool) error {
	c.quiet = quiet
	switch format {
	case "json":
		c.terminal, c.json, c.nextProgress = false, slog.New(slog.NewJSONHandler(c.w, nil)), time.Now().Add(lineInterval)
	case "text":
	default:
		return fmt.Errorf("--log-format can't be %q; use text or json", format)
	}
	return nil
}

func (c *console) say(message string) { c.log(slog.LevelInfo, message) }

func (c *console) warn(message string) { c.log(slog.LevelWarn, message) }

// log writes a message. attributes are key-value pairs that repeat its facts for JSON logs.
func (c *console) log(level slog.Level, message string, attributes ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write(level, message, attributes...)
}

func (c *console) write(level slog.Level, message string, attributes ...any) {
	switch {
	case c.quiet && level < slog.LevelWarn:
	case c.json != nil:
		c.json.Log(context.Background(), level, oneLine(message), attributes...)
	default:
		c.clearBar()
		fmt.Fprintln(c.w, c.program+": "+oneLine(message))
	}
}

func (c *console) progress(p engine.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch {
	case p.PagesDone >= p.PagesKnown:
		c.clearBar() // the document may be about to go to the same terminal
	case c.quiet || now.Before(c.nextProgress):
	case !c.terminal:
		c.nextProgress = now.Add(lineInterval)
		c.write(slog.LevelInfo, fmt.Sprintf("%d of %d pages done", p.PagesDone, p.PagesKnown), "pages_done", p.PagesDone, "pages_known", p.PagesKnown)
	default:
		c.nextProgress = now.Add(barRefresh)
		if c.bar == nil {
			c.bar = progressbar.NewOptions(p.PagesKnown, progressbar.OptionSetWriter(c.w), progressbar.OptionSetDescription("pages"),
				progressbar.OptionShowCount(), progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(true))
		}
		c.bar.ChangeMax(p.PagesKnown)
		_ = c.bar.Set(p.PagesDone)
	}
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

func (c *console) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	c.bar = nil
}
