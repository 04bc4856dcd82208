package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/problem"
	"vlmocr/vlm"
)

const (
	// statusClientClosed is nginx's code for a client that has disconnected. Only logs and metrics show it.
	statusClientClosed = 499
	// retrySoon is the shortest wait that the header can state.
	retrySoon = time.Second
	// lingerTimeout lets a rejected upload finish. Closing with unread data resets the
	// connection, and the client may lose the response.
	lingerTimeout = 5 * time.Second
)

// apiError is an error whose message is sent to the client.
type apiError struct {
	status  int
	message string
	// code is set for the errors that a program may want to tell apart from others of their status.
	code string
	// retryAfter is zero if waiting won't help.
	retryAfter time.Duration
}

func (e apiError) Error() string { return e.message }

// errorBody is an error as JSON.
type errorBody struct {
	Error string `json:"error,omitempty"`
	Code  string `json:"code,omitempty"`
}

func (e apiError) body() errorBody { return errorBody{e.message, e.code} }

func errorf(status int, format string, args ...any) error {
	return apiError{status: status, message: fmt.Sprintf(format, args...)}
}

var errShuttingDown = apiError{status: http.StatusServiceUnavailable, message: "the server is shutting down; send the document again", retryAfter: retrySoon}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// apiErrorOf hides the message of any other error, which may name local files. The log has it.
func apiErrorOf(ctx context.Context, err error) apiError {
	if known, ok := errors.AsType[apiError](err); ok {
		return known
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return apiError{status: statusClientClosed, message: "the client hung up"}
	}
	return apiError{status: http.StatusInternalServerError, message: "the server failed; its log has the cause"}
}

var errorCodes = map[problem.Kind]string{
	problem.Locked: "locked", problem.WrongPassword: "wrong_password",
	problem.Unsupported: "unsupported", problem.Damaged: "damaged", problem.Limit: "limit",
}

// explainDocument is for a document that could not be opened.
func explainDocument(err error) error {
	kind, _ := errors.AsType[problem.Kind](err)
	return apiError{status: http.StatusUnprocessableEntity, message: problem.ForClient(err.Error()), code: errorCodes[kind]}
}

// explainFailure is for a document of which no page was read.
func explainFailure(summary engine.Summary) error {
	status := http.StatusUnprocessableEntity
	for route := range summary.Routes {
		if route.Reader == engine.ByVLM {
			status = http.StatusBadGateway
		}
	}
	first := summary.Troubles[slices.IndexFunc(summary.Troubles, func(t engine.Trouble) bool { return t.Status == document.StatusFailed })]
	return errorf(status, "no page could be read; page %d: %s", first.Pages[0], first.Message)
}

// explainStop is for a model that takes no more requests. The log gets the original
// message too, as its remedy is for the operator.
func (s *Server) explainStop(err error) error {
	stop, ok := errors.AsType[*vlm.StopError](err)
	if !ok {
		return err
	}
	cause := stop.Message
	if i := strings.LastIndex(cause, "; "); i >= 0 {
		cause = cause[:i]
	}
	explained := apiError{status: http.StatusServiceUnavailable, retryAfter: s.opts.Pipeline.Model.StopFor}
	switch stop.Kind {
	case vlm.StopBudget:
		explained.message, explained.retryAfter = cause+"; ask the server's operator to restart it, or to raise the cap", 0
	case vlm.StopQuota:
		explained.message = cause + "; try again later"
	default:
		explained.message = "the server's model is not set up right: " + cause + "; tell the server's operator"
	}
	explained.message = problem.ForClient(explained.message)
	return fmt.Errorf("%w (%s)", explained, strings.TrimPrefix(stop.Message, cause+"; "))
}

func (s *Server) sendError(w http.ResponseWriter, r *http.Request, e apiError) {
	header := w.Header()
	header.Set("Connection", "close") // or net/http waits for the rest of the upload first
	if e.retryAfter > 0 {
		header.Set("Retry-After", fmt.Sprint(math.Ceil(e.retryAfter.Seconds())))
	}
	if e.status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	if s.sendJSON(w, e.status, e.body()) {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
