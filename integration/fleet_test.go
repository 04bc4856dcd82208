//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gocloud.dev/blob"

	"vlmocr/internal/testutil/vlmtest"
)

func TestFleet(t *testing.T) {
	harness := newFleetHarness(t)
	bucketURL, bucket := harness.startBucket()
	for name, test := range map[string]func(*testing.T, fleetHarness){
		"killed-in-folders":  func(t *testing.T, h fleetHarness) { testKilledWorker(t, h, nil, nil) },
		"killed-in-a-bucket": func(t *testing.T, h fleetHarness) { testKilledWorker(t, h, bucketURL, bucket) },
		"rpm":                func(t *testing.T, h fleetHarness) { testRate(t, h, vlmtest.Options{RPM: 60}, "--rpm=60") },
		"tpm":                func(t *testing.T, h fleetHarness) { testRate(t, h, vlmtest.Options{TPM: 100_000}, "--tpm=100000") },
		"cap":                testCapWithAKilledWorker,
		"shutdown":           testShutdown,
		"cancel":             testCancel,
	} {
		t.Run(name, func(t *testing.T) { test(t, harness) })
	}
}

// replyGate blocks the model's replies, from a given request on, until it is opened.
type replyGate struct {
	held atomic.Int32
	open func()
}

func blockRepliesFrom(t *testing.T, h fleetHarness, first int, reply func(vlmtest.Request) vlmtest.Reply) (fleetHarness, *replyGate) {
	opened := make(chan struct{})
	gate := &replyGate{open: sync.OnceFunc(func() { close(opened) })}
	h = h.forTest(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		if req.Number >= first {
			gate.held.Add(1)
			<-opened
		}
		return reply(req)
	}})
	t.Cleanup(gate.open)
	return h, gate
}

func (g *replyGate) hasBlocked(n int32) func() bool { return func() bool { return g.held.Load() >= n } }

// workerConcurrency is the --concurrency of the harness's workers.
const workerConcurrency = 4

func testKilledWorker(t *testing.T, h fleetHarness, bucketURL func(string) string, bucket *blob.Bucket) {
	h, gate := blockRepliesFrom(t, h, 10, checksumReply)
	h.write("in/long.pdf", fleetPDF(1, 130, 5))
	h.write("in/a/twin.pdf", fleetPDF(2, 3, 0))
	h.write("in/a/twin.png", fleetPDF(3, 2, 2))
	h.write("in/broken.pdf", []byte("%PDF-1.4 and no more"))
	h.write("in/notes.txt", []byte("not a document"))
	for n := range 30 {
		h.write(fmt.Sprintf("in/b/c/paper %d.pdf", n), fleetPDF(10+n, 4, 2))
	}
	in, out := "in", "out"
	if bucket != nil {
		h.upload(bucket, "in")
		in, out = bucketURL("/in"), bucketURL("/out")
	}
	flags := []string{"--format", "markdown,text,json,chunks,html", "--dpi", "72"}
	victim, _ := h.worker(), h.worker()
	h.run(0, h.fleet(append([]string{"submit", in, "-o", out}, flags...)...))
	h.await("both workers to have requests in flight", gate.hasBlocked(2*workerConcurrency))
	h.must(victim.Process.Kill())
	gate.open()

	got := h.report(3, h.fleet("status", out, "--wait"))
	sent := h.model.Tally().Requests
	repeated := 0
	for _, req := range sent {
		repeated += min(1, req.Attempt-1)
	}
	// Only what the dead worker had in flight, or was just storing, is paid for twice.
	if u := got.Usage; u.Requests != len(sent) || repeated < workerConcurrency || repeated > 2*workerConcurrency || u.Unanswered != workerConcurrency {
		t.Errorf("got %d requests, %d of them repeats; usage is %+v", len(sent), repeated, u)
	}
	want := h.report(3, h.convert(append([]string{"in", "-o", "local"}, flags...)...))
	if !bytes.Equal(got.Totals, want.Totals) || len(got.Documents) != len(want.Documents) {
		t.Fatalf("the fleet reports %s, and convert %s", got.Totals, want.Totals)
	}
	for i, w := range want.Documents {
		if g := got.Documents[i]; !strings.HasSuffix(g.Path, w.Path) || g.Status != w.Status || g.Error != w.Error {
			t.Errorf("the fleet reports %+v, and convert %+v", g, w)
		}
	}
	if bucket != nil {
		h.download(bucket, bucketURL(""), "out")
	}
	h.wantSameTrees("out", "local")
	if sizes := h.histories("harbour", "twin", fleetKey, "test-secret"); sizes["vlmocr.long-document"].runs != 1 {
		t.Errorf("the long document was not split: %+v", sizes)
	}
}

