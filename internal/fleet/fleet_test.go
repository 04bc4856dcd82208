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

func (h *harness) writeArchive() {
	h.write("in/long.pdf", book(1, 7, 2))
	h.write("in/a/same.pdf", book(2, 1, 0))
	h.write("in/a/same.png", book(3, 2, 1)) // the type is detected from the content
	h.write("in/a/b/no extension", book(4, 1, 0))
	h.write("in/broken.pdf", []byte("%PDF-1.4 and no more"))
	h.write("in/notes.dat", []byte("not a document"))
}

func (h *harness) useBucket() { h.spec.Input, h.output = "test://b/in", "test://b/out" }

func TestTheOutputEqualsALocalRun(t *testing.T) {
	for name, setUp := range map[string]func(*harness){
		"in folders": func(h *harness) {
			if runtime.GOOS == "linux" { // other systems reject such a name
				h.write("in/latin-\xe9.pdf", book(5, 3, 0))
			}
		},
		"in a bucket": (*harness).useBucket,
		"of some pages, with figures inside": func(h *harness) {
			h.opts.Pages, _ = engine.ParsePages("1,3-")
			h.opts.MaxPages, h.opts.Output.Images = 5, output.ImagesEmbed
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, vlmtest.Options{})
			h.opts.Output.Formats = output.AllFormats()
			h.writeArchive()
			setUp(h)
			e := h.run()
			u, tally := e.Usage, h.model.Tally()
			if e.Err != nil || u.Requests == 0 || u.Requests != len(tally.Requests) || u.InputTokens != tally.InputTokens || math.Abs(u.CostUSD-tally.Cost(1, 4)) > 1e-9 {
				t.Errorf("%v; usage is %+v for %d requests", e.Err, u, len(tally.Requests))
			}
			if err := e.files["broken.pdf"].Err; err == nil || !strings.Contains(err.Error(), "cut short") || !slices.Equal(e.skipped, []string{"notes.dat"}) {
				t.Errorf("the broken file gave %v, and %q were skipped", err, e.skipped)
			}
			if s := e.files["long.pdf"].Summary; s.Status != document.StatusOK || s.Routes[engine.Route{Reader: engine.ByText}] == 0 || len(h.stateFiles("parts/*/*")) > 0 {
				t.Errorf("the long one gave %+v, and left %q", s, h.stateFiles("parts/*/*"))
			}
			h.wantSameAsLocal()
		})
	}
}

// activityInterceptor implements [harness.intercept].
type activityInterceptor struct {
	interceptor.WorkerInterceptorBase
	wrap func(name string, args []any, run func() (any, error)) (any, error)
}

type inboundInterceptor struct {
	interceptor.ActivityInboundInterceptorBase
	*activityInterceptor
}

func (a *activityInterceptor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &inboundInterceptor{interceptor.ActivityInboundInterceptorBase{Next: next}, a}
}

func (a *inboundInterceptor) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	return a.wrap(activity.GetInfo(ctx).ActivityType.Name, in.Args, func() (any, error) { return a.Next.ExecuteActivity(ctx, in) })
}

// intercept routes every activity attempt through wrap.
func (h *harness) intercept(wrap func(name string, args []any, run func() (any, error)) (any, error)) {
	h.prepare = func(env *testsuite.TestWorkflowEnvironment) {
		env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: deadlockTimeout, Interceptors: []interceptor.WorkerInterceptor{&activityInterceptor{wrap: wrap}}})
	}
}

func TestActivitiesAreIdempotent(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.writeArchive()
	h.intercept(func(_ string, _ []any, run func() (any, error)) (any, error) {
		_, _ = run() // as if the worker had died before reporting the result
		return run()
	})
	if e := h.run(); e.Err != nil || e.sent != 3 || e.Usage.Requests != 3 || len(e.unchanged()) > 0 || e.files["long.pdf"].Summary.Pages[document.StatusOK] != 7 {
		t.Errorf("%v after %d requests: %+v", e.Err, e.sent, e.files)
	}
	h.wantSameAsLocal()
}

