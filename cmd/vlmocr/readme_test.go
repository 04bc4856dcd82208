package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// TestReadmeExamples runs each line of the README's shell blocks, in a folder with the files
// that they name.
func TestReadmeExamples(t *testing.T) {
	root, _ := filepath.Abs("../..")
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	sample, _ := os.ReadFile(filepath.Join(root, "examples/sample.pdf"))
	scan := pdftest.New()
	scan.ScanPage(100, vlmtest.DefaultText)
	folder := t.TempDir()
	for name, content := range map[string][]byte{"examples/sample.pdf": sample, "paper.pdf": sample, "archive/a.pdf": sample, "scans/b.pdf": scan.Bytes()} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, content, 0o600) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	server := vlmtest.New(vlmtest.Options{})
	defer server.Close()

	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		for line := range strings.Lines(block[1]) {
			// TestMain has put this package's vlmocr on the PATH. make -n only checks that the
			// target exists.
			script := strings.NewReplacer("go run ./cmd/vlmocr", "vlmocr", "make ", `make -n -C "$ROOT" `).Replace(line)
			cmd := exec.Command("sh", "-c", script)
			cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "ROOT=" + root, "GORACE=atexit_sleep_ms=0"}
			if strings.Contains(line, "GEMINI_API_KEY") {
				cmd.Env = append(cmd.Env, "VLMOCR_PROVIDER=gemini", "VLMOCR_BASE_URL="+server.BaseURL("gemini"))
			}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s%v\n%s", line, err, out)
			}
		}
	}
	for _, name := range []string{"paper.md", "paper.assets", "out/a.json", "out/b.md"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
}
