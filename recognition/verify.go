package recognition

import (
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/verify"
)

// maxCrops bounds what verifying one page can cost. Further disputes are only marked.
const maxCrops = 8

var errNoOCR = errors.New("local OCR is off; use --ocr-engine auto")

// isScanned reports whether no text layer can check what is read in place of some blocks.
func isScanned(page *document.Page, old []*document.Block) bool {
	return !hasNativeText(page) || blockkind.MainDoubt(old) == document.DoubtScan || blockkind.MainDoubt(old) == document.DoubtOldOCR
}

// witness returns a second reading of a page: its old OCR layer unless that is poor,
// or else that of local OCR.
func (r *router) witness(ctx context.Context, page *document.Page) (verify.Witness, error) {
	if layer := page.Layer; layer != nil && layer.OldOCR && !layer.PoorOCR {
		return verify.FromLayer(page), nil
	}
	if r.Local == nil {
		return verify.Witness{}, errNoOCR
	}
	if err := r.Local.Open(); err != nil {
		return verify.Witness{}, err
	}
	result, err := r.Local.reader.Page(ctx, page)
	if err != nil {
		return verify.Witness{}, err
	}
	return verify.FromOCR(result), nil
}

// witnessBlocks returns the lines that the witness is sure of, or none if there is no witness.
func (r *router) witnessBlocks(ctx context.Context, page *document.Page) []*document.Block {
	witness, _ := r.witness(ctx, page) // the answer is then weighed against the ink alone
	return witness.ConfidentLines()
}

// check degrades a page whose reading is incomplete, and compares a scan's reading with
// the witness. Without Options.Verify, only an incomplete one is compared, and gets
// the lines that it lacks.
func (r *router) check(ctx context.Context, page *document.Page, placed []*document.Block, got reading) error {
	cause := got.degradeReason
	defer func() {
		if cause != "" {
			page.Degrade(cause)
		}
	}()
	if !got.wholePage || !isScanned(page, got.Old) || len(placed) == 0 || !r.Verify && cause == "" {
		return nil
	}
	witness, err := r.witness(ctx, page)
	switch {
	case err != nil && r.Verify:
		page.Degrade("the scan could not be verified: " + transcribe.Reason(err))
		fallthrough
	case err != nil:
		return transcribe.Fatal(ctx, err)
	case !r.Verify || got.stale:
		verify.Compare(page, placed, witness).AddMissingLines()
		return nil
	case !witness.IsReliable():
		page.Warn("the scan is only partly verified: OCR is unsure of much of it")
	case cause != causeTooLarge:
		cause = "" // whatever is missing is now restored or marked
	}
	return r.resolveDisputes(ctx, page, verify.Compare(page, placed, witness), got.model)
}

// resolveDisputes has the model read each disputed line again.
func (r *router) resolveDisputes(ctx context.Context, page *document.Page, comparison *verify.Comparison, model *transcribe.Client) error {
	crops := comparison.Crops()
	crops = crops[:min(len(crops), maxCrops)]
	answers := make([][]*document.Block, len(crops))
	errs := inParallel(len(crops), func(i int) error {
		reply, err := model.Blocks(ctx, page, transcribe.Request{Prompt: r.withHints(model.Profile.Prompts.Page, model, false), Area: crops[i].Grow(transcribe.Margin)})
		answers[i] = reply.Blocks
		return err
	})
	if err := transcribe.Fatal(ctx, mostSevere(ctx, errs)); err != nil || slices.ContainsFunc(errs, transcribe.NotSent) {
		return err
	}
	if disputes := comparison.Resolve(crops, answers, model.Name); disputes > 0 {
		page.Degrade("the model and OCR disagree on the scan; the JSON and the review page mark the disputes")
	}
	return nil
}
