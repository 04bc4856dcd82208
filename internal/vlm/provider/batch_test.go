package provider_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/batch"
)

func TestBatch(t *testing.T) {
	const pages = 4
	for _, c := range []struct {
		scenario            string
		ok, refused, failed int
		// again is how many requests a second run sends.
		again int
	}{
		{"thinking", 4, 0, 0, 0},
		{"cut-off.only2", 3, 1, 0, 0},
		{"bad-request.only2", 3, 0, 1, 0},
		{"server-error.once", 0, 0, 4, 4},
		{"batch-expired.once", 2, 0, 2, 2},
		{"batch-failed.once", 0, 0, 4, 4},
		{"batch-results-gone.once", 0, 0, 4, 4},
		{"batch-reply-lost", 4, 0, 0, 0},
		{"batch-not-created.once", 4, 0, 0, 0},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			eachBatchProvider(t, func(r rig) {
				server := r.serve(vlmtest.Options{Scenario: c.scenario, BatchPolls: 2})
				s, client := r.run(server, provider.Config{Batch: true, Retries: 1, CacheSize: 1 << 20})
				equal(r, "deferred", errorClasses(readPages(r.Context(), client, pages))["deferred"], pages)
				result, err := s.RunBatch(r.Context(), nil)
				if err != nil {
					r.Fatal(err)
				}
				equal(r, "answered and failed", [2]int{result.Answered, result.Failed}, [2]int{pages - c.failed, c.failed})
				got := errorClasses(readPages(r.Context(), client, pages))
				equal(r, "errorClasses", [3]int{got["ok"], got["refused"], got["failed"]}, [3]int{c.ok, c.refused, c.failed})
				equal(r, "jobs, files and deferred", [3]int{server.Tally().BatchJobs, server.Tally().Files, got["deferred"]}, [3]int{1, 0, 0})
				if c.scenario == "batch-results-gone.once" {
					equal(r, "unanswered", s.Totals().Unanswered, pages)
				} else {
					sameBill(r, s, server)
				}

				s, client = r.run(server, provider.Config{Batch: true})
				readPages(r.Context(), client, pages)
				result, err = s.RunBatch(r.Context(), nil)
				equal(r, "second error", err, nil)
				equal(r, "answers of a second run", result.Answered, c.again)
			})
		})
	}
}

// submitAndDie leaves a job running, and returns its record.
func (r rig) submitAndDie(server *vlmtest.Server, pages int) string {
	s, client := r.run(server, provider.Config{Batch: true})
	readPages(r.Context(), client, pages)
	ctx, kill := context.WithCancel(r.Context())
	defer kill()
	if _, err := s.RunBatch(ctx, func(provider.BatchProgress) { kill() }); !errors.Is(err, context.Canceled) {
		r.Fatal(err)
	}
	jobs, requests, _ := batch.Pending(r.cacheDir)
	equal(r, "pending", [2]int{jobs, requests}, [2]int{1, pages})
	records, _ := filepath.Glob(filepath.Join(r.cacheDir, "batches", "*.json"))
	return records[0]
}

func TestBatchSurvivesAKill(t *testing.T) {
	for _, when := range []string{"while waiting", "before the id was saved"} {
		t.Run(when, func(t *testing.T) {
			eachBatchProvider(t, func(r rig) {
				server := r.serve(vlmtest.Options{})
				record := r.submitAndDie(server, 3)
				if data, _ := os.ReadFile(record); when != "while waiting" {
					equal(r, "error", os.WriteFile(record, regexp.MustCompile(`"id":"[^"]+",`).ReplaceAll(data, nil), 0o600), nil)
				}
				s, client := r.run(server, provider.Config{Batch: true})
				readPages(r.Context(), client, 4)
				result, err := s.RunBatch(r.Context(), nil)
				equal(r, "error", err, nil)
				equal(r, "resumed", result.Resumed, 3)
				equal(r, "ok", errorClasses(readPages(r.Context(), client, 4))["ok"], 4)
				equal(r, "requests", len(server.Tally().Requests), 4)
				sameBill(r, s, server)
			})
		})
	}
}

func TestDamagedBatchRecordStopsTheRun(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{})
		equal(r, "error", os.WriteFile(r.submitAndDie(server, 1), []byte(`{"version":1,"lab`), 0o600), nil)
		_, client := r.run(server, provider.Config{Batch: true})
		equal(r, "stopped", errorClasses(readPages(r.Context(), client, 1))["config"], 1)
	})
}

