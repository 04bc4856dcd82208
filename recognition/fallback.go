package recognition

import (
	"context"
	"errors"
	"slices"

	"vlmocr/document"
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
	for _, model := range t.models {
		got, err := r.read(ctx, page, t, model)
		_, refused := errors.AsType[*vlm.RefusedError](err)
		if refused && model == r.main && len(got) == 0 {
			var halfErr error
			if got, halfErr = r.readHalves(ctx, page, t, model); transcribe.Fatal(ctx, halfErr) != nil || transcribe.NotSent(halfErr) {
				err = halfErr
			}
		}
		o.readings = append(o.readings, got...)
		for _, answered := range got {
			t.blocks = slices.DeleteFunc(slices.Clone(t.blocks), func(b *document.Block) bool { return slices.Contains(answered.Old, b) })
			t.wholePage = false
		}
		if len(t.blocks) == 0 {
			return outcome{readings: o.readings}
		}
		if o.unread = t.blocks; err != nil {
			o.err = err
		}
		if transcribe.Fatal(ctx, err) != nil || transcribe.NotSent(err) || errors.Is(err, transcribe.ErrMissingGlyphs) {
			break
		}
	}
	return o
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
			if all = append(all, got...); err != nil {
				return all, err
			}
		}
		return all, nil
	}
	if tiles, _ := model.Tiles(page, page.Bounds()); len(tiles) > 1 {
		return nil, nil
	}
	var parts [][]*document.Block
	for _, half := range transcribe.Cut(page, page.Bounds(), 1, 2) {
		blocks, err := r.readArea(ctx, page, half, t, model)
		if err != nil && !errors.Is(err, transcribe.ErrSaidBlank) {
			return nil, err
		}
		parts = append(parts, blocks)
	}
	if len(parts[0])+len(parts[1]) == 0 {
		return nil, nil // the whole had ink, or it would not have been sent
	}
	return pageReadings(page, t, merge.Stitch(parts), reading{model: model, warning: warnParts}), nil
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
