// Package assetpath defines the file names of a document's figures, for the code that writes
// them and the code that recognizes them later. Start with [Figure].
package assetpath

import (
	"fmt"
	"path"
)

// Suffix ends the name of the folder that holds a document's figures.
const Suffix = ".assets"

// Figure returns the file name of a page's nth figure, without an extension.
func Figure(page, n int) string { return fmt.Sprintf("page-%d-figure-%d", page, n) }

// IsFigure reports whether a file name has the form that [Figure] returns.
func IsFigure(name string) bool {
	matches, _ := path.Match("page-*-figure-*", name) // the pattern is valid
	return matches
}
