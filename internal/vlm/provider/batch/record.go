package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/vlm"
)

const (
	// recordVersion changes with the format of a record.
	recordVersion = 1
	// recordLifetime: no provider has a job's results after this long.
	recordLifetime = 45 * 24 * time.Hour
)

// record is a job on disk. It is written before the job is created, and again
// with its id; in between, it is enough to find the job at the provider.
type record struct {
	Version int       `json:"version"`
	Label   string    `json:"label"`
	ID      string    `json:"id,omitempty"`
	Input   string    `json:"input_file"`
	Created time.Time `json:"created"`
	// Unconfirmed says that ID was guessed, and may be the job of another program.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Items holds each request's worst case.
	Items map[cache.Key]tokens `json:"items"`
}

type tokens struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

const labelPrefix = "vlmocr-"

var recordName = regexp.MustCompile(`^` + labelPrefix + `[A-Z2-7]+\.json$`)

func (r *record) path(dir string) string { return filepath.Join(dir, r.Label+".json") }

func (r *record) save(dir string) error {
	data, err := json.Marshal(r)
	if err == nil {
		err = cache.WriteFile(r.path(dir), data)
	}
	if err != nil {
		return diskError(err)
	}
	return nil
}

func (r *record) remove(dir string) error {
	if err := os.Remove(r.path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diskError(err)
	}
	return nil
}

// readRecords fails on a record that it can't read: skipping it would pay again.
func readRecords(dir string) ([]*record, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diskError(err)
	}
	var records []*record
	for _, entry := range entries {
		if !recordName.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // Another process has just collected it.
		}
		r := &record{}
		switch damage := json.Unmarshal(data, r); {
		case r.Version > recordVersion:
			return nil, &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
				"the batch record %s is from a newer vlmocr; upgrade, and collect its job with --batch", path)}
		case err != nil, damage != nil, r.Version != recordVersion, r.path(dir) != path:
			return nil, &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf(
				"the batch record %s is damaged; delete it to send its requests again", path)}
		}
		records = append(records, r)
	}
	return records, nil
}

// Pending counts the jobs in a cache folder that are not collected yet, and their requests.
func Pending(cacheDir string) (jobs, requests int, err error) {
	if cacheDir == "" {
		return 0, 0, nil
	}
	records, err := readRecords(recordDir(cacheDir))
	for _, r := range records {
		requests += len(r.Items)
	}
	return len(records), requests, err
}

// locked keeps other processes from submitting or collecting while work runs.
func (q *Queue) locked(ctx context.Context, work func() error) error {
	const retryEvery = 100 * time.Millisecond
	lock := flock.New(filepath.Join(q.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, retryEvery); ctx.Err() != nil {
		_ = lock.Close() // It may have been taken all the same.
		return context.Cause(ctx)
	} else if err != nil {
		return diskError(err)
	}
	defer lock.Close()
	return work()
}