func TestHistoriesContainNoContentNamesOrKeys(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.writeArchive()
	var seen sync.Map
	h.intercept(func(_ string, args []any, run func() (any, error)) (any, error) {
		result, err := run()
		payloads, _ := converter.GetDefaultDataConverter().ToPayloads(args, result, fmt.Sprint(err))
		for _, p := range payloads.Payloads {
			seen.Store(string(p.Data), true)
		}
		return result, err
	})
	h.run()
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

func TestLaterJobConvertsOnlyChangedFiles(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.useBucket()
	h.writeArchive()
	h.run()
	if e := h.run(); len(e.unchanged()) != 4 || e.sent != 0 || len(h.stateFiles("jobs/*/spec")) != 1 {
		t.Errorf("%q are unchanged, after %d requests, with %q", e.unchanged(), e.sent, h.stateFiles("jobs/*/spec"))
	}
	figure := h.path("out/long.assets/page-3-figure-1.png")
	if _, err := os.Stat(figure); err != nil {
		t.Fatal(err)
	}
	h.write("in/long.pdf", book(9, 2, 0))
	h.must(os.Remove(h.path("out/a/same.png.md")))
	if e := h.run(); !slices.Equal(e.unchanged(), []string{"a/b/no extension", "a/same.pdf"}) || e.sent != 0 || e.Usage.CacheHits != 1 {
		t.Errorf("%q are unchanged, after %d requests: %+v", e.unchanged(), e.sent, e.Usage)
	}
	h.wantSameAsLocal()
	h.opts.Force = true
	if e := h.run(); len(e.unchanged()) > 0 || e.sent != 0 {
		t.Errorf("with Force, %q are unchanged, after %d requests", e.unchanged(), e.sent)
	}
}

func TestAnswersAreSharedBetweenOutputsAndWithConvert(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.write("in/scans.pdf", book(1, 3, 3))
	h.spec.Cache, h.opts.Model.CacheDir = "test://b/cache", h.path("cache")
	first := h.run()
	h.wantSameAsLocal()
	h.output = storage.Address(h.path("other"))
	if second := h.run(); first.sent != 3 || second.Usage.CacheHits != 3 || len(h.model.Tally().Requests) != 3 {
		t.Errorf("%d requests were sent; the second job's usage is %+v", len(h.model.Tally().Requests), second.Usage)
	}
}

func TestCostCapStopsAJobAndTheNextResumes(t *testing.T) {
	h := newHarness(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		reply := checksumReply(req)
		reply.OutputTokens = 5000
		return reply
	}})
	const scans = 9
	h.write("in/long.pdf", book(1, scans-2, scans-2))
	h.write("in/short.pdf", book(2, 2, 2))
	h.opts.Model.MaxCost = 0.1
	e := h.run()
	if stop, _ := errors.AsType[*vlm.StopError](e.Err); stop == nil || stop.Kind != vlm.StopBudget || e.sent == 0 || h.model.Tally().Cost(1, 4) > 0.1 {
		t.Fatalf("%v, after %d requests for %g", e.Err, e.sent, h.model.Tally().Cost(1, 4))
	}
	if _, err := os.Stat(h.path("out/long.md")); err == nil || e.files["long.pdf"].Summary.Status != "" {
		t.Errorf("half a document was written: %+v", e.files)
	}
	h.opts.Model.MaxCost = 10
	if again := h.run(); again.Err != nil || e.sent+again.sent != scans {
		t.Errorf("%v, after %d and %d requests", again.Err, e.sent, again.sent)
	}
	h.wantSameAsLocal()
}

func TestABadKeyStopsTheJob(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.write("in/scans.pdf", book(1, 6, 6))
	const wrong = "sk-wrong-0123456789"
	h.opts.Model.LookupKey = func(string) string { return wrong }
	e := h.run()
	if stop, _ := errors.AsType[*vlm.StopError](e.Err); stop == nil || stop.Kind != vlm.StopConfig || strings.Contains(stop.Message, wrong) {
		t.Errorf("it ended with %v", e.Err)
	}
}

func TestMisconfiguredWorkerFailsFast(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.writeArchive()
	h.opts.Recognizer, h.opts.Model.Offline = "vlm", true
	if _, err := h.tryRun(); err == nil || !strings.Contains(causeOf(err), "a worker can't do this job: --recognizer vlm needs a model") {
		t.Errorf("it ended with %v", err)
	}
}

func TestFailingFileDoesNotAffectOthers(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.write("in/a.pdf", book(1, 1, 0))
	h.write("in/b.pdf", book(2, 1, 0))
	h.write("in/c.pdf", book(3, 4, 0))
	var attempts atomic.Int32
	h.intercept(func(name string, args []any, run func() (any, error)) (any, error) {
		if name == convertActivity && args[0].(fileRef).Index == 0 || name == readActivity && args[0].(partRef).Part == 1 {
			attempts.Add(1)
			return nil, errors.New("the storage is down")
		}
		return run()
	})
	e := h.run()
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
			h := newHarness(t, vlmtest.Options{})
			h.write("in/long.pdf", book(1, 4, 0))
			change := sync.OnceFunc(func() { h.write("in/long.pdf", book(2, 5, 0)) })
			h.intercept(func(name string, _ []any, run func() (any, error)) (any, error) {
				if name == before {
					change()
				}
				return run()
			})
			if err := h.run().files["long.pdf"].Err; err == nil || err.Error() != errChanged.Error() {
				t.Errorf("it gave %v", err)
			}
			h.prepare = nil
			h.run()
			h.wantSameAsLocal()
		})
	}
}

