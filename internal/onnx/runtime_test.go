package onnx

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func compile(t *testing.T, source string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "library")
	cc := strings.Fields(cmp.Or(os.Getenv("CC"), "cc"))
	cmd := exec.Command(cc[0], append(cc[1:], "-shared", "-fPIC", "-x", "c", "-o", path, "-")...)
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, _ := os.ReadFile(path)
	return data
}

func TestBadLibraryGivesAOneLineErrorWithARemedy(t *testing.T) {
	old := compile(t, `static const char *version(void) { return "1.17.3"; }
		static void *base[] = {0, version};
		void *OrtGetApiBase(void) { return base; }`)
	cases := map[string][]byte{
		"there is no ONNX Runtime": nil,
		"is version 1.17.3":        old,
		"some other library":       compile(t, "int other;"),
		"does not load":            []byte("text"),
	}
	if runtime.GOOS == "linux" {
		cases["damaged"] = old[:len(old)/3]
	}
	for want, content := range cases {
		path := filepath.Join(t.TempDir(), "libonnxruntime.so")
		if content != nil {
			_ = os.WriteFile(path, content, 0o600)
		}
		_, err := Runtime{Library: path}.Open(Model{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), Remedy) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want %q: %v", want, err)
		}
	}
}
