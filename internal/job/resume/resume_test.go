package resume

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/testutil/compattest"
)

func openState(t *testing.T, folder string) *State {
	t.Helper()
	stores := &Stores{ReadOnly: true}
	state, err := stores.Open(context.Background(), folder, "../report")
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestVersion1Loads(t *testing.T) {
	state := openState(t, "testdata/version-1")
	r, err := state.Record()
	if err = errors.Join(err, state.CheckVersions()); err != nil {
		t.Fatal(err)
	}
	compattest.Whole(t, state.prefix+".done", versioned[any]{1, r})
	compattest.Whole(t, state.pages()+"/2", versioned[any]{1, state.Checkpoint(2, "6f1d0c9a52b7e4381c05d7aa")})
	if state.Checkpoint(2, "another key") != nil {
		t.Error("a checkpoint with another key was used")
	}
}

func TestRelease02Loads(t *testing.T) {
	state := openState(t, compattest.Copy(t, "testdata/release-0.2/state"))
	r, err := state.Record()
	if err = errors.Join(err, state.CheckVersions()); err != nil {
		t.Fatal(err)
	}
	compattest.Whole(t, state.prefix+".done", versioned[any]{1, r})
	compattest.Whole(t, state.pages()+"/2", versioned[any]{1, state.Checkpoint(2, "6f1d0c9a52b7e4381c05d7aa")})
	if got := state.Outputs(); !slices.Equal(got, []string{"report.md", "report.txt"}) {
		t.Errorf("the outputs are %q", got)
	}
	compattest.MakeNewer(t, state.prefix+".outputs")
	if got := state.Outputs(); got != nil {
		t.Errorf("a newer list gave %q", got)
	}
}

func TestMarkersOfRelease02(t *testing.T) {
	dir := compattest.Copy(t, "testdata/release-0.2")
	folder, finished, partial := filepath.Join(dir, "state"), filepath.Join(dir, "report.csv"), filepath.Join(dir, "tables", "partial.csv")
	if !IsMarked(folder, finished) || !IsMarked(folder, partial) {
		t.Error("a marked file is taken for the user's")
	}
	write(t, finished, "the user's own table\n")
	compattest.MakeNewer(t, markerPath(folder, partial))
	if IsMarked(folder, finished) || IsMarked(folder, partial) {
		t.Error("a file of another size, or with a newer marker, is taken for ours")
	}
	for _, damaged := range []string{"", "0", `{"version":1}`, `{"version":1,"content":{"si`} {
		if MarkerFits([]byte(damaged), 0) {
			t.Errorf("%q fits an empty file", damaged)
		}
	}
}

func TestDamagedAndNewerRecords(t *testing.T) {
	state := openState(t, t.TempDir())
	for _, damaged := range []string{"", `{"version":1,"content":{"inp`, `{"version":1}`, `{"version":1,"content":[]}`} {
		write(t, state.prefix+".done", damaged)
		if r, err := state.Record(); r != nil || err != nil {
			t.Errorf("%q gives %+v, %v", damaged, r, err)
		}
	}
	write(t, state.prefix+".done", `{"version":2,"content":[]}`)
	if _, err := state.Record(); err == nil || !strings.Contains(err.Error(), "newer vlmocr") {
		t.Errorf("got %v", err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
