package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

const (
	archiveDocuments, scansEach = 8, 5
	concurrency                 = 2
)

// archive is a folder of scanned documents, and a model that gives each page a distinct reply.
type archive struct {
	t      *testing.T
	in     string
	server *vlmtest.Server
}

func newArchive(t *testing.T) archive {
	a := archive{t, t.TempDir(), vlmtest.New(vlmtest.Options{Delay: 10 * time.Millisecond, Reply: func(r vlmtest.Request) vlmtest.Reply {
		return vlmtest.Reply{Text: fmt.Sprintf("The ledger of this page adds up to %d pounds.", crc32.ChecksumIEEE(r.Images[0].Data))}
	}})}
	t.Cleanup(a.server.Close)
	for d := range archiveDocuments {
		pdf := pdftest.New()
		pdf.Page().Lines(72, 200, pdftest.Sentences(d, 6)...).Image(pdftest.Scan(10), 72, 300, 200, 400)
		for p := range scansEach {
			pdf.ScanStrip(60, fmt.Sprintf("The ledger of this page adds up to %d pounds.", 10*d+p))
		}
		if err := os.WriteFile(filepath.Join(a.in, fmt.Sprintf("%d.pdf", d)), pdf.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

func (a archive) start(out, home string, flags ...string) *exec.Cmd {
	cmd := exec.Command("vlmocr", append([]string{
		"convert", a.in, "-o", out, "--format", "markdown,json,chunks", "--provider", "ollama", "--base-url", a.server.BaseURL("ollama"),
		"--concurrency", fmt.Sprint(concurrency), "--preprocess", "none",
	}, flags...)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + home, "GORACE=atexit_sleep_ms=0"}, &bytes.Buffer{}
	if err := cmd.Start(); err != nil {
		a.t.Fatal(err)
	}
	return cmd
}

func (a archive) wait(cmd *exec.Cmd) {
	a.t.Helper()
	if err := cmd.Wait(); err != nil {
		a.t.Fatalf("%v: %s", err, cmd.Stderr)
	}
}

func (a archive) requests() int { return len(a.server.Tally().Requests) }

// wantSameFiles compares two folders, including hidden files.
func (a archive) wantSameFiles(got, want string) {
	a.t.Helper()
	read := func(root string) map[string]string {
		files := map[string]string{}
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				data, _ := os.ReadFile(filepath.Join(root, path))
				files[path] = string(data)
			}
			return err
		})
		if err != nil {
			a.t.Fatal(err)
		}
		return files
	}
	gotFiles, wantFiles := read(got), read(want)
	if names, wanted := slices.Sorted(maps.Keys(gotFiles)), slices.Sorted(maps.Keys(wantFiles)); !slices.Equal(names, wanted) || len(names) < 4*archiveDocuments {
		a.t.Fatalf("the files are %v, want %v", names, wanted)
	}
	for name, content := range wantFiles {
		if gotFiles[name] != content {
			a.t.Errorf("%s is\n%s\nwant\n%s", name, gotFiles[name], content)
		}
	}
}

func TestKilledRunResumesToIdenticalOutput(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	uninterrupted, killed, home := t.TempDir(), t.TempDir(), t.TempDir()
	a.wait(a.start(uninterrupted, t.TempDir()))
	const pages, kills = archiveDocuments * scansEach, 20
	if a.requests() != pages {
		t.Fatalf("an undisturbed run makes %d requests", a.requests())
	}
	random := rand.New(rand.NewPCG(7, 8))
	for range kills {
		before := a.requests()
		cmd := a.start(killed, home)
		ended := make(chan struct{}, 1)
		go func() {
			_ = cmd.Wait() // it is killed
			ended <- struct{}{}
		}()
		// Waiting for a request spreads the kills over the run on a machine of any speed.
		for a.requests() == before && len(ended) == 0 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
		_ = cmd.Process.Kill()
		<-ended
	}
	a.wait(a.start(killed, home))
	a.wantSameFiles(killed, uninterrupted)
	repeated := a.requests() - 2*pages
	if t.Logf("%d requests were repeated", repeated); repeated > kills*concurrency {
		t.Errorf("that is more than the %d that can have been in flight", kills*concurrency)
	}
}

func TestTwoRunsShareTheWork(t *testing.T) {
	t.Parallel()
	a := newArchive(t)
	alone, shared := t.TempDir(), t.TempDir()
	a.wait(a.start(alone, t.TempDir(), "--no-cache"))
	first, second := a.start(shared, t.TempDir(), "--no-cache"), a.start(shared, t.TempDir(), "--no-cache")
	a.wait(first)
	a.wait(second)
	a.wantSameFiles(shared, alone)
	if got := a.requests(); got != 2*archiveDocuments*scansEach {
		t.Errorf("one run and then two at once make %d requests", got)
	}
}
