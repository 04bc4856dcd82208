package mupdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/testutil/pdftest"
)

func openSample(t *testing.T, opts Options) (*Pool, *Document) {
	t.Helper()
	pdf := pdftest.New()
	pdf.Page().Lines(72, 100, "tide")
	pdf.Bookmark("Tide tables of the año", 1, 1)
	opts.Workers = 1
	pool := NewPool(opts)
	t.Cleanup(pool.Close)
	doc, err := pool.Open(context.Background(), pdf.File(t), "pdf", "")
	if err != nil {
		t.Fatal(err)
	}
	return pool, doc
}

func readText(doc *Document) (string, error) {
	list, _, err := doc.Read(context.Background(), 1)
	var text []rune
	for _, r := range list {
		if r.Kind == display.Glyph {
			text = append(text, rune(r.Value))
		}
	}
	return string(text), err
}

func signalAndWait(t *testing.T, worker *os.Process, signal syscall.Signal) {
	t.Helper()
	err := worker.Signal(signal)
	if err == nil {
		_, err = syscall.Wait4(worker.Pid, nil, syscall.WUNTRACED, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestIdleWorkersDeathCostsNothing(t *testing.T) {
	pool, doc := openSample(t, Options{})
	signalAndWait(t, pool.workers[0].process.cmd.Process, syscall.SIGKILL)
	if text, err := readText(doc); text != "tide" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestWorkerLeavesSIGTERMToItsParent(t *testing.T) {
	pool, doc := openSample(t, Options{})
	if err := pool.workers[0].process.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	for range 20 {
		if text, err := readText(doc); text != "tide" || pool.Opens() != 1 {
			t.Fatalf("got %q, %v, with %d opens", text, err, pool.Opens())
		}
	}
}

func TestSharedDamageIsReportedOnEveryPage(t *testing.T) {
	pdf := pdftest.New()
	pdf.Font("Broken", fmt.Sprintf("/Subtype/Type1/BaseFont/Helvetica/ToUnicode %d 0 R", pdf.Stream("/Filter/FlateDecode", "not deflated")))
	for range 3 {
		pdf.Page().Text("Broken", 10, 72, 100, "tide")
	}
	pool := NewPool(Options{Workers: 1})
	defer pool.Close()
	doc, err := pool.Open(t.Context(), pdf.File(t), "pdf", "")
	if err != nil {
		t.Fatal(err)
	}
	for page := 1; page <= doc.Pages; page++ {
		if _, warnings, err := doc.Read(t.Context(), page); err != nil || !warnings.LostContent() {
			t.Errorf("page %d: %q, %v", page, warnings, err)
		}
	}
}

func TestWorkerIsReplaced(t *testing.T) {
	for signal, cause := range map[syscall.Signal]string{syscall.SIGKILL: "MuPDF crashed", syscall.SIGSTOP: "--page-timeout"} {
		pool, doc := openSample(t, Options{})
		if doc.Bookmarks[0].Title != "Tide tables of the año" {
			t.Errorf("the bookmarks are %v", doc.Bookmarks)
		}
		worker := pool.workers[0].process.cmd.Process
		signalAndWait(t, worker, syscall.SIGSTOP)
		if signal == syscall.SIGSTOP {
			pool.opts.Timeout = 50 * time.Millisecond
		} else {
			// With the pipe held open, the request is delivered to a worker that then dies.
			requests, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer closeFiles(requests, pool.workers[0].process.requests)
			pool.workers[0].process.requests = held
			signalAndWait(t, worker, signal)
		}
		if _, err := readText(doc); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("after %v, got %v", signal, err)
		}
		pool.opts.Timeout = DefaultTimeout
		if text, err := readText(doc); text != "tide" || pool.Opens() != 2 {
			t.Errorf("after %v, the next page is %q, %v, with %d opens", signal, text, err, pool.Opens())
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	// Opening a pipe that nobody writes to keeps the worker busy until it is checked.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	pool := NewPool(Options{MemoryLimit: 1 << 20})
	defer pool.Close()
	if _, err := pool.Open(context.Background(), pipe, "pdf", ""); err == nil || !strings.Contains(err.Error(), "more than 1 MB") {
		t.Errorf("got %v", err)
	}
}

func TestWorkerEndsWithItsParent(t *testing.T) {
	pool, _ := openSample(t, Options{})
	// The request pipe stays open, as it would seem to a worker that is stuck.
	p := pool.workers[0].process
	p.parentAlive.Close()
	if state, err := p.cmd.Process.Wait(); err != nil || !state.Success() {
		t.Errorf("the worker ended with %v, %v", state, err)
	}
}

func TestMuPDFErrorsLeaveTheWorkerRunning(t *testing.T) {
	pool, doc := openSample(t, Options{})
	junk := filepath.Join(t.TempDir(), "junk")
	if err := os.WriteFile(junk, []byte("%PDF-1.4 and no more"), 0o600); err != nil {
		t.Fatal(err)
	}
	var refused *Error
	if _, err := pool.Open(context.Background(), junk, "pdf", ""); !errors.As(err, &refused) {
		t.Errorf("opening junk gave %v", err)
	}
	if _, _, err := doc.Read(context.Background(), 99); !errors.As(err, &refused) {
		t.Errorf("reading page 99 gave %v", err)
	}
	if text, err := readText(doc); text != "tide" || pool.Opens() != 1 {
		t.Errorf("got %q, %v, with %d opens", text, err, pool.Opens())
	}
}

func TestMissingExecutable(t *testing.T) {
	pool := NewPool(Options{Executable: filepath.Join(t.TempDir(), "none")})
	defer pool.Close()
	if _, err := pool.Open(context.Background(), "/doc.pdf", "pdf", ""); err == nil || !strings.Contains(err.Error(), "cannot start") {
		t.Errorf("got %v", err)
	}
}

func TestMessages(t *testing.T) {
	var pipe bytes.Buffer
	const latin1 = "/caf\xe9.pdf"
	if err := writeMessage(&pipe, request{Open: &openRequest{Path: []byte(latin1)}}, []byte("payload")); err != nil {
		t.Fatal(err)
	}
	whole := pipe.Bytes()
	var got request
	if payload, err := readMessage(bytes.NewReader(whole), &got); err != nil || string(payload) != "payload" || string(got.Open.Path) != latin1 {
		t.Errorf("got %+v, %q, %v", got, payload, err)
	}
	for n := range whole {
		if _, err := readMessage(bytes.NewReader(whole[:n]), &got); err == nil {
			t.Errorf("the first %d bytes pass for a message", n)
		}
	}
	if _, err := readMessage(strings.NewReader("\xff\xff\xff\xff\xff\xff\xff\xff"), &got); !errors.Is(err, errOversized) {
		t.Errorf("got %v", err)
	}
}

func TestFirstPoolTakesThePrestartedWorker(t *testing.T) {
	Prestart()
	started := *spare.Load()
	worker := <-started
	started <- worker
	for _, first := range []bool{true, false} {
		pool, doc := openSample(t, Options{})
		if text, err := readText(doc); text != "tide" || (pool.workers[0].process == worker) != first {
			t.Errorf("first pool: %t; got %q, %v", first, text, err)
		}
	}
}
