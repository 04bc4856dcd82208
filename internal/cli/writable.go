package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"vlmocr/internal/sys/filetype"
)

// checkReportPath also guards against "--report doc.pdf", a mistake that would overwrite the document.
func checkReportPath(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filetype.IsDocument(path) {
		return fmt.Errorf("%s is a document, and would be overwritten; name a .json file", path)
	}
	return checkWritable(path)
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
		err = unix.ENOTDIR
	default:
		err = unix.Access(folder, unix.W_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another path", path, err)
	}
	return nil
}
