package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/platform"
)

// Input identifies the content of a file.
type Input struct {
	SHA256 string `json:"sha256"`
	// Stamp is the file's size and timestamps. If they are unchanged, it isn't hashed again.
	Stamp [3]int64 `json:"stamp"`
}

// Identify hashes the file, unless its stamp equals known's.
func Identify(path string, known Input) (Input, error) {
	stamp, err := platform.StampOf(path)
	if err != nil {
		return Input{}, err
	}
	input := Input{Stamp: stamp}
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

// Record describes how a document was converted, and the result.
type Record struct {
	Input Input `json:"input"`
	// Rules is the version of the rules that read the document.
	Rules int `json:"rules,omitempty"`
	// Recipe is the fingerprint of the options that affect the output.
	Recipe string `json:"recipe"`
	// Model is the fingerprint of the model that was set up, if any.
	Model string `json:"model,omitempty"`
	// Doubtful means that some page was sent to a model, or would have been if one were set up.
	Doubtful bool `json:"doubtful,omitempty"`
	// LackedOCR means that some page was degraded or failed while no OCR engine was available.
	LackedOCR bool `json:"lacked_ocr,omitempty"`
	// Files maps each output's path, relative to the output folder, to its size.
	Files map[string]int64 `json:"files"`
	// Summary is the caller's summary of the pages.
	Summary json.RawMessage `json:"summary"`
}

// Record returns nil if the document was never finished.
func (s *State) Record() (*Record, error) { return read[Record](s.prefix + ".done") }

// Finish records the document.
func (s *State) Finish(r Record) error { return s.write(s.prefix+".done", r, atomicfile.Options{}) }

// Reopen deletes the record. Call it before replacing the outputs that the record describes.
func (s *State) Reopen() {
	if !s.readOnly {
		_ = os.Remove(s.prefix + ".done")
	}
}

// Measure returns the sizes of files whose paths are relative to folder. A missing file has size -1.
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
