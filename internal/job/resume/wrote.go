package resume

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Wrote reports whether a run with this state folder wrote the file base+extension.
func Wrote(folder, base, extension string) bool {
	state, _ := (&Stores{ReadOnly: true}).Open(context.Background(), folder, Name(folder, base)) // only locking can fail
	if file := filepath.Base(base) + extension; state.Recorded(file) || slices.Contains(state.Outputs(), file) {
		return true
	}
	// The record lists the last run's formats only. A file that came after it is the user's.
	record, recordErr := os.Stat(state.prefix + ".done")
	file, err := os.Stat(base + extension)
	return recordErr == nil && err == nil && !file.ModTime().After(record.ModTime())
}
