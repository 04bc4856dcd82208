package cli

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConfigAcceptsBOMAndCRLF(t *testing.T) {
	const text = "pages: 1-3\n# a comment\nformat:\n  - text\n  - json\npassword: open sesame\n"
	want := map[string]setting{"PAGES": {"1-3", 1}, "FORMAT": {"text,json", 3}, "PASSWORD": {"open sesame", 6}}
	for _, style := range []struct{ bom, newline string }{{"", "\n"}, {"\ufeff", "\n"}, {"", "\r\n"}, {"\ufeff", "\r\n"}} {
		read := func(text string) (config, error) {
			path := filepath.Join(t.TempDir(), "config.yaml")
			if err := os.WriteFile(path, []byte(style.bom+strings.ReplaceAll(text, "\n", style.newline)), 0o600); err != nil {
				t.Fatal(err)
			}
			return readConfig(path)
		}
		if c, err := read(text); err != nil || !maps.Equal(c.settings, want) {
			t.Errorf("with %q: got %v, %v", style, c.settings, err)
		}
		if _, err := read("wokers: 2\n" + text); err == nil || !strings.Contains(err.Error(), `line 1: there is no setting "wokers"`) {
			t.Errorf("with %q: got %v", style, err)
		}
	}
}
