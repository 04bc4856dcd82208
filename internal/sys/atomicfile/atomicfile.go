// Package atomicfile writes files so that a reader sees all of one or none of it.
// Start with [Write].
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces the file at path, making its folder if need be. Several
// processes may write one path at once: one of them wins, whole.
func Write(path string, data []byte) error {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		info, err = os.Stat(path)
	}
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		// A device or a pipe must be written to, not replaced.
		return os.WriteFile(path, data, 0o666)
	}
	temp, err := openTemp(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			temp, err = openTemp(path)
		}
	}
	if err == nil {
		defer temp.Close()
		if _, err = temp.Write(data); err == nil {
			err = os.Rename(temp.Name(), path)
		}
		if err == nil {
			return nil
		}
		_ = os.Remove(temp.Name())
	}
	// The temporary name means nothing to the user.
	return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}

// openTemp returns an empty file beside path, locked against other writers. Its
// name follows from path's, so that one left by a killed process is used up by the
// next write, and no litter stays.
func openTemp(path string) (*os.File, error) {
	hash := fnv.New64a()
	hash.Write([]byte(filepath.Base(path)))
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".vlmocr-%x.tmp", hash.Sum64()))
	for {
		temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(temp.Fd()), syscall.LOCK_EX); errors.Is(err, syscall.EINTR) {
			temp.Close()
			continue
		} else if err != nil {
			// A file system without locks needs a name that nobody shares.
			temp.Close()
			_ = os.Remove(name)
			return os.OpenFile(name+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		}
		mine, err := temp.Stat()
		if err != nil {
			temp.Close()
			return nil, err
		}
		// Whoever held the lock before may have renamed this very file into place.
		if current, err := os.Lstat(name); err == nil && os.SameFile(mine, current) {
			if mine.Size() > 0 {
				err = temp.Truncate(0)
			}
			return temp, err
		}
		temp.Close()
	}
}
