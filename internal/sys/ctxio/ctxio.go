// Package ctxio makes a blocking read end with its context. Start with [NewReader].
package ctxio

import (
	"context"
	"io"

	"vlmocr/internal/sys/guard"
)

// NewReader returns a reader that fails with the cause of ctx as soon as ctx is done.
// A read from a terminal or a pipe cannot be interrupted, so it is left running, and
// what it reads is dropped.
func NewReader(ctx context.Context, r io.Reader) io.Reader { return &reader{ctx: ctx, source: r} }

type reader struct {
	ctx    context.Context
	source io.Reader
	// buffer is the reader's own, as an abandoned read may still write to it.
	buffer []byte
}

func (r *reader) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	if len(r.buffer) < len(p) {
		r.buffer = make([]byte, len(p))
	}
	var n int
	done := make(chan error, 1)
	go func(buffer []byte) {
		done <- guard.Do(func() (err error) {
			n, err = r.source.Read(buffer)
			return err
		})
	}(r.buffer[:len(p)])
	select {
	case err := <-done:
		return copy(p, r.buffer[:n]), err
	case <-r.ctx.Done():
		return 0, context.Cause(r.ctx)
	}
}
