package cli

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"vlmocr/document"
)

// omissionNouns name one omitted block, for each reason.
var omissionNouns = map[document.Omission]string{
	document.OmitRunningHead: "running header",
	document.OmitPageNumber:  "page number",
	document.OmitLineNumber:  "line number block",
	document.OmitWatermark:   "watermark",
	document.OmitInvisible:   "invisible block",
	document.OmitNoContrast:  "no-contrast block",
	document.OmitCovered:     "covered block",
	document.OmitClipped:     "clipped block",
	document.OmitGarbled:     "garbled block",
	document.OmitInvented:    "model-invented block",
	document.OmitComment:     "comment",
	document.OmitNavigation:  "navigation block",
	document.OmitHidden:      "hidden block",
}

// doubtNouns name one block that the text layer may have got wrong. The other doubts
// degrade their pages, which are reported one by one.
var doubtNouns = map[document.Doubt]string{
	document.DoubtTable:      "table",
	document.DoubtFormula:    "formula",
	document.DoubtInlineMath: "math paragraph",
	document.DoubtPicture:    "picture",
}

// logNotes closes a run with what the outputs leave out or may have wrong, and what to do about it.
func logNotes(console *console, r runReport) {
	if omitted := describeCounts(r.omitted, omissionNouns); omitted != "" {
		console.log(slog.LevelInfo, "left out: "+omitted+"; "+howToKeep(r.omitted), "omitted", r.omitted)
	}
	if doubted := describeCounts(r.doubted, doubtNouns); doubted != "" {
		console.log(slog.LevelInfo, "may be misread: "+doubted+"; --format html marks them, and a model can check them", "doubts", r.doubted)
	}
	if n := r.Totals.Outdated; n > 0 {
		console.log(slog.LevelInfo, fmt.Sprintf("left unchanged: %s that a model read for an earlier release; --force converts them again", plural(n, "document")), "outdated", n)
	}
}

func describeCounts[K ~string](counts map[K]int, nouns map[K]string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if noun := nouns[key]; noun != "" {
			parts = append(parts, plural(counts[key], noun))
		}
	}
	return strings.Join(parts, ", ")
}

func howToKeep(omitted map[document.Omission]int) string {
	var remedies []string
	if omitted[document.OmitRunningHead]+omitted[document.OmitPageNumber] > 0 {
		remedies = append(remedies, "--keep-headers keeps headers and page numbers")
	}
	if omitted[document.OmitComment] > 0 {
		remedies = append(remedies, "--comments keeps comments")
	}
	return strings.Join(append(remedies, "--format json has everything"), ", ")
}
