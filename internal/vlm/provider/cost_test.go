package provider_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

func TestCostCapIsHardAndTheNextRunCarriesOn(t *testing.T) {
	eachProvider(t, func(r rig) {
		const limit, pages = 0.1, 40
		server := r.serve(vlmtest.Options{Delay: 2 * time.Millisecond, Reply: func(vlmtest.Request) vlmtest.Reply {
			return vlmtest.Reply{Text: "text", OutputTokens: 600, ThinkingTokens: 300}
		}})
		s, client := r.run(server, provider.Config{Concurrency: 16, MaxCost: limit})
		got := errorClasses(readPages(r.Context(), client, pages))
		equal(r, "ok and stopped", got["ok"]+got["budget"], pages)
		// It waited for the requests in flight, and so came within one worst case.
		if billed := server.Tally().Cost(1, 4); billed > limit || billed < limit-0.01 {
			r.Errorf("billed %v under a cap of %v", billed, limit)
		}
		sameBill(r, s, server)

		_, client = r.run(server, provider.Config{MaxCost: limit})
		equal(r, "ok", errorClasses(readPages(r.Context(), client, pages))["ok"], pages)
		equal(r, "requests", len(server.Tally().Requests), pages)
	})
}

func TestCapLearnsFromABillAboveTheWorstCase(t *testing.T) {
	s := newSession(t, provider.Config{MaxCost: 0.25})
	client := s.Decorate("m", clientFunc(func(context.Context, vlm.Request) (vlm.Reply, error) {
		return vlm.Reply{Finish: vlm.FinishStop, Usage: vlm.Usage{InputTokens: 100_000}}, nil
	}), priced())
	for n, want := range []string{"ok", "ok", "budget"} {
		_, err := client.Generate(t.Context(), page(n))
		equal(t, "errorClass", errorClass(err), want)
	}
}

func TestCapNeedsAPrice(t *testing.T) {
	eachProvider(t, func(r rig) {
		s := newSession(r.T, provider.Config{MaxCost: 1})
		_, err := s.Client(r.endpoint(r.serve(vlmtest.Options{})), "model", vlm.Profile{})
		_, ownErr := s.Decorate("own", nil, vlm.Profile{}).Generate(r.Context(), page(1))
		for _, err := range []error{err, ownErr} {
			if !strings.Contains(fmt.Sprint(err), "--price") {
				r.Errorf("error = %v", err)
			}
		}
	})
}

func TestGuessedProviderIsCapped(t *testing.T) {
	eachProvider(t, func(r rig) {
		ep := r.endpoint(r.serve(vlmtest.Options{}))
		ep.Guessed = true
		client, _ := newSession(r.T, provider.Config{}).Client(ep, "model", vlm.Profile{Price: &vlm.Price{Output: 10_000}})
		if _, err := client.Generate(r.Context(), page(1)); errorClass(err) != "budget" || !strings.Contains(err.Error(), "5 USD") {
			r.Errorf("error = %v", err)
		}
	})
}

func TestFlexIsRecordedAsBilled(t *testing.T) {
	each(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "flex-ignored.only2"})
		s, client := r.run(server, provider.Config{Flex: true})
		equal(r, "ok", errorClasses(readPages(r.Context(), client, 2))["ok"], 2)
		equal(r, "share at half price", server.Tally().HalfPriceInput*2, server.Tally().InputTokens)
		sameBill(r, s, server)
	}, provider.Gemini, provider.OpenAI, provider.Vertex)
}

func TestDryRunEstimatesWhatIsNotCached(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{})
		_, client := r.run(server, provider.Config{})
		readPages(r.Context(), client, 1)
		s, client := r.run(server, provider.Config{DryRun: true, Announce: func(string, string) { r.Error("announced") }})
		for _, n := range []int{0, 1, 1, 2} {
			_, err := client.Generate(r.Context(), unloadable(r.T, n))
			equal(r, "served", err == nil, n == 0)
			equal(r, "estimated", errorClass(err) == "dry", n != 0)
		}
		if got := s.Totals(); got.Requests != 2 || got.CacheHits != 1 || got.Cost <= 0 || got.WorstCost <= got.Cost {
			r.Errorf("totals = %+v", got)
		}
		equal(r, "requests", len(server.Tally().Requests), 1)
	})
}

func TestFalseUsageDoesNotPassTheCap(t *testing.T) {
	const limit, pages = 0.03, 20
	for _, scenario := range []string{"negative-usage", "absurd-usage"} {
		options := vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply {
			return vlmtest.Reply{Text: "text", OutputTokens: 900, Scenario: scenario}
		}}
		check := func(r rig, s *provider.Session, server *vlmtest.Server) {
			if totals, billed := s.Totals(), server.Tally().Cost(1, 4); billed == 0 || billed > limit || totals.Cost != 0 || totals.UnansweredCost < billed {
				r.Errorf("%s: billed %v, and recorded %+v", scenario, billed, totals)
			}
		}
		eachProvider(t, func(r rig) {
			server := r.serve(options)
			s, client := r.run(server, provider.Config{MaxCost: limit})
			readPages(r.Context(), client, pages)
			check(r, s, server)
		})
		eachBatchProvider(t, func(r rig) {
			server := r.serve(options)
			s, client := r.run(server, provider.Config{MaxCost: limit, Batch: true})
			readPages(r.Context(), client, pages)
			_, err := s.RunBatch(r.Context(), nil)
			equal(r, "errorClass", errorClass(err), "budget")
			check(r, s, server)
		})
	}
}

func TestNegativeUsageOfACustomClientDoesNotPassTheCap(t *testing.T) {
	client := newSession(t, provider.Config{MaxCost: 0.03}).Decorate("m", clientFunc(func(context.Context, vlm.Request) (vlm.Reply, error) {
		return vlm.Reply{Text: "text", Finish: vlm.FinishStop, Usage: vlm.Usage{InputTokens: 10, OutputTokens: -1_000_000}}, nil
	}), priced())
	equal(t, "answers", errorClasses(readPages(t.Context(), client, 20))["ok"], 3)
}

func TestCacheWritesAreAvoidedOrCounted(t *testing.T) {
	each(t, func(r rig) {
		name := map[string]string{provider.OpenAI: "gpt-6-luna", provider.OpenRouter: "openai/gpt-6-luna"}[r.provider]
		implicit := priced()
		implicit.Sampling.Extra = map[string]any{"prompt_cache_options": map[string]any{"mode": "implicit"}}
		for writes, profile := range map[bool]vlm.Profile{false: priced(), true: implicit} {
			server, s := r.serve(vlmtest.Options{}), newSession(r.T, provider.Config{})
			client, _ := s.Client(r.endpoint(server), name, profile)
			equal(r, "ok", errorClasses(readPages(r.Context(), client, 1))["ok"], 1)
			equal(r, "cache writes", server.Tally().CacheWriteTokens > 0, writes)
			sameBill(r, s, server)
		}
	}, provider.OpenAI, provider.OpenRouter)
}
