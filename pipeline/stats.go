package pipeline

import (
	"context"
)

// Usage is the bill so far, or in a dry run its estimate.
type Usage struct {
	// Requests counts every attempt, Retries among them.
	Requests int `json:"requests"`
	Retries  int `json:"retries"`
	// Refused counts the answers that were paid for and could not be used.
	Refused   int `json:"refused"`
	CacheHits int `json:"cache_hits"`
	// Remembered counts the failures of an earlier run that were not sent again.
	Remembered  int `json:"remembered_failures"`
	InputTokens int `json:"input_tokens"`
	// OutputTokens includes ThinkingTokens.
	OutputTokens   int `json:"output_tokens"`
	ThinkingTokens int `json:"thinking_tokens"`
	// CostUSD leaves out any model without a price; PriceKnown is then false.
	CostUSD    float64 `json:"cost_usd"`
	PriceKnown bool    `json:"price_known"`
	// Unanswered attempts got no reply, and may have been billed. Their worst case
	// counts against the cap, and is no part of CostUSD.
	Unanswered        int     `json:"unanswered"`
	UnansweredCostUSD float64 `json:"unanswered_cost_usd"`
	// WorstCostUSD is set by a dry run: the cost if every answer reached its limit.
	WorstCostUSD float64 `json:"worst_cost_usd,omitempty"`
}

// Usage returns the bill of everything converted so far.
func (p *Pipeline) Usage() Usage { return Usage(p.engine.Usage()) }

// ModelName is that of the main model, or empty if there is none.
func (p *Pipeline) ModelName() string { return p.engine.ModelName() }

// Resources is what the conversions so far took of the machine.
type Resources struct {
	// DocumentOpens counts a document once for each worker that opened it.
	DocumentOpens int `json:"document_opens"`
	// PeakMemory is this process's, and WorkersPeakMemory the sum of the running
	// workers', in bytes.
	PeakMemory        int64 `json:"peak_memory_bytes"`
	WorkersPeakMemory int64 `json:"workers_peak_memory_bytes"`
}

// Resources asks the workers, so call it before Close.
func (p *Pipeline) Resources(ctx context.Context) Resources {
	return Resources(p.engine.Resources(ctx))
}
