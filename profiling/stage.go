package profiling

import (
	"context"
	"time"

	"vlmocr/document"
)

// Stage is the method set of stages.Stage, repeated here so that the packages
// below the stages can use [Span] and [Wait].
type Stage interface {
	Name() string
	Process(ctx context.Context, page *document.Page) error
}

type finisher interface {
	Finish(ctx context.Context, doc *document.Document) error
}

// TimedStage is a stage that records the time of every call.
type TimedStage struct {
	Stage
	recorder *Recorder
}

// Wrap decorates a stage. The report lists stages in the order first wrapped,
// even those that were never called.
func (r *Recorder) Wrap(stage Stage) TimedStage {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.find(stageKind, stage.Name())
	return TimedStage{stage, r}
}

// Process times the stage's work on one page.
func (t TimedStage) Process(ctx context.Context, page *document.Page) error {
	return t.time(ctx, func(ctx context.Context) error { return t.Stage.Process(ctx, page) })
}

// Finish times the stage's work on the whole document, if it has any.
func (t TimedStage) Finish(ctx context.Context, doc *document.Document) error {
	f, ok := t.Stage.(finisher)
	if !ok {
		return nil
	}
	return t.time(ctx, func(ctx context.Context) error { return f.Finish(ctx, doc) })
}

// time records work. A stage that runs inside another, as detection does on the words
// that OCR has read, counts under its own name only.
func (t TimedStage) time(ctx context.Context, work func(context.Context) error) error {
	s := scope{t.recorder, &waitClock{}, &waitClock{}}
	start := time.Now()
	if outer, _ := ctx.Value(scopeKey{}).(scope); outer.nested != nil {
		outer.nested.change(+1, start)
		defer func() { outer.nested.change(-1, time.Now()) }()
	}
	err := work(context.WithValue(ctx, scopeKey{}, s))
	end := time.Now()
	waited := s.waits.change(0, end)
	t.recorder.add(stageKind, t.Name(), max(0, end.Sub(start)-waited-s.nested.change(0, end)), waited)
	return err
}
