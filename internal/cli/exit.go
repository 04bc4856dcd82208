package cli

import (
	"context"
	"errors"
	"fmt"

	"vlmocr/document"
	"vlmocr/vlm"
)

// The exit codes must not change, because scripts depend on them.
const (
	exitOK          = 0
	exitNothing     = 1
	exitUsage       = 2
	exitPartial     = 3
	exitStopped     = 4
	exitInterrupted = 130
	// exitBrokenPipe is what a shell reports for a program that SIGPIPE ended.
	exitBrokenPipe = 141
)

// exitError carries a command's exit code; any other error is a usage error. err is nil if
// everything has already been reported.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// exitFor maps a run's error and its documents' statuses to an exit code.
func exitFor(ctx context.Context, runErr error, report runReport) error {
	var stop *vlm.StopError
	switch {
	case runErr != nil && ctx.Err() != nil:
		return exitError{exitInterrupted, errors.New("interrupted; run the same command again to resume")}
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
