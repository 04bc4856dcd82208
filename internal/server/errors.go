package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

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
	// retryAfter is zero if waiting won't help.
	retryAfter time.Duration
}

func (r apiError) Error() string { return r.message }

func errorf(status int, format string, args ...any) error {
	return apiError{status: status, message: fmt.Sprintf(format, args...)}
}

var errShuttingDown = apiError{http.StatusServiceUnavailable, "the server is shutting down; send the document again", retrySoon}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// apiErrorOf hides the message of any other error, which may name local files. The log has it.
func apiErrorOf(ctx context.Context, err error) apiError {
	if refused, ok := errors.AsType[apiError](err); ok {
		return refused
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return apiError{status: statusClientClosed, message: "the client hung up"}
	}
	return apiError{status: http.StatusInternalServerError, message: "the server failed; its log has the cause"}
}

// explainStop replaces the remedy of a stop, which is written for a command line.
func (s *Server) explainStop(err error) error {
	stop, ok := errors.AsType[*vlm.StopError](err)
	if !ok {
		return err
	}
	cause := stop.Message
	if i := strings.LastIndex(cause, "; "); i >= 0 {
		cause = cause[:i]
	}
	switch pause := s.opts.Pipeline.Model.StopFor; stop.Kind {
	case vlm.StopBudget:
		return errorf(http.StatusServiceUnavailable, "%s; start the server again, or with a higher --max-cost", cause)
	case vlm.StopQuota:
		return apiError{http.StatusServiceUnavailable, cause + "; try again later", pause}
	default:
		return apiError{http.StatusServiceUnavailable, "the server's model is not set up right: " + stop.Message, pause}
	}
}

func (s *Server) writeError(w http.ResponseWriter, r *http.Request, refused apiError) {
	body, _ := json.Marshal(map[string]string{"error": refused.message}) // strings always marshal
	body = append(body, '\n')
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Connection", "close") // or net/http waits for the rest of the upload first
	if refused.retryAfter > 0 {
		header.Set("Retry-After", fmt.Sprint(math.Ceil(refused.retryAfter.Seconds())))
	}
	if refused.status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(refused.status)
	if s.minRate.write(w, body) == nil {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
