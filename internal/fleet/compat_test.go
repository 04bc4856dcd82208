package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/temporal"

	"vlmocr/document"
	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/testutil/compattest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/vlm"
)

func TestStateVersion1LoadsAndNewerIsRejected(t *testing.T) {
	const first, second = "testdata/output-1", "testdata/release-0.2"
	job, long := jobRef{Run: "RUN"}, listedFile{Name: "long"}
	checkStored[Spec](t, first, job.specKey())
	checkStored[[]listedFile](t, first, job.filesKey(0))
	checkStored[[]listedFile](t, first, job.skippedKey(0))
	checkStored[[]outcome](t, first, job.outcomesKey(0))
	checkStored[jobResult](t, first, job.resultKey())
	checkStored[record](t, first, long.recordKey())
	checkStored[record](t, first, listedFile{Name: "broken"}.recordKey())
	checkStored[storedPart](t, first, long.partKey(0))
	checkStored[storedPart](t, first, long.partKey(1))

	checkStored[[]outcome](t, second, job.outcomesKey(0))
	checkStored[record](t, second, long.recordKey())
	checkStored[storedPart](t, second, long.partKey(0))
}

func checkStored[T any](t *testing.T, fixture, key string) {
	t.Helper()
	dir := compattest.Copy(t, fixture)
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

// Without a cache, only the stored part can keep a page from being paid for again.
func TestOutdatedPartsKeepOnlyThePaidPages(t *testing.T) {
	const figure = "out/a/long.assets/page-4-figure-1.png"
	h := newHarness(t, vlmtest.Options{})
	h.spec.NoCache = true
	h.write("in/a/long.pdf", book(1, 4, 1))
	h.intercept(func(name string, _ []any, run func() (any, error)) (any, error) {
		if name == joinActivity {
			return nil, temporal.NewNonRetryableApplicationError("the storage is down", "", nil)
		}
		return run()
	})
	h.run()
	h.prepare = nil
	out, err := storage.Open(t.Context(), nil, h.output)
	h.must(err)
	file := listedFile{Name: "a/long"}
	for n := range 2 {
		stored, err := mustLoad[storedPart](t.Context(), out, file.partKey(n))
		h.must(err)
		stored.Part.Rules = 0
		for _, page := range stored.Part.Document.Pages {
			page.Blocks = append(page.Blocks, &document.Block{Type: document.Paragraph, Source: document.SourceText, Text: document.Text{{Text: fmt.Sprintf("Old page %d.", page.Number)}}})
			if page.Number == 4 {
				page.Blocks = append(page.Blocks, &document.Block{Type: document.Figure, Source: document.SourceVLM, Image: strings.TrimPrefix(figure, "out/a/")})
				h.write(figure, []byte("old"))
				stored.Figures[rawName(strings.TrimPrefix(figure, "out/"))] = 3
			}
		}
		h.must(save(t.Context(), out, file.partKey(n), stored))
	}

	e := h.run()
	markdown := string(compattest.Read(t, h.path("out/a/long.md")))
	if e.sent != 0 || strings.Count(markdown, "Old page") != 1 || !strings.Contains(markdown, "Old page 4.") || !strings.Contains(markdown, "page-4-figure-1.png") {
		t.Errorf("after %d requests:\n%s", e.sent, markdown)
	}
	if e := h.run(); !e.files["a/long.pdf"].Unchanged || e.files["a/long.pdf"].Outdated {
		t.Errorf("the next job gave %+v", e.files)
	}
	h.must(os.Remove(h.path(figure)))
	if e := h.run(); e.files["a/long.pdf"].Unchanged {
		t.Error("the kept page's figure is not in the record")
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
