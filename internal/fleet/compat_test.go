package fleet

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/testutil/compattest"
	"vlmocr/vlm"
)

func TestStateVersion1LoadsAndNewerIsRejected(t *testing.T) {
	job, long := jobRef{Run: "RUN"}, listedFile{Name: "long"}
	checkStored[Spec](t, job.specKey())
	checkStored[[]listedFile](t, job.filesKey(0))
	checkStored[[]listedFile](t, job.skippedKey(0))
	checkStored[[]outcome](t, job.outcomesKey(0))
	checkStored[jobResult](t, job.resultKey())
	checkStored[record](t, long.recordKey())
	checkStored[record](t, listedFile{Name: "broken"}.recordKey())
	checkStored[storedPart](t, long.partKey(0))
	checkStored[storedPart](t, long.partKey(1))
}

func checkStored[T any](t *testing.T, key string) {
	t.Helper()
	dir := compattest.Copy(t, "testdata/output-1")
	out, err := storage.Open(t.Context(), nil, storage.Address(dir))
	if err != nil {
		t.Fatal(err)
	}
	content, err := mustLoad[T](t.Context(), out, key)
	if err != nil {
		t.Fatal(err)
	}
	compattest.Whole(t, filepath.Join(dir, key), versioned[T]{1, content})

	compattest.MakeNewer(t, filepath.Join(dir, key))
	_, err = load[T](t.Context(), out, key)
	if stop, _ := errors.AsType[*vlm.StopError](err); stop == nil || !strings.Contains(stop.Message, "upgrade") {
		t.Errorf("a newer %s gave %v", key, err)
	}
}

// payloads has one of each type that Temporal stores, and that a later release must be able to read.
type payloads struct {
	Memo     memo           `json:"memo"`
	Runner   batchRunner    `json:"lane"`
	Part     partRef        `json:"part"`
	Outcome  outcome        `json:"outcome"`
	Ledger   quota.Ledger   `json:"book"`
	Request  quota.Request  `json:"request"`
	Response quota.Response `json:"response"`
}

func TestHistoryVersion1Loads(t *testing.T) {
	const path = "testdata/history-1.json"
	var read payloads
	if err := json.Unmarshal(compattest.Read(t, path), &read); err != nil {
		t.Fatal(err)
	}
	compattest.Whole(t, path, read)
}