func TestFailedPagesAreReportedAndRetried(t *testing.T) {
	var down atomic.Bool
	h := newHarness(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		if down.Load() {
			return vlmtest.Reply{Scenario: "server-error"}
		}
		return checksumReply(req)
	}})
	h.write("in/long.pdf", book(1, 5, 1))
	down.Store(true)
	if s := h.run().files["long.pdf"].Summary; s.Status != document.StatusDegraded || len(s.Troubles) == 0 || !slices.Equal(s.Troubles[len(s.Troubles)-1].Pages, []int{5}) {
		t.Fatalf("it gave %+v", s)
	}
	down.Store(false)
	if e := h.run(); e.files["long.pdf"].Summary.Status != document.StatusOK || e.sent != 1 {
		t.Errorf("after %d requests: %+v", e.sent, e.files)
	}
	h.wantSameAsLocal()
}

func TestStateFromANewerReleaseIsRejected(t *testing.T) {
	for _, pattern := range []string{"records/*/*", "answers/*/*"} {
		t.Run(pattern, func(t *testing.T) {
			h := newHarness(t, vlmtest.Options{})
			h.write("in/scan.pdf", book(1, 1, 1))
			h.run()
			path := h.stateFiles(pattern)[0]
			data, err := os.ReadFile(path)
			h.must(errors.Join(err, os.WriteFile(path, bytes.Replace(data, []byte(`"version":1`), []byte(`"version":2`), 1), 0o666)))
			h.opts.Force = true
			if e := h.run(); e.Err == nil || !strings.Contains(e.Err.Error(), "upgrade") || e.sent != 0 {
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

func TestCacheWriteFailureStopsTheJob(t *testing.T) {
	h := newHarness(t, vlmtest.Options{})
	h.write("in/scan.pdf", book(1, 1, 1))
	h.must(os.Symlink("nowhere", h.path("cache")))
	h.spec.Cache = storage.Address(h.path("cache"))
	if e := h.run(); e.Err == nil || !strings.Contains(e.Err.Error(), "cannot keep a paid answer") || e.sent != 1 {
		t.Errorf("%v, after %d requests", e.Err, e.sent)
	}
}

func TestHistorySizeIsBounded(t *testing.T) {
	const files = 1_000_000
	env, runners := newEnvironment(), map[int]batchRunner{}
	env.RegisterActivityWithOptions(func(jobRef) (listing, error) { return listing{files, batchFiles}, nil }, activity.RegisterOptions{Name: listActivity})
	env.RegisterActivityWithOptions(func(jobRef, usageDelta, time.Duration) error { return nil }, activity.RegisterOptions{Name: endActivity})
	env.RegisterWorkflowWithOptions(func(_ workflow.Context, l batchRunner) (usageDelta, error) {
		runners[l.Batch] = l
		return usageDelta{}, nil
	}, workflow.RegisterOptions{Name: runnerWorkflowName})
	if env.ExecuteWorkflow(jobWorkflow, jobRef{}); env.GetWorkflowError() != nil || len(runners) != maxRunners {
		t.Fatalf("%v, with %d runners", env.GetWorkflowError(), len(runners))
	}

	env = newEnvironment()
	env.RegisterActivityWithOptions(func(fileRef) (outcome, error) { return outcome{Status: document.StatusOK}, nil }, activity.RegisterOptions{Name: convertActivity})
	env.RegisterActivityWithOptions(func(jobRef, int, []outcome) error { return nil }, activity.RegisterOptions{Name: saveOutcomesActivity})
	env.ExecuteWorkflow(runnerWorkflow, runners[3])
	again, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
	if !ok {
		t.Fatalf("a runner ended with %v", env.GetWorkflowError())
	}
	var next batchRunner
	if err := converter.GetDefaultDataConverter().FromPayloads(again.Input, &next); err != nil || next.Batch != 3+maxRunners || next.Progress.Documents != batchFiles {
		t.Errorf("%v; it continues with %+v", err, next)
	}
}
