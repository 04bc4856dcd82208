// Package input opens files and yields their pages: words, rules, figures and,
// on demand, pixels. Start with [Opener.Open], then [File.ReadPage].
package input

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"vlmocr/document"
	"vlmocr/input/internal/textlayer"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/sys/filetype"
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
}

// NewOpener starts no process until a file is opened.
func NewOpener(opts Options) *Opener {
	limits := opts.Limits.WithDefaults()
	pool := mupdf.NewPool(mupdf.Options{
		Workers: opts.Workers, Executable: opts.Executable, Timeout: opts.PageTimeout,
		MemoryLimit: limits.WorkerMemory, MaxObjects: limits.Objects, MaxPixels: limits.Pixels,
	})
	return &Opener{pool, opts.Password, limits}
}

// Close ends the processes.
func (o *Opener) Close() { o.pool.Close() }

// Opens counts the times that MuPDF has opened a document.
func (o *Opener) Opens() int { return o.pool.Opens() }

// PeakMemory adds up the peaks of the running processes, in bytes.
func (o *Opener) PeakMemory(ctx context.Context) int64 { return o.pool.PeakMemory(ctx) }

// File is an open document. Its pages may be read concurrently.
type File struct {
	doc    *mupdf.Document
	file   *os.File
	limits Limits
	// spooled says that file is a temporary copy, which Close removes.
	spooled bool
	// noEndMark alone proves little: cameras put other data after a picture's end.
	noEndMark bool
	hash      func() (string, error)
}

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
	temp, err := os.CreateTemp("", "vlmocr-input-")
	if err != nil {
		return nil, fmt.Errorf("cannot keep the input in a temporary file: %w", err)
	}
	f := &File{file: temp, spooled: true}
	copied := make(chan error, 1)
	go func() { // a read from a terminal or a pipe cannot be interrupted
		_, err := io.Copy(temp, io.LimitReader(r, o.limits.FileBytes+1))
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot read the input: %w", err)
	}
	return o.open(ctx, f, "")
}

func (o *Opener) open(ctx context.Context, f *File, name string) (_ *File, err error) {
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	f.limits = o.limits
	if info, err := f.file.Stat(); err == nil && info.Size() > o.limits.FileBytes {
		return nil, filetype.TooLarge(o.limits.FileBytes)
	}
	kind, err := filetype.Sniff(f.file, name)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(f.file.Name())
	if err != nil {
		return nil, err
	}
	if f.doc, err = o.pool.Open(ctx, path, kind.Extension, o.password); err == nil && f.doc.Pages == 0 {
		err = &mupdf.Error{Message: "it has no pages"}
	}
	var refused *mupdf.Error
	switch {
	case errors.Is(err, mupdf.ErrLocked) && o.password == "":
		return nil, errors.New("the document is locked; give its password with --password")
	case errors.Is(err, mupdf.ErrLocked):
		return nil, errors.New("the password is wrong; check --password")
	case errors.As(err, &refused):
		return nil, kind.Damaged(f.file)
	case err != nil:
		return nil, o.limits.explain(err)
	}
	f.noEndMark = kind.CutShort(f.file)
	f.hash = sync.OnceValues(func() (string, error) {
		sum := sha256.New()
		_, err := io.Copy(sum, io.NewSectionReader(f.file, 0, 1<<62))
		return hex.EncodeToString(sum.Sum(nil)), err
	})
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

// Pages counts the document's pages.
func (f *File) Pages() int { return f.doc.Pages }

// Metadata is what the file says about itself.
func (f *File) Metadata() document.Metadata { return f.doc.Metadata }

// Bookmarks are the document's outline, in order.
func (f *File) Bookmarks() []document.Bookmark { return f.doc.Bookmarks }

// Share lets every worker open the document, which pays when many of its pages
// will be read.
func (f *File) Share() { f.doc.Share() }

// Close ends the use of the file, and of its pages' Rasterizers.
func (f *File) Close() {
	if f.doc != nil {
		f.doc.Close()
	}
	f.file.Close()
	if f.spooled {
		os.Remove(f.file.Name())
	}
}

// ReadPage gives the page with that Number its size, its Layer and its Rasterizer.
func (f *File) ReadPage(ctx context.Context, page *document.Page) error {
	list, complaints, err := f.doc.Read(ctx, page.Number)
	if err != nil {
		return f.describePageError(err)
	}
	page.Pixels = rasterizer{f, page.Number, soleJPEG(list)}
	err = cpulimit.Do(ctx, func(context.Context) error {
		textlayer.Build(list, page)
		return nil
	})
	switch {
	case err != nil:
		return err
	case f.noEndMark && f.doc.Repaired:
		return markDamaged(page, errCutShort.Error())
	case complaints.LostContent():
		return markDamaged(page, "part of the page is damaged and could not be read; fetch or export the file again")
	}
	return nil
}
