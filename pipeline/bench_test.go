package pipeline_test

import (
	"context"
	"testing"
	"time"

	"vlmocr/document"
	"vlmocr/internal/pdftest"
	"vlmocr/internal/vlmtest"
	"vlmocr/pipeline"
)

// BenchmarkScans takes 64 different grey Letter scans at 200 DPI through a server
// that answers in 500 ms, 16 at a time. The waits alone take 2 s.
func BenchmarkScans(b *testing.B) {
	pdf := pdftest.New()
	for page := range 64 {
		pdf.ScanPage(200, pdftest.Sentences(page, 40)...)
	}
	path := pdf.File(b)
	for _, provider := range []string{"gemini", "openai"} {
		b.Run(provider, func(b *testing.B) {
			server := vlmtest.New(vlmtest.Options{Delay: 500 * time.Millisecond})
			defer server.Close()
			benchmark(b, path, pipeline.Options{Model: pipeline.ModelOptions{
				Provider: provider, BaseURL: server.BaseURL(provider), LookupKey: func(string) string { return "key" }, Concurrency: 16,
			}})
		})
	}
}

// BenchmarkText converts 200 pages of prose, each with a ruled table.
func BenchmarkText(b *testing.B) {
	pdf := pdftest.New()
	for page := range 200 {
		pdf.Page().Lines(72, 90, pdftest.Sentences(page, 40)...).
			Grid(600, []float64{72, 200, 330, 460}, []string{"Kind", "Calls", "Tonnes"}, []string{"Ferry", "1,204", "88,150"}, []string{"Freight", "316", "402,700"})
	}
	benchmark(b, pdf.File(b), pipeline.Options{})
}

// benchmark includes the start of the workers, as a run of the command does.
func benchmark(b *testing.B, path string, opts pipeline.Options) {
	pages := 0
	for b.Loop() {
		p, err := pipeline.New(opts)
		if err != nil {
			b.Fatal(err)
		}
		doc, err := p.Convert(context.Background(), path)
		if err != nil || doc.Status() != document.StatusOK {
			b.Fatalf("not converted in full: %v", err)
		}
		pages += len(doc.Pages)
		p.Close()
	}
	b.ReportMetric(float64(pages)/b.Elapsed().Seconds(), "pages/s")
}
