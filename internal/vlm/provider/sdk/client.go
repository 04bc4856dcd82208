// Package sdk speaks to Gemini and to OpenAI-compatible servers through their
// SDKs. A call is one attempt: nothing here retries, limits or caches.
//
// Start with [New]. A failure is an [*Error] or a [*vlm.StopError].
package sdk

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"vlmocr/vlm"
)

// The providers. All but Gemini speak OpenAI's format.
const (
	Gemini     = "gemini"
	OpenAI     = "openai"
	OpenRouter = "openrouter"
	Ollama     = "ollama"
)

// Options says whom a client talks to, and how.
type Options struct {
	Provider, BaseURL, APIKey string
	Model                     string
	Sampling                  vlm.Sampling
	// Flex asks for the slow tier that costs half.
	Flex      bool
	Transport http.RoundTripper
}

// Client is one model at one endpoint. It implements [vlm.Client].
type Client struct {
	options Options
	address Address
	secrets secrets
	api     api
}

// api is what differs between the two wire formats.
type api interface {
	// generate calls the SDK, with x.placeholders standing for the images.
	generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error)
	batchAPI
}

// New returns a client. It does no I/O.
func New(o Options) (*Client, error) {
	address, err := ParseAddress(o.BaseURL)
	if err != nil {
		return nil, err
	}
	c := &Client{options: o, address: address, secrets: newSecrets(o.APIKey, address)}
	if o.Provider == Gemini {
		c.api = newGemini(o, address)
	} else {
		c.api = newOpenAI(o, address)
	}
	return c, nil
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
	reply, err := c.api.generate(x.context(ctx), req, x)
	return c.outcome(x, reply, err)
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
