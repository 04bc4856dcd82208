package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// Windows can't replace a file that is open. A reader or a virus scanner soon closes it.
const (
	renameAttempts = 40
	renameInterval = 25 * time.Millisecond
)

// openTemp returns a new, empty file beside path. A locked file can't be renamed, so its name
// is one that nobody shares.
func openTemp(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(filepath.Join(filepath.Dir(path), TempPrefix+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func rename(temp *os.File, path string) error {
	if err := temp.Close(); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := os.Rename(temp.Name(), path)
		if attempt == renameAttempts || !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return err
		}
		time.Sleep(renameInterval)
	}
}
