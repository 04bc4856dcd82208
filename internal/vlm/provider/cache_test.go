package provider_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/vlm"
)

func counting(calls *atomic.Int32) vlm.Client {
	return clientFunc(func(ctx context.Context, _ vlm.Request) (vlm.Reply, error) {
		calls.Add(1)
		return answer(), nil
	})
}

func TestKeyCoversWhatAffectsTheAnswer(t *testing.T) {
	var calls atomic.Int32
	s := newSession(t, provider.Config{CacheDir: t.TempDir()})
	ask := func(name string, profile vlm.Profile, req vlm.Request) bool {
		reply, err := s.Decorate(name, counting(&calls), profile).Generate(t.Context(), req)
		equal(t, "error", err, nil)
		return reply.Cached
	}
	ask("m", priced(), page(1))
	equal(t, "cached at another price", ask("m", vlm.Profile{}, unloadable(t, 1)), true)
	equal(t, "cached for another model", ask("other", priced(), page(1)), false)
	equal(t, "cached at another temperature", ask("m", vlm.Profile{Sampling: vlm.Sampling{Temperature: new(0.0)}}, page(1)), false)
	for name, change := range map[string]func(*vlm.Request){
		"system":  func(r *vlm.Request) { r.System = "x" },
		"prompt":  func(r *vlm.Request) { r.Prompt = "x" },
		"limit":   func(r *vlm.Request) { r.MaxOutputTokens++ },
		"image":   func(r *vlm.Request) { r.Images[0].ID = "x" },
		"size":    func(r *vlm.Request) { r.Images[0].Width++ },
		"no id":   func(r *vlm.Request) { r.Images[0].ID = "" },
		"no id 2": func(r *vlm.Request) { r.Images[0].ID = "" },
	} {
		req := page(1)
		change(&req)
		equal(t, "cached after a change of "+name, ask("m", priced(), req), false)
	}
}

func TestForceSendsOnlyFailuresAgain(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "bad-request.only2"})
		for _, c := range []struct {
			force                bool
			requests, remembered int
		}{{false, 3, 0}, {false, 0, 1}, {true, 1, 0}} {
			s, client := r.run(server, provider.Config{Force: c.force})
			equal(r, "failed", errorClasses(readPages(r.Context(), client, 3))["failed"], 1)
			equal(r, "requests and remembered", [2]int{s.Totals().Requests, s.Totals().Remembered}, [2]int{c.requests, c.remembered})
		}
	})
}

func TestCachedAnswerThatFailsAStricterCheckIsSentAgainOnlyIfForced(t *testing.T) {
	var calls atomic.Int32
	dir, strict := t.TempDir(), page(1)
	strict.Check = func(vlm.Reply) error { return errors.New("no") }
	for _, c := range []struct {
		req          vlm.Request
		force, stale bool
		want         string
		calls        int32
	}{
		{page(1), false, false, "ok", 1},
		{strict, false, true, "refused", 1},
		{strict, true, false, "refused", 2},
		{page(1), false, false, "ok", 2},
	} {
		client := newSession(t, provider.Config{CacheDir: dir, Force: c.force}).Decorate("m", counting(&calls), priced())
		_, err := client.Generate(t.Context(), c.req)
		equal(t, "outcome", errorClass(err), c.want)
		refused, ok := errors.AsType[*vlm.RefusedError](err)
		equal(t, "stale, with its text", ok && refused.Stale && refused.Reply.Text != "", c.stale)
		equal(t, "calls", calls.Load(), c.calls)
	}
}

func TestLoadErrorIsNotRetriedBilledOrCached(t *testing.T) {
	eachProvider(t, func(r rig) {
		s, client := r.run(r.serve(vlmtest.Options{Scenario: "server-error.once"}), provider.Config{Retries: 3})
		broken, loads := errors.New("cannot render"), 0
		req := page(1)
		req.Images[0].Load = func(context.Context) ([]byte, string, error) {
			if loads++; loads == 1 {
				return nil, "", broken
			}
			return []byte("pixels"), "image/png", nil
		}
		_, err := client.Generate(r.Context(), req)
		equal(r, "is the load's error", errors.Is(err, broken), true)
		equal(r, "totals", s.Totals(), provider.Totals{PriceKnown: true})
		_, err = client.Generate(r.Context(), req)
		equal(r, "error", err, nil)
		equal(r, "loads", loads, 2)
	})
}

func TestImagesAreMadeWhileOthersAreInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		client := newSession(t, provider.Config{Concurrency: 1}).Decorate("m", clientFunc(func(context.Context, vlm.Request) (vlm.Reply, error) {
			<-release
			return answer(), nil
		}), priced())
		var loads atomic.Int32
		for n := range 3 {
			req := page(n)
			req.Images[0].Load = func(context.Context) ([]byte, string, error) { loads.Add(1); return nil, "", nil }
			go func() { _, _ = client.Generate(t.Context(), req) }()
		}
		synctest.Wait()
		equal(t, "loads", loads.Load(), 3)
		close(release)
	})
}

func TestIdenticalRequestsShareOneCallAndNoCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSession(t, provider.Config{})
		client := s.Decorate("m", clientFunc(func(ctx context.Context, _ vlm.Request) (vlm.Reply, error) {
			select {
			case <-time.After(time.Second):
				return answer(), nil
			case <-ctx.Done():
				return vlm.Reply{}, ctx.Err()
			}
		}), priced())
		first, cancel := context.WithCancel(t.Context())
		errs := make(chan error)
		for _, ctx := range []context.Context{first, t.Context(), t.Context(), t.Context()} {
			go func() { errs <- readPages(ctx, client, 1)[0] }()
			synctest.Wait()
		}
		cancel()
		equal(t, "ok", errorClasses([]error{<-errs, <-errs, <-errs, <-errs})["ok"], 3)
		equal(t, "requests and hits", [2]int{s.Totals().Requests, s.Totals().CacheHits}, [2]int{2, 2})
	})
}

// slowAnswers keeps each answer only once it is let.
type slowAnswers chan struct{}

func (slowAnswers) Get(cache.Key) (cache.Entry, bool, error) { return cache.Entry{}, false, nil }
func (a slowAnswers) Put(cache.Key, cache.Entry)             { <-a }
func (slowAnswers) Touch(cache.Key)                          {}

func TestAnAnswerHoldsItsSlotUntilItIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		answers := make(slowAnswers)
		client := newSession(t, provider.Config{Concurrency: 1}).Decorate("m", counting(&calls), priced())
		go readPages(t.Context(), client.With(provider.Shared{Answers: answers}), 2)
		synctest.Wait()
		equal(t, "calls before the first is kept", calls.Load(), 1)
		close(answers)
		synctest.Wait()
		equal(t, "calls", calls.Load(), 2)
	})
}

func TestUnwritableCacheWarnsOnceAndKeepsTheAnswer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	equal(t, "error", os.WriteFile(file, nil, 0o600), nil)
	var calls, warnings atomic.Int32
	for _, warn := range []func(error){func(error) { warnings.Add(1) }, nil} {
		s := newSession(t, provider.Config{CacheDir: file, Warn: warn})
		equal(t, "ok", errorClasses(readPages(t.Context(), s.Decorate("m", counting(&calls), priced()), 3))["ok"], 3)
		equal(t, "close fails", s.Close() != nil, warn == nil)
	}
	equal(t, "warnings", warnings.Load(), 1)
}

func TestCacheHoldsNoSecretAndIsPrivate(t *testing.T) {
	eachProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "echo-key.only1", Text: "The key is " + testKey})
		_, client := r.run(server, provider.Config{})
		readPages(r.Context(), client, 2)
		files := 0
		equal(r, "error", filepath.Walk(filepath.Join(r.cacheDir, "answers"), func(path string, info fs.FileInfo, err error) error {
			equal(r, "others' permissions", info.Mode().Perm()&0o077, 0)
			if data, _ := os.ReadFile(path); !info.IsDir() {
				files++
				equal(r, "holds the key", strings.Contains(strings.ToLower(string(data)), strings.ToLower(testKey)), false)
			}
			return err
		}), nil)
		equal(r, "files", files, 2)
	})
}
