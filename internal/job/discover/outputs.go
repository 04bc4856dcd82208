package discover

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/internal/sys/filetype"
	"vlmocr/output"
)

// FleetFolder is where, in an output folder, the fleet keeps its state.
const FleetFolder = StateFolder + "/fleet"

// IsReviewPage reports whether a file is our own HTML output.
func IsReviewPage(path string) bool {
	const headBytes = 4096
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, headBytes)) // opening it as an input reports any error
	return bytes.Contains(head, []byte(`<meta name="generator" content="vlmocr">`))
}

// isInput reports whether a regular file in a folder is to be converted.
func (w *walker) isInput(path string) bool {
	format, likeOutput := FormatOf(path)
	switch {
	case !likeOutput:
		return filetype.HasTextExtension(path) || filetype.IsDocument(path)
	case format == output.HTML:
		return !IsReviewPage(path)
	case resume.NeedsMarker(format):
		path, _ = filepath.Abs(path)
		return !slices.ContainsFunc(w.statesAbove(filepath.Dir(path)).folders, func(folder string) bool { return resume.IsMarked(folder, path) })
	case !filetype.HasTextExtension(path):
		return false
	}
	// Markdown and text carry no mark, so the state of earlier runs must tell.
	path, _ = filepath.Abs(path)
	states := w.statesAbove(filepath.Dir(path))
	return !states.fleet && !slices.ContainsFunc(states.folders, func(folder string) bool {
		return resume.Wrote(folder, strings.TrimSuffix(path, format.Extension()), format.Extension())
	})
}

// states are the state folders that may know a folder's files.
type states struct {
	folders []string
	// fleet says that the folder is in a fleet's output, where all Markdown and text is taken to be ours.
	fleet bool
}

func (w *walker) statesAbove(dir string) states {
	if dir == w.statesDir {
		return w.states
	}
	w.statesDir, w.states = dir, states{}
	if w.StateDir != "" {
		folder, _ := filepath.Abs(w.StateDir)
		w.states.folders = []string{folder}
	}
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if exists(filepath.Join(dir, StateFolder)) {
			w.states.folders = append(w.states.folders, filepath.Join(dir, StateFolder))
			w.states.fleet = w.states.fleet || exists(filepath.Join(dir, FleetFolder))
		}
	}
	return w.states
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath is absolute and has no links. It is empty if there is no such file.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func isInside(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// replaceableInputs holds what is needed to know an input that an output could replace.
type replaceableInputs struct {
	named map[string]bool
	// roots are the folders that may have outputs written into them, and are still walked there.
	roots []string
}

func (f Found) replaceableInputs() replaceableInputs {
	inputs := replaceableInputs{named: map[string]bool{}}
	out := realPath(f.out)
	// The command refuses to replace a single input, and asks for another place.
	if f.out == "" || out == "" || f.Single() {
		return inputs
	}
	for _, path := range f.Named {
		if format, _ := FormatOf(path); filetype.HasTextExtension(path) || slices.Contains(f.Formats, format) {
			inputs.named[realPath(path)] = true
		}
	}
	for _, dir := range f.folders {
		if root := realPath(dir.path); isInside(root, out) {
			inputs.roots = append(inputs.roots, root)
		}
	}
	return inputs
}

// replacesInput reports whether an output of that name would be written over an input.
func (w *walker) replacesInput(name string) bool {
	if len(w.inputs.named)+len(w.inputs.roots) == 0 {
		return false
	}
	to := output.Destination{Base: filepath.Join(w.out, name)}
	paths := to.Files(output.Options{Formats: w.Formats})
	if slices.Contains(w.Formats, output.CSV) {
		paths = append(paths, assetpath.Table(to.Base, 2))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		target := realPath(path)
		return target != "" && (w.inputs.named[target] ||
			slices.ContainsFunc(w.inputs.roots, func(root string) bool { return isInside(target, root) }) && w.isInput(path))
	})
}
