package cli

import (
	"context"
	"errors"
	"fmt"

	"vlmocr/document"
	"vlmocr/vlm"
)

// The exit codes are a promise to scripts.
const (
	exitOK          = 0
	exitNothing     = 1
	exitUsage       = 2
	exitPartial     = 3
	exitStopped     = 4
	exitInterrupted = 130
)

// exitError gives a command's exit code; any other error is one of usage. Its err
// is nil when all has been said already.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// exitFor maps how a run ended, and how its documents came out, to the exit code.
func exitFor(ctx context.Context, runErr error, report runReport) error {
	var stop *vlm.StopError
	switch {
	case runErr != nil && ctx.Err() != nil:
		return exitError{exitInterrupted, errors.New("interrupted; the same command carries on")}
	case errors.As(runErr, &stop) && stop.Kind == vlm.StopConfig:
		return exitError{exitUsage, stop}
	case stop != nil:
		return exitError{exitStopped, stop}
	case report.Totals.Documents[document.StatusOK]+report.Totals.Documents[document.StatusDegraded] == 0:
		return exitError{exitNothing, runErr}
	case report.Totals.Documents[document.StatusOK] < report.found || runErr != nil:
		return exitError{exitPartial, runErr}
	}
	return nil
}
