package cache

import "testing"

func TestNotesAreClearedButNotCounted(t *testing.T) {
	dir := t.TempDir()
	s := New(dir, 0)
	must(t, s.PutNote(key(1), "412 letters"))
	if text, found := s.GetNote(key(1), true); !found || text != "412 letters" {
		t.Errorf("got %q, %t", text, found)
	}
	if size, _ := Measure(dir); size.Entries != 0 || size.Bytes == 0 {
		t.Errorf("size = %+v", size)
	}
	_, err := Clear(dir)
	must(t, err)
	if _, found := s.GetNote(key(1), false); found {
		t.Error("the note was not cleared")
	}
}
