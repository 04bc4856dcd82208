package recognition

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/merge"
	"vlmocr/vlm"
)

// reading is what a model read in the place of some blocks.
type reading struct {
	merge.Match
	model     *transcribe.Client
	wholePage bool
	// warning and flaw are for the page; a degradeReason also degrades it.
	warning, degradeReason string
	// partial readings are used only if nothing better comes.
	partial bool
	// stale readings are from the cache, and nothing more may be sent for them.
	stale bool
}

// outcome is how a task ended.
type outcome struct {
	readings []reading
	// unread are the blocks that no model answered for. err says why, unless a
	// good answer merely left them out.
	unread []*document.Block
	err    error
}

// readWithFallback asks each model in turn for what is still unread. After the client's own
// retries, the main model gets the task once more in two halves, as a shorter
// answer is seldom cut off, and loops less.
func (r *router) readWithFallback(ctx context.Context, page *document.Page, t task) outcome {
	var o outcome
	var partial []reading
	for _, model := range t.models {
		got, err := r.read(ctx, page, t, model)
		if len(got) > 0 && got[0].partial {
			if len(partial) == 0 || len(textOf(got)) > len(textOf(partial)) {
				partial = got
			}
			got = nil
		}
		_, refused := errors.AsType[*vlm.RefusedError](err)
		if refused && !transcribe.IsStale(err) && model == r.main && len(got) == 0 {
			var halfErr error
			if got, halfErr = r.readHalves(ctx, page, t, model); transcribe.Fatal(ctx, halfErr) != nil || transcribe.NotSent(halfErr) || transcribe.IsStale(halfErr) {
				err = halfErr
			}
		}
		o.readings = append(o.readings, got...)
		if len(got) > 0 {
			t.blocks, t.wholePage = withoutAnswered(t.blocks, got), false
		}
		if len(t.blocks) == 0 {
			return outcome{readings: o.readings}
		}
		if o.unread = t.blocks; err != nil {
			o.err = err
		}
		if transcribe.Fatal(ctx, err) != nil || transcribe.NotSent(err) || transcribe.IsStale(err) || errors.Is(err, transcribe.ErrMissingGlyphs) {
			break
		}
	}
	if len(partial) > 0 && len(o.readings) == 0 && transcribe.Fatal(ctx, o.err) == nil && !transcribe.NotSent(o.err) && !r.ocrReadsFarMore(ctx, page, partial[0]) {
		o.readings, o.unread = partial, withoutAnswered(o.unread, partial)
	}
	return o
}

// ocrReadsFarMore reports whether local OCR has the words of a partial reading of a scan,
// and several times as many. Its own reading then keeps more of the page's structure.
func (r *router) ocrReadsFarMore(ctx context.Context, page *document.Page, got reading) bool {
	const minRatio, minShared = 3, 0.7
	if r.Local == nil || !isScanned(page, got.Old) || r.Local.Open() != nil {
		return false
	}
	read, seen := worddiff.NewBag(worddiff.Words(got.New...)), worddiff.NewBag(worddiff.Words(r.witnessBlocks(ctx, page)...))
	return seen.Len() >= minRatio*read.Len() && read.ShareIn(seen) >= minShared
}

func withoutAnswered(blocks []*document.Block, readings []reading) []*document.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *document.Block) bool {
		return slices.ContainsFunc(readings, func(got reading) bool { return slices.Contains(got.Old, b) })
	})
}

func textOf(readings []reading) (text string) {
	for _, got := range readings {
		text += worddiff.Characters(worddiff.Words(got.New...))
	}
	return text
}

// readHalves gives up at the first half that fails. It gives nothing for a task
// that is in pieces already.
func (r *router) readHalves(ctx context.Context, page *document.Page, t task, model *transcribe.Client) ([]reading, error) {
	if readsCrops(page, t, model) || r.splits(page, t, model) {
		return nil, nil
	}
	if readsRegions(t, model) {
		if len(t.blocks) == 1 {
			return nil, nil
		}
		var all []reading
		for half := range slices.Chunk(t.blocks, (len(t.blocks)+1)/2) {
			got, err := r.readRegions(ctx, page, half, model)
			if text := textOf(got); text != "" && text == textOf(all) {
				return nil, nil // the model ignores the frames, so neither answer has a known place
			}
			if all = append(all, got...); err != nil {
				return all, err
			}
		}
		return all, nil
	}
	if tiles, _ := model.Tiles(page, page.Bounds()); len(tiles) > 1 {
		return nil, nil
	}
	var parts []transcribe.Result
	for _, half := range transcribe.Cut(page, page.Bounds(), 1, 2) {
		part, err := r.readArea(ctx, page, half, t, model)
		if err != nil && !errors.Is(err, transcribe.ErrSaidBlank) {
			return nil, err
		}
		parts = append(parts, part)
	}
	blocks, got := stitch(parts, model)
	if got.warning = warnParts; len(blocks) == 0 {
		return nil, nil // the whole had ink, or it would not have been sent
	}
	incomplete, err := model.Weigh(ctx, page, r.areaRequest(ctx, page, page.Bounds(), t, model), blocks)
	if err != nil && !got.stale {
		return nil, err
	}
	got.degradeReason = cmp.Or(got.degradeReason, incomplete)
	return pageReadings(page, t, blocks, got), nil
}

// mostSevere picks the error that decides what happens next.
func mostSevere(ctx context.Context, errs []error) error {
	for _, is := range []func(error) bool{
		func(err error) bool { return transcribe.Fatal(ctx, err) != nil },
		transcribe.NotSent,
		func(err error) bool { return err != nil },
	} {
		if i := slices.IndexFunc(errs, is); i >= 0 {
			return errs[i]
		}
	}
	return nil
}
