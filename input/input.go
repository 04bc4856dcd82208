// Package input opens files and yields their pages. Start with [Opener.Open], then
// [File.ReadPage]. A PDF or an image gives words, ruling lines, figures and, on
// demand, pixels. A format with its own structure, such as DOCX, gives finished blocks.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/ctxio"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
)

// Options configure an [Opener]. The zero value is usable.
type Options struct {
	// Workers is the most MuPDF processes that run; by default one a core.
	Workers int
	// Executable is the program to start them from, if not this one. It must
	// import this package.
	Executable string
	// PageTimeout bounds MuPDF's work on one page; by default a minute.
	PageTimeout time.Duration
	// Password is tried on every locked document.
	Password string
	Limits   Limits
}

// Opener opens files in a pool of MuPDF processes. It is safe to use concurrently.
type Opener struct {
	pool     *mupdf.Pool
	password string
	limits   Limits
	// depth counts the portfolios that the file is inside, and unpack limits them.
	depth  int
	unpack *allowance
}

// allowance is what the portfolios inside one file may still unpack.
type allowance struct {
	files int
	bytes int64
}

// NewOpener starts no process until a file is opened.
func NewOpener(opts Options) *Opener {
	limits := opts.Limits.WithDefaults()
	pool := mupdf.NewPool(mupdf.Options{
		Workers: opts.Workers, Executable: opts.Executable, Timeout: opts.PageTimeout,
		MemoryLimit: limits.WorkerMemory, MaxObjects: limits.Objects, MaxPixels: limits.Pixels,
	})
	return &Opener{pool: pool, password: opts.Password, limits: limits}
}

// WithPassword returns an Opener that tries another password, in the same processes.
func (o *Opener) WithPassword(password string) *Opener {
	other := *o
	other.password = password
	return &other
}

// Close ends the processes.
func (o *Opener) Close() {
	o.pool.Close()
	platform.RetryRemovals()
}

// Opens counts the times that MuPDF has opened a document.
func (o *Opener) Opens() int { return o.pool.Opens() }

// PeakMemory adds up the peaks of the running processes, in bytes.
func (o *Opener) PeakMemory(ctx context.Context) int64 { return o.pool.PeakMemory(ctx) }

// Open opens the file at path, whose type it tells from the content. An error
// gives the cause and the remedy, and leaves the file's name to the caller.
func (o *Opener) Open(ctx context.Context, path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describeOpenError(err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errors.New("this is a folder, not a document")
	case info.Mode().IsRegular() && !isDescriptorPath(path):
		return o.open(ctx, &File{file: file}, path)
	default:
		defer file.Close()
		return o.OpenReader(ctx, file)
	}
	file.Close()
	return nil, err
}

// isDescriptorPath reports whether path would name another file in a worker.
func isDescriptorPath(path string) bool {
	dir := filepath.Dir(path)
	return dir == "/dev" || dir == "/dev/fd" || dir == "/proc/self/fd"
}

// OpenReader opens what r holds, through a temporary file.
func (o *Opener) OpenReader(ctx context.Context, r io.Reader) (*File, error) {
	return o.OpenNamed(ctx, r, "")
}

// OpenNamed is [Opener.OpenReader] for content that has a file name. The name tells
// apart formats that have no signature, such as CSV and plain text.
func (o *Opener) OpenNamed(ctx context.Context, r io.Reader, name string) (*File, error) {
	temp, err := os.CreateTemp("", "vlmocr-input-")
	if err != nil {
		return nil, fmt.Errorf("cannot keep the input in a temporary file: %w", err)
	}
	f := &File{file: temp, spooled: true}
	if _, err := io.Copy(temp, io.LimitReader(ctxio.NewReader(ctx, r), o.limits.FileBytes+1)); err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot read the input: %w", err)
	}
	return o.open(ctx, f, name)
}

func (o *Opener) open(ctx context.Context, f *File, name string) (*File, error) {
	var err error
	if info, statErr := f.file.Stat(); statErr == nil && info.Size() > o.limits.FileBytes {
		err = filetype.TooLarge(o.limits.FileBytes)
	} else {
		f.reader, err = o.readerFor(ctx, f.file, name)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func describeOpenError(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; check the path", fs.ErrNotExist)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; make the file readable", fs.ErrPermission)
	}
	return errors.Unwrap(err)
}
