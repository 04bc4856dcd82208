package resume

import (
	"context"
	"os"
	"path/filepath"

	"vlmocr/internal/sys/atomicfile"
)

// unfinished is the file that stands in for the record of outputs that are not final.
func (s *State) unfinished() string { return s.prefix + ".unfinished" }

// MarkUnfinished notes that the document has outputs but no record, so that [Wrote] knows them.
func (s *State) MarkUnfinished() error {
	return s.write(s.unfinished(), struct{}{}, atomicfile.Options{})
}

// Wrote reports whether a run with this state folder wrote the file base+extension.
// Both paths must be absolute.
func Wrote(folder, base, extension string) bool {
	name, _ := filepath.Rel(folder, base)
	state, _ := (&Stores{ReadOnly: true}).Open(context.Background(), folder, name) // only locking can fail
	noted, err := os.Stat(state.prefix + ".done")
	if err != nil {
		noted, err = os.Stat(state.unfinished())
	}
	if err != nil {
		return false
	}
	if record, _ := state.Record(); record != nil {
		if _, listed := record.Files[filepath.Base(base)+extension]; listed {
			return true
		}
	}
	// The record lists the last run's formats only. A file that came after it is the user's.
	file, err := os.Stat(base + extension)
	return err == nil && !file.ModTime().After(noted.ModTime())
}
