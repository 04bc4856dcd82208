// Package discover turns the paths on a command line into a stream of documents, each
// with a name of its own in the output folder. Start with [Find].
package discover

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/internal/sys/assetpath"
	"vlmocr/output"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Found is some paths, sorted into files and folders.
type Found struct {
	Roots []string
	// Named are the roots that are no folders. They are taken as they are, so that
	// opening one reports whatever is wrong.
	Named []string
	// Formats are those that will be written, by default Markdown. No file gets a name
	// under which one of them would replace an input.
	Formats []output.Format
	// StateDir is a state folder outside any output folder, which knows more of our outputs.
	StateDir string

	folders []folder
	out     string
}

// File is one thing that was found.
type File struct {
	Path string
	// Name is its outputs' path in the output folder, without their extension.
	Name string
	// Skipped marks a file in a folder that is no document.
	Skipped bool
	// Err is set for a folder that could not be read.
	Err error
}

type folder struct {
	path string
	// ancestors holds this folder and those that it was reached through, to detect link cycles.
	ancestors []os.FileInfo
}

// Find looks only at the paths themselves. The folder out, and the outputs of
// earlier runs, will never be taken for input.
func Find(paths []string, out string) Found {
	paths = expandPatterns(paths)
	found := Found{Roots: paths, out: out}
	for _, path := range paths {
		if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
			found.folders = append(found.folders, folder{path, []os.FileInfo{info}})
		} else {
			found.Named = append(found.Named, path)
		}
	}
	return found
}

// Single reports whether one file was named, and no folder.
func (f Found) Single() bool { return len(f.Roots) == 1 && len(f.Named) == 1 }

// Files walks the folders in sorted order, and holds one level of them in memory
// at a time. It walks them side by side, since their trees are mirrored into one.
func (f Found) Files() iter.Seq[File] {
	return func(yield func(File) bool) {
		w := walker{Found: f, inputs: f.replaceableInputs(), yield: yield, reserved: map[string]bool{}}
		w.walk(f.Named, f.folders, 0)
	}
}

type walker struct {
	Found
	inputs replaceableInputs
	yield  func(File) bool
	// states are those of statesDir, the last folder that was asked about.
	states    states
	statesDir string
	// reserved holds the names that include parent folders, which a file at a
	// deeper level could otherwise get too.
	reserved map[string]bool
}

// walk yields the files of folders at this depth below their roots, then recurses
// into their subfolders. It reports whether to continue.
func (w *walker) walk(paths []string, folders []folder, depth int) bool {
	subfolders := map[string][]folder{}
	for _, dir := range folders {
		documents, ok := w.list(dir, subfolders)
		if !ok {
			return false
		}
		paths = append(slices.Clip(paths), documents...)
	}
	for _, file := range assignNames(paths, depth, w.reserved, w.replacesInput) {
		if !w.yield(file) {
			return false
		}
	}
	for _, sub := range slices.Sorted(maps.Keys(subfolders)) {
		if !w.walk(nil, subfolders[sub], depth+1) {
			return false
		}
	}
	return true
}

// list returns a folder's documents, yields what it skips, and adds its subfolders
// to subfolders. It follows links, but not back into an ancestor.
func (w *walker) list(dir folder, subfolders map[string][]folder) (documents []string, more bool) {
	entries, err := os.ReadDir(dir.path)
	if err != nil && !w.yield(File{Path: dir.path, Err: fmt.Errorf("cannot read the folder: %w", errors.Unwrap(err))}) {
		return nil, false
	}
	for _, entry := range entries {
		path, mode := filepath.Join(dir.path, entry.Name()), entry.Type()
		var info os.FileInfo
		if !mode.IsRegular() {
			// A broken link stays a file, to be reported if its name is a document's.
			if info, err = os.Stat(path); err == nil {
				mode = info.Mode()
			} else {
				mode = 0
			}
		}
		switch hidden := IsHidden(entry.Name()); {
		case strings.HasPrefix(entry.Name(), StateFolder), mode.IsDir() && isFigureFolder(path):
		case mode.IsDir() && !hidden:
			out, _ := os.Stat(w.out) // it may have been made since the walk began
			if !os.SameFile(info, out) && !slices.ContainsFunc(dir.ancestors, func(a os.FileInfo) bool { return os.SameFile(a, info) }) {
				subfolders[entry.Name()] = append(subfolders[entry.Name()], folder{path, append(slices.Clip(dir.ancestors), info)})
			}
		case mode.IsRegular() && !hidden && w.isInput(path):
			documents = append(documents, path)
		case !w.yield(File{Path: path, Skipped: true}):
			return nil, false
		}
	}
	return documents, true
}

// IsHidden also covers the lock file that Office keeps beside an open document.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

// StateFolder is where, in an output folder, runs keep their checkpoints. Our
// temporary files have the same prefix.
const StateFolder = ".vlmocr"

// FormatOf finds the output format whose extension a path ends in.
func FormatOf(path string) (output.Format, bool) {
	for _, format := range output.AllFormats() {
		if strings.HasSuffix(path, format.Extension()) {
			return format, true
		}
	}
	return "", false
}

// isFigureFolder recognises a folder of our own figures by its name and its files' names.
func isFigureFolder(folder string) bool {
	if !strings.HasSuffix(folder, assetpath.Suffix) {
		return false
	}
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return assetpath.IsFigure(e.Name()) })
}
