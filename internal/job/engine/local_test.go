package engine

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/compattest"
	"vlmocr/internal/vlm/provider/cache"
)

func TestNotesOfRelease02LoadAndNewerAreMisses(t *testing.T) {
	checkNote(t, "picture", preprocess.Frame{FromSource: raster.Transform{A: 1, B: 0.5, X: 2, C: -0.5, D: 1, Y: 3, P: 0.001, Q: 0.002}, Width: 800, Height: 1100})
	checkNote(t, "picture text", ink.Text{Characters: 412, InLongLines: 380})
}

func checkNote[T comparable](t *testing.T, key string, want T) {
	t.Helper()
	dir := compattest.Copy(t, "testdata/release-0.2")
	notes := cacheNotes{cache.New(dir, 0), true}
	var got T
	if text, _ := notes.Get(key); json.Unmarshal([]byte(text), &got) != nil || got != want {
		t.Errorf("%q was read as %+v", text, got)
	}
	compattest.MakeNewer(t, compattest.Only(t, filepath.Join(dir, "answers", "*", string(noteKey(key))+"*")))
	if _, found := notes.Get(key); found {
		t.Error("a newer note was used")
	}
}
