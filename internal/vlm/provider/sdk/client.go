// Package sdk speaks to Gemini, Vertex AI, Anthropic and OpenAI-compatible servers
// through their SDKs. A call is one attempt: nothing here retries, limits or caches.
//
// Start with [New]. A failure is an [*Error] or a [*vlm.StopError].
package sdk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"vlmocr/vlm"
)

// Options says whom a client talks to, and how.
type Options struct {
	Provider, BaseURL, APIKey string
	Model                     string
	Sampling                  vlm.Sampling
	// Flex asks for the slow tier that costs half.
	Flex      bool
	Transport http.RoundTripper
	// Cloud is for Vertex AI.
	Cloud Cloud
	// Retired is the day on which the provider stopped serving the model, if it has.
	Retired string
}

// Client is one model at one endpoint. It implements [vlm.Client].
type Client struct {
	options Options
	address Address
	secrets *secrets
	api     api
}

// api is what differs between the wire formats.
type api interface {
	// generate calls the SDK, with x.placeholders standing for the images.
	generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error)
	batchAPI
}

// New returns a client. It sends nothing.
func New(o Options) (*Client, error) {
	address, err := ParseAddress(o.BaseURL)
	if err != nil {
		return nil, err
	}
	c := &Client{options: o, address: address, secrets: newSecrets(o.APIKey, address)}
	switch o.Provider {
	case Gemini:
		c.api = newGemini(o, address)
	case Vertex:
		c.api, err = newVertex(o, address, c.secrets)
	case Anthropic:
		c.api = newAnthropic(o, address)
	default:
		c.api = newOpenAI(o, address)
	}
	return c, err
}

// Address is where the requests go.
func (c *Client) Address() Address { return c.address }

// Generate sends the request once. A reply that comes with an error holds only
// the usage that was billed in spite of it.
func (c *Client) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	x, err := newExchange(ctx, req.Images)
	if err != nil {
		return vlm.Reply{}, err
	}
	x.limit = replyLimit(req.MaxOutputTokens)
	reply, err := c.api.generate(x.context(ctx), req, x)
	if x.tooLarge {
		// The model ignores its output limit. This is retried once, as a cut-off answer is.
		return vlm.Reply{Finish: vlm.FinishOther, Detail: fmt.Sprintf("its reply is larger than %d MB", x.limit>>20)}, nil
	}
	return c.outcome(x, reply, err)
}

// replyLimit is the size in bytes beyond which a reply is not read.
func replyLimit(maxOutputTokens int) int64 {
	// The longest tokens are runs of spaces or dashes. The floor leaves room for metadata.
	const maxTokenBytes = 128
	return max(minReplyLimit, maxTokenBytes*int64(maxOutputTokens))
}

// PlausibleCounts reports whether token counts can be true. A negative one would
// credit the ledger, and a huge one would overflow it.
func PlausibleCounts[T int | int32 | int64](counts ...T) bool {
	const maxCount = 100_000_000
	return !slices.ContainsFunc(counts, func(n T) bool { return n < 0 || n > maxCount })
}

var errNoAnswer = errors.New("the reply holds no answer")

// outcome classifies a call by its raw HTTP response. The SDKs' own errors lose the
// headers, the status or the body, and an error inside HTTP 200 altogether.
func (c *Client) outcome(x *exchange, reply vlm.Reply, err error) (vlm.Reply, error) {
	if !x.answered() {
		return vlm.Reply{}, c.noResponse(x, err)
	}
	billed := vlm.Reply{Usage: reply.Usage, HalfPrice: reply.HalfPrice}
	if f, failed := parseServerError(x.status, x.header, x.body); failed {
		if f.blocked() {
			billed.Finish, billed.Detail = vlm.FinishBlocked, "content_filter"
			return billed, nil
		}
		return billed, c.classify(f)
	}
	if err != nil {
		return billed, &Error{
			Kind: Transient, MaybeBilled: true,
			Message: fmt.Sprintf("%s sent a reply that holds no answer", c.address.Host),
		}
	}
	reply.Text = c.secrets.scrubAnswer(reply.Text)
	reply.Detail = c.secrets.scrub(reply.Detail)
	return reply, nil
}
