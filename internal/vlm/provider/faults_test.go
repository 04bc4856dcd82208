package provider_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		scenario, errorClass, says string
		requests, unanswered       int
		// again is how many requests a second run sends.
		again int
	}{
		{"ok", "ok", "", 1, 0, 0},
		{"thinking", "ok", "", 1, 0, 0},
		{"no-usage", "ok", "", 1, 1, 0},
		{"negative-usage", "ok", "", 1, 1, 0},
		{"endless-reply.once", "ok", "", 2, 1, 0},
		{"cut-off.once", "ok", "", 2, 0, 0},
		{"apology.once", "ok", "", 2, 0, 0},
		{"rate-limit.once", "ok", "", 2, 0, 0},
		{"overloaded.once", "ok", "", 2, 0, 0},
		{"disconnect.once", "ok", "", 2, 1, 0},
		{"cut-off", "refused", "cut off", 2, 0, 0},
		{"continuation", "refused", "cut off", 2, 0, 0},
		{"thinking-only", "refused", "cut off", 2, 0, 0},
		{"endless", "refused", "cut off", 2, 0, 0},
		{"endless-reply", "refused", "larger than 4 mb", 2, 2, 0},
		{"empty", "refused", "not the page", 2, 0, 0},
		{"loop-dashes", "refused", "cut off", 2, 0, 0},
		{"summary", "refused", "not the page", 2, 0, 0},
		{"other-finish", "refused", "stopped early", 2, 0, 0},
		{"recitation", "refused", "blocked", 1, 0, 0},
		{"safety", "refused", "blocked", 1, 0, 0},
		{"prompt-blocked", "refused", "blocked", 1, 0, 0},
		{"refusal", "refused", "blocked", 1, 0, 0},
		{"bad-gateway", "failed", "502: bad gateway", 3, 0, 3},
		{"server-error", "failed", "internal error", 3, 0, 3},
		{"error-in-200", "failed", "provider returned error", 3, 3, 3},
		{"empty-body", "failed", "no answer", 3, 3, 3},
		{"no-answer", "failed", "no answer", 3, 3, 3},
		{"broken-json", "failed", "no answer", 3, 3, 3},
		{"bad-request", "failed", "unable to process", 1, 0, 0},
		{"echo-key", "failed", "[redacted] was not", 1, 0, 0},
		{"bad-key", "config", "; check ", 1, 0, 1},
		{"unknown-model", "config", "--model", 1, 0, 1},
		{"no-vision", "config", "mmproj", 1, 0, 1},
		{"bad-setting", "config", "profile", 1, 0, 1},
		{"small-context", "config", "OLLAMA_CONTEXT_LENGTH", 1, 0, 1},
		{"no-credit-429", "quota", "add credit", 1, 0, 1},
		{"no-credit", "quota", "add credit", 1, 0, 1},
		{"daily-quota", "quota", "daily quota", 1, 0, 1},
		{"long-pause", "quota", "pause", 1, 0, 1},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			eachProvider(t, func(r rig) {
				server := r.serve(vlmtest.Options{Scenario: c.scenario})
				req := page(1)
				req.Check = func(reply vlm.Reply) error {
					if reply.Text != vlmtest.DefaultText {
						return errors.New("not the page")
					}
					return nil
				}
				s, client := r.run(server, provider.Config{Retries: 2})
				_, err := client.Generate(r.Context(), req)
				equal(r, "outcome", errorClass(err), c.errorClass)
				if err != nil {
					message := err.Error()
					leaks := strings.Contains(strings.ToLower(message), strings.ToLower(testKey))
					if !strings.Contains(message, c.says) || leaks || strings.Contains(message, "\n") {
						r.Errorf("error = %q, want one line with %q and no key", message, c.says)
					}
				}
				totals := s.Totals()
				equal(r, "requests at the server", len(server.Tally().Requests), c.requests)
				equal(r, "requests and retries", [2]int{totals.Requests, totals.Retries}, [2]int{c.requests, c.requests - 1})
				equal(r, "unanswered", totals.Unanswered, c.unanswered)
				if c.unanswered == 0 {
					sameBill(r, s, server)
				} else if totals.UnansweredCost+totals.Cost < server.Tally().Cost(1, 4) {
					r.Errorf("%+v is less than the server billed", totals)
				}

				_, client = r.run(server, provider.Config{Retries: 2})
				_, second := client.Generate(r.Context(), req)
				equal(r, "requests of a second run", len(server.Tally().Requests)-c.requests, c.again)
				equal(r, "second errorClass", errorClass(second), c.errorClass)
				if err != nil && second != nil {
					equal(r, "second error", second.Error(), err.Error())
				}
			})
		})
	}
}

