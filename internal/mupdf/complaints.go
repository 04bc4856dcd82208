package mupdf

import (
	"slices"
	"strings"
)

// Complaints are the faults that MuPDF met in one call, and carried on from.
type Complaints []string

// LostContent reports whether MuPDF drew less than the page holds. Its many other
// complaints are about flaws that it makes good.
func (c Complaints) LostContent() bool {
	return c.Mention("zlib error", "read error", "premature end of data in flate", "too many syntax errors",
		"content stream is not a stream", "cannot find XObject", "cannot load object", "cannot parse page tree",
		"non-page object in page tree", "cannot load image", "cannot decode")
}

// Mention reports whether any complaint has one of the phrases.
func (c Complaints) Mention(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return slices.ContainsFunc(c, func(complaint string) bool { return strings.Contains(complaint, phrase) })
	})
}
