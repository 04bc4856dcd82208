package mupdf

import (
	"slices"
	"strings"
)

// Warnings are the errors that MuPDF recovered from in one call.
type Warnings []string

// LostContent reports whether MuPDF drew less than the page holds. Its many other
// warnings are about errors that it repairs.
func (c Warnings) LostContent() bool {
	return c.Contain("zlib error", "read error", "premature end of data in flate", "too many syntax errors",
		"content stream is not a stream", "cannot find XObject", "cannot load object", "cannot parse page tree",
		"non-page object in page tree", "cannot load image", "cannot decode")
}

// Contain reports whether any warning has one of the phrases.
func (c Warnings) Contain(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return slices.ContainsFunc(c, func(warning string) bool { return strings.Contains(warning, phrase) })
	})
}
