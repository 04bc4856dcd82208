package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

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

// AnySize is the size in the marker of a file that is being written.
const AnySize = -1

type marker struct {
	Size int64 `json:"size"`
}

// MarkerName returns a marker's path in the state folder, for a file's [Name].
func MarkerName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return "written/" + hex.EncodeToString(sum[:12])
}

// Marker returns the marker for a file of that size.
func Marker(size int64) []byte {
	data, _ := encode(marker{size}) // a number always marshals
	return data
}

// MarkerFits reports whether a marker is for a file of that size. A damaged marker, or one from a
// newer release, fits no file, which is then left alone as the user's.
func MarkerFits(data []byte, size int64) bool {
	var file versioned[*marker]
	if json.Unmarshal(data, &file) != nil || file.Version != version || file.Content == nil {
		return false
	}
	return file.Content.Size == AnySize || file.Content.Size == size
}

func markerPath(folder, path string) string {
	return filepath.Join(folder, MarkerName(Name(folder, path)))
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
		if err := atomicfile.Write(marker, Marker(AnySize)); err != nil {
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
