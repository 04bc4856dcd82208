package recognition

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/blocktext"
	"vlmocr/internal/vlm/transcribe"
)

type router struct {
	Options
	// main is nil when nothing may be sent.
	main, simple, fallback *transcribe.Client
}

// task is blocks that go to a model together.
type task struct {
	blocks []*document.Block
	// wholePage has the model read the page afresh, and not block by block.
	wholePage bool
	// why is the reason for sending a block that has no doubt of its own.
	why string
	// models are asked in turn, until one has answered.
	models []*transcribe.Client
}

const routeTextLayer = "sound text layer"

func (r *router) Recognize(ctx context.Context, page *document.Page) error {
	if page.Status == document.StatusFailed {
		return nil
	}
	for _, b := range page.Blocks {
		blocktext.Fill(b)
		b.Route = routeTextLayer
		if b.Type == document.Unread && b.Doubt == "" {
			b.Doubt = document.DoubtScan
		}
	}
	if r.main != nil || r.Local != nil {
		joinRuledPictures(page)
		markScreenshots(ctx, page)
	}
	tasks := r.plan(page)
	outcomes := make([]outcome, len(tasks))
	panics := inParallel(len(tasks), func(i int) error {
		outcomes[i] = r.readWithFallback(ctx, page, tasks[i])
		return nil
	})
	if err := cmp.Or(panics...); err != nil {
		return err
	}
	for _, o := range outcomes {
		if err := transcribe.Fatal(ctx, o.err); err != nil {
			return err
		}
	}
	for i, o := range outcomes {
		for _, got := range o.readings {
			placed := r.apply(page, tasks[i], got)
			if err := r.check(ctx, page, placed, got); err != nil {
				return err
			}
		}
	}
	return r.resolveUnread(ctx, page, outcomes)
}

const (
	// maxRegions is as many frames as a model can be trusted to keep apart.
	maxRegions = 16
	// scanShare of the page makes an unread block the page itself.
	scanShare = 0.5
)

// plan decides what is sent, and to whom.
func (r *router) plan(page *document.Page) []task {
	if r.main == nil {
		return nil
	}
	var content, wanted []*document.Block
	for _, b := range page.Blocks {
		if !blockkind.IsContent(b) {
			continue
		}
		content = append(content, b)
		if b.Doubt != "" || r.DescribeFigures && b.Type == document.Figure {
			wanted = append(wanted, b)
		}
	}
	whole := task{blocks: content, wholePage: true, why: "the rest of the page is in doubt", models: r.fallbackChain(nil)}
	switch {
	case len(content) == 0:
		return nil
	case r.Mode == VLM:
		whole.why = "every page is sent"
		return []task{whole}
	case r.Layout:
		whole.why = "layout from the model"
		return []task{whole}
	case slices.ContainsFunc(wanted, func(b *document.Block) bool { return isScan(page, b) || b.Doubt == document.DoubtOldOCR }):
		return []task{whole} // the boxes of a poor OCR layer are as poor as its words
	}
	var plain, hard []*document.Block
	for _, b := range wanted {
		if r.simple != nil && isPlainText(b) {
			plain = append(plain, b)
		} else {
			hard = append(hard, b)
		}
	}
	if len(hard) == 0 {
		whole.models = r.fallbackChain(r.simple)
	}
	allGarbled := !slices.ContainsFunc(content, func(b *document.Block) bool { return b.Doubt != document.DoubtGarbled })
	if allGarbled || len(wanted) > maxRegions && !r.main.Profile.Crops {
		return []task{whole}
	}
	tasks := []task{
		{blocks: plain, models: r.fallbackChain(r.simple)},
		{blocks: hard, models: r.fallbackChain(nil), why: "figure to describe"},
	}
	return slices.DeleteFunc(tasks, func(t task) bool { return len(t.blocks) == 0 })
}

func (r *router) fallbackChain(first *transcribe.Client) []*transcribe.Client {
	return slices.DeleteFunc([]*transcribe.Client{first, r.main, r.fallback}, func(a *transcribe.Client) bool { return a == nil })
}

func isScan(page *document.Page, b *document.Block) bool {
	return b.Type == document.Unread && b.Box.Area() >= scanShare*page.Bounds().Area()
}

// isPlainText reports whether a block lacks only its letters, and no structure.
func isPlainText(b *document.Block) bool {
	return b.Doubt == document.DoubtGarbled && b.Table == nil && b.Type != document.Formula && b.Type != document.Figure
}

// inParallel runs work n times, and returns each run's error. A panic becomes an
// error. The model's client bounds the requests in flight.
func inParallel(n int, work func(i int) error) []error {
	errs := make([]error, n)
	run := func(i int) { errs[i] = guard.Do(func() error { return work(i) }) }
	var group sync.WaitGroup
	for i := 1; i < n; i++ {
		group.Go(func() { run(i) })
	}
	if n > 0 {
		run(0)
	}
	group.Wait()
	return errs
}
