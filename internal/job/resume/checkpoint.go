package resume

import (
	"os"
	"path/filepath"
	"strconv"

	"vlmocr/document"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/platform"
)

// Checkpoint is a finished page.
type Checkpoint struct {
	// Key is the fingerprint of the input and of how its pages are read.
	Key   string         `json:"key"`
	Route string         `json:"route"`
	Page  *document.Page `json:"page"`
	// Rules is the version of the rules that read the page.
	Rules int `json:"rules,omitempty"`
	// Overlay is the page's, if the run wrote a searchable PDF.
	Overlay *document.Overlay `json:"overlay,omitempty"`
}

func (s *State) pages() string { return s.prefix + ".pages" }

// HasCheckpoints reports whether the document has any checkpoint, which saves a lookup per
// page when it has none.
func (s *State) HasCheckpoints() bool {
	_, err := os.Stat(s.pages())
	return err == nil
}

// CheckVersions rejects a document with any checkpoint from a newer release, before one of its
// pages is paid for again.
func (s *State) CheckVersions() error {
	entries, _ := os.ReadDir(s.pages())
	for _, entry := range entries {
		if _, err := read[struct{}](filepath.Join(s.pages(), entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// Checkpoint returns nil unless the page was saved under that key.
func (s *State) Checkpoint(number int, key string) *Checkpoint {
	c, _ := read[Checkpoint](filepath.Join(s.pages(), strconv.Itoa(number))) // see CheckVersions
	if c == nil || c.Key != key || c.Page == nil || c.Page.Number != number {
		return nil
	}
	return c
}

// Save stores a checkpoint. It may be called concurrently for different pages.
func (s *State) Save(c Checkpoint) error {
	return s.write(filepath.Join(s.pages(), strconv.Itoa(c.Page.Number)), c, atomicfile.Options{Sync: true})
}

// DropCheckpoints removes the checkpoints. Call it once no page will be read again.
func (s *State) DropCheckpoints() {
	if !s.readOnly {
		_ = platform.RemoveAll(s.pages())
	}
}
