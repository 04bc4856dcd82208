package recognition

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/garbled"
)

// miss says why no model read a block.
type miss struct {
	// reason ends a sentence about the block.
	reason string
	// failed says that a model was asked, and gave no answer that could be used.
	failed bool
	// notSent says that the request was put off, so nothing is known to be wrong.
	notSent bool
	// local says why OCR didn't read it either, if it was to.
	local string
}

// full gives every reason.
func (m miss) full() string {
	if m.local == "" {
		return m.reason
	}
	return m.local + "; " + m.reason
}

func missOf(err error) miss {
	switch {
	case err == nil:
		return miss{reason: "the model's answer left it out"}
	case transcribe.NotSent(err):
		return miss{reason: transcribe.Reason(err), notSent: true}
	case errors.Is(err, transcribe.ErrMissingGlyphs):
		return miss{reason: transcribe.Reason(err)}
	}
	return miss{reason: transcribe.Reason(err), failed: true}
}

// settle makes the best of the blocks that no model read, and sets the page's status.
func (r *router) settle(ctx context.Context, page *document.Page, outcomes []outcome) error {
	misses := map[*document.Block]miss{}
	notSent := false
	for _, o := range outcomes {
		m := missOf(o.err)
		notSent = notSent || m.notSent
		for _, b := range o.unread {
			misses[b] = m
		}
	}
	if r.main == nil {
		for _, b := range page.Blocks {
			if b.Doubt != "" {
				misses[b] = miss{reason: cmp.Or(r.NoModel, "no model is set up")}
			}
		}
	}
	if r.Local != nil && !notSent {
		if err := r.readLocally(ctx, page, misses); err != nil {
			return err
		}
	}
	unreadCause := ""
	// Backwards, as a block may go or become two.
	for i := len(page.Blocks) - 1; i >= 0; i-- {
		b := page.Blocks[i]
		m, missed := misses[b]
		if b.Source != document.SourceText || b.Doubt == "" && !missed {
			continue
		}
		if b.Type == document.Unread {
			cause, err := r.settleUnread(ctx, page, b, m)
			if err != nil {
				return err
			}
			unreadCause = cmp.Or(cause, unreadCause)
			page.Blocks = slices.Delete(page.Blocks, i, i+1)
			continue
		}
		if missed && isContent(b) {
			keepLayer(page, b, m)
		}
		page.Blocks = slices.Replace(page.Blocks, i, i+1, garbled.Split(b)...)
	}
	hasText := slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return isContent(b) && b.Type != document.Figure })
	switch {
	case unreadCause != "" && hasText:
		page.Degrade(unreadCause)
	case unreadCause != "":
		page.Fail(unreadCause)
	case page.Status == document.StatusOK && !notSent && len(page.Answers) == 0 && !slices.ContainsFunc(page.Blocks, isContent):
		page.Status = document.StatusBlank
	}
	return nil
}

// settleUnread says why a scan is lost; "" if it is blank or was put off.
func (r *router) settleUnread(ctx context.Context, page *document.Page, b *document.Block, m miss) (cause string, err error) {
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

// keepLayer notes on a block and its page that the text layer has to do.
func keepLayer(page *document.Page, b *document.Block, m miss) {
	b.Route = cmp.Or(describe(b.Doubt), "no doubt") + ": text layer kept: " + m.reason
	what, degrades := "", m.failed
	switch {
	case garbled.In(b):
		what, degrades = "text in a garbled font is left out", true
	case b.Doubt == document.DoubtOldOCR:
		what, degrades = "the text is that of an earlier OCR run, and looks poor", true
	case b.Doubt == document.DoubtFormula || b.Doubt == document.DoubtInlineMath:
		what = "maths is kept as plain text"
	case b.Doubt == "" && b.Type == document.Figure:
		what, degrades = "a figure was not shown to the model", false
	case b.Doubt == "" || m.failed:
		what = "the text layer stands in for the model"
	default:
		return // a doubtful table or a picture stays as it is
	}
	if degrades && !m.notSent {
		page.Degrade(what + ": " + m.full())
	} else {
		page.Warn(what + ": " + m.reason)
	}
}
