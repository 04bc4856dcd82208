package platform

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// StampOf returns the stamp of the file at path.
func StampOf(path string) (Stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stamp{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Stamp{}, err
	}
	var basic struct{ created, accessed, written, changed, attributes int64 } // FILE_BASIC_INFO
	// Where a file system keeps no change time, it stays 0.
	_ = windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	return Stamp{info.Size(), info.ModTime().UnixNano(), basic.changed}, nil
}

// CheckWritable returns an error if no file can be created in the folder. Only trying tells.
func CheckWritable(folder string) error {
	file, err := os.CreateTemp(folder, ".vlmocr-")
	if err != nil {
		return errors.Unwrap(err)
	}
	RemoveAndClose(file)
	return nil
}

// IsDiskFull reports whether a write failed for lack of space or quota.
func IsDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) || errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// IsBrokenPipe reports whether a write failed because the pipe's reader has gone.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

// lockRange splits a range of bytes into the halves that Windows takes.
func lockRange(start, length int64) (low, high uint32, at *windows.Overlapped) {
	if length == 0 {
		length = math.MaxInt64
	}
	return uint32(length), uint32(length >> 32), &windows.Overlapped{Offset: uint32(start), OffsetHigh: uint32(start >> 32)}
}

// TryLock locks length bytes of a file against other processes, or all of it if length is 0.
// It returns [ErrLocked] if one of them holds a lock there.
func TryLock(file *os.File, start, length int64) error {
	low, high, at := lockRange(start, length)
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, low, high, at)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}

// Unlock releases what [TryLock] locked.
func Unlock(file *os.File, start, length int64) {
	low, high, at := lockRange(start, length)
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, low, high, at)
}

// RemoveAndClose removes a locked file. That fails, as it should, if another process has opened it.
func RemoveAndClose(file *os.File) {
	file.Close()
	_ = os.Remove(file.Name())
}

// pending are the temporary files that could not be removed yet.
var pending struct {
	sync.Mutex
	paths []string
}

// RemoveTemp removes a temporary file. If a worker still has it open, a later call or
// [RetryRemovals] removes it.
func RemoveTemp(path string) {
	pending.Lock()
	pending.paths = append(pending.paths, path)
	pending.Unlock()
	RetryRemovals()
}

// RetryRemovals removes the temporary files that were open before.
func RetryRemovals() {
	pending.Lock()
	defer pending.Unlock()
	pending.paths = slices.DeleteFunc(pending.paths, func(path string) bool {
		err := os.Remove(path)
		return err == nil || errors.Is(err, fs.ErrNotExist)
	})
}

func mapFile(file *os.File, size int) []byte {
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(mapping) }() // the view keeps the mapping
	address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
}

// Unmap releases what [MapFile] returned.
func Unmap(data []byte) { _ = windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&data[0]))) }

// RemoveAll is [os.RemoveAll], and also works where the call that it deletes with is not
// implemented, as in Wine 8. [os.Remove] uses an older call.
func RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
		return err
	}
	var paths []string
	_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error { // what it can't list, Remove reports
		paths = append(paths, path)
		return nil
	})
	var errs []error
	for _, path := range slices.Backward(paths) {
		errs = append(errs, os.Remove(path))
	}
	return errors.Join(errs...)
}
