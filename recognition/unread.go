package recognition

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/garbled"
)

const warnTable = "a table may be misread"

// unreadReason says why no model read a block.
type unreadReason struct {
	// reason ends a sentence about the block.
	reason string
	// failed says that a model was asked, and gave no answer that could be used.
	failed bool
	// notSent says that the request was deferred, so nothing is known to be wrong.
	notSent bool
	// local says why OCR didn't read it either, if it was to.
	local string
}

// full gives every reason.
func (m unreadReason) full() string {
	if m.local == "" {
		return m.reason
	}
	return m.local + "; " + m.reason
}

func unreadReasonOf(err error) unreadReason {
	switch {
	case err == nil:
		return unreadReason{reason: "the model's answer left it out"}
	case transcribe.NotSent(err):
		return unreadReason{reason: transcribe.Reason(err), notSent: true}
	case errors.Is(err, transcribe.ErrMissingGlyphs):
		return unreadReason{reason: transcribe.Reason(err)}
	}
	return unreadReason{reason: transcribe.Reason(err), failed: true}
}

// resolveUnread falls back to OCR or the text layer for the blocks that no model read, and sets the page's status.
func (r *router) resolveUnread(ctx context.Context, page *document.Page, outcomes []outcome) error {
	reasons := map[*document.Block]unreadReason{}
	notSent := false
	for _, o := range outcomes {
		m := unreadReasonOf(o.err)
		notSent = notSent || m.notSent
		for _, b := range o.unread {
			reasons[b] = m
		}
	}
	if r.main == nil {
		for _, b := range page.Blocks {
			if b.Doubt != "" {
				reasons[b] = unreadReason{reason: cmp.Or(r.NoModel, "no model is set up")}
			}
		}
	}
	if r.Local != nil && !notSent {
		if err := r.readLocally(ctx, page, reasons); err != nil {
			return err
		}
		if err := r.proofreadOldOCR(ctx, page, reasons); err != nil {
			return err
		}
	}
	unreadCause := ""
	// Backwards, as a block may go or become two.
	for i := len(page.Blocks) - 1; i >= 0; i-- {
		b := page.Blocks[i]
		m, missed := reasons[b]
		if b.Source == document.SourceOCR && b.Doubt == document.DoubtTable {
			page.Warn(warnTable + ": local OCR read it")
		}
		if b.Source != document.SourceText || b.Doubt == "" && !missed {
			continue
		}
		if b.Type == document.Unread {
			cause, err := r.resolveScan(ctx, page, b, m)
			if err != nil {
				return err
			}
			unreadCause = cmp.Or(cause, unreadCause)
			page.Blocks = slices.Delete(page.Blocks, i, i+1)
			continue
		}
		if missed && blockkind.IsContent(b) {
			fallBackToTextLayer(page, b, m)
		}
		page.Blocks = slices.Replace(page.Blocks, i, i+1, garbled.Split(b)...)
	}
	hasText := slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return blockkind.IsContent(b) && b.Type != document.Figure })
	switch {
	case unreadCause != "" && hasText:
		page.Degrade(unreadCause)
	case unreadCause != "":
		page.Fail(unreadCause)
	case page.Status == document.StatusOK && !notSent && len(page.Answers) == 0 && !slices.ContainsFunc(page.Blocks, isVisible):
		page.Status = document.StatusBlank
	}
	return nil
}

// isVisible reports whether a reader sees a block on the page, even if only in its margin.
func isVisible(b *document.Block) bool { return !isInvisible(b) }

// resolveScan says why a scan is lost; "" if it is blank or was deferred.
func (r *router) resolveScan(ctx context.Context, page *document.Page, b *document.Block, m unreadReason) (cause string, err error) {
	if m.notSent {
		page.Warn("the scan is not read: " + m.reason)
		return "", nil
	}
	if r.main != nil {
		return "the scan could not be read: " + m.reason, nil
	}
	if layer := page.Layer; layer != nil && layer.Scan && layer.MaxDPI == 0 && len(layer.Shapes) > 0 {
		return "the page's text is drawn as shapes: " + m.full(), nil // so it is not blank
	}
	blank, err := transcribe.IsBlank(ctx, page, b.Box)
	switch {
	case blank:
		return "", nil
	case err != nil && page.Pixels != nil:
		return "the scan could not be rendered: " + transcribe.Reason(err), transcribe.Fatal(ctx, err)
	}
	return "the page is a scan: " + m.full(), nil
}

// fallBackToTextLayer notes on a block and its page that the text layer is used instead.
func fallBackToTextLayer(page *document.Page, b *document.Block, m unreadReason) {
	b.Route = cmp.Or(describe(b.Doubt), "no doubt") + ": text layer kept: " + m.reason
	what, degrades := "", m.failed
	switch {
	case garbled.OnlyIncomplete(b):
		what, degrades = "some words have characters that the file does not name", true
	case garbled.In(b):
		what, degrades = "text in a garbled font is left out", true
	case b.Doubt == document.DoubtOldOCR:
		what, degrades = "the text is that of an earlier OCR run, and looks poor", true
	case b.Doubt == document.DoubtFormula || b.Doubt == document.DoubtInlineMath:
		what = "a formula may be misread"
	case b.Doubt == document.DoubtTable:
		what = warnTable
	case b.Doubt == "" && b.Type == document.Figure:
		what, degrades = "a figure was not shown to the model", false
	case b.Doubt == "" || m.failed:
		what = "the text layer stands in for the model"
	default:
		return // a picture stays as it is
	}
	if degrades && !m.notSent {
		page.Degrade(what + ": " + m.full())
	} else {
		page.Warn(what + ": " + m.reason)
	}
}
