// Package vlm is the interface between the pipeline and a vision language model.
//
// Start with [Client]: implement it to add a provider. Caching, retries, the
// budget and the rate limit are decorators that the pipeline puts around it.
package vlm

import "context"

// Client answers requests. It is safe to call concurrently.
//
// A request that fails is retried, unless the error is a [*PermanentError], or a
// [*StopError], which ends the run. A reply that was cut off or blocked is not an
// error: its Finish says so.
type Client interface {
	Generate(ctx context.Context, req Request) (Reply, error)
}

// Request is images and a prompt.
type Request struct {
	// System holds the system prompt, and may be empty.
	System string
	Prompt string
	Images []Image
	// MaxOutputTokens bounds the reply, thinking included.
	MaxOutputTokens int
	// Check, if set, refuses a complete reply by returning an error. A refused
	// reply is paid for but never used. A [*StopError] ends the run too.
	// Providers ignore it.
	Check func(Reply) error
	// Earlier, if set, is this request as an earlier release made it. It is never
	// sent, but a cached answer to it serves. Providers ignore it.
	Earlier *Request
}

// Image is a picture that is only rendered when a request is really sent.
type Image struct {
	// ID identifies the pixels in the cache key: the source's hash, the page,
	// the region, the size and the preprocessing. Without one, the request is
	// not cached.
	ID            string
	Width, Height int
	// Load returns PNG or JPEG.
	Load func(ctx context.Context) (data []byte, mimeType string, err error)
}

// Reply is a model's answer.
type Reply struct {
	Text   string
	Finish Finish
	// Detail is the provider's own word for a Finish other than FinishStop.
	Detail string
	Usage  Usage
	// Cached says that nothing was sent or paid for this reply.
	Cached bool
	// HalfPrice says that the reply was billed at the flex or batch rate.
	HalfPrice bool
}

// Finish says why a model stopped.
type Finish string

// The reasons. Only FinishStop is a whole answer.
const (
	FinishStop    Finish = "stop"
	FinishLength  Finish = "length"
	FinishBlocked Finish = "blocked"
	FinishOther   Finish = "other"
)

// Usage counts the tokens that were billed.
type Usage struct {
	InputTokens int
	// OutputTokens includes ThinkingTokens.
	OutputTokens   int
	ThinkingTokens int
	// CacheWriteTokens are the InputTokens that the provider wrote to its prompt cache.
	CacheWriteTokens int `json:",omitempty"`
}
