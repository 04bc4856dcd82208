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
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "flex-ignored.only2"})
		s, client := r.run(server, provider.Config{Flex: true})
		equal(r, "ok", errorClasses(readPages(r.Context(), client, 2))["ok"], 2)
		equal(r, "share at half price", server.Tally().HalfPriceInput*2, server.Tally().InputTokens)
		sameBill(r, s, server)
	})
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
