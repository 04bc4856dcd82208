package main

import (
	"bytes"
	"errors"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"vlmocr": main}) }

type serverKey struct{}

// TestScripts runs testdata/script. Each script starts with sample.pdf, locked.pdf (password
// "anchor"), scan.png, the three-page scans.pdf, its own home folder, and a model server at
// $URL.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	var scan bytes.Buffer
	if err := png.Encode(&scan, pdftest.Scan(40, pdftest.Sentences(1, 1)...)); err != nil {
		t.Fatal(err)
	}
	pdf := pdftest.New()
	for page := range 3 {
		pdf.ScanPage(40, pdftest.Sentences(page, 1)...)
	}
	scans := pdf.Bytes()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server, slow := vlmtest.New(vlmtest.Options{}), vlmtest.New(vlmtest.Options{Delay: time.Minute})
			env.Defer(server.Close)
			env.Defer(slow.Close)
			env.Values[serverKey{}] = map[string]*vlmtest.Server{"URL": server, "SLOW": slow}
			env.Setenv("URL", server.URL)
			env.Setenv("SLOW", slow.URL)
			env.Setenv("ROOT", root)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			// Only the program under test is on the PATH, so no OCR engine is.
			programs, system, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("PATH", programs)
			env.Setenv("SYSTEM_PATH", system)
			return errors.Join(
				copyFile(filepath.Join(root, "examples/sample.pdf"), env.WorkDir), copyFile("testdata/locked.pdf", env.WorkDir),
				os.WriteFile(filepath.Join(env.WorkDir, "scans.pdf"), scans, 0o600),
				os.WriteFile(filepath.Join(env.WorkDir, "scan.png"), scan.Bytes(), 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "requests": requests, "cut": cut},
	})
}

func copyFile(path, folder string) error {
	data, err := os.ReadFile(path)
	return errors.Join(err, os.WriteFile(filepath.Join(folder, filepath.Base(path)), data, 0o600))
}

// status CODE PROGRAM ARG... runs a program and checks its exit code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// requests URL|SLOW N waits until that server has received N requests, and fails if it has more.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value(serverKey{}).(map[string]*vlmtest.Server)[args[0]]
	want, err := strconv.Atoi(args[1])
	ts.Check(err)
	for deadline := time.Now().Add(time.Minute); len(server.Tally().Requests) < want && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	if got := len(server.Tally().Requests); got != want {
		ts.Fatalf("the server has had %d requests, want %d", got, want)
	}
}

// cut FILE BYTES COPY writes a truncated copy of a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[0])[:n]), 0o600))
}
