// Package atomicfile writes files so that a reader sees all of one or none of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, making its folder if need be. Several
// processes may write one path at once: one of them wins, whole.
func Write(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		// A device or a pipe must be written to, not replaced.
		return os.WriteFile(path, data, 0o666)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// Not os.CreateTemp, whose mode ignores the user's umask.
	temp := filepath.Join(dir, ".vlmocr-"+rand.Text()+".tmp")
	err := os.WriteFile(temp, data, 0o666)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temp)
	// The temporary name means nothing to the user.
	return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
}
