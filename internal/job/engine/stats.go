package engine

import (
	"context"

	"vlmocr/internal/sys/memory"
)

// Usage is the bill so far, or in a dry run its estimate. pipeline.Usage documents the fields.
type Usage struct {
	Requests          int     `json:"requests"`
	Retries           int     `json:"retries"`
	Refused           int     `json:"refused"`
	CacheHits         int     `json:"cache_hits"`
	Remembered        int     `json:"remembered_failures"`
	InputTokens       int     `json:"input_tokens"`
	OutputTokens      int     `json:"output_tokens"`
	ThinkingTokens    int     `json:"thinking_tokens"`
	CostUSD           float64 `json:"cost_usd"`
	PriceKnown        bool    `json:"price_known"`
	Unanswered        int     `json:"unanswered"`
	UnansweredCostUSD float64 `json:"unanswered_cost_usd"`
	WorstCostUSD      float64 `json:"worst_cost_usd,omitempty"`
}

// Usage returns the bill of everything converted so far.
func (e *Engine) Usage() Usage {
	t := e.models.session.Totals()
	return Usage{
		Requests: t.Requests, Retries: t.Retries, Refused: t.Refused, CacheHits: t.CacheHits, Remembered: t.Remembered,
		InputTokens: t.InputTokens, OutputTokens: t.OutputTokens, ThinkingTokens: t.ThinkingTokens,
		CostUSD: t.Cost, PriceKnown: t.PriceKnown, Unanswered: t.Unanswered, UnansweredCostUSD: t.UnansweredCost, WorstCostUSD: t.WorstCost,
	}
}

// ModelName is that of the main model, or empty if there is none.
func (e *Engine) ModelName() string {
	if e.models.main == nil {
		return ""
	}
	return e.models.main.name
}

// Resources is what the conversions so far took of the machine.
type Resources struct {
	DocumentOpens     int   `json:"document_opens"`
	PeakMemory        int64 `json:"peak_memory_bytes"`
	WorkersPeakMemory int64 `json:"workers_peak_memory_bytes"`
}

// Resources asks the workers, so call it before Close.
func (e *Engine) Resources(ctx context.Context) Resources {
	return Resources{e.opener.Opens(), memory.Peak(), e.opener.PeakMemory(ctx)}
}
