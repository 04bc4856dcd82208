package recognition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/garbled"
	"vlmocr/recognition/internal/merge"
)

const (
	warnParts     = "the page was read in parts, so its columns may be out of order"
	warnNeedsCrop = "the model is made for single blocks and was given the whole page, so text may be missing"
	causeTooLarge = "the page is so large that small print may have been missed"
)

// read asks one model, in the way that its profile allows. It may give readings
// for some blocks and an error for others. It changes nothing on the page.
func (r *router) read(ctx context.Context, page *document.Page, t task, model *transcribe.Client) ([]reading, error) {
	switch {
	case readsCrops(page, t, model):
		return r.readCrops(ctx, page, t.blocks, model)
	case r.splits(page, t, model):
		return r.readSplit(ctx, page, t, model)
	case readsRegions(t, model):
		return r.readRegions(ctx, page, t.blocks, model)
	}
	return r.readPage(ctx, page, t, model)
}

func readsCrops(page *document.Page, t task, model *transcribe.Client) bool {
	return model.Profile.Crops && !slices.ContainsFunc(t.blocks, func(b *document.Block) bool { return isScan(page, b) })
}

func readsRegions(t task, model *transcribe.Client) bool {
	return !t.wholePage && model.Profile.Prompts.Regions != ""
}

func (r *router) readPage(ctx context.Context, page *document.Page, t task, model *transcribe.Client) ([]reading, error) {
	tiles, legible := model.Tiles(page, page.Bounds())
	parts := make([]transcribe.Result, len(tiles))
	errs := inParallel(len(tiles), func(i int) (err error) {
		parts[i], err = r.readArea(ctx, page, tiles[i], t, model)
		return err
	})
	saidBlank := slices.Contains(errs, transcribe.ErrSaidBlank)
	errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, transcribe.ErrSaidBlank) })
	blocks, got := stitch(parts, model)
	err := mostSevere(ctx, errs)
	if err != nil {
		if len(blocks) == 0 || transcribe.Fatal(ctx, err) != nil || transcribe.NotSent(err) {
			return nil, err
		}
		got.degradeReason, got.partial = "a part of the page was not read: "+transcribe.Reason(err), true
	}
	switch {
	case !legible:
		got.degradeReason = cmp.Or(got.degradeReason, causeTooLarge)
	case saidBlank && len(blocks) == 0:
		got.warning = transcribe.ErrSaidBlank.Error()
	case len(tiles) > 1:
		got.warning = warnParts
	case model.Profile.Crops && len(blocks) > 0:
		got.warning = warnNeedsCrop
	}
	return pageReadings(page, t, blocks, got), err
}

// stitch joins the answers for the parts of a page, and what they say about it.
func stitch(parts []transcribe.Result, model *transcribe.Client) ([]*document.Block, reading) {
	var blocks [][]*document.Block
	got := reading{model: model}
	for _, part := range parts {
		blocks = append(blocks, part.Blocks)
		got.stale = got.stale || part.Stale
		got.warning, got.degradeReason = cmp.Or(got.warning, part.Warning), cmp.Or(got.degradeReason, part.Incomplete)
	}
	return merge.Stitch(blocks), got
}

// pageReadings takes from a reading of the whole page what the task wants.
func pageReadings(page *document.Page, t task, blocks []*document.Block, got reading) []reading {
	if t.wholePage {
		got.Match, got.wholePage = merge.Match{Old: t.blocks, New: blocks}, true
		return []reading{got}
	}
	return usable(merge.ByText(page.Blocks, t.blocks, blocks), got)
}

// readArea has all of an area read. One without ink gives no blocks and no error.
func (r *router) readArea(ctx context.Context, page *document.Page, area document.Box, t task, model *transcribe.Client) (transcribe.Result, error) {
	reply, err := model.Blocks(ctx, page, r.areaRequest(ctx, page, area, t, model))
	if errors.Is(err, transcribe.ErrBlank) {
		err = nil
	}
	return reply, err
}

func (r *router) areaRequest(ctx context.Context, page *document.Page, area document.Box, t task, model *transcribe.Client) transcribe.Request {
	prompts := model.Profile.Prompts
	q := transcribe.Request{Prompt: prompts.Page, Area: area, Whole: true, HasPictures: page.Layer != nil && len(page.Layer.Images) > 0}
	if r.Layout {
		q.Prompt = cmp.Or(prompts.Layout, prompts.Page)
	}
	isPart := !area.Contains(page.Bounds().Grow(-1))
	q.Prompt = r.withHints(q.Prompt, model, isPart)
	isUnread := func(b *document.Block) bool { return b.Type == document.Unread }
	if !slices.ContainsFunc(t.blocks, isUnread) { // a stamp says nothing about the scan under it
		q.Layer = trustedBlocks(page, slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool {
			return !blockkind.IsContent(b) || !area.Holds(b.Box)
		}))
	}
	if q.SkipBlank = len(q.Layer) == 0; !isPart {
		q.Witness = sync.OnceValue(func() []*document.Block { return r.witnessBlocks(ctx, page) })
	}
	return q
}

// withHints adds what the run knows to a prompt, for a model that takes instructions.
func (r *router) withHints(prompt string, model *transcribe.Client, isPart bool) string {
	if model.Profile.Prompts.System == "" {
		return prompt
	}
	parts := []string{strings.TrimSpace(prompt)}
	if r.DescribeFigures {
		parts = append(parts, strings.TrimSpace(model.Profile.Prompts.Describe))
	}
	if isPart {
		parts = append(parts, "The picture is a part of a larger page. Leave out a line that its top or bottom edge cuts through.")
	}
	if r.Lang != "" {
		parts = append(parts, "The language to expect is: "+r.Lang+".")
	}
	return strings.Join(parts, "\n\n")
}

