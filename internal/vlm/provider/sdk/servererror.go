package sdk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// serverError is what a server said went wrong, in any wire format.
type serverError struct {
	status  int
	message string
	// labels are the codes, types, reasons and quota ids, in lower case.
	labels []string
	// delay is how long the server asked us to wait.
	delay time.Duration
	// inSuccess says that the error came inside HTTP 200.
	inSuccess bool
}

// errorObject is the union of Google's, OpenAI's and Anthropic's error objects.
type errorObject struct {
	Code    any
	Type    string
	Status  any
	Message any
	Details []struct {
		Reason     string
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
}

// parseServerError reports whether a response is a failure, and which.
func parseServerError(status int, header http.Header, body []byte) (f serverError, failed bool) {
	var envelope struct {
		Error   json.RawMessage
		Choices []struct{ Error json.RawMessage }
	}
	_ = json.Unmarshal(body, &envelope) // A gateway answers in HTML.
	object := envelope.Error
	if !present(object) && len(envelope.Choices) > 0 {
		object = envelope.Choices[0].Error
	}
	f = serverError{status: status, inSuccess: status < http.StatusMultipleChoices, delay: retryAfter(header)}
	switch {
	case present(object):
		f.read(object)
	case f.inSuccess:
		return serverError{}, false
	case json.Valid(body):
		f.read(body) // vLLM has no envelope.
	case !bytes.Contains(body, []byte("<")):
		f.message = string(body)
	}
	return f, true
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func (f *serverError) read(object []byte) {
	if json.Unmarshal(object, &f.message) == nil {
		return // Ollama's errors are bare strings.
	}
	var e errorObject
	_ = json.Unmarshal(object, &e) // Whatever fits is of use.
	f.message, _ = e.Message.(string)
	f.label(e.Code, e.Type, e.Status)
	if code, _ := e.Code.(float64); f.inSuccess && code >= http.StatusBadRequest {
		f.status = int(code)
	}
	for _, detail := range e.Details {
		f.label(detail.Reason)
		for _, violation := range detail.Violations {
			f.label(violation.QuotaID)
		}
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			f.delay = max(f.delay, delay)
		}
	}
}

func (f *serverError) label(values ...any) {
	for _, value := range values {
		if s, _ := value.(string); s != "" {
			f.labels = append(f.labels, strings.ToLower(s))
		}
	}
}

func (f serverError) is(labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(f.labels, label) })
}

func (f serverError) matches(pattern *regexp.Regexp) bool {
	return pattern.MatchString(f.message) || slices.ContainsFunc(f.labels, pattern.MatchString)
}

var flagged = regexp.MustCompile(`(?i)requires moderation|input was flagged|blocked by content filtering`)

// blocked says that a content filter refused the prompt or the answer, which is an answer of sorts.
func (f serverError) blocked() bool {
	return f.is("content_filter", "content_policy_violation") || f.matches(flagged)
}

func (f serverError) text() string {
	return cmp.Or(strings.TrimSpace(f.message), http.StatusText(f.status), "no reason given")
}

func retryAfter(header http.Header) time.Duration {
	if delay, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(0, delay)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		const year = 365 * 24 * time.Hour // Keeps a wild number from overflowing.
		return time.Duration(min(seconds, year.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}
