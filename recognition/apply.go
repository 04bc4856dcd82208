package recognition

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/garbled"
	"vlmocr/recognition/internal/merge"
)

// apply puts a reading on the page, and keeps the text layer under it for block
// correction. It returns the blocks that it placed.
func (r *router) apply(page *document.Page, t task, got reading) []*document.Block {
	exact := hasNativeText(page)
	if !r.DescribeFigures {
		for _, b := range got.New {
			b.Description = ""
		}
	}
	var placed []*document.Block
	if got.wholePage {
		if exact {
			got.Old = merge.Reclaim(page, got.Old, got.New)
		}
		placed = merge.Page(page, got.New, exact)
	} else {
		placed = merge.Region(page, got.Match)
	}
	doubt := blockkind.MainDoubt(got.Old)
	answer := &document.Answer{}
	for _, b := range placed {
		if b.Source == document.SourceVLM {
			if !got.wholePage || !exact || doubt == document.DoubtScan {
				b.Doubt = doubt
			}
			b.Route = cmp.Or(describe(b.Doubt), t.why) + ": read by " + got.model.Name
		} else if b.Doubt != "" || b.Description != "" {
			b.Route = cmp.Or(describe(b.Doubt), "figure to describe") + ": shown to " + got.model.Name
		}
		answer.Blocks = append(answer.Blocks, b)
	}
	if exact && slices.ContainsFunc(got.Old, func(b *document.Block) bool { return !blockkind.IsPicture(b) || len(b.Text) > 0 }) {
		for _, b := range got.Old {
			answer.Layer = append(answer.Layer, garbled.Masked(b))
		}
		page.Answers = append(page.Answers, answer)
	}
	if got.warning != "" {
		page.Warn(got.warning)
	}
	if got.wholePage && !r.expects(got.New) && len(answer.Layer) == 0 {
		page.Degrade("the model's text is not in the script of " + r.Lang + ", and may be a translation")
	}
	return placed
}

// describe puts a doubt in words, for a block's Route.
func describe(doubt document.Doubt) string { return strings.ReplaceAll(string(doubt), "_", " ") }

// expects reports whether blocks may be in one of the run's languages. It errs
// towards yes.
func (r *router) expects(blocks []*document.Block) bool {
	if r.Lang == "" {
		return true
	}
	found := transcribe.MainScript(blocks)
	for _, code := range unicodes.Languages(r.Lang) {
		tag, err := language.Parse(code)
		writing, confidence := tag.Script()
		name := writing.String()
		if name == "Hans" || name == "Hant" || name == "Jpan" {
			name = "Hani"
		}
		if err != nil || confidence == language.No || name == found {
			return true
		}
	}
	return found == ""
}