// readRegions shows the page once, with a frame around each block.
func (r *router) readRegions(ctx context.Context, page *document.Page, blocks []*document.Block, model *transcribe.Client) ([]reading, error) {
	q := transcribe.Request{
		Prompt: r.withHints(model.Profile.Prompts.Regions, model, false),
		Area:   page.Bounds(), Layer: trustedBlocks(page, blocks), MayBeEmpty: !r.DescribeFigures,
	}
	var around document.Box
	for _, b := range blocks {
		kind := string(b.Type)
		if blockkind.IsPicture(b) {
			kind = transcribe.PictureKind
		}
		q.Regions = append(q.Regions, transcribe.Region{Box: b.Box, Kind: kind, Signature: signature(b)})
		q.MayBeEmpty = q.MayBeEmpty && b.Type == document.Figure
		around = around.Union(b.Box)
	}
	if tiles, _ := model.Tiles(page, q.Area); len(tiles) > 1 {
		const roomForNumbers = 36 // points
		q.Area = around.Grow(roomForNumbers).Intersect(q.Area)
		if tiles, _ = model.Tiles(page, q.Area); len(tiles) > 1 && len(blocks) > 1 {
			return eachBlock(ctx, blocks, func(b *document.Block) ([]reading, error) {
				return r.readRegions(ctx, page, []*document.Block{b}, model)
			})
		}
	}
	reply, err := model.Blocks(ctx, page, q)
	if err != nil {
		return nil, err
	}
	matches := merge.ByText(page.Blocks, blocks, reply.Blocks)
	if len(reply.Regions) > 0 {
		matches = nil
	}
	for i, b := range blocks {
		read, answered := reply.Regions[i+1]
		// An answer that names no regions, and has nothing for a picture, says that it holds no text.
		isPlaced := slices.ContainsFunc(matches, func(m merge.Match) bool { return slices.Contains(m.Old, b) })
		if answered || b.Type == document.Figure && !isPlaced {
			matches = append(matches, merge.Match{Old: []*document.Block{b}, New: read})
		}
	}
	return usable(matches, reading{model: model, warning: reply.Warning, degradeReason: reply.Incomplete}), nil
}

// signature is equal for blocks that may show the same thing: they have the same
// characters in the text layer or, if they have none, about the same size.
func signature(b *document.Block) string {
	const step = 10 // points
	return cmp.Or(b.PlainText(), fmt.Sprint(int(b.Box.Width()/step), int(b.Box.Height()/step)))
}

// readCrops sends each block as a picture of its own.
func (r *router) readCrops(ctx context.Context, page *document.Page, blocks []*document.Block, model *transcribe.Client) ([]reading, error) {
	return eachBlock(ctx, blocks, func(b *document.Block) ([]reading, error) {
		match := merge.Match{Old: []*document.Block{b}}
		q := cropRequest(b, model)
		q.Layer = trustedBlocks(page, match.Old)
		if b.Type == document.Figure && b.Doubt == "" {
			if q.Prompt, q.Chart = model.Profile.Prompts.Describe, true; !r.DescribeFigures || q.Prompt == "" {
				return usable([]merge.Match{match}, reading{model: model}), nil
			}
		}
		reply, err := model.Blocks(ctx, page, q)
		if err != nil {
			return nil, err
		}
		match.New = reply.Blocks
		return usable([]merge.Match{match}, reading{model: model, warning: reply.Warning, degradeReason: reply.Incomplete}), nil
	})
}

// cropRequest picks the prompt for a block's type.
func cropRequest(b *document.Block, model *transcribe.Client) transcribe.Request {
	prompts := model.Profile.Prompts
	q := transcribe.Request{Prompt: prompts.Page, Area: b.Box.Grow(transcribe.Margin), MayBeEmpty: blockkind.IsPicture(b)}
	switch {
	case b.Type == document.TableBlock || b.Doubt == document.DoubtTable:
		q.Prompt = cmp.Or(prompts.Table, q.Prompt)
	case b.Type == document.Formula && prompts.Formula != "":
		q.Prompt, q.Formula = prompts.Formula, true
	}
	return q
}

func eachBlock(ctx context.Context, blocks []*document.Block, read func(*document.Block) ([]reading, error)) ([]reading, error) {
	got := make([][]reading, len(blocks))
	errs := inParallel(len(blocks), func(i int) (err error) {
		got[i], err = read(blocks[i])
		return err
	})
	return slices.Concat(got...), mostSevere(ctx, errs)
}

// usable makes readings, like the one given, of the matches that answer their blocks.
func usable(matches []merge.Match, like reading) (readings []reading) {
	for _, like.Match = range matches {
		if blockkind.IsPicture(like.Old[0]) || like.Answers() {
			readings = append(readings, like)
		}
	}
	return readings
}

// trustedBlocks gives the text that an answer for some blocks is checked against.
func trustedBlocks(page *document.Page, blocks []*document.Block) (trusted []*document.Block) {
	if !hasNativeText(page) {
		return nil
	}
	for _, b := range blocks {
		if !blockkind.IsPicture(b) && b.Type != document.Formula {
			trusted = append(trusted, garbled.Masked(b))
		}
	}
	return trusted
}

// hasNativeText reports whether a page's text layer is the author's, and no guess of OCR.
func hasNativeText(page *document.Page) bool {
	return (page.Layer == nil || !page.Layer.OldOCR) &&
		!slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Doubt == document.DoubtOldOCR })
}