// testRate runs two jobs on two workers, with more requests than one minute allows, against a
// server that enforces the limit.
func testRate(t *testing.T, h fleetHarness, limit vlmtest.Options, flag string) {
	limit.Reply = func(req vlmtest.Request) vlmtest.Reply {
		reply := checksumReply(req)
		reply.OutputTokens = 1000
		return reply
	}
	h = h.forTest(t, limit)
	const files, pages = 9, 4
	h.worker()
	h.worker()
	for job := range 2 {
		for n := range files {
			h.write(fmt.Sprintf("in%d/%d.pdf", job, n), fleetPDF(100*job+n, pages, 1))
		}
		h.run(0, h.fleet("submit", fmt.Sprint("in", job), "-o", fmt.Sprint("out", job), "--dpi", "72", flag))
	}
	for job := range 2 {
		h.run(0, h.fleet("status", fmt.Sprint("out", job), "--wait"))
	}
	tally := h.model.Tally()
	if tokens := tally.InputTokens + tally.OutputTokens; tally.Throttled > 0 || len(tally.Requests) != 2*files*pages || tokens <= limit.TPM {
		t.Errorf("%d of %d requests, with %d tokens, were over the limit", tally.Throttled, len(tally.Requests), tokens)
	}
}

func testCapWithAKilledWorker(t *testing.T, h fleetHarness) {
	h, gate := blockRepliesFrom(t, h, 5, func(req vlmtest.Request) vlmtest.Reply {
		reply := checksumReply(req)
		reply.OutputTokens = req.MaxOutputTokens // so what the dead worker sent is billed at nearly its worst
		return reply
	})
	const files, maxCost = 30, 0.7
	for n := range files {
		h.write(fmt.Sprintf("in/%d.pdf", n), fleetPDF(n, 1, 1))
	}
	victim, _ := h.worker("--timeout", "20s"), h.worker("--timeout", "20s")
	h.run(0, h.fleet("submit", "in", "-o", "out", "--max-cost", fmt.Sprint(maxCost)))
	h.await("both workers to have requests in flight", gate.hasBlocked(2*workerConcurrency))
	h.must(victim.Process.Kill())
	gate.open()
	u := h.report(4, h.fleet("status", "out", "--wait")).Usage
	if billed := h.model.Tally().Cost(1, 4); billed > u.CostUSD+u.UnansweredCostUSD || u.CostUSD+u.UnansweredCostUSD > maxCost || billed < maxCost*0.8 {
		t.Errorf("the server billed %g, and the fleet %+v", billed, u)
	}
	h.run(0, h.fleet("submit", "in", "-o", "out", "--max-cost", "10", "--wait"))
	if sent := len(h.model.Tally().Requests); sent < files+workerConcurrency || sent > files+2*workerConcurrency {
		t.Errorf("got %d requests in total", sent)
	}
}

func testShutdown(t *testing.T, h fleetHarness) {
	h, gate := blockRepliesFrom(t, h, 1, checksumReply)
	const pages = 12
	h.write("in/scans.pdf", fleetPDF(1, pages, 1))
	only := h.worker()
	h.run(0, h.fleet("submit", "in/scans.pdf", "-o", "out"))
	h.await("requests in flight", gate.hasBlocked(workerConcurrency))
	h.must(only.Process.Signal(syscall.SIGTERM))
	time.Sleep(time.Second) // give the worker time to start draining; the test is valid either way
	gate.open()
	h.must(only.Wait())
	h.worker()
	u, tally := h.report(0, h.fleet("status", "out", "--wait")).Usage, h.model.Tally()
	if len(tally.Requests) != pages || u.Requests != pages || u.Unanswered > 0 || math.Abs(u.CostUSD-tally.Cost(1, 4)) > 1e-9 {
		t.Errorf("got %d requests; usage is %+v", len(tally.Requests), u)
	}
}

func testCancel(t *testing.T, h fleetHarness) {
	h, gate := blockRepliesFrom(t, h, 1, checksumReply)
	h.write("in/text.pdf", fleetPDF(1, 2, 0))
	h.write("in/scans.pdf", fleetPDF(2, 40, 1))
	wantOutput := func(code int, cmd *exec.Cmd, part string) {
		t.Helper()
		if output := h.run(code, cmd); !strings.Contains(output, part) {
			t.Errorf("%q printed %s", cmd.Args[1:], output)
		}
	}
	wantOutput(2, h.fleet("status", "out"), "no job for that output")
	wantOutput(0, h.fleet("submit", "in", "-o", "out"), "started")
	wantOutput(0, h.fleet("submit", "in", "-o", "out/"), "running already")
	wantOutput(2, h.fleet("submit", "in", "-o", "out", "--format", "json"), "other flags")
	wantOutput(0, h.fleet("status", "out"), "running: no worker answers")
	h.worker()
	h.await("the text to be done", func() bool { return strings.Contains(h.run(0, h.fleet("status", "out")), "1 of 2 documents done") })
	h.await("requests in flight", gate.hasBlocked(workerConcurrency))
	wantOutput(0, h.fleet("cancel", "out"), "is ending")
	wantOutput(130, h.fleet("status", "out", "--wait"), "2 documents (1 ok, 1 stopped)")
	wantOutput(0, h.fleet("cancel", "out"), "ended already")
	gate.open()
	wantOutput(0, h.fleet("submit", "in", "-o", "out", "--wait"), "1 document unchanged")

	wantOutput(2, h.fleet("submit", "in", "-o", "other", "--wait", "--format", "odt"), `there is no format "odt"`)
	wantOutput(1, h.fleet("submit", t.TempDir(), "-o", "other", "--wait"), "there is no document")
}
