package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
)

func TestModelCostCapHoldsAndTheCommandCarriesOn(t *testing.T) {
	const pages, limit, runAgain = 20, 0.3, "the same command again"
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Delay: 20 * time.Millisecond, Reply: func(req vlmtest.Request) vlmtest.Reply {
			reply := numberedReply(req)
			reply.ThinkingTokens = 4000
			reply.Scenario = map[int]string{3: "apology.once"}[slipNumber(req)]
			return reply
		}})
		args := []string{r.scans(pages), "--concurrency", "16", "--max-cost", fmt.Sprint(limit)}
		first := r.convert(exitStopped, args...)
		r.billed(first)
		if cost := r.server.Tally().Cost(1, 4); cost > limit {
			r.Errorf("the server billed %v", cost)
		}
		r.has("stderr", first.stderr, "cost $0.2", "--max-cost", runAgain)
		second := r.convert(exitOK, args...)
		r.billed(first, second)
		r.equal("the output", second.stdout, numberedOutput(slipsUpTo(pages)...))
		if sent := len(first.sent) + len(second.sent); sent != pages+1 {
			r.Errorf("%d requests, want one for each page and one retry", sent)
		}

		tiny := r.convert(exitStopped, args[0], "--no-cache", "--max-cost", "0.001")
		r.equal("requests", len(tiny.sent), 0)
		r.has("stderr", tiny.stderr, "one request may take", "raise --max-cost")
		r.lacks("stderr", tiny.stderr, runAgain) // which would not help
		unpriced := r.convert(exitUsage, args[0], "--max-cost", "1", "--price", "", "--model", "mine")
		r.has("stderr", unpriced.stderr, "--price")
	})
}

func TestModelDailyQuotaStopsAndTheCommandCarriesOn(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		var answers atomic.Int32
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			reply := numberedReply(req)
			reply.Scenario = map[int32]string{3: "daily-quota"}[answers.Add(1)]
			return reply
		}})
		args := []string{r.scans(4), "--concurrency", "1"}
		first, second := r.convert(exitStopped, args...), r.convert(exitOK, args...)
		r.equal("requests", []int{len(first.sent), len(second.sent)}, []int{3, 2})
		r.equal("the output", second.stdout, numberedOutput(1, 2, 3, 4))
	})
}

// The second request would be due in a minute, and the server would refuse it now.
func TestModelRPMKeepsToTheServersWindow(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		ctx, interrupt := context.WithCancel(r.Context())
		defer interrupt()
		server := r.serve(vlmtest.Options{RPM: 1, Reply: func(req vlmtest.Request) vlmtest.Reply {
			time.AfterFunc(300*time.Millisecond, interrupt)
			return numberedReply(req)
		}})
		got := r.command(ctx, exitInterrupted, r.arguments(r.scans(3), "--rpm", "1")...)
		r.equal("requests and 429s", []int{len(got.sent), server.Tally().Throttled}, []int{1, 0})
	})
}

func TestModelDryRunSendsAndWritesNothing(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply})
		path := r.scans(3)
		dry := r.convert(exitOK, path, "-o", r.path("out"), "--dry-run")
		r.has("the estimate", strings.Join(strings.Fields(dry.stdout), " "), "vlm: scan 3", "requests 3", "estimated cost $0.0")
		u := dry.report.Usage
		r.equal("sent, rendered and estimated", []int{len(dry.sent), dry.renders(), u.Requests}, []int{0, 0, 3})
		r.equal("the estimate's cost", fmt.Sprintf("%.6f", u.CostUSD), fmt.Sprintf("%.6f", float64(u.InputTokens+4*u.OutputTokens)/1e6))
		for _, name := range []string{"out", "cache"} {
			if _, err := os.Stat(r.path(name)); err == nil {
				r.Errorf("%s was made", name)
			}
		}
		r.convert(exitOK, path, "--pages", "1")
		u = r.convert(exitOK, path, "--dry-run").report.Usage
		r.equal("requests and cached answers", []int{u.Requests, u.CacheHits}, []int{2, 1})
	})
}

func TestModelFlexIsHalfPrice(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply})
		got := r.convert(exitOK, r.scans(1), "--flex")
		r.equal("flex", got.sent[0].Flex, true)
		r.billed(got)
	})
}

func TestModelBatch(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply})
		path := r.scans(3)
		plain, batch := r.convert(exitOK, path, "--pages", "1"), r.convert(exitOK, path, "--batch")
		r.equal("the output", batch.stdout, numberedOutput(1, 2, 3))
		u := batch.report.Usage
		r.equal("sent, reported and cached", []int{len(batch.sent), u.Requests, u.CacheHits}, []int{2, 2, 1})
		r.equal("in a batch", batch.sent[0].Batch, true)
		r.billed(plain, batch)
	}, "gemini", "openai", "anthropic")
}

func TestModelBatchItemsThatExpireAreSentAgain(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply, Scenario: "batch-expired.once"})
		path := r.scans(2)
		first := r.convert(exitPartial, path, "--batch")
		r.has("stderr", first.stderr, "batch: 1 failed", "expired")
		second := r.convert(exitOK, path, "--batch")
		r.equal("requests", len(second.sent), 1)
		r.equal("the output", second.stdout, numberedOutput(1, 2))
		r.billed(first, second)
	}, "gemini", "openai", "anthropic")
}

// A batch's answer comes without the picture that shows the ink.
func TestModelBatchAnswerIsChecked(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Scenario: "says-blank"})
		r.has("stderr", r.convert(exitNothing, r.scans(1), "--batch").stderr, "page 1 failed", "empty")
	})
}

// interruptAt ends a run once it has said something.
type interruptAt struct {
	words     string
	interrupt func()
}

func (w interruptAt) Write(p []byte) (int, error) {
	if strings.Contains(string(p), w.words) {
		w.interrupt()
	}
	return len(p), nil
}

func TestModelBatchOutlivesItsRun(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		server, path := r.serve(vlmtest.Options{Reply: numberedReply}), r.scans(3)
		args := r.arguments(path, "--batch", "--pages", "1-2")
		ctx, interrupt := context.WithCancel(r.Context())
		defer interrupt()
		r.equal("exit", run(ctx, args, nil, &strings.Builder{}, interruptAt{"requests running", interrupt}), exitInterrupted)

		r.has("the cache", r.command(r.Context(), exitOK, "cache", "--cache-dir", r.path("cache")).stdout, "not collected")
		r.has("a plain run", r.convert(exitOK, path, "--pages", "3").stderr, "not collected", "--batch")
		resumed := r.command(r.Context(), exitOK, args...)
		r.equal("the output", resumed.stdout, numberedOutput(1, 2))
		r.equal("requests, jobs and files", []int{len(resumed.sent), server.Tally().BatchJobs, server.Tally().Files}, []int{0, 1, 0})
	}, "gemini", "openai", "anthropic")
}

func TestModelCacheCommands(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply})
		cache := func(args ...string) string {
			return r.command(r.Context(), exitOK, append([]string{"cache", "--cache-dir", r.path("cache")}, args...)...).stdout
		}
		path := r.scans(3)
		r.convert(exitOK, path)
		r.has("the size", cache(), "holds 3 answers")
		r.has("prune", cache("prune", "--cache-size", "1KiB"), "removed 3 answers,", "holds 0 answers")
		r.equal("requests", len(r.convert(exitOK, path).sent), 3)
		r.has("clear", cache("clear"), "removed 3 answers", "holds 0 answers")
	})
}