func TestTimeoutCostIsRecordedSeparately(t *testing.T) {
	eachProvider(t, func(r rig) {
		s, client := r.run(r.serve(vlmtest.Options{Scenario: "timeout"}), provider.Config{Timeout: 200 * time.Millisecond})
		_, err := client.Generate(r.Context(), page(1))
		totals := s.Totals()
		if err == nil || !strings.Contains(err.Error(), "--timeout") || totals.Cost != 0 || totals.UnansweredCost == 0 {
			r.Errorf("got %v and %+v", err, totals)
		}
	})
}

func TestLoopingAnswerGetsNoLargerLimit(t *testing.T) {
	eachProvider(t, func(r rig) {
		for scenario, want := range map[string]int{"cut-off": 2000, "endless": 1000} {
			server := r.serve(vlmtest.Options{Scenario: scenario})
			_, client := r.run(server, provider.Config{Retries: 1})
			_, err := client.Generate(r.Context(), page(1))
			equal(r, "errorClass", errorClass(err), "refused")
			equal(r, scenario+": second limit", server.Tally().Requests[1].MaxOutputTokens, want)
		}
	})
}

func TestNothingIsSentAfterAStop(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{DailyQuota: 3})
		_, client := r.run(server, provider.Config{Concurrency: 1, Retries: 3})
		got := errorClasses(readPages(r.Context(), client, 20))
		equal(r, "ok and stopped", [2]int{got["ok"], got["quota"]}, [2]int{3, 17})
		_, err := client.Generate(r.Context(), unloadable(r.T, 99))
		equal(r, "later errorClass", errorClass(err), "quota")
		equal(r, "requests", len(server.Tally().Requests), 4)
	})
}

func TestRetriesWaitForTheStatedDelay(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "rate-limit.once"})
		_, client := r.run(server, provider.Config{Retries: 1})
		if _, err := client.Generate(r.Context(), page(1)); err != nil {
			r.Fatal(err)
		}
		if sent := server.Tally().Requests; sent[1].Time.Sub(sent[0].Time) < vlmtest.StatedDelay {
			r.Errorf("retried after %v", sent[1].Time.Sub(sent[0].Time))
		}
	})
}

func TestEndlessRateLimitStopsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newSession(t, provider.Config{Retries: 2}).Decorate("m", clientFunc(func(context.Context, vlm.Request) (vlm.Reply, error) {
			return vlm.Reply{}, &sdk.Error{Kind: sdk.RateLimited, Message: "slow down", Delay: time.Minute}
		}), priced())
		equal(t, "stopped", errorClasses(readPages(t.Context(), client, 30))["quota"], 30)
	})
}

func TestUnreachableServerFailsFastAndCostsNothing(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := vlmtest.New(vlmtest.Options{})
		server.Close()
		s, client := r.run(server, provider.Config{Retries: 3})
		for n := range 2 {
			if _, err := client.Generate(r.Context(), page(n)); err == nil || !strings.Contains(err.Error(), "cannot reach") {
				r.Errorf("error = %v", err)
			}
		}
		equal(r, "attempts", s.Totals().Requests, 4+1)
		equal(r, "unanswered", s.Totals().Unanswered, 0)
	})
}

func TestCheckThatStopsTheRunIsNotRemembered(t *testing.T) {
	eachProvider(t, func(r rig) {
		server, req := r.serve(vlmtest.Options{}), page(1)
		req.Check = func(vlm.Reply) error { return &vlm.StopError{Kind: vlm.StopConfig, Message: "mend the server"} }
		for run := range 2 {
			_, client := r.run(server, provider.Config{Retries: 2})
			_, err := client.Generate(r.Context(), req)
			equal(r, "errorClass", errorClass(err), "config")
			equal(r, "requests", len(server.Tally().Requests), run+1)
		}
	})
}

func TestRetiredModelIsExplained(t *testing.T) {
	each(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "unknown-model"})
		client, _ := newSession(r.T, provider.Config{}).Client(r.endpoint(server), "gemini-4-argon", priced())
		_, err := client.Generate(r.Context(), page(1))
		equal(r, fmt.Sprint("retired in ", err), strings.Contains(fmt.Sprint(err), "retired gemini-4-argon on 2026-12-15"), r.provider == provider.Gemini)
	}, provider.Gemini, provider.Vertex)
}

func TestMissingTiersAreNamed(t *testing.T) {
	for name, config := range map[string]provider.Config{provider.Anthropic: {Flex: true}, provider.Vertex: {Batch: true, CacheDir: t.TempDir()}} {
		each(t, func(r rig) {
			_, err := newSession(r.T, config).Client(r.endpoint(r.serve(vlmtest.Options{})), "model", priced())
			equal(r, fmt.Sprint("remedy in ", err), strings.Contains(fmt.Sprint(err), "needs gemini, openai or"), true)
		}, name)
	}
}
