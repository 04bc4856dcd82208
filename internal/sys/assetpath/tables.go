package assetpath

import (
	"fmt"
	"regexp"
)

// Table returns the path of a document's nth table as CSV, counting from 1. base has no extension.
func Table(base string, n int) string {
	if n == 1 {
		return base + ".csv"
	}
	return fmt.Sprintf("%s.table-%d.csv", base, n)
}

var laterTable = regexp.MustCompile(`\.table-\d+\.csv$`)

// IsLaterTable reports whether a path is like that of a table after the first.
func IsLaterTable(path string) bool { return laterTable.MatchString(path) }
