package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"vlmocr/document"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/output"
	"vlmocr/vlm"
)

func (r *rig) writeArchive() {
	r.write("in/long.pdf", book(1, 7, 2))
	r.write("in/a/same.pdf", book(2, 1, 0))
	r.write("in/a/same.png", book(3, 2, 1)) // its content tells its type
	r.write("in/a/b/no extension", book(4, 1, 0))
	r.write("in/broken.pdf", []byte("%PDF-1.4 and no more"))
	r.write("in/notes.txt", []byte("not a document"))
}

func (r *rig) useBucket() { r.spec.Input, r.output = "test://b/in", "test://b/out" }

func TestTheOutputEqualsALocalRun(t *testing.T) {
	for name, arrange := range map[string]func(*rig){
		"in folders": func(r *rig) {
			if runtime.GOOS == "linux" { // others refuse such a name
				r.write("in/latin-\xe9.pdf", book(5, 3, 0))
			}
		},
		"in a bucket": (*rig).useBucket,
		"of some pages, with figures inside": func(r *rig) {
			r.opts.Pages, _ = engine.ParsePages("1,3-")
			r.opts.MaxPages, r.opts.Output.Images = 5, output.ImagesEmbed
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, vlmtest.Options{})
			r.opts.Output.Formats = output.Formats()
			r.writeArchive()
			arrange(r)
			e := r.run()
			u, tally := e.Usage, r.model.Tally()
			if e.Err != nil || u.Requests == 0 || u.Requests != len(tally.Requests) || u.InputTokens != tally.InputTokens || math.Abs(u.CostUSD-tally.Cost(1, 4)) > 1e-9 {
				t.Errorf("%v; the bill is %+v for %d requests", e.Err, u, len(tally.Requests))
			}
			if err := e.files["broken.pdf"].Err; err == nil || !strings.Contains(err.Error(), "cut short") || !slices.Equal(e.skipped, []string{"notes.txt"}) {
				t.Errorf("the broken file gave %v, and %q were skipped", err, e.skipped)
			}
			if s := e.files["long.pdf"].Summary; s.Status != document.StatusOK || s.Routes[engine.Route{Reader: engine.ByText}] == 0 || len(r.state("parts/*/*")) > 0 {
				t.Errorf("the long one gave %+v, and left %q", s, r.state("parts/*/*"))
			}
			r.equalsLocal()
		})
	}
}

// around is the interceptor for [rig.intercept].
type around struct {
	interceptor.WorkerInterceptorBase
	wrap func(name string, args []any, run func() (any, error)) (any, error)
}

type aroundActivity struct {
	interceptor.ActivityInboundInterceptorBase
	*around
}

func (a *around) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &aroundActivity{interceptor.ActivityInboundInterceptorBase{Next: next}, a}
}

func (a *aroundActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	return a.wrap(activity.GetInfo(ctx).ActivityType.Name, in.Args, func() (any, error) { return a.Next.ExecuteActivity(ctx, in) })
}

// intercept has every attempt at an activity go through wrap.
func (r *rig) intercept(wrap func(name string, args []any, run func() (any, error)) (any, error)) {
	r.prepare = func(env *testsuite.TestWorkflowEnvironment) {
		env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&around{wrap: wrap}}})
	}
}

func TestEveryActivityCanBeRepeated(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.writeArchive()
	r.intercept(func(_ string, _ []any, run func() (any, error)) (any, error) {
		_, _ = run() // as if its worker had died before it could tell
		return run()
	})
	if e := r.run(); e.Err != nil || e.sent != 3 || e.Usage.Requests != 3 || len(e.unchanged()) > 0 || e.files["long.pdf"].Summary.Pages[document.StatusOK] != 7 {
		t.Errorf("%v after %d requests: %+v", e.Err, e.sent, e.files)
	}
	r.equalsLocal()
}

func TestHistoriesHoldNoContentNameOrKey(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.writeArchive()
	var seen sync.Map
	r.intercept(func(_ string, args []any, run func() (any, error)) (any, error) {
		result, err := run()
		payloads, _ := converter.GetDefaultDataConverter().ToPayloads(args, result, fmt.Sprint(err))
		for _, p := range payloads.Payloads {
			seen.Store(string(p.Data), true)
		}
		return result, err
	})
	r.run()
	count := 0
	for payload := range seen.Range {
		count++
		for _, secret := range []string{"harbour", "same.p", "cut short", testKey} {
			if strings.Contains(payload.(string), secret) {
				t.Errorf("%q is in %s", secret, payload)
			}
		}
	}
	if count < 10 {
		t.Errorf("only %d payloads were seen", count)
	}
}

