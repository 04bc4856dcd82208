package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"vlmocr/internal/sys/platform"
)

// stopSignals leaves out a hang-up under nohup, which asks that it be ignored.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// stopOnBrokenPipe makes a closed pipe, as after "| head", cancel the context. By default
// it would kill the process, and temporary files would be left behind.
func stopOnBrokenPipe(ctx context.Context) (_ context.Context, stdout, stderr *stream) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &stream{os.Stdout, ctx, cancel}, &stream{os.Stderr, ctx, cancel}
}

// stream is standard output or standard error. Once either is broken, both go quiet.
type stream struct {
	file   *os.File
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (s *stream) Fd() uintptr { return s.file.Fd() }

func (s *stream) Write(p []byte) (int, error) {
	if cause := context.Cause(s.ctx); platform.IsBrokenPipe(cause) {
		return 0, cause
	}
	n, err := s.file.Write(p)
	if platform.IsBrokenPipe(err) {
		s.cancel(err)
	}
	return n, err
}
