// Package blockkind classifies blocks, for the stages and the scheduler.
package blockkind

import (
	"slices"

	"vlmocr/document"
)

// MaxHeadingLevel is the deepest that Markdown and HTML have.
const MaxHeadingLevel = 6

// IsContent reports whether a block appears in the Markdown.
func IsContent(b *document.Block) bool { return b.Omitted == "" }

// IsPicture reports whether only pixels can say what a block holds.
func IsPicture(b *document.Block) bool { return b.Type == document.Figure || b.Type == document.Unread }

var doubtsBySeverity = []document.Doubt{
	document.DoubtScan, document.DoubtOldOCR, document.DoubtGarbled, document.DoubtPicture,
	document.DoubtFormula, document.DoubtInlineMath, document.DoubtTable,
}

// MainDoubt returns the most severe doubt among blocks, or "" if they have none.
func MainDoubt(blocks []*document.Block) document.Doubt {
	for _, doubt := range doubtsBySeverity {
		if slices.ContainsFunc(blocks, func(b *document.Block) bool { return b.Doubt == doubt }) {
			return doubt
		}
	}
	return ""
}
