package provider_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
)

func TestResolve(t *testing.T) {
	const local = "http://127.0.0.1:1/v1"
	for _, c := range []struct{ provider, baseURL, keys, want string }{
		{"", "", "", "none"},
		{"", "", "OPENAI_API_KEY GOOGLE_API_KEY GEMINI_API_KEY", "gemini at generativelanguage.googleapis.com, GEMINI_API_KEY, true"},
		{"", "", "OPENAI_API_KEY GOOGLE_API_KEY", "GOOGLE_API_KEY, true"},
		{"", "", "OPENROUTER_API_KEY OPENAI_API_KEY", "openai at api.openai.com, OPENAI_API_KEY, true"},
		{"openrouter", "", "OPENROUTER_API_KEY OPENAI_API_KEY", "openrouter at openrouter.ai, OPENROUTER_API_KEY, false"},
		{"ollama", "", "OPENAI_API_KEY", "ollama at localhost:11434, , false"},
		{"openai", local, "GEMINI_API_KEY", "openai at 127.0.0.1:1, , false"},
		{"openai", "", "GEMINI_API_KEY", "set OPENAI_API_KEY"},
		{"", local, "OPENAI_API_KEY", "needs --provider"},
		{"openai", "localhost:8080", "", "http or https"},
		{"", "", "ANTHROPIC_API_KEY VERTEX_API_KEY GOOGLE_APPLICATION_CREDENTIALS", "none"},
		{"", "", "ANTHROPIC_API_KEY VERTEX_API_KEY OPENROUTER_API_KEY", "openrouter at"},
		{"anthropic", "", "ANTHROPIC_API_KEY GEMINI_API_KEY", "anthropic at api.anthropic.com, ANTHROPIC_API_KEY, false"},
		{"anthropic", "", "OPENAI_API_KEY", "set ANTHROPIC_API_KEY"},
		{"vertex", "", "GOOGLE_API_KEY", "vertex at aiplatform.googleapis.com, GOOGLE_API_KEY, false"},
		{"vertex", "", "GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS", "vertex at aiplatform.googleapis.com, , false"},
		{"vertex", "", "GEMINI_API_KEY", "set GOOGLE_APPLICATION_CREDENTIALS"},
		{"acme", "", "", "unknown provider"},
	} {
		ep, found, err := provider.Resolve(c.provider, c.baseURL, func(name string) string {
			if strings.Contains(c.keys, name) {
				return name + "\n"
			}
			return ""
		})
		got := fmt.Sprintf("%s, %s, %t", ep, ep.APIKey, ep.Guessed)
		if err != nil {
			got = err.Error()
		} else if !found {
			got = "none"
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWrongSettingsNameTheirFlag(t *testing.T) {
	for flag, config := range map[string]provider.Config{
		"--rpm": {RPM: -1}, "--retries": {Retries: -1}, "--max-cost": {MaxCost: -1},
		"--flex": {Batch: true, Flex: true, CacheDir: "x"}, "--no-cache": {Batch: true},
	} {
		if _, err := provider.NewSession(config); !strings.Contains(fmt.Sprint(err), flag) {
			t.Errorf("%s: error = %v", flag, err)
		}
	}
}

func TestUnusedSessionDoesNothing(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{})
		s, _ := r.run(server, provider.Config{Batch: true, Announce: func(string, string) { r.Error("announced") }})
		_, err := s.RunBatch(r.Context(), nil)
		equal(r, "errors", [2]error{err, s.Close()}, [2]error{})
		files, _ := os.ReadDir(r.cacheDir)
		equal(r, "files and connections", len(files)+server.Tally().Connections, 0)
	})
}

func TestConcurrencyIsBoundedAndConnectionsAreKept(t *testing.T) {
	eachProvider(t, func(r rig) {
		const concurrency, pages = 4, 40
		server := r.serve(vlmtest.Options{Delay: 5 * time.Millisecond})
		var announced atomic.Int32
		_, client := r.run(server, provider.Config{Concurrency: concurrency, Announce: func(model, host string) {
			announced.Add(1)
			equal(r, "announced", model+" http://"+host, "model "+server.URL)
			equal(r, "requests before the announcement", len(server.Tally().Requests), 0)
		}})
		equal(r, "ok", errorClasses(readPages(r.Context(), client, pages))["ok"], pages)
		equal(r, "announcements", announced.Load(), 1)
		if tally := server.Tally(); tally.PeakInFlight > concurrency || tally.Connections > pages/2 {
			r.Errorf("%d in flight over %d connections", tally.PeakInFlight, tally.Connections)
		}
	})
}
