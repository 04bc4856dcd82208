package provider_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vlmocr/internal/testutil/compattest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/profiles"
	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/vlm"
)

// sampled has every field that goes into a key.
func sampled() vlm.Profile {
	return vlm.Profile{Sampling: vlm.Sampling{
		Temperature: new(0.0), TopP: new(0.9), Stop: []string{"<end>"}, Thinking: "low", ThinkingBudget: new(0), Detail: "high", Extra: map[string]any{"top_k": 1},
	}}
}

// The requests must find their entries too, or a change of the key would bill everybody again.
func TestCacheVersion1AnswersWhatItDid(t *testing.T) {
	dir := compattest.Copy(t, "testdata/cache-1")
	paths, _ := filepath.Glob(filepath.Join(dir, "answers/*/*"))
	equal(t, "entries", len(paths), 4)
	for _, path := range paths {
		key, _, _ := strings.Cut(filepath.Base(path), ".")
		entry, _, err := cache.New(dir, 0).Get(cache.Key(key))
		equal(t, "error", err, nil)
		data, err := cache.Encode(cache.Key(key), entry)
		equal(t, "error", err, nil)
		compattest.Whole(t, path, json.RawMessage(data))
	}

	var calls atomic.Int32
	client := newSession(t, provider.Config{CacheDir: dir}).Decorate("m", counting(&calls), sampled())
	for n, want := range []string{
		"# Tides <nil>", " the answer was cut off", " the image is too large", "# From a batch <nil>",
	} {
		reply, err := client.Generate(t.Context(), unloadable(t, n))
		equal(t, "answer", fmt.Sprintf("%s %v", reply.Text, err), want)
	}
	equal(t, "calls", calls.Load(), 0)
}

func TestANewerCacheEntryStopsTheRunUnpaid(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{})
		_, client := r.run(server, provider.Config{})
		readPages(r.Context(), client, 1)
		path := compattest.Only(r, filepath.Join(r.cacheDir, "answers/*/*"))
		newer := compattest.MakeNewer(r, path)
		for _, config := range []provider.Config{{}, {Force: true}, {Batch: true}, {DryRun: true}} {
			_, client := r.run(server, config)
			stoppedAsNewer(r, readPages(r.Context(), client, 1)[0])
		}
		equal(r, "requests", len(server.Tally().Requests), 1)
		equal(r, "kept", bytes.Equal(compattest.Read(r, path), newer), true)
	})
}

func TestANewerBatchRecordStopsTheRunUnpaid(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{})
		compattest.MakeNewer(r, r.submitAndDie(server, 1))
		_, client := r.run(server, provider.Config{Batch: true})
		stoppedAsNewer(r, readPages(r.Context(), client, 1)[0])
		equal(r, "jobs", server.Tally().BatchJobs, 1)
	})
}

func stoppedAsNewer(t testing.TB, err error) {
	t.Helper()
	if errorClass(err) != "config" || !strings.Contains(err.Error(), "newer vlmocr; upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestAnswerFromBeforeAProfileWasTunedIsNotPaidForAgain(t *testing.T) {
	catalog, _ := profiles.Load("")
	tuned, _ := catalog.Profile(provider.OpenAI, "lightonocr-3", "", time.Now())
	first := vlm.Profile{Sampling: tuned.Sampling, MaxOutputTokens: 4096}
	var calls atomic.Int32
	s := newSession(t, provider.Config{CacheDir: t.TempDir()})
	for _, profile := range []vlm.Profile{first, tuned} {
		req := page(1)
		req.MaxOutputTokens = profile.MaxOutputTokens
		_, err := s.Decorate("m", counting(&calls), profile).Generate(t.Context(), req)
		equal(t, "error", err, nil)
	}
	equal(t, "calls", calls.Load(), 1)
}

// Release 0.1 stored this failure, and a larger context didn't clear it.
func TestStoredContextFailureIsSentAgain(t *testing.T) {
	calls := 0
	client := newSession(t, provider.Config{CacheDir: t.TempDir()}).Decorate("m", clientFunc(func(context.Context, vlm.Request) (vlm.Reply, error) {
		if calls++; calls == 1 {
			return vlm.Reply{}, &vlm.PermanentError{Err: errors.New("answered 400: request (5200 tokens) exceeds the available context size")}
		}
		return answer(), nil
	}), priced())
	for _, want := range []string{"failed", "ok", "ok"} {
		_, err := client.Generate(t.Context(), page(1))
		equal(t, "outcome", errorClass(err), want)
	}
	equal(t, "calls", calls, 2)
}
