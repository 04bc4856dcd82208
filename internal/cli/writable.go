package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
	"vlmocr/output"
)

// checkReportPath also guards against "--report doc.pdf", a mistake that would overwrite the document.
func checkReportPath(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filetype.IsDocument(path) {
		return fmt.Errorf("%s is a document, and would be overwritten; name a .json file", path)
	}
	if isDocumentJSON(path) {
		return fmt.Errorf("%s is a converted document, and would be overwritten; choose another --report", path)
	}
	return checkWritable(path)
}

func isDocumentJSON(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	decoder := json.NewDecoder(f)
	_, _ = decoder.Token() // the opening brace
	key, _ := decoder.Token()
	return key == "schema_version"
}

// checkReportIsApart rejects a report that has the path of one of the run's own inputs or outputs.
func (c *conversion) checkReportIsApart() error {
	format, likeOutput := discover.FormatOf(c.reportPath)
	if slices.ContainsFunc(c.found.Named, func(input string) bool { return input != discover.Stdin && isSamePath(input, c.reportPath) }) {
		return fmt.Errorf("%s is an input, and would be overwritten; choose another --report", c.reportPath)
	}
	// Most reports can be told apart without walking the input folders.
	if !likeOutput || !c.plan.toFiles || format != output.Markdown && !slices.Contains(c.opts.Output.Formats, format) {
		return nil
	}
	for f := range c.found.Files() {
		for _, path := range c.plan.destination(f).Files(c.opts.Output) {
			if !f.Skipped && filepath.Base(path) == filepath.Base(c.reportPath) && isSamePath(path, c.reportPath) {
				return fmt.Errorf("%s is the output of %s, and would be overwritten; choose another --report", path, f.Path)
			}
		}
	}
	return nil
}

// isSamePath also compares paths that don't exist yet.
func isSamePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b || filepath.Base(a) == filepath.Base(b) && isSamePath(filepath.Dir(a), filepath.Dir(b))
}

// checkWritable checks that a file could be created at path, without creating it or its folders.
func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	folder := filepath.Dir(path)
	info, err := os.Stat(folder)
	for errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		info, err = os.Stat(folder)
	}
	switch {
	case err != nil:
		err = errors.Unwrap(err)
	case !info.IsDir():
		err = syscall.ENOTDIR
	default:
		err = platform.CheckWritable(folder)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another path", path, err)
	}
	return nil
}
