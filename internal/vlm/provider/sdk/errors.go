package sdk

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"vlmocr/vlm"
)

// Kind says what to do about an [Error].
type Kind int

// The kinds of error.
const (
	// Transient may succeed on a retry.
	Transient Kind = iota
	// RateLimited is the server asking for less.
	RateLimited
	// Unreachable says that no connection was made.
	Unreachable
	// Rejected will fail in the same way every time.
	Rejected
)

// Error is the failure of one attempt. Its message holds no secret.
type Error struct {
	Kind    Kind
	Message string
	// Delay is how long the server asked us to wait, or zero.
	Delay time.Duration
	// MaybeBilled says that the model may have done the work all the same.
	MaybeBilled bool
}

func (e *Error) Error() string { return e.Message }

// IsKind reports whether err is an [*Error] of that kind.
func IsKind(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

const (
	// maxDelay: a server that asks for longer means a quota, not a rate limit.
	maxDelay = 5 * time.Minute
	// statusOriginTimeout is Cloudflare's 504.
	statusOriginTimeout = 524
)

var (
	dailyQuota = regexp.MustCompile(`(?i)per.?day|daily|\blimit: 0\b`)
	badKey     = regexp.MustCompile(`(?i)api.key.(not valid|invalid|expired)|invalid.api.key`)
	noModel    = regexp.MustCompile(`(?i)model_not_found|not a valid model|unexpected model name format`)
	noVision   = regexp.MustCompile(`(?i)image input is not supported|not a multimodal model|(not|that) support image input|` +
		`image_url is only supported|image input modality is not enabled`)
	badSetting = regexp.MustCompile(`(?i)^(unsupported_(parameter|value)|unknown_parameter)$|unrecognized request argument|` +
		`(thinking|media.?resolution|service.?tier).*(not supported|not enabled|invalid)|invalid.*(thinking|service.?tier)|` +
		`extra inputs are not permitted|is deprecated for this model|not support (the )?effort`)
	// Gemini has sent this as 402 and as 429, and Anthropic sends it as 400.
	noCredit = regexp.MustCompile(`(?i)credits are depleted|credit balance is too low|reached your specified.*usage limits`)
	// llama.cpp's words, which Ollama passes on.
	contextTooSmall = regexp.MustCompile(`(?i)exceeds the available context`)
)

// BlamesServerSetup reports whether a stored rejection is one that changing the
// server's settings fixes. Release 0.1 cached those as the request's own failure.
func BlamesServerSetup(rejection string) bool {
	return contextTooSmall.MatchString(rejection) || noCredit.MatchString(rejection)
}

// classify turns a serverError into an [*Error], or a [*vlm.StopError] when no other
// request could succeed.
func (c *Client) classify(f serverError) error {
	if stop := c.stopFor(f); stop != nil {
		return stop
	}
	host, message := c.address.Host, c.secrets.quote(f.text())
	e := &Error{Delay: min(f.delay, maxDelay), Message: fmt.Sprintf("%s answered %d: %s", host, f.status, message)}
	switch {
	case f.status == http.StatusTooManyRequests, f.status == http.StatusPaymentRequired:
		e.Kind = RateLimited
	case f.status == http.StatusGatewayTimeout, f.status == statusOriginTimeout:
		e.MaybeBilled = true
	case f.status == http.StatusRequestTimeout, f.status == http.StatusConflict, f.status == http.StatusTooEarly:
	case f.status >= http.StatusBadRequest && f.status < http.StatusInternalServerError:
		e.Kind = Rejected
	case f.inSuccess:
		e.MaybeBilled, e.Message = true, fmt.Sprintf("%s answered with an error: %s", host, message)
	}
	return e
}

func (c *Client) stopFor(f serverError) *vlm.StopError {
	host, model, message := c.address.Host, c.options.Model, c.secrets.quote(f.text())
	stop := func(kind vlm.StopKind, format string, args ...any) *vlm.StopError {
		return &vlm.StopError{Kind: kind, Message: fmt.Sprintf(format, args...)}
	}
	limited := f.status == http.StatusTooManyRequests
	switch {
	case f.status == http.StatusUnauthorized, f.matches(badKey):
		// Not quoted, because servers repeat a part of the key.
		switch provider := Lookup(c.options.Provider); {
		case c.options.Cloud.CredentialsFile != "":
			return stop(vlm.StopConfig, "%s refused the credentials; check %s", host, CredentialsVariable)
		case c.options.APIKey == "":
			return stop(vlm.StopConfig, "%s wants a key; set %s", host, provider.KeyNames[0])
		default:
			return stop(vlm.StopConfig, "%s refused the key; check %s", host, provider.KeyList())
		}
	case f.status == http.StatusPaymentRequired && f.delay == 0, f.matches(noCredit),
		f.is("insufficient_quota", "billing_error", "credit_balance_exhausted", "billing_hard_limit_reached", "organization_spend_limit_exceeded",
			"project_spend_limit_exceeded", "organization_usage_limit_exceeded"):
		return stop(vlm.StopQuota, "the account at %s is out of credit or over its spending limit; add credit, then run the same command again", host)
	case limited && f.matches(dailyQuota):
		return stop(vlm.StopQuota, "the daily quota for %s at %s is used up; run the same command again when it resets, or choose another --model", model, host)
	case limited && f.delay > maxDelay:
		return stop(vlm.StopQuota, "%s asks for a pause of %s; run the same command again after it", host, f.delay.Round(time.Second))
	case f.matches(noVision):
		return stop(vlm.StopConfig, "%s at %s takes no images; choose a vision model with --model (llama.cpp needs its --mmproj file)", model, host)
	case f.matches(contextTooSmall) && c.options.Provider == Ollama:
		return stop(vlm.StopConfig, "the context of %s at %s is too small (%s); restart Ollama with OLLAMA_CONTEXT_LENGTH=16384, or lower --dpi", model, host, message)
	case f.matches(contextTooSmall):
		return stop(vlm.StopConfig, "the context of %s at %s is too small (%s); raise it (llama.cpp's --ctx-size, Ollama's OLLAMA_CONTEXT_LENGTH), or lower --dpi", model, host, message)
	case f.status == http.StatusNotFound && c.options.Retired != "":
		return stop(vlm.StopConfig, "%s retired %s on %s; choose another --model", host, model, c.options.Retired)
	case f.status == http.StatusNotFound && c.options.Provider == Vertex:
		return stop(vlm.StopConfig, "%s has no model %s (%s); check --model, %s and %s", host, model, message, ProjectVariable, LocationVariable)
	case f.status == http.StatusNotFound, f.status == http.StatusMethodNotAllowed, f.matches(noModel):
		return stop(vlm.StopConfig, "%s has no model %s (%s); check --model and --base-url", host, model, message)
	case f.status == http.StatusForbidden, f.status == http.StatusProxyAuthRequired, f.is("failed_precondition"):
		return stop(vlm.StopConfig, "%s denies access (%s); check the key's permissions and the account's billing", host, message)
	case f.status == http.StatusBadRequest && f.matches(badSetting):
		return stop(vlm.StopConfig, "%s refuses a setting (%s); change the model's profile or the flag that sets it", model, message)
	case f.status >= http.StatusMultipleChoices && f.status < http.StatusBadRequest:
		return stop(vlm.StopConfig, "%s redirects elsewhere; give the final address as --base-url", host)
	}
	return nil
}

// noResponse explains a call that ended with no HTTP response.
func (c *Client) noResponse(x *exchange, err error) error {
	if noToken, ok := errors.AsType[tokenError](err); ok {
		return noToken.error
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // The outer one repeats the URL.
	}
	host, cause := c.address.Host, c.secrets.quote(fmt.Sprint(err))
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case !x.started:
		return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
			"cannot make a request for %s (%s); check --model and its profile", c.options.Model, cause)}
	case untrusted:
		return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
			"cannot trust %s (%s); check --base-url, or name its certificate in SSL_CERT_FILE", host, cause)}
	case !x.sent.Load():
		return &Error{Kind: Unreachable, Message: fmt.Sprintf("cannot reach %s (%s); check the network and --base-url", host, cause)}
	}
	return &Error{MaybeBilled: true, Message: fmt.Sprintf("no reply from %s: %s", host, cause)}
}
