package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"vlmocr/pipeline"
)

const (
	// barDelay keeps a quick run from flashing a bar.
	barDelay = 200 * time.Millisecond
	// barRefresh is as often as the eye can follow.
	barRefresh = 100 * time.Millisecond
	// lineInterval shows a log that the run is alive, without filling it.
	lineInterval = 10 * time.Second
)

// console writes messages and progress to stderr: a bar on a terminal, and plain
// lines elsewhere. It is safe to use concurrently.
type console struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	// due is when progress is next worth showing.
	due time.Time
}

func newConsole(w io.Writer) *console {
	c := &console{w: w, due: time.Now().Add(lineInterval)}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		c.terminal, c.due = true, time.Now().Add(barDelay)
	}
	return c
}

func (c *console) say(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	fmt.Fprintln(c.w, "vlmocr: "+oneLine(message))
}

func (c *console) progress(p pipeline.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch {
	case p.PagesDone >= p.PagesKnown:
		c.clearBar() // the document may be about to go to the same terminal
	case now.Before(c.due):
	case !c.terminal:
		c.due = now.Add(lineInterval)
		fmt.Fprintf(c.w, "vlmocr: %d of %d pages done\n", p.PagesDone, p.PagesKnown)
	default:
		c.due = now.Add(barRefresh)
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
