// Package platform has the operations on files and processes that differ between Unix and Windows.
package platform

import (
	"errors"
	"os"
)

// ErrLocked means that another process holds a lock.
var ErrLocked = errors.New("the file is locked by another process")

// Stamp is a file's size and timestamps, which change when its content does. It includes the
// time of the last change of status, because a copy can preserve the modification time.
type Stamp [3]int64

// Size is the file's size in bytes.
func (s Stamp) Size() int64 { return s[0] }

// MapFile maps a large file of which little is read. It returns nil if it can't.
func MapFile(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	return mapFile(file, int(info.Size()))
}

// RemoveTempFolder removes a temporary folder. A failure only leaves it behind.
func RemoveTempFolder(path string) { _ = RemoveAll(path) }