func TestALaterJobDoesOnlyWhatChanged(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.useBucket()
	r.writeArchive()
	r.run()
	if e := r.run(); len(e.unchanged()) != 4 || e.sent != 0 || len(r.state("jobs/*/spec")) != 1 {
		t.Errorf("%q are unchanged, after %d requests, with %q", e.unchanged(), e.sent, r.state("jobs/*/spec"))
	}
	figure := r.path("out/long.assets/page-3-figure-1.png")
	if _, err := os.Stat(figure); err != nil {
		t.Fatal(err)
	}
	r.write("in/long.pdf", book(9, 2, 0))
	r.must(os.Remove(r.path("out/a/same.png.md")))
	if e := r.run(); !slices.Equal(e.unchanged(), []string{"a/b/no extension", "a/same.pdf"}) || e.sent != 0 || e.Usage.CacheHits != 1 {
		t.Errorf("%q are unchanged, after %d requests: %+v", e.unchanged(), e.sent, e.Usage)
	}
	r.equalsLocal()
	r.opts.Force = true
	if e := r.run(); len(e.unchanged()) > 0 || e.sent != 0 {
		t.Errorf("by force, %q are unchanged, after %d requests", e.unchanged(), e.sent)
	}
}

func TestAnswersAreSharedBetweenOutputsAndWithConvert(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.write("in/scans.pdf", book(1, 3, 3))
	r.spec.Cache, r.opts.Model.CacheDir = "test://b/cache", r.path("cache")
	first := r.run()
	r.equalsLocal()
	r.output = storage.Address(r.path("other"))
	if second := r.run(); first.sent != 3 || second.Usage.CacheHits != 3 || len(r.model.Tally().Requests) != 3 {
		t.Errorf("%d requests were sent; the second job's bill is %+v", len(r.model.Tally().Requests), second.Usage)
	}
}

func TestTheCapStopsAJobAndTheNextCarriesOn(t *testing.T) {
	r := newRig(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		reply := describePicture(req)
		reply.OutputTokens = 5000
		return reply
	}})
	const scans = 9
	r.write("in/long.pdf", book(1, scans-2, scans-2))
	r.write("in/short.pdf", book(2, 2, 2))
	r.opts.Model.MaxCost = 0.1
	e := r.run()
	if stop, _ := errors.AsType[*vlm.StopError](e.Err); stop == nil || stop.Kind != vlm.StopBudget || e.sent == 0 || r.model.Tally().Cost(1, 4) > 0.1 {
		t.Fatalf("%v, after %d requests for %g", e.Err, e.sent, r.model.Tally().Cost(1, 4))
	}
	if _, err := os.Stat(r.path("out/long.md")); err == nil || e.files["long.pdf"].Summary.Status != "" {
		t.Errorf("half a document was written: %+v", e.files)
	}
	r.opts.Model.MaxCost = 10
	if again := r.run(); again.Err != nil || e.sent+again.sent != scans {
		t.Errorf("%v, after %d and %d requests", again.Err, e.sent, again.sent)
	}
	r.equalsLocal()
}

func TestABadKeyStopsTheJob(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.write("in/scans.pdf", book(1, 6, 6))
	const wrong = "sk-wrong-0123456789"
	r.opts.Model.LookupKey = func(string) string { return wrong }
	e := r.run()
	if stop, _ := errors.AsType[*vlm.StopError](e.Err); stop == nil || stop.Kind != vlm.StopConfig || strings.Contains(stop.Message, wrong) {
		t.Errorf("it ended with %v", e.Err)
	}
}

func TestAWorkerThatCannotDoTheJobSaysSoAtOnce(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.writeArchive()
	r.opts.Recognizer, r.opts.Model.Offline = "vlm", true
	if _, err := r.try(); err == nil || !strings.Contains(causeOf(err), "a worker can't do this job: --recognizer vlm needs a model") {
		t.Errorf("it ended with %v", err)
	}
}

func TestAFileThatKeepsFailingIsReportedAndCostsNoOther(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.write("in/a.pdf", book(1, 1, 0))
	r.write("in/b.pdf", book(2, 1, 0))
	r.write("in/c.pdf", book(3, 4, 0))
	var attempts atomic.Int32
	r.intercept(func(name string, args []any, run func() (any, error)) (any, error) {
		if name == convertActivity && args[0].(fileRef).Index == 0 || name == readActivity && args[0].(partRef).Part == 1 {
			attempts.Add(1)
			return nil, errors.New("the storage is down")
		}
		return run()
	})
	e := r.run()
	for _, name := range []string{"a.pdf", "c.pdf"} {
		if err := e.files[name].Err; err == nil || err.Error() != "gave up after 6 attempts: the storage is down" {
			t.Errorf("%s: %v", name, err)
		}
	}
	if e.Err != nil || attempts.Load() != 2*maxAttempts || e.files["b.pdf"].Summary.Status != document.StatusOK {
		t.Errorf("%v, after %d attempts: %+v", e.Err, attempts.Load(), e.files)
	}
}

