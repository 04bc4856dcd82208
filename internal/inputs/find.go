// Package inputs turns the paths on a command line into a list of documents, each
// with a name of its own in the output folder. Start with [Find].
package inputs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/input"
	"vlmocr/output"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Found is what some paths lead to.
type Found struct {
	Roots []string
	Files []File
	// Single says that one file was named, and no folder.
	Single bool
	// Skipped are the files in the folders that are no documents.
	Skipped []string
	// Problems are the folders that could not be read.
	Problems []Problem
}

// File is one input.
type File struct {
	Path string
	// Name is its outputs' path in the output folder, without their extension.
	Name string
}

// Problem is a folder that could not be read.
type Problem struct {
	Path string
	Err  error
}

// Find walks the folders among paths, in sorted order. A path that is no folder is
// taken as it is, so that opening it reports whatever is wrong. The folder out,
// and the outputs of earlier runs, are never taken for input.
func Find(paths []string, out string) Found {
	w := walker{Found: Found{Roots: paths, Single: len(paths) == 1}, seen: map[string]bool{}}
	w.out, _ = os.Stat(out)
	for _, path := range paths {
		if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
			w.Single = false
			w.walk(path, 0, []os.FileInfo{info})
		} else {
			w.add(path, 0)
		}
	}
	for i, name := range uniqueNames(w.candidates) {
		w.Files[i].Name = name
	}
	return w.Found
}

type walker struct {
	Found
	out        os.FileInfo
	seen       map[string]bool
	candidates []candidate
}

// add takes a file that lies so many folders below its root.
func (w *walker) add(path string, depth int) {
	absolute, err := filepath.Abs(path)
	if path == Stdin || err != nil {
		absolute = "/stdin"
	}
	if !w.seen[absolute] {
		w.seen[absolute] = true
		w.Files = append(w.Files, File{Path: path})
		w.candidates = append(w.candidates, candidate{parts: strings.Split(absolute, string(os.PathSeparator))[1:], folders: depth})
	}
}

// walk follows links, but not back into one of the folders above.
func (w *walker) walk(folder string, depth int, above []os.FileInfo) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		w.Problems = append(w.Problems, Problem{folder, fmt.Errorf("cannot read the folder: %w", errors.Unwrap(err))})
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		mode := entry.Type()
		var info os.FileInfo
		if !mode.IsRegular() {
			// A broken link stays a file, to be reported if its name is a document's.
			if info, err = os.Stat(path); err == nil {
				mode = info.Mode()
			} else {
				mode = 0
			}
		}
		switch {
		case mode.IsDir() && isFigures(path):
		case strings.HasPrefix(entry.Name(), "."):
			w.Skipped = append(w.Skipped, path)
		case mode.IsDir():
			if !os.SameFile(info, w.out) && !slices.ContainsFunc(above, func(a os.FileInfo) bool { return os.SameFile(a, info) }) {
				w.walk(path, depth+1, append(above, info))
			}
		case mode.IsRegular() && input.IsDocument(path):
			w.add(path, depth)
		default:
			w.Skipped = append(w.Skipped, path)
		}
	}
}

// isFigures knows a folder of our own figures by its name and theirs.
func isFigures(folder string) bool {
	if !strings.HasSuffix(folder, output.AssetsSuffix) {
		return false
	}
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		matches, _ := filepath.Match(output.FigurePattern, e.Name())
		return matches
	})
}
