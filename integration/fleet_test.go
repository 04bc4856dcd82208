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
	rig := newFleetRig(t)
	at, bucket := rig.startBucket()
	for name, test := range map[string]func(*testing.T, fleetRig){
		"killed-in-folders":  func(t *testing.T, r fleetRig) { testKilledWorker(t, r, nil, nil) },
		"killed-in-a-bucket": func(t *testing.T, r fleetRig) { testKilledWorker(t, r, at, bucket) },
		"rpm":                func(t *testing.T, r fleetRig) { testRate(t, r, vlmtest.Options{RPM: 60}, "--rpm=60") },
		"tpm":                func(t *testing.T, r fleetRig) { testRate(t, r, vlmtest.Options{TPM: 100_000}, "--tpm=100000") },
		"cap":                testCapWithAKilledWorker,
		"shutdown":           testShutdown,
		"cancel":             testCancel,
	} {
		t.Run(name, func(t *testing.T) { test(t, rig) })
	}
}

// turnstile holds the model's answers back, from a given request on, until it is opened.
type turnstile struct {
	held atomic.Int32
	open func()
}

func holdFrom(t *testing.T, r fleetRig, first int, reply func(vlmtest.Request) vlmtest.Reply) (fleetRig, *turnstile) {
	opened := make(chan struct{})
	gate := &turnstile{open: sync.OnceFunc(func() { close(opened) })}
	r = r.with(t, vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
		if req.Number >= first {
			gate.held.Add(1)
			<-opened
		}
		return reply(req)
	}})
	t.Cleanup(gate.open)
	return r, gate
}

func (g *turnstile) holds(n int32) func() bool { return func() bool { return g.held.Load() >= n } }

// perWorker is the --concurrency of a rig's worker.
const perWorker = 4

func testKilledWorker(t *testing.T, r fleetRig, at func(string) string, bucket *blob.Bucket) {
	r, gate := holdFrom(t, r, 10, describePicture)
	r.write("in/long.pdf", annals(1, 130, 5))
	r.write("in/a/twin.pdf", annals(2, 3, 0))
	r.write("in/a/twin.png", annals(3, 2, 2))
	r.write("in/broken.pdf", []byte("%PDF-1.4 and no more"))
	r.write("in/notes.txt", []byte("not a document"))
	for n := range 30 {
		r.write(fmt.Sprintf("in/b/c/paper %d.pdf", n), annals(10+n, 4, 2))
	}
	in, out := "in", "out"
	if bucket != nil {
		r.upload(bucket, "in")
		in, out = at("/in"), at("/out")
	}
	flags := []string{"--format", "markdown,text,json,chunks,html", "--dpi", "72"}
	doomed, _ := r.worker(), r.worker()
	r.run(0, r.fleet(append([]string{"submit", in, "-o", out}, flags...)...))
	r.await("both workers to have requests in flight", gate.holds(2*perWorker))
	r.must(doomed.Process.Kill())
	gate.open()

	got := r.report(3, r.fleet("status", out, "--wait"))
	sent := r.model.Tally().Requests
	again := 0
	for _, req := range sent {
		again += min(1, req.Attempt-1)
	}
	// Only what the dead worker had in flight, or was just storing, is paid for twice.
	if u := got.Usage; u.Requests != len(sent) || again < perWorker || again > 2*perWorker || u.Unanswered != perWorker {
		t.Errorf("%d requests came, %d of them again; the bill is %+v", len(sent), again, u)
	}
	want := r.report(3, r.convert(append([]string{"in", "-o", "local"}, flags...)...))
	if !bytes.Equal(got.Totals, want.Totals) || len(got.Documents) != len(want.Documents) {
		t.Fatalf("the fleet reports %s, and convert %s", got.Totals, want.Totals)
	}
	for i, w := range want.Documents {
		if g := got.Documents[i]; !strings.HasSuffix(g.Path, w.Path) || g.Status != w.Status || g.Error != w.Error {
			t.Errorf("the fleet reports %+v, and convert %+v", g, w)
		}
	}
	if bucket != nil {
		r.download(bucket, at(""), "out")
	}
	r.sameTrees("out", "local")
	if sizes := r.histories("harbour", "twin", fleetKey, "test-secret"); sizes["vlmocr.long-document"].runs != 1 {
		t.Errorf("the long document was not split: %+v", sizes)
	}
}

