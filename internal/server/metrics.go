package server

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
)

// metrics has no label that a client can choose, so the number of series is bounded.
type metrics struct {
	handler         http.Handler
	requests, pages *prometheus.CounterVec
	seconds         prometheus.Histogram
}

// conversionBuckets run from a page of text to a scanned book.
var conversionBuckets = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newPipelineCollector(s.engine))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "vlmocr_documents_held", Help: "Documents between upload and answer, which --queue bounds."},
		func() float64 { return float64(len(s.queue)) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "vlmocr_jobs", Help: "Jobs that are running or kept, which --job-limit bounds."},
		func() float64 { return float64(s.jobs.count()) })
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "vlmocr_http_requests_total", Help: "HTTP requests; code 499 is a hang-up."}, []string{"route", "code"}),
		pages:    add.NewCounterVec(prometheus.CounterOpts{Name: "vlmocr_pages_total", Help: "Pages of finished documents, by their costliest source."}, []string{"status", "source"}),
		seconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "vlmocr_conversion_seconds", Help: "Time from the end of an upload until its answer is ready.", Buckets: conversionBuckets,
		}),
	}
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	m.handler.ServeHTTP(w, r)
	return nil
}

func (m *metrics) countPages(doc *document.Document) {
	for _, page := range doc.Pages {
		m.pages.WithLabelValues(string(page.Status), sourceOf(page)).Inc()
	}
}

func sourceOf(page *document.Page) string {
	for _, source := range []document.Source{document.SourceVLM, document.SourceOCR, document.SourceText} {
		if slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Source == source }) {
			return string(source)
		}
	}
	return "none"
}

// pipelineCollector reads the engine's own counters, so that the two can't disagree.
type pipelineCollector struct {
	engine                                                         *engine.Engine
	stages, requests, retries, tokens, cost, unanswered, cacheHits *prometheus.Desc
}

func newPipelineCollector(p *engine.Engine) pipelineCollector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return pipelineCollector{
		engine:     p,
		stages:     describe("vlmocr_stage_seconds", "A stage's work on a page, without its waits. Quantiles are of the process's life.", "stage"),
		requests:   describe("vlmocr_model_requests_total", "Attempts sent to a model, retries included."),
		retries:    describe("vlmocr_model_retries_total", "Attempts that repeated an earlier one."),
		tokens:     describe("vlmocr_model_tokens_total", "Tokens billed.", "direction"),
		cost:       describe("vlmocr_model_cost_usd_total", "The bill, for models whose price is known."),
		unanswered: describe("vlmocr_model_unanswered_cost_usd_total", "The worst case of attempts that got no reply. It counts against --max-cost too."),
		cacheHits:  describe("vlmocr_cache_hits_total", "Answers that cost nothing."),
	}
}

func (c pipelineCollector) Describe(out chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(c, out)
}

func (c pipelineCollector) Collect(out chan<- prometheus.Metric) {
	const msPerSecond = 1000
	for _, stage := range c.engine.Recorder().Report().Stages {
		quantiles := map[float64]float64{0.5: stage.P50MS / msPerSecond, 0.95: stage.P95MS / msPerSecond}
		out <- prometheus.MustNewConstSummary(c.stages, uint64(stage.Calls), stage.TotalMS/msPerSecond, quantiles, stage.Name)
	}
	count := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
	}
	u := c.engine.Usage()
	count(c.requests, float64(u.Requests))
	count(c.retries, float64(u.Retries))
	count(c.tokens, float64(u.InputTokens), "input")
	count(c.tokens, float64(u.OutputTokens), "output")
	count(c.cost, u.CostUSD)
	count(c.unanswered, u.UnansweredCostUSD)
	count(c.cacheHits, float64(u.CacheHits))
}
