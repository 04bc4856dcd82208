package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteKeepsLinksAndLeavesNoLitter(t *testing.T) {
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
