// Package atomicfile writes files so that a reader sees all of one or none of it.
// Start with [Write].
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"vlmocr/internal/sys/platform"
)

// Options adjust a write. The zero value suits output that can be made again.
type Options struct {
	// Sync flushes the file to disk, so that it survives a power cut. It is for what
	// would be costly to lose: paid answers, checkpoints and downloads.
	Sync bool
	// Private makes a new file, and any new folders, readable by their owner only.
	Private bool
}

// Write replaces the file at path and keeps its permissions, or creates it and its
// folder. Several processes may write one path at once: one of them wins, whole.
func Write(path string, data []byte) error { return Options{}.Write(path, data) }

// WriteFrom is [Write] for content that fill streams, and syncs it. If fill fails, its
// error is returned and the old file stays.
func WriteFrom(path string, fill func(io.Writer) error) error {
	return Options{Sync: true}.write(path, fill)
}

// Write is the package's [Write] with these options.
func (o Options) Write(path string, data []byte) error {
	return o.write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (o Options) write(path string, fill func(io.Writer) error) error {
	old, err := os.Lstat(path)
	if err == nil && old.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		old, err = os.Stat(path)
	}
	if err == nil && !old.Mode().IsRegular() && !old.IsDir() {
		return writeDevice(path, fill)
	}
	fileMode, folderMode := fs.FileMode(0o666), fs.FileMode(0o777)
	if o.Private {
		fileMode, folderMode = 0o600, 0o700
	}
	if old != nil {
		// The temporary file must be no more readable than the one that it replaces.
		fileMode = old.Mode().Perm() | 0o600
	}
	temp, err := openTemp(path, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), folderMode); err == nil {
			temp, err = openTemp(path, fileMode)
		}
	}
	if err != nil {
		return pathError(path, err)
	}
	defer temp.Close()
	if err = fill(temp); err == nil {
		err = o.commit(temp, path, old)
	}
	if err != nil {
		platform.RemoveAndClose(temp)
	}
	return pathError(path, err)
}

// commit moves a finished temporary file into place. old is nil if path is new.
func (o Options) commit(temp *os.File, path string, old fs.FileInfo) error {
	if old != nil {
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if o.Sync {
		if err := temp.Sync(); err != nil {
			return err
		}
	}
	if err := rename(temp, path); err != nil || !o.Sync {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // makes the rename durable, where folders can be synced
		folder.Close()
	}
	return nil
}

// writeDevice writes to a device or a pipe, which must not be replaced.
func writeDevice(path string, fill func(io.Writer) error) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(device), device.Close())
}

// pathError names path in a file system's error, as the temporary name means nothing to the user.
func pathError(path string, err error) error {
	switch err.(type) { //nolint:errorlint // an error that fill wrapped keeps its own message
	case *fs.PathError, *os.LinkError:
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return err
}

// TempPrefix begins the name of every temporary file.
const TempPrefix = ".vlmocr-"
