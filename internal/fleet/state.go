package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/discover"
	"vlmocr/internal/job/engine"
	"vlmocr/internal/job/resume"
)

// The state folder is in the output, where every worker can reach it:
//
//	jobs/RUN/spec         the Spec; only the latest job is kept
//	jobs/RUN/files-N      a batch of the listing
//	jobs/RUN/skipped-N    a batch of the files that are not documents
//	jobs/RUN/outcomes-N   a batch's outcomes
//	jobs/RUN/ending       the jobResult
//	records/NAME          how a document was last converted
//	parts/NAME/N          a part of a long document, until it is joined
//	answers/              the answer cache, laid out like convert's
const (
	stateFolder = discover.FleetFolder
	jobsFolder  = stateFolder + "/jobs"
)

func (j jobRef) key(name string) string { return jobsFolder + "/" + j.Run + "/" + name }

func (j jobRef) specKey() string          { return j.key("spec") }
func (j jobRef) filesKey(n int) string    { return j.key(fmt.Sprint("files-", n)) }
func (j jobRef) skippedKey(n int) string  { return j.key(fmt.Sprint("skipped-", n)) }
func (j jobRef) outcomesKey(n int) string { return j.key(fmt.Sprint("outcomes-", n)) }
func (j jobRef) resultKey() string        { return j.key("ending") }

// listedFile is an input file.
type listedFile struct {
	// Key is its path in the input. Name is the path of its outputs, without an extension.
	Key  rawName `json:"key"`
	Name rawName `json:"name,omitempty"`
	// Error is set for a folder that could not be read.
	Error string `json:"error,omitempty"`
}

func (f listedFile) id() string { return resume.Fingerprint(f.Name) }

// recordKey spreads a million records over 256 folders.
func (f listedFile) recordKey() string    { return stateFolder + "/records/" + f.id()[:2] + "/" + f.id() }
func (f listedFile) partsFolder() string  { return stateFolder + "/parts/" + f.id() }
func (f listedFile) partKey(n int) string { return fmt.Sprint(f.partsFolder(), "/", n) }

// rawName is a file name that survives JSON encoding even if it isn't UTF-8.
type rawName string

func (t rawName) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(url.PathEscape(string(t)), "%2F", "/")), nil
}

func (t *rawName) UnmarshalText(data []byte) error {
	text, err := url.PathUnescape(string(data))
	*t = rawName(text)
	return err
}

// outputSizes maps the key of each output file to its size.
type outputSizes map[rawName]int64

// record is how a document was last converted.
type record struct {
	Run   string `json:"run"`
	Stamp string `json:"stamp"`
	// Error says why the conversion failed.
	Error string `json:"error,omitempty"`
	// Final means that no page is worth retrying.
	Final      bool          `json:"settled"`
	Conversion resume.Record `json:"how"`
	Outputs    outputSizes   `json:"written"`
}

// storedPart is a part of a long document.
type storedPart struct {
	Run   string `json:"run"`
	Stamp string `json:"stamp"`
	// Fingerprint identifies the split and the options that the part was read with.
	Fingerprint string `json:"recipe"`
	// Error says why the file could not be opened.
	Error   string      `json:"error,omitempty"`
	Part    engine.Part `json:"part"`
	Figures outputSizes `json:"figures"`
}

type versioned[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

func save(ctx context.Context, p storage.Store, key string, content any) error {
	data, err := json.Marshal(versioned[any]{version, content})
	if err != nil {
		return err
	}
	return p.Write(ctx, key, append(data, '\n'))
}

// load returns nil for a missing or damaged file, so that its work is redone.
func load[T any](ctx context.Context, p storage.Store, key string) (*T, error) {
	data, err := p.Read(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file versioned[*T]
	if parseErr := json.Unmarshal(data, &file); parseErr != nil || file.Version != version {
		return nil, checkVersion("the output's "+key, file.Version)
	}
	return file.Content, nil
}

// errStateMissing means that state which can't be recreated is missing.
var errStateMissing = errors.New("is missing or damaged; every machine must reach the output at the same address")

func mustLoad[T any](ctx context.Context, p storage.Store, key string) (content T, _ error) {
	loaded, err := load[T](ctx, p, key)
	if err != nil {
		return content, err
	} else if loaded == nil {
		return content, fmt.Errorf("the output's %s %w", key, errStateMissing)
	}
	return *loaded, nil
}
