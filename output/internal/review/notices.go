package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
)

var doubtSentences = map[document.Doubt]string{
	document.DoubtScan:       "This was read from a scan, and may be misread.",
	document.DoubtPicture:    "This picture may hold text that was not read.",
	document.DoubtGarbled:    "The font of this text is broken, so its letters may be wrong.",
	document.DoubtOldOCR:     "This text comes from an earlier OCR run, and looks poor.",
	document.DoubtFormula:    "This formula may be misread.",
	document.DoubtInlineMath: "A formula in this text may be misread.",
	document.DoubtTable:      "The rows or columns of this table may be wrong.",
}

// blockNotice says why a block needs checking, if it does.
func blockNotice(b *document.Block) string {
	switch {
	case len(b.Disputes) > 0:
		return "The model and OCR read this differently."
	case b.Doubt == "" || b.Omitted != "" || b.Source == document.SourceVLM: // a model's block keeps the doubt that it resolved
		return ""
	case b.Source == document.SourceOCR && (b.Doubt == document.DoubtPicture || b.Doubt == document.DoubtGarbled || b.Doubt == document.DoubtOldOCR):
		return "OCR read this from the picture of the page, and may have misread it."
	}
	return cmp.Or(doubtSentences[b.Doubt], "This may be misread.")
}

// notices say why the page needs checking: its cause and warnings or, failing those,
// one sentence about its blocks.
func (p pageView) notices() (sentences []string) {
	messages := p.Warnings
	if p.Cause != "" && !slices.Contains(messages, p.Cause) {
		messages = slices.Concat([]string{p.Cause}, messages)
	}
	for _, message := range messages {
		sentences = append(sentences, sentence(message))
	}
	switch {
	case len(sentences) > 0:
		return sentences
	case slices.ContainsFunc(p.Blocks, func(b blockView) bool { return b.Notice != "" }):
		return []string{"Compare the marked blocks with the original."}
	case slices.ContainsFunc(p.Blocks, func(b blockView) bool { return len(b.Corrections) > 0 }):
		return []string{"The marked blocks were corrected after they were read."}
	}
	return nil
}

// sentence capitalises a message, unless it begins with a file's name, and ends it with a full stop.
func sentence(message string) string {
	if word, _, _ := strings.Cut(message, " "); word != "" && !strings.Contains(word, ".") {
		first, size := utf8.DecodeRuneInString(message)
		message = string(unicode.ToUpper(first)) + message[size:]
	}
	return strings.TrimSuffix(message, ".") + "."
}

// tag is the page's status in a word. It is never "ok" for a page that needs checking.
func (p pageView) tag() string {
	switch {
	case p.Status == document.StatusFailed || p.Status == document.StatusDegraded:
		return string(p.Status)
	case len(p.Warnings) > 0 || slices.ContainsFunc(p.Blocks, func(b blockView) bool { return b.Notice != "" }):
		return "doubtful"
	case len(p.Notices) > 0:
		return "corrected"
	}
	return string(p.Status)
}
