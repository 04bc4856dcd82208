//go:build unix

package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// openTemp returns an empty file beside path, locked against other writers. Its
// name is derived from path's, so that one left by a killed process is reused by the
// next write.
func openTemp(path string, mode fs.FileMode) (*os.File, error) {
	hash := fnv.New64a()
	hash.Write([]byte(filepath.Base(path)))
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf("%s%x.tmp", TempPrefix, hash.Sum64()))
	for {
		temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, mode)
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
			return os.OpenFile(name+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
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

// rename leaves the file open, and so locked.
func rename(temp *os.File, path string) error { return os.Rename(temp.Name(), path) }
