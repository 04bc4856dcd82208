// Package startup prepares the process for a command. It imports so little that it is initialised
// before the large libraries are, whose own set-up takes as long as converting a page.
package startup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/memory"
)

func init() {
	memory.TuneCollector()
	if len(os.Args) > 1 && os.Args[1] == "convert" && slices.ContainsFunc(os.Args[2:], isPDF) {
		mupdf.Prestart()
	}
}

func isPDF(arg string) bool { return strings.EqualFold(filepath.Ext(arg), ".pdf") }