// testRate has two jobs on two workers send more than a minute allows, to a server that counts.
func testRate(t *testing.T, r fleetRig, limit vlmtest.Options, flag string) {
	limit.Reply = func(req vlmtest.Request) vlmtest.Reply {
		reply := describePicture(req)
		reply.OutputTokens = 1000
		return reply
	}
	r = r.with(t, limit)
	const files, pages = 9, 4
	r.worker()
	r.worker()
	for job := range 2 {
		for n := range files {
			r.write(fmt.Sprintf("in%d/%d.pdf", job, n), annals(100*job+n, pages, 1))
		}
		r.run(0, r.fleet("submit", fmt.Sprint("in", job), "-o", fmt.Sprint("out", job), "--dpi", "72", flag))
	}
	for job := range 2 {
		r.run(0, r.fleet("status", fmt.Sprint("out", job), "--wait"))
	}
	tally := r.model.Tally()
	if tokens := tally.InputTokens + tally.OutputTokens; tally.Throttled > 0 || len(tally.Requests) != 2*files*pages || tokens <= limit.TPM {
		t.Errorf("%d of %d requests, with %d tokens, were over the limit", tally.Throttled, len(tally.Requests), tokens)
	}
}

func testCapWithAKilledWorker(t *testing.T, r fleetRig) {
	r, gate := holdFrom(t, r, 5, func(req vlmtest.Request) vlmtest.Reply {
		reply := describePicture(req)
		reply.OutputTokens = req.MaxOutputTokens // so what the dead worker sent is billed at nearly its worst
		return reply
	})
	const files, maxCost = 30, 0.7
	for n := range files {
		r.write(fmt.Sprintf("in/%d.pdf", n), annals(n, 1, 1))
	}
	doomed, _ := r.worker("--timeout", "20s"), r.worker("--timeout", "20s")
	r.run(0, r.fleet("submit", "in", "-o", "out", "--max-cost", fmt.Sprint(maxCost)))
	r.await("both workers to have requests in flight", gate.holds(2*perWorker))
	r.must(doomed.Process.Kill())
	gate.open()
	u := r.report(4, r.fleet("status", "out", "--wait")).Usage
	if billed := r.model.Tally().Cost(1, 4); billed > u.CostUSD+u.UnansweredCostUSD || u.CostUSD+u.UnansweredCostUSD > maxCost || billed < maxCost*0.8 {
		t.Errorf("the server billed %g, and the fleet %+v", billed, u)
	}
	r.run(0, r.fleet("submit", "in", "-o", "out", "--max-cost", "10", "--wait"))
	if sent := len(r.model.Tally().Requests); sent < files+perWorker || sent > files+2*perWorker {
		t.Errorf("%d requests came in all", sent)
	}
}

func testShutdown(t *testing.T, r fleetRig) {
	r, gate := holdFrom(t, r, 1, describePicture)
	const pages = 12
	r.write("in/scans.pdf", annals(1, pages, 1))
	only := r.worker()
	r.run(0, r.fleet("submit", "in/scans.pdf", "-o", "out"))
	r.await("requests in flight", gate.holds(perWorker))
	r.must(only.Process.Signal(syscall.SIGTERM))
	time.Sleep(time.Second) // so that it is most likely draining; the test holds either way
	gate.open()
	r.must(only.Wait())
	r.worker()
	u, tally := r.report(0, r.fleet("status", "out", "--wait")).Usage, r.model.Tally()
	if len(tally.Requests) != pages || u.Requests != pages || u.Unanswered > 0 || math.Abs(u.CostUSD-tally.Cost(1, 4)) > 1e-9 {
		t.Errorf("%d requests came; the bill is %+v", len(tally.Requests), u)
	}
}

func testCancel(t *testing.T, r fleetRig) {
	r, gate := holdFrom(t, r, 1, describePicture)
	r.write("in/text.pdf", annals(1, 2, 0))
	r.write("in/scans.pdf", annals(2, 40, 1))
	says := func(code int, cmd *exec.Cmd, part string) {
		t.Helper()
		if said := r.run(code, cmd); !strings.Contains(said, part) {
			t.Errorf("%q says %s", cmd.Args[1:], said)
		}
	}
	says(2, r.fleet("status", "out"), "no job for that output")
	says(0, r.fleet("submit", "in", "-o", "out"), "started")
	says(0, r.fleet("submit", "in", "-o", "out/"), "running already")
	says(2, r.fleet("submit", "in", "-o", "out", "--format", "json"), "other flags")
	says(0, r.fleet("status", "out"), "running: no worker answers")
	r.worker()
	r.await("the text to be done", func() bool { return strings.Contains(r.run(0, r.fleet("status", "out")), "1 of 2 documents done") })
	r.await("requests in flight", gate.holds(perWorker))
	says(0, r.fleet("cancel", "out"), "is ending")
	says(130, r.fleet("status", "out", "--wait"), "2 documents (1 ok, 1 stopped)")
	says(0, r.fleet("cancel", "out"), "ended already")
	gate.open()
	says(0, r.fleet("submit", "in", "-o", "out", "--wait"), "1 document unchanged")

	says(2, r.fleet("submit", "in", "-o", "other", "--wait", "--format", "odt"), `there is no format "odt"`)
	says(1, r.fleet("submit", t.TempDir(), "-o", "other", "--wait"), "there is no PDF or image")
}