func TestTwoBatchRunsPayOnce(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{BatchPolls: 3})
		done := make(chan error)
		for range 2 {
			s, client := r.run(server, provider.Config{Batch: true})
			readPages(r.Context(), client, 3)
			go func() {
				_, err := s.RunBatch(r.Context(), nil)
				done <- errors.Join(err, errors.Join(readPages(r.Context(), client, 3)...))
			}()
		}
		equal(r, "errors", errors.Join(<-done, <-done), nil)
		equal(r, "requests", len(server.Tally().Requests), 3)
	})
}

func TestBatchStaysUnderTheCap(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		const limit = 0.02
		server := r.serve(vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply { return vlmtest.Reply{Text: "text", OutputTokens: 900} }})
		s, client := r.run(server, provider.Config{Batch: true, MaxCost: limit})
		readPages(r.Context(), client, 20)
		result, err := s.RunBatch(r.Context(), nil)
		equal(r, "errorClass", errorClass(err), "budget")
		if tally := server.Tally(); tally.Cost(1, 4) > limit || tally.BatchJobs < 2 {
			r.Errorf("%d jobs cost %v", tally.BatchJobs, tally.Cost(1, 4))
		}
		got := errorClasses(readPages(r.Context(), client, 20))
		equal(r, "ok and stopped", [2]int{got["ok"], got["budget"]}, [2]int{result.Answered, result.Unsent})
		sameBill(r, s, server)
	})
}

func TestForcedBatchSendsAFailureOnce(t *testing.T) {
	eachBatchProvider(t, func(r rig) {
		server := r.serve(vlmtest.Options{Scenario: "safety"})
		for run := 1; run <= 2; run++ {
			s, client := r.run(server, provider.Config{Batch: true, Force: true})
			readPages(r.Context(), client, 1)
			_, err := s.RunBatch(r.Context(), nil)
			equal(r, "error", err, nil)
			for range 2 {
				equal(r, "refused", errorClasses(readPages(r.Context(), client, 1))["refused"], 1)
			}
			equal(r, "requests", len(server.Tally().Requests), run)
		}
	})
}

func TestGeminiResultsAreDeletedOrReported(t *testing.T) {
	each(t, func(r rig) {
		for scenario, left := range map[string]int{"batch-results-need-job-deleted": 0, "batch-results-stay": 1} {
			var warnings []error
			server := r.serve(vlmtest.Options{Scenario: scenario})
			s, client := r.run(server, provider.Config{Batch: true, Retries: 2, Warn: func(err error) { warnings = append(warnings, err) }})
			readPages(r.Context(), client, 2)
			result, err := s.RunBatch(r.Context(), nil)
			equal(r, "error", err, nil)
			equal(r, "answers, files and warnings", [3]int{result.Answered, server.Tally().Files, len(warnings)}, [3]int{2, left, left})
		}
	}, provider.Gemini)
}

// Anthropic's jobs have no label, so another job of the same size looks like ours.
func TestAnotherProgramsJobIsNeitherUsedNorDeleted(t *testing.T) {
	for _, created := range []bool{true, false} {
		each(t, func(r rig) {
			server := r.serve(vlmtest.Options{BatchPolls: 2})
			other, client := rig{r.T, r.provider, r.TempDir()}.run(server, provider.Config{Batch: true})
			_, _ = client.Generate(r.Context(), page(99))
			ctx, kill := context.WithCancel(r.Context())
			defer kill()
			_, _ = other.RunBatch(ctx, func(provider.BatchProgress) { kill() })

			record := r.submitAndDie(server, 1)
			data, _ := os.ReadFile(record)
			equal(r, "error", os.WriteFile(record, regexp.MustCompile(`"id":"[^"]+",`).ReplaceAll(data, nil), 0o600), nil)
			if !created {
				req, _ := http.NewRequestWithContext(r.Context(), http.MethodDelete, server.URL+"/v1/messages/batches/job2", nil)
				req.Header.Set("X-Api-Key", testKey)
				resp, err := http.DefaultClient.Do(req)
				equal(r, "error", err, nil)
				resp.Body.Close()
			}

			s, client := r.run(server, provider.Config{Batch: true})
			readPages(r.Context(), client, 1)
			result, err := s.RunBatch(r.Context(), nil)
			equal(r, "error", err, nil)
			equal(r, "answered", result.Answered == 1, created)
			pending, _, _ := batch.Pending(r.cacheDir)
			equal(r, "jobs, files and records", [3]int{server.Tally().BatchJobs, server.Tally().Files, pending}, [3]int{2, 1, 0})
		}, provider.Anthropic)
	}
}
