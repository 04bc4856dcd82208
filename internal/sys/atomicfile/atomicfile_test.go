package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteKeepsLinksAndLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "deep", "target"), filepath.Join(dir, "link")
	if err := Write(target, []byte("old")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(target); string(got) != "new" {
		t.Errorf("the link's target holds %q", got)
	}
	err := Write(filepath.Join(dir, "deep"), nil)
	if entries, _ := os.ReadDir(dir); err == nil || strings.Contains(err.Error(), ".tmp") || len(entries) != 2 {
		t.Errorf("writing over a folder gives %v, and leaves %v", err, entries)
	}
}

func TestWriteKeepsPermissions(t *testing.T) {
	for _, mode := range []os.FileMode{0o600, 0o640, 0o444, 0o777} {
		path := filepath.Join(t.TempDir(), "out")
		if err := errors.Join(os.WriteFile(path, nil, mode), os.Chmod(path, mode), Write(path, []byte("new"))); err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(path); info.Mode().Perm() != mode || info.Size() != 3 {
			t.Errorf("a file of mode %v became %v, with %d bytes", mode, info.Mode(), info.Size())
		}
	}
}

func TestPrivateFilesAndFolders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "answers", "one")
	if err := (Options{Sync: true, Private: true}).Write(path, nil); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, filepath.Dir(path)} {
		if info, _ := os.Stat(path); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
}

func TestFailedWriteFromKeepsTheOldFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "model"), errors.New("the download broke off")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := WriteFrom(path, func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		return broken
	})
	got, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, broken) || string(got) != "old" || len(entries) != 1 {
		t.Errorf("got %v, with %q in the file and %v in its folder", err, got, entries)
	}
}
