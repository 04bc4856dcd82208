// Package assetpath names the files of a document's figures, for the code that writes them
// and the code that must know them again. Start with [Figure].
package assetpath

import (
	"fmt"
	"path"
)

// Suffix ends the name of the folder that holds a document's figures.
const Suffix = ".assets"

// Figure is the name of a page's nth figure, without an extension.
func Figure(page, n int) string { return fmt.Sprintf("page-%d-figure-%d", page, n) }

// IsFigure reports whether a file's name is one that [Figure] gives.
func IsFigure(name string) bool {
	matches, _ := path.Match("page-*-figure-*", name) // the pattern is sound
	return matches
}
