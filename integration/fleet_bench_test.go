//go:build integration

package integration

import (
	"flag"
	"fmt"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"vlmocr/internal/testutil/vlmtest"
)

var fleetPages = flag.Int("fleet-pages", 2000, "how many pages each case of BenchmarkFleet converts")

func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// BenchmarkFleet measures the fleet's overhead compared with convert. Run it with -benchtime 1x.
func BenchmarkFleet(b *testing.B) {
	for _, c := range []struct {
		name             string
		pages, scanEvery int
		inBucket         bool
	}{
		{"text", 1, 0, false}, {"text-in-a-bucket", 1, 0, true}, {"long-text", 500, 0, false}, {"scans", 10, 1, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			h := newFleetHarness(b).forTest(b, vlmtest.Options{})
			files := *fleetPages / c.pages
			for n := range files {
				h.write(fmt.Sprintf("in/%d/%d.pdf", n%100, n), fleetPDF(n, c.pages, c.scanEvery))
			}
			in, out := "in", "out"
			if c.inBucket {
				bucketURL, bucket := h.startBucket()
				h.upload(bucket, "in")
				in, out = bucketURL("/in"), bucketURL("/out")
			}
			pages := float64(files * c.pages)
			perPage := func(d time.Duration, unit string) { b.ReportMetric(d.Seconds()*1000/pages, unit+"-ms/page") }
			local, start := h.convert("in", "-o", "local", "--dpi", "72", "--concurrency", "64"), time.Now()
			h.run(0, local)
			perPage(time.Since(start), "convert-wall")
			perPage(cpuTime(local), "convert-cpu")

			workers := []*exec.Cmd{h.worker("--concurrency", "32"), h.worker("--concurrency", "32")}
			start = time.Now()
			h.run(0, h.fleet("submit", in, "-o", out, "--dpi", "72", "--wait"))
			perPage(time.Since(start), "fleet-wall")
			var cpu time.Duration
			for _, w := range workers {
				h.must(w.Process.Signal(syscall.SIGTERM))
				h.must(w.Wait())
				cpu += cpuTime(w)
			}
			perPage(cpu, "workers-cpu")
			events, size := 0, 0
			for name, s := range h.histories() {
				b.Logf("%s: %+v", name, s)
				events, size = events+s.events, size+s.bytes
			}
			b.ReportMetric(float64(events)/pages, "events/page")
			b.ReportMetric(float64(size)/pages, "history-B/page")
			_, _ = h.server.Process.Kill(), h.server.Wait()
			perPage(cpuTime(h.server), "temporal-cpu")
			b.ReportMetric(0, "ns/op")
		})
	}
}
