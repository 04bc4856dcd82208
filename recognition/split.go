package recognition

import (
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/vlm/transcribe"
)

// maxSplitPixels holds an A3 scan at 300 DPI.
const maxSplitPixels = 18 << 20

// splits reports whether a scan goes to a model as the crops that a layout model finds.
func (r *router) splits(page *document.Page, t task, model *transcribe.Client) bool {
	return r.Split != nil && model.Profile.Crops && t.wholePage && !readsCrops(page, t, model)
}

// readSplit sets the scan upright, and has each of its regions read.
func (r *router) readSplit(ctx context.Context, page *document.Page, t task, model *transcribe.Client) ([]reading, error) {
	chain, _ := preprocess.ChainFor(page)
	prepared, err := chain.Prepare(ctx, page, page.View(page.Bounds(), model.Profile.Image.DPI, maxSplitPixels))
	if err != nil {
		return nil, err
	}
	upright, back := prepared.AsPage(page.Number, prepared.FromPage.Zoom())
	regions, err := r.Split(ctx, upright)
	if err != nil {
		return nil, err
	}
	if len(regions) == 0 {
		return r.readPage(ctx, page, t, model)
	}
	read := make([][]*document.Block, len(regions))
	errs := inParallel(len(regions), func(i int) (err error) {
		read[i], err = readRegion(ctx, upright, regions[i], model)
		return err
	})
	blocks, got := slices.Concat(read...), reading{model: model}
	if err := mostSevere(ctx, errs); err != nil {
		hasText := slices.ContainsFunc(blocks, func(b *document.Block) bool { return blockkind.IsContent(b) && !blockkind.IsPicture(b) })
		if !hasText || model != t.models[len(t.models)-1] || transcribe.Fatal(ctx, err) != nil || transcribe.NotSent(err) {
			return nil, err
		}
		got.degradeReason = "a part of the page was not read: " + transcribe.Reason(err)
	}
	for _, b := range blocks {
		b.Box, b.Source = back.Box(b.Box).Intersect(page.Bounds()), document.SourceVLM
	}
	return pageReadings(page, t, blocks, got), nil
}

func readRegion(ctx context.Context, page *document.Page, region *document.Block, model *transcribe.Client) ([]*document.Block, error) {
	if region.Type == document.Figure {
		return []*document.Block{region}, nil
	}
	// A running head may be a logo.
	q := cropRequest(region, model)
	q.SkipBlank, q.MayBeEmpty = true, region.Omitted != ""
	reply, err := model.Blocks(ctx, page, q)
	if errors.Is(err, transcribe.ErrBlank) || errors.Is(err, transcribe.ErrSaidBlank) {
		return nil, nil
	}
	for _, b := range reply.Blocks {
		if b.Box = region.Box; region.Omitted != "" {
			b.Type, b.Omitted = region.Type, region.Omitted
		}
	}
	if err == nil && reply.Incomplete != "" {
		err = errors.New(reply.Incomplete)
	}
	if len(reply.Blocks) == 1 {
		transcribe.Inherit(reply.Blocks[0], region)
	}
	return reply.Blocks, err
}