func TestALongDocumentThatChangesIsNotJoined(t *testing.T) {
	for _, before := range []string{readActivity, joinActivity} {
		t.Run("before "+before, func(t *testing.T) {
			r := newRig(t, vlmtest.Options{})
			r.write("in/long.pdf", book(1, 4, 0))
			change := sync.OnceFunc(func() { r.write("in/long.pdf", book(2, 5, 0)) })
			r.intercept(func(name string, _ []any, run func() (any, error)) (any, error) {
				if name == before {
					change()
				}
				return run()
			})
			if err := r.run().files["long.pdf"].Err; err == nil || err.Error() != errChanged.Error() {
				t.Errorf("it gave %v", err)
			}
			r.prepare = nil
			r.run()
			r.equalsLocal()
		})
	}
}

func TestPagesThatFailedAreReportedAndTriedAgain(t *testing.T) {
	var down atomic.Bool
	r := newRig(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		if down.Load() {
			return vlmtest.Reply{Scenario: "server-error"}
		}
		return describePicture(req)
	}})
	r.write("in/long.pdf", book(1, 5, 1))
	down.Store(true)
	if s := r.run().files["long.pdf"].Summary; s.Status != document.StatusDegraded || len(s.Troubles) == 0 || !slices.Equal(s.Troubles[len(s.Troubles)-1].Pages, []int{5}) {
		t.Fatalf("it gave %+v", s)
	}
	down.Store(false)
	if e := r.run(); e.files["long.pdf"].Summary.Status != document.StatusOK || e.sent != 1 {
		t.Errorf("after %d requests: %+v", e.sent, e.files)
	}
	r.equalsLocal()
}

func TestWhatANewerReleaseStoredIsRefused(t *testing.T) {
	for _, pattern := range []string{"records/*/*", "answers/*/*"} {
		t.Run(pattern, func(t *testing.T) {
			r := newRig(t, vlmtest.Options{})
			r.write("in/scan.pdf", book(1, 1, 1))
			r.run()
			path := r.state(pattern)[0]
			data, err := os.ReadFile(path)
			r.must(errors.Join(err, os.WriteFile(path, bytes.Replace(data, []byte(`"version":1`), []byte(`"version":2`), 1), 0o666)))
			r.opts.Force = true
			if e := r.run(); e.Err == nil || !strings.Contains(e.Err.Error(), "upgrade") || e.sent != 0 {
				t.Errorf("%v, after %d requests", e.Err, e.sent)
			}
		})
	}
	env := newEnvironment()
	env.ExecuteWorkflow(jobWorkflow, jobRef{Version: version + 1})
	if err := env.GetWorkflowError(); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer job: %v", err)
	}
}

func TestAnAnswerThatCannotBeKeptStopsTheJob(t *testing.T) {
	r := newRig(t, vlmtest.Options{})
	r.write("in/scan.pdf", book(1, 1, 1))
	r.must(os.Symlink("nowhere", r.path("cache")))
	r.spec.Cache = storage.Address(r.path("cache"))
	if e := r.run(); e.Err == nil || !strings.Contains(e.Err.Error(), "cannot keep a paid answer") || e.sent != 1 {
		t.Errorf("%v, after %d requests", e.Err, e.sent)
	}
}

func TestNoHistoryGrowsWithTheJob(t *testing.T) {
	const files = 1_000_000
	env, lanes := newEnvironment(), map[int]lane{}
	env.RegisterActivityWithOptions(func(jobRef) (listing, error) { return listing{files, batchFiles}, nil }, activity.RegisterOptions{Name: listActivity})
	env.RegisterActivityWithOptions(func(jobRef, effort, time.Duration) error { return nil }, activity.RegisterOptions{Name: endActivity})
	env.RegisterWorkflowWithOptions(func(_ workflow.Context, l lane) (effort, error) {
		lanes[l.Batch] = l
		return effort{}, nil
	}, workflow.RegisterOptions{Name: laneWorkflowName})
	if env.ExecuteWorkflow(jobWorkflow, jobRef{}); env.GetWorkflowError() != nil || len(lanes) != maxLanes {
		t.Fatalf("%v, with %d lanes", env.GetWorkflowError(), len(lanes))
	}

	env = newEnvironment()
	env.RegisterActivityWithOptions(func(fileRef) (outcome, error) { return outcome{Status: document.StatusOK}, nil }, activity.RegisterOptions{Name: convertActivity})
	env.RegisterActivityWithOptions(func(jobRef, int, []outcome) error { return nil }, activity.RegisterOptions{Name: noteActivity})
	env.ExecuteWorkflow(laneWorkflow, lanes[3])
	again, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
	if !ok {
		t.Fatalf("a lane ended with %v", env.GetWorkflowError())
	}
	var next lane
	if err := converter.GetDefaultDataConverter().FromPayloads(again.Input, &next); err != nil || next.Batch != 3+maxLanes || next.Progress.Documents != batchFiles {
		t.Errorf("%v; it goes on with %+v", err, next)
	}
}
