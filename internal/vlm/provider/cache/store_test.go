package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"vlmocr/internal/testutil/compattest"
)

const block = 4096

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func key(n int) Key {
	k, _ := KeyOf(n)
	return k
}

// fill writes entries 0 to n-1, where entry i was last used n-i days ago.
func fill(t *testing.T, s *Store, n int) {
	for i := range n {
		must(t, s.Put(key(i), Entry{Text: "total <100>"}))
		used := time.Now().AddDate(0, 0, i-n)
		must(t, os.Chtimes(s.path(key(i), readSuffix), used, used))
	}
}

func held(s *Store, n int) (marks string) {
	for i := range n {
		if _, ok, _ := s.Get(key(i)); ok {
			marks += "x"
		} else {
			marks += "."
		}
	}
	return marks
}

func TestDamageIsAMiss(t *testing.T) {
	s := New(t.TempDir(), 0)
	fill(t, s, 2)
	path := s.path(key(0), readSuffix)
	good, _ := os.ReadFile(path)
	another, _ := os.ReadFile(s.path(key(1), readSuffix))
	for name, data := range map[string][]byte{
		"empty": nil, "cut": good[:len(good)/2], "another's": another,
		"digit":   bytes.Replace(good, []byte("c100"), []byte("c900"), 1),
		"version": bytes.Replace(good, []byte(`"version":1`), []byte(`"version":0`), 1),
	} {
		must(t, os.WriteFile(path, data, 0o600))
		if got := held(s, 2); got != ".x" {
			t.Errorf("%s: held %s", name, got)
		}
	}
}

func TestANewerEntryIsNeitherReadNorReplaced(t *testing.T) {
	for suffix, unread := range map[string]bool{readSuffix: false, unreadSuffix: true} {
		s := New(t.TempDir(), 0)
		must(t, s.Put(key(0), Entry{Text: "theirs", Unread: unread}))
		newer := compattest.MakeNewer(t, s.path(key(0), suffix))
		_, found, err := s.Get(key(0))
		if found || !errors.Is(err, ErrNewer) || !errors.Is(s.Put(key(0), Entry{Text: "ours"}), ErrNewer) {
			t.Errorf("%s: found %t, with %v", suffix, found, err)
		}
		if !bytes.Equal(compattest.Read(t, s.path(key(0), suffix)), newer) {
			t.Errorf("%s was replaced", suffix)
		}
	}
}

func TestEvictionSparesTheRecentAndTheUnread(t *testing.T) {
	dir := t.TempDir()
	fill(t, New(dir, 0), 5)
	s := New(dir, 3*block)
	s.Touch(key(0))
	must(t, s.Put(key(5), Entry{Unread: true}))
	must(t, s.Put(key(6), Entry{}))
	if got := held(s, 7); got != "x...xxx" {
		t.Errorf("held %s", got)
	}
	removed, err := Prune(dir, 0, time.Hour)
	must(t, err)
	size, err := Measure(dir)
	must(t, err)
	if got := held(s, 7); got != "x....xx" || removed.Entries != 1 || size != (Size{3, 1, 3 * block}) {
		t.Errorf("held %s, removed %+v, left %+v", got, removed, size)
	}
}

func TestClearDeletesOnlyOurFiles(t *testing.T) {
	dir := t.TempDir()
	s := New(dir, 0)
	fill(t, s, 3)
	entry := string(key(0)) + readSuffix
	others := []string{"notes.json", entry, "answers/" + entry, "answers/mine/" + entry, "answers/" + entry[:2] + "/notes.json"}
	for _, name := range others {
		must(t, WriteFile(filepath.Join(dir, name), nil))
	}
	removed, err := Clear(dir)
	must(t, err)
	if got := held(s, 3); got != "..." || removed.Entries != 3 {
		t.Errorf("held %s, removed %+v", got, removed)
	}
	for _, name := range others {
		_, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
	}
}
