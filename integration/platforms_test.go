//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// TestOtherPlatforms runs the release archives under emulation.
func TestOtherPlatforms(t *testing.T) {
	for _, platform := range []struct {
		target   string
		programs []string
		// setUp unpacks the archive, and prelude defines the shell function run.
		setUp, prelude string
	}{
		{
			"windows/amd64", []string{"x86_64-w64-mingw32-gcc", "wine"},
			`python3 -m zipfile -e vlmocr-*.zip .; mv vlmocr-*/bin .; wineboot --init
			dll=wine/drive_c/windows/system32/bcryptprimitives.dll
			[[ -f $dll ]] || x86_64-w64-mingw32-gcc -shared -o $dll "$ROOT/integration/testdata/wine/bcryptprimitives.c"`,
			`export LC_ALL=C.UTF-8 WINEPREFIX=$PWD/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='; run() { wine "bin/$1.exe" "${@:2}"; }`,
		},
		{
			"linux/arm64", []string{"aarch64-linux-gnu-gcc", "qemu-aarch64"},
			`tar xzf vlmocr-*.tar.gz --strip-components 1
			printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu %s/bin/vlmocr\n' "$PWD" >worker; chmod +x worker`,
			`export VLMOCR_WORKER_EXECUTABLE=$PWD/worker; run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "bin/$1" "${@:2}"; }`,
		},
	} {
		t.Run(platform.target, func(t *testing.T) {
			for _, program := range platform.programs {
				if _, err := exec.LookPath(program); err != nil {
					t.Skipf("%s is not installed", program)
				}
			}
			folder := t.TempDir()
			check := func(script, want string) string {
				t.Helper()
				return mustPrint(t, folder, platform.prelude+"\n"+script, want)
			}
			t.Cleanup(func() { _, _ = shellIn(t, folder, platform.prelude+"\n"+`[[ ! -d wine ]] || wineserver -k`) })
			check(`"$ROOT/scripts/dist.sh" . `+platform.target+"\n"+platform.setUp, "vlmocr-")
			check(`run vlmocr-fleet --version`, "vlmocr-fleet version")
			check(`cp "$ROOT/examples/sample.pdf" .; run vlmocr convert sample.pdf`, sampleHeading)
			check(`run vlmocr convert - <sample.pdf`, sampleHeading)
			// Under Wine these are on another drive than the cache folder, which has their state.
			check(`export XDG_CACHE_HOME=$PWD/xdg; run vlmocr convert sample.pdf -o first.md; run vlmocr convert sample.pdf -o second.md; cat second.md`, sampleHeading)
			check(`run vlmocr doctor || true`, "MuPDF draws a page")
			checkFolder(t, folder, check)
		})
	}
}

// checkFolder converts good files, a scan and a damaged file, and then resumes.
func checkFolder(t *testing.T, folder string, check func(script, want string) string) {
	lines := pdftest.Sentences(1, 8)
	model := vlmtest.New(vlmtest.Options{Text: strings.Join(lines, "\n")})
	defer model.Close()
	scan := pdftest.New()
	scan.ScanPage(100, lines...)
	if err := os.MkdirAll(filepath.Join(folder, "in", "año"), 0o700); err != nil {
		t.Fatal(err)
	}
	writeFile(t, folder, "in/año/scan.pdf", scan.Bytes())
	writeFile(t, folder, "in/minutes.docx", docxtest.Sample())
	writeFile(t, folder, "in/damaged.pdf", []byte("%PDF-1.4 and no more"))
	convert := `cp sample.pdf in/; VLMOCR_OFFLINE=false OPENAI_API_KEY=key run vlmocr convert in -o out --format markdown,chunks,pdf --cache-dir cache ` +
		`--provider openai --base-url ` + model.BaseURL("openai") + ` --price 1,4 || echo "exit code $?"`
	if out := check(convert, "exit code 3"); !strings.Contains(out, "cut short") {
		t.Errorf("the damaged file is not reported:\n%s", out)
	}
	for file, want := range map[string]string{
		"sample.md": "](sample.assets/page-", "minutes.md": docxtest.Text, "año/scan.md": lines[3], "año/scan.chunks.jsonl": `"path":"año/scan.pdf"`, "año/scan.pdf": "%%EOF",
	} {
		if got, err := os.ReadFile(filepath.Join(folder, "out", file)); !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %q (%v):\n%.500s", file, want, err, got)
		}
	}
	check("rm -r out/año\n"+convert, "1 from the cache")
	if sent := len(model.Tally().Requests); sent != 1 {
		t.Errorf("the model had %d requests for one scan", sent)
	}
}
