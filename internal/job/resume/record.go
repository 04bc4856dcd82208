package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"vlmocr/internal/sys/atomicfile"

	"golang.org/x/sys/unix"
)

// Input identifies the content of a file.
type Input struct {
	SHA256 string `json:"sha256"`
	// Stamp is the file's size and times, which spare reading it again.
	Stamp [3]int64 `json:"stamp"`
}

// Identify reads the file, unless its stamp is that of known.
func Identify(path string, known Input) (Input, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Input{}, err
	}
	// The change time is there because a copy can keep the time of modification.
	input := Input{Stamp: [3]int64{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}}
	if input.Stamp == known.Stamp {
		return known, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return Input{}, err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	input.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return input, err
}

// Record says how a document was converted, and what came of it.
type Record struct {
	Input Input `json:"input"`
	// Rules is the version of the rules that read the document.
	Rules int `json:"rules,omitempty"`
	// Recipe is the fingerprint of the options that shape the output.
	Recipe string `json:"recipe"`
	// Model is the fingerprint of the model that was set up, if any.
	Model string `json:"model,omitempty"`
	// Doubtful says that some page went to a model, or would have.
	Doubtful bool `json:"doubtful,omitempty"`
	// LackedOCR says that some page was not read in full, with no OCR engine there.
	LackedOCR bool `json:"lacked_ocr,omitempty"`
	// Files has the size of each output, by its path from the outputs' folder.
	Files map[string]int64 `json:"files"`
	// Summary is the caller's account of the pages.
	Summary json.RawMessage `json:"summary"`
}

// Record returns nil if the document was never finished.
func (s *State) Record() (*Record, error) { return read[Record](s.prefix + ".done") }

// Finish records the document.
func (s *State) Finish(r Record) error { return s.write(s.prefix+".done", r, atomicfile.Options{}) }

// Reopen forgets the record, before the outputs that it vouches for are replaced.
func (s *State) Reopen() {
	if !s.readOnly {
		_ = os.Remove(s.prefix + ".done")
	}
}

// Measure gives the sizes of files, whose paths are from folder. A missing one has -1.
func Measure(folder string, paths []string) map[string]int64 {
	sizes := make(map[string]int64, len(paths))
	for _, path := range paths {
		sizes[path] = -1
		if info, err := os.Stat(filepath.Join(folder, path)); err == nil {
			sizes[path] = info.Size()
		}
	}
	return sizes
}
