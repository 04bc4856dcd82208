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
//	jobs/RUN/skipped-N    files that are no documents
//	jobs/RUN/outcomes-N   what became of a batch
//	jobs/RUN/ending
//	records/NAME          how a document was last converted
//	parts/NAME/N          a part of a long one, until it is joined
//	answers/              as in the cache of convert
const (
	stateFolder = discover.StateFolder + "/fleet"
	jobsFolder  = stateFolder + "/jobs"
)

func (j jobRef) key(name string) string { return jobsFolder + "/" + j.Run + "/" + name }

func (j jobRef) specKey() string          { return j.key("spec") }
func (j jobRef) filesKey(n int) string    { return j.key(fmt.Sprint("files-", n)) }
func (j jobRef) skippedKey(n int) string  { return j.key(fmt.Sprint("skipped-", n)) }
func (j jobRef) outcomesKey(n int) string { return j.key(fmt.Sprint("outcomes-", n)) }
func (j jobRef) endingKey() string        { return j.key("ending") }

// listed is a file of the input.
type listed struct {
	// Key is its path in the input, and Name that of its outputs, without an extension.
	Key  rawText `json:"key"`
	Name rawText `json:"name,omitempty"`
	// Error is set for a folder that could not be read.
	Error string `json:"error,omitempty"`
}

func (f listed) id() string { return resume.Fingerprint(f.Name) }

// recordKey spreads a million records over 256 folders.
func (f listed) recordKey() string    { return stateFolder + "/records/" + f.id()[:2] + "/" + f.id() }
func (f listed) partsFolder() string  { return stateFolder + "/parts/" + f.id() }
func (f listed) partKey(n int) string { return fmt.Sprint(f.partsFolder(), "/", n) }

// rawText keeps a file's name that isn't UTF-8, which JSON alone would change.
type rawText string

func (t rawText) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(url.PathEscape(string(t)), "%2F", "/")), nil
}

func (t *rawText) UnmarshalText(data []byte) error {
	text, err := url.PathUnescape(string(data))
	*t = rawText(text)
	return err
}

// written has the size of each output, by its key.
type written map[rawText]int64

// record is how a document was last converted.
type record struct {
	Run   string `json:"run"`
	Stamp string `json:"stamp"`
	// Error says why nothing came of it.
	Error string `json:"error,omitempty"`
	// Settled says that no page is worth another try.
	Settled bool          `json:"settled"`
	How     resume.Record `json:"how"`
	Written written       `json:"written"`
}

// storedPart is a part of a long document.
type storedPart struct {
	Run   string `json:"run"`
	Stamp string `json:"stamp"`
	// Recipe is the fingerprint of how it was cut and read.
	Recipe string `json:"recipe"`
	// Error says why the file could not be opened.
	Error   string      `json:"error,omitempty"`
	Part    engine.Part `json:"part"`
	Figures written     `json:"figures"`
}

type versioned[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

func store(ctx context.Context, p storage.Place, key string, content any) error {
	data, err := json.Marshal(versioned[any]{version, content})
	if err != nil {
		return err
	}
	return p.Write(ctx, key, append(data, '\n'))
}

// load gives nil for a file that is missing or damaged: its work is then done again.
func load[T any](ctx context.Context, p storage.Place, key string) (*T, error) {
	data, err := p.Read(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file versioned[*T]
	if damage := json.Unmarshal(data, &file); damage != nil || file.Version != version {
		return nil, checkVersion("the output's "+key, file.Version)
	}
	return file.Content, nil
}

// errLost says that state which can't be made again isn't there.
var errLost = errors.New("is missing or damaged; every machine must reach the output at the same address")

func mustLoad[T any](ctx context.Context, p storage.Place, key string) (content T, _ error) {
	loaded, err := load[T](ctx, p, key)
	if err != nil {
		return content, err
	} else if loaded == nil {
		return content, fmt.Errorf("the output's %s %w", key, errLost)
	}
	return *loaded, nil
}
