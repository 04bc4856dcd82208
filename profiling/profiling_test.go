package profiling_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"vlmocr/document"
	"vlmocr/profiling"
)

// sleeper waits twice concurrently for 30 ms, and then works for as many milliseconds as its
// page's number.
type sleeper struct{}

func (sleeper) Name() string { return "sleeper" }

func (sleeper) Process(ctx context.Context, page *document.Page) error {
	var waits sync.WaitGroup
	for range 2 {
		waits.Go(func() {
			defer profiling.Wait(ctx, "queue")()
			time.Sleep(30 * time.Millisecond)
		})
	}
	waits.Wait()
	defer profiling.Span(ctx, "nap")()
	time.Sleep(time.Duration(page.Number) * time.Millisecond)
	return nil
}

func TestWaitsAreRecordedSeparately(t *testing.T) {
	// The clock in here is fake, so the numbers are exact.
	synctest.Test(t, func(t *testing.T) {
		var recorder profiling.Recorder
		stage := recorder.Wrap(sleeper{})
		for n := range 100 {
			if err := stage.Process(context.Background(), document.NewPage(n+1)); err != nil {
				t.Fatal(err)
			}
		}
		if err := stage.Finish(context.Background(), nil); err != nil {
			t.Fatal(err)
		}
		report := recorder.Report()
		for got, want := range map[profiling.Row]profiling.Row{
			report.Stages[0]: {Name: "sleeper", Calls: 100, TotalMS: 5050, Share: 1, P50MS: 50, P95MS: 95, WaitMS: 3000},
			report.Spans[0]:  {Name: "nap", Calls: 100, TotalMS: 5050, Share: 1, P50MS: 50, P95MS: 95},
			report.Waits[0]:  {Name: "queue", Calls: 200, TotalMS: 6000, P50MS: 30, P95MS: 30},
		} {
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}

// outer works for 5 ms, and then runs another stage.
type outer struct{ inner profiling.Stage }

func (outer) Name() string { return "outer" }

func (o outer) Process(ctx context.Context, page *document.Page) error {
	time.Sleep(5 * time.Millisecond)
	return o.inner.Process(ctx, page)
}

func TestNestedStageCountsUnderItsOwnName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recorder profiling.Recorder
		if err := recorder.Wrap(outer{recorder.Wrap(sleeper{})}).Process(context.Background(), document.NewPage(20)); err != nil {
			t.Fatal(err)
		}
		if rows := recorder.Report().Stages; rows[0].TotalMS != 20 || rows[0].WaitMS != 30 || rows[1].TotalMS != 5 || rows[1].WaitMS != 0 {
			t.Errorf("got %+v", rows)
		}
	})
}
