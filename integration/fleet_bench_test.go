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

func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// BenchmarkFleet gives what the fleet adds to convert. Run it with -benchtime 1x.
func BenchmarkFleet(b *testing.B) {
	for _, c := range []struct {
		name             string
		pages, scanEvery int
		inBucket         bool
	}{
		{"text", 1, 0, false}, {"text-in-a-bucket", 1, 0, true}, {"long-text", 500, 0, false}, {"scans", 10, 1, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newFleetRig(b).with(b, vlmtest.Options{})
			files := *fleetPages / c.pages
			for n := range files {
				r.write(fmt.Sprintf("in/%d/%d.pdf", n%100, n), annals(n, c.pages, c.scanEvery))
			}
			in, out := "in", "out"
			if c.inBucket {
				at, bucket := r.startBucket()
				r.upload(bucket, "in")
				in, out = at("/in"), at("/out")
			}
			pages := float64(files * c.pages)
			perPage := func(d time.Duration, unit string) { b.ReportMetric(d.Seconds()*1000/pages, unit+"-ms/page") }
			local, start := r.convert("in", "-o", "local", "--dpi", "72", "--concurrency", "64"), time.Now()
			r.run(0, local)
			perPage(time.Since(start), "convert-wall")
			perPage(cpuOf(local), "convert-cpu")

			workers := []*exec.Cmd{r.worker("--concurrency", "32"), r.worker("--concurrency", "32")}
			start = time.Now()
			r.run(0, r.fleet("submit", in, "-o", out, "--dpi", "72", "--wait"))
			perPage(time.Since(start), "fleet-wall")
			var cpu time.Duration
			for _, w := range workers {
				r.must(w.Process.Signal(syscall.SIGTERM))
				r.must(w.Wait())
				cpu += cpuOf(w)
			}
			perPage(cpu, "workers-cpu")
			events, size := 0, 0
			for name, s := range r.histories() {
				b.Logf("%s: %+v", name, s)
				events, size = events+s.events, size+s.bytes
			}
			b.ReportMetric(float64(events)/pages, "events/page")
			b.ReportMetric(float64(size)/pages, "history-B/page")
			_, _ = r.server.Process.Kill(), r.server.Wait()
			perPage(cpuOf(r.server), "temporal-cpu")
			b.ReportMetric(0, "ns/op")
		})
	}
}
