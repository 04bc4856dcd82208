package provider_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/vlm"
)

const testKey = "sk-Test-0123456789abcdefghijklmnop"

func priced() vlm.Profile { return vlm.Profile{Price: &vlm.Price{Input: 1, Output: 4}} }

// rig is a server and a cache folder, which several runs can share.
type rig struct {
	*testing.T
	provider string
	cacheDir string
}

func eachProvider(t *testing.T, test func(r rig)) {
	each(t, test, provider.Gemini, provider.OpenAI, provider.Anthropic, provider.Vertex)
}

func eachBatchProvider(t *testing.T, test func(r rig)) {
	each(t, test, provider.Gemini, provider.OpenAI, provider.Anthropic)
}

func each(t *testing.T, test func(r rig), providers ...string) {
	for _, name := range providers {
		t.Run(name, func(t *testing.T) { test(rig{t, name, t.TempDir()}) })
	}
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (r rig) serve(options vlmtest.Options) *vlmtest.Server {
	options.Key = testKey
	server := vlmtest.New(options)
	r.Cleanup(server.Close)
	return server
}

func (r rig) endpoint(server *vlmtest.Server) provider.Endpoint {
	ep := provider.Endpoint{Provider: r.provider, BaseURL: server.BaseURL(r.provider), APIKey: testKey}
	if r.provider == provider.Vertex {
		ep.APIKey, ep.Cloud.CredentialsFile = "", writeFile(r.T, server.ServiceAccount(""))
	}
	return ep
}

// run starts a session on the rig's cache.
func (r rig) run(server *vlmtest.Server, config provider.Config) (*provider.Session, vlm.Client) {
	config.CacheDir = r.cacheDir
	s := newSession(r.T, config)
	client, err := s.Client(r.endpoint(server), "model", priced())
	if err != nil {
		r.Fatal(err)
	}
	return s, client
}

func newSession(t *testing.T, config provider.Config) *provider.Session {
	config.RetryDelay = time.Millisecond
	s, err := provider.NewSession(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func page(n int) vlm.Request {
	id := fmt.Sprint("page ", n)
	return vlm.Request{Prompt: "Read it.", MaxOutputTokens: 1000, Images: []vlm.Image{{
		ID: id, Width: 800, Height: 1000,
		Load: func(context.Context) ([]byte, string, error) { return []byte(id), "image/png", nil },
	}}}
}

// unloadable is a page that must not be rendered.
func unloadable(t *testing.T, n int) vlm.Request {
	req := page(n)
	req.Images[0].Load = func(context.Context) ([]byte, string, error) {
		t.Errorf("page %d was rendered", n)
		return nil, "", errors.New("rendered")
	}
	return req
}

// readPages asks for pages 0 to n-1 at once.
func readPages(ctx context.Context, client vlm.Client, n int) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { _, errs[i] = client.Generate(ctx, page(i)) })
	}
	wg.Wait()
	return errs
}

// errorClass names how a request ended.
func errorClass(err error) string {
	if stop, ok := errors.AsType[*vlm.StopError](err); ok {
		return map[vlm.StopKind]string{vlm.StopConfig: "config", vlm.StopQuota: "quota", vlm.StopBudget: "budget"}[stop.Kind]
	}
	if _, ok := errors.AsType[*vlm.RefusedError](err); ok {
		return "refused"
	}
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, vlm.ErrDeferred):
		return "deferred"
	case errors.Is(err, vlm.ErrDryRun):
		return "dry"
	}
	return "failed"
}

func errorClasses(errs []error) map[string]int {
	counts := map[string]int{}
	for _, err := range errs {
		counts[errorClass(err)]++
	}
	return counts
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func sameBill(t testing.TB, s *provider.Session, server *vlmtest.Server) {
	t.Helper()
	totals, tally := s.Totals(), server.Tally()
	equal(t, "tokens", [3]int{totals.InputTokens, totals.OutputTokens, totals.ThinkingTokens},
		[3]int{tally.InputTokens, tally.OutputTokens, tally.ThinkingTokens})
	if want := tally.Cost(1, 4); math.Abs(totals.Cost-want) > 1e-12 {
		t.Errorf("cost = %v, and the server billed %v", totals.Cost, want)
	}
}

type clientFunc func(context.Context, vlm.Request) (vlm.Reply, error)

func (f clientFunc) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	return f(ctx, req)
}

func answer() vlm.Reply {
	return vlm.Reply{Text: "text", Finish: vlm.FinishStop, Usage: vlm.Usage{InputTokens: 100, OutputTokens: 10}}
}
