package benchmarks

import (
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/pipeline"
)

// build compiles the command as for a release.
func build(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "vlmocr")
	if out, err := exec.Command("go", "build", "-o", binary, "vlmocr/cmd/vlmocr").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func run(b *testing.B, binary string, args ...string) {
	cmd := exec.Command(binary, append(args, "--config", os.DevNull)...)
	cmd.Env = []string{"GEMINI_API_KEY=key", "OPENAI_API_KEY=key"}
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
}

// BenchmarkOnePage measures the whole process, from start to exit.
func BenchmarkOnePage(b *testing.B) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 90, pdftest.Sentences(0, 40)...)
	binary, path := build(b), pdf.File(b)
	for b.Loop() {
		run(b, binary, "convert", path, "--offline")
	}
}

const linesPerScan = 40

// BenchmarkScans converts distinct grayscale Letter scans at 200 DPI through a loopback
// server. The x-waits metric is the elapsed time divided by the time that the server's delays
// alone would take.
func BenchmarkScans(b *testing.B) {
	binary := build(b)
	// An answer that is much shorter than the page would be refused.
	answer := strings.Join(pdftest.Sentences(0, linesPerScan), "\n")
	for _, load := range []struct {
		pages, concurrency int
		delay              time.Duration
	}{{64, 16, 500 * time.Millisecond}, {500, 64, 2 * time.Second}} {
		for _, paper := range []string{"clean", "noisy"} {
			b.Run(fmt.Sprintf("%d-%s", load.pages, paper), func(b *testing.B) {
				path := scannedPDF(b, load.pages, paper == "noisy")
				waits := load.delay * time.Duration((load.pages+load.concurrency-1)/load.concurrency)
				for _, provider := range []string{"gemini", "openai"} {
					b.Run(provider, func(b *testing.B) {
						server := vlmtest.New(vlmtest.Options{Delay: load.delay, Text: answer})
						defer server.Close()
						report := filepath.Join(b.TempDir(), "report.json")
						for b.Loop() {
							run(b, binary, "benchmark", path, "--output", report, "--cache-dir", b.TempDir(),
								"--provider", provider, "--base-url", server.BaseURL(provider), "--concurrency", strconv.Itoa(load.concurrency))
						}
						b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/waits.Seconds(), "x-waits")
						b.ReportMetric(peakMegabytes(b, report, load.pages), "MB")
					})
				}
			})
		}
	}
}

// scannedPDF writes a PDF of scans and returns its path. They are lossless or, if noisy, JPEGs
// with the grain of real paper.
func scannedPDF(b *testing.B, pages int, noisy bool) string {
	pdf := pdftest.New()
	for page := range pages {
		scan := pdftest.Scan(200, pdftest.Sentences(page, linesPerScan)...)
		if noisy {
			pdf.Page().JPEG(addNoise(scan), 0, 0, pdftest.Width, pdftest.Height)
		} else {
			pdf.Page().Image(scan, 0, 0, pdftest.Width, pdftest.Height)
		}
	}
	return pdf.File(b)
}

func addNoise(scan *image.Gray) *image.Gray {
	random := rand.NewPCG(1, 2)
	for i, gray := range scan.Pix {
		scan.Pix[i] = 16 + gray - gray/8 + byte(random.Uint64()%16)
	}
	return scan
}

// peakMegabytes returns the peak memory of the command plus that of its workers.
func peakMegabytes(b *testing.B, reportPath string, wantRequests int) float64 {
	var report struct {
		pipeline.Resources
		Usage pipeline.Usage
	}
	data, _ := os.ReadFile(reportPath)
	if err := json.Unmarshal(data, &report); err != nil || report.Usage.Requests != wantRequests {
		b.Fatalf("%d requests, and %v", report.Usage.Requests, err)
	}
	return float64((report.PeakMemory + report.WorkersPeakMemory) >> 20)
}
