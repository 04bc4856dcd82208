//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// sampleHeading is in the Markdown of examples/sample.pdf.
const sampleHeading = "## 2.1 Spending"

// shellIn runs a script in a folder, offline and with no config file. $ROOT is the checkout.
func shellIn(t *testing.T, folder, script string) (string, error) {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "ROOT="+root, "VLMOCR_OFFLINE=true", "VLMOCR_CONFIG="+os.DevNull)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustPrint(t *testing.T, folder, script, want string) string {
	t.Helper()
	out, err := shellIn(t, folder, script)
	if err != nil || !strings.Contains(out, want) {
		t.Fatalf("%s\nended with %v, and must print %q:\n%s", script, err, want, out)
	}
	return out
}

func TestArchiveConvertsOutsideTheCheckout(t *testing.T) {
	folder := t.TempDir()
	mustPrint(t, folder, `"$ROOT/scripts/dist.sh" .; shasum -a 256 -c SHA256SUMS; tar xzf vlmocr-*.tar.gz --strip-components 1; shasum -a 256 -c SHA256SUMS`, "bin/vlmocr-fleet: OK")
	mustPrint(t, folder, `cp "$ROOT/examples/sample.pdf" .; env -i bin/vlmocr convert sample.pdf`, sampleHeading)
	for file, want := range map[string]string{
		"LICENSE": "AFFERO", "THIRD-PARTY-LICENSES": "go-fitz", "share/man/man1/vlmocr-convert.1": "max-cost",
		"share/bash-completion/completions/vlmocr": "__start_vlmocr", "share/zsh/site-functions/_vlmocr-fleet": "compdef",
	} {
		mustPrint(t, folder, "cat "+file, want)
	}
	if runtime.GOOS != "linux" {
		return
	}
	systemLibrary := regexp.MustCompile(`^\s*(linux-vdso|\S*ld-linux|lib(c|m|dl|pthread|resolv)\.so|bin/)`)
	for line := range strings.Lines(mustPrint(t, folder, "ldd bin/vlmocr bin/vlmocr-fleet", "libc.so")) {
		if !systemLibrary.MatchString(line) {
			t.Errorf("the binaries need %s", line)
		}
	}
}

func TestGoInstallInAClone(t *testing.T) {
	if _, err := shellIn(t, "..", "git rev-parse HEAD"); err != nil {
		t.Skip("this is not a git checkout")
	}
	mustPrint(t, t.TempDir(), `git clone -q "file://$ROOT" clone; (cd clone && GOBIN="$PWD/.." go install -trimpath ./cmd/vlmocr)
		mv clone/examples/sample.pdf .; rm -rf clone; ./vlmocr convert sample.pdf`, sampleHeading)
}

func TestAnotherModuleConverts(t *testing.T) {
	mustPrint(t, t.TempDir(), `cp "$ROOT/integration/testdata/consumer/main.go" .; go mod init consumer
		go mod edit -require vlmocr@v0.0.0 -replace "vlmocr=$ROOT"; cp "$ROOT/go.sum" .
		go run -trimpath -mod=mod . "$ROOT/examples/sample.pdf"`, sampleHeading)
}

func TestBuildWithoutCgoExplainsTheError(t *testing.T) {
	out, err := shellIn(t, "..", "CGO_ENABLED=0 go build ./internal/mupdf ./internal/onnx")
	if err == nil || strings.Count(out, "vlmocr_needs_cgo") != 2 {
		t.Errorf("got %v:\n%s", err, out)
	}
}
