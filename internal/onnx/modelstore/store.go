package modelstore

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Store is a folder with a subfolder for each model.
type Store struct{ Dir string }

// Errors that [Store.Verify] wraps.
var (
	ErrMissing = errors.New("missing")
	ErrDamaged = errors.New("damaged")
)

// checksumSuffix names an optional file, in sha256sum's format, with the hash of a custom
// model that replaces the pinned one.
const checksumSuffix = ".sha256"

// Path returns the path of one of a model's files.
func (s Store) Path(m Model, file string) string { return filepath.Join(s.Dir, m.Name, file) }

// Verify checks every file of a model against its hash. Corrupt weights would otherwise load,
// and silently produce wrong text.
func (s Store) Verify(m Model) error {
	for _, f := range m.Files {
		if err := s.verifyFile(m, f); errors.Is(err, ErrMissing) || errors.Is(err, ErrDamaged) {
			return fmt.Errorf("the model %s in %s is %w; run vlmocr models pull %s", m.Name, s.Dir, err, m.Name)
		} else if err != nil {
			return fmt.Errorf("%w; check --models-dir", err)
		}
	}
	return nil
}

func (s Store) verifyFile(m Model, f File) error {
	path := s.Path(m, f.Name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || s.Dir == "" {
		return ErrMissing
	} else if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if custom, _ := os.ReadFile(path + checksumSuffix); sum != f.SHA256 && !strings.HasPrefix(string(custom), sum) {
		return ErrDamaged
	}
	return nil
}
