// Package compattest checks the guarantees in docs/compatibility.md. Start with [Whole], which
// checks a fixture of a stored format. This package's own test checks the exported Go names.
//
// Fixtures are frozen: when a test fails, change the code, never the file.
package compattest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Read returns the content of a file.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Copy returns a temporary copy of a folder of fixtures.
func Copy(t testing.TB, folder string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// Only returns the single path that a pattern matches.
func Only(t testing.TB, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %q", pattern, paths)
	}
	return paths[0]
}

// MakeNewer rewrites a file with a version that no release has, and returns its new content.
func MakeNewer(t testing.TB, path string) []byte {
	t.Helper()
	data := bytes.Replace(Read(t, path), []byte(`"version":`), []byte(`"version":99`), 1)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return data
}

// Whole checks that loading the JSON file at path lost nothing: every value in it must be in
// the JSON of read. That may have extra keys, which later releases add.
func Whole(t testing.TB, path string, read any) {
	t.Helper()
	data, err := json.Marshal(read)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range missingValues("", parse(t, Read(t, path)), parse(t, data)) {
		t.Errorf("%s: %s", path, problem)
	}
}

func parse(t testing.TB, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // times in nanoseconds don't fit a float
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func missingValues(at string, want, got any) (missing []string) {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			missing = append(missing, missingValues(at+"."+key, value, object[key])...)
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			return []string{fmt.Sprintf("%s has %d entries, and %d were read", at, len(want), len(list))}
		}
		for i := range want {
			missing = append(missing, missingValues(fmt.Sprintf("%s[%d]", at, i), want[i], list[i])...)
		}
	default:
		if want != got {
			return []string{fmt.Sprintf("%s is %v, and was read as %v", at, want, got)}
		}
	}
	return missing
}
