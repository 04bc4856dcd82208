//go:build unix

package platform

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// StampOf returns the stamp of the file at path.
func StampOf(path string) (Stamp, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, nil
}

// CheckWritable returns an error if no file can be created in the folder.
func CheckWritable(folder string) error { return unix.Access(folder, unix.W_OK) }

// IsDiskFull reports whether a write failed for lack of space or quota.
func IsDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// IsBrokenPipe reports whether a write failed because the pipe's reader has gone.
func IsBrokenPipe(err error) bool { return errors.Is(err, unix.EPIPE) }

// TryLock locks length bytes of a file against other processes, or all of it if length is 0.
// It returns [ErrLocked] if one of them holds a lock there.
func TryLock(file *os.File, start, length int64) error {
	err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Start: start, Len: length})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return ErrLocked
	}
	return err
}

// Unlock releases what [TryLock] locked.
func Unlock(file *os.File, start, length int64) {
	_ = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_UNLCK, Start: start, Len: length})
}

// RemoveAndClose removes a locked file, so that no other process locks it in between.
func RemoveAndClose(file *os.File) {
	_ = os.Remove(file.Name())
	file.Close()
}

// RemoveTemp removes a temporary file, which a worker may still have open.
func RemoveTemp(path string) { _ = os.Remove(path) }

// RetryRemovals has nothing to do, as Unix removes a file that is open.
func RetryRemovals() {}

func mapFile(file *os.File, size int) []byte {
	data, _ := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	return data
}

// Unmap releases what [MapFile] returned.
func Unmap(data []byte) { _ = unix.Munmap(data) }

// RemoveAll is [os.RemoveAll].
func RemoveAll(path string) error { return os.RemoveAll(path) }
