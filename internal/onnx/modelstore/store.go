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

// What [Store.Verify] may find.
var (
	ErrMissing = errors.New("missing")
	ErrDamaged = errors.New("damaged")
)

// ownSumSuffix names a file, in sha256sum's format, by which a user vouches for a
// model of their own in the place of the pinned one.
const ownSumSuffix = ".sha256"

// Path is where one of a model's files belongs.
func (s Store) Path(m Model, file string) string { return filepath.Join(s.Dir, m.Name, file) }

// Verify checks every file of a model against its hash. A changed weight would
// otherwise load, and misread without a word.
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
	if own, _ := os.ReadFile(path + ownSumSuffix); sum != f.SHA256 && !strings.HasPrefix(string(own), sum) {
		return ErrDamaged
	}
	return nil
}
