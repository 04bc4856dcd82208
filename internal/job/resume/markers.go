package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"vlmocr/internal/sys/atomicfile"
	"vlmocr/output"
)

// PDFs and spreadsheets are also what users keep, so each that a run writes gets a marker in the
// state folder. A later run neither converts a marked file nor hesitates to replace it. The
// marker holds the file's size, and a file of another size is the user's.

// NeedsMarker reports whether outputs of that format get one.
func NeedsMarker(format output.Format) bool {
	return slices.Contains([]output.Format{output.PDF, output.XLSX, output.CSV}, format)
}

// AnySize is the marker of a file that is being written.
const AnySize = "any"

// MarkerName returns a marker's path in the state folder, for a file's path from that folder.
func MarkerName(relative string) string {
	sum := sha256.Sum256([]byte(relative))
	return "written/" + hex.EncodeToString(sum[:12])
}

// Marker returns the marker for a file of that size.
func Marker(size int64) []byte { return strconv.AppendInt(nil, size, 10) }

// MarkerFits reports whether a marker is for a file of that size.
func MarkerFits(marker []byte, size int64) bool {
	return string(marker) == AnySize || string(marker) == string(Marker(size))
}

func markerPath(folder, path string) string {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	relative, _ := filepath.Rel(folder, path) // both are absolute
	return filepath.Join(folder, MarkerName(relative))
}

// IsMarked reports whether a run with this state folder wrote the file that is at path now.
func IsMarked(folder, path string) bool {
	marker, err := os.ReadFile(markerPath(folder, path))
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && MarkerFits(marker, info.Size())
}

// WriteMarked calls write, which makes the file at path, and marks that file.
func WriteMarked(folder, path string, write func() error) error {
	marker := markerPath(folder, path)
	// Mark it first, or a run that is killed would leave a file that seems to be the user's.
	_, statErr := os.Stat(path)
	replaceable := statErr != nil || IsMarked(folder, path)
	if replaceable {
		if err := atomicfile.Write(marker, []byte(AnySize)); err != nil {
			return err
		}
	}
	err := write()
	info, statErr := os.Stat(path)
	if statErr != nil || err != nil && !replaceable {
		_ = os.Remove(marker)
		return err
	}
	if markErr := atomicfile.Write(marker, Marker(info.Size())); err == nil {
		err = markErr
	}
	return err
}

// RemoveMarked removes a file if it is marked, and reports whether it did.
func RemoveMarked(folder, path string) bool {
	return IsMarked(folder, path) && os.Remove(path) == nil && os.Remove(markerPath(folder, path)) == nil
}
