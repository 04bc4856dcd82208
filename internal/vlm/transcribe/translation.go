package transcribe

import (
	"slices"

	"vlmocr/document"
)

// FlagTranslation degrades a scan that a model read in another script than every
// other page is in. The first and the last page are spared, as an abstract or the
// references often are in another.
func FlagTranslation(pages []*document.Page) {
	if !slices.ContainsFunc(pages, isReadScan) {
		return
	}
	var scripts []string
	byScript := map[string][]*document.Page{}
	for _, page := range pages {
		if script := MainScript(page.Blocks); script != "" {
			scripts, byScript[script] = append(scripts, script), append(byScript[script], page)
		}
	}
	if len(byScript) != 2 || scripts[0] != scripts[len(scripts)-1] {
		return
	}
	delete(byScript, scripts[0])
	for _, odd := range byScript {
		if len(odd) == 1 && isReadScan(odd[0]) {
			odd[0].Degrade("the model's text is in a different script from all other pages, and may be a translation; if it is right, name the languages with --lang")
		}
	}
}

func isReadScan(page *document.Page) bool {
	return slices.ContainsFunc(page.Blocks, func(b *document.Block) bool {
		return b.Source == document.SourceVLM && b.Doubt == document.DoubtScan
	})
}
