package mupdf

import (
	"context"
	"encoding/json"
	"errors"

	"vlmocr/internal/mupdf/internal/binding"
	"vlmocr/profiling"
)

// Source says what a PDF is written from, and how that is protected.
type Source = binding.Source

// Object is a dictionary in PDF's syntax, with its stream if it has one. In a list of
// objects, {N} in Dictionary is a reference to the earlier object with index N.
type Object struct {
	Dictionary string
	Stream     []byte
}

// Writer makes a PDF from a document: a changed copy if that is a PDF, and else a new one
// with no pages. It holds one worker until it is closed. Each call has the pool's whole
// timeout, so a long document needs no more than a short one. Pages count from 1.
type Writer struct {
	Source
	// doc is opened for the writer alone, so that no reader sees its changes.
	doc    *Document
	worker *worker
	// idle is closed when the worker has answered the last call.
	idle chan struct{}
}

// NewWriter waits for a worker.
func (d *Document) NewWriter(ctx context.Context) (*Writer, error) {
	held, err := d.pool.acquire(ctx, func(*worker) bool { return true })
	if err != nil {
		return nil, err
	}
	w := &Writer{doc: d.pool.newDocument(d.source), worker: held}
	resp, err := w.call(ctx, request{Op: opBeginPDF})
	if errors.Is(err, errDiedIdle) {
		resp, err = w.call(ctx, request{Op: opBeginPDF})
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	w.Source = resp.Source
	return w, nil
}

// Close gives the worker back, once it has finished a call that was abandoned.
func (w *Writer) Close() {
	release := func() {
		<-w.idle
		w.doc.Close()
		w.doc.pool.release(w.worker)
	}
	select {
	case <-w.idle:
		release()
	default:
		go release()
	}
}

// CopyPage appends a page of a document that is no PDF.
func (w *Writer) CopyPage(ctx context.Context, page int) error {
	_, err := w.call(ctx, request{Op: opCopyPage, Page: page})
	return err
}

// SetFont adds objects, the last of which is the font for [Writer.AddText].
func (w *Writer) SetFont(ctx context.Context, objects []Object) error {
	payload, _ := json.Marshal(objects) // plain data
	_, err := w.call(ctx, request{Op: opAddFont, payload: payload})
	return err
}

// RemoveOCR removes the text that is invisible, or hidden under the page's picture. It
// leaves the page as it is, and reports false, if the page would then look different.
func (w *Writer) RemoveOCR(ctx context.Context, page int) (removed bool, err error) {
	resp, err := w.call(ctx, request{Op: opRemoveOCR, Page: page})
	return resp.Removed, err
}

// AddText draws text operators over a page, invisibly, at font size 1. Their coordinates
// are points from the top left of the page as displayed.
func (w *Writer) AddText(ctx context.Context, page int, operators []byte) error {
	_, err := w.call(ctx, request{Op: opAddText, Page: page, payload: operators})
	return err
}

// Save writes the PDF to a new file at an absolute path, with the source's encryption.
func (w *Writer) Save(ctx context.Context, path string) error {
	_, err := w.call(ctx, request{Op: opSavePDF, payload: []byte(path)})
	return err
}

// call must not be repeated after an error, as the worker may be busy or have lost the changes.
func (w *Writer) call(ctx context.Context, req request) (response, error) {
	defer profiling.Span(ctx, "mupdf write")()
	req.MaxPixels = w.doc.pool.opts.MaxPixels
	var (
		resp response
		err  error
		idle = make(chan struct{})
	)
	w.idle = idle
	go func() {
		defer close(idle)
		resp, _, err = withWorkerError(w.doc.pool.exchange(w.worker, w.doc, req))
	}()
	select {
	case <-idle:
		return resp, err
	case <-ctx.Done():
		return response{}, context.Cause(ctx)
	}
}
