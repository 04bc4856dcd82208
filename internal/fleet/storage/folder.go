package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/platform"
)

// folder is a Store on a file system. It doesn't use gocloud's fileblob, which escapes names,
// adds its own files, and walks differently from convert.
type folder string

func (f folder) path(key string) string { return filepath.Join(string(f), key) }

func (f folder) Read(_ context.Context, key string) ([]byte, error) { return os.ReadFile(f.path(key)) }

func (f folder) Write(_ context.Context, key string, data []byte) error {
	// A worker may be lost as soon as it has reported its work, and paid answers are among it.
	return atomicfile.Options{Sync: true}.Write(f.path(key), data)
}

func (f folder) Stat(_ context.Context, key string) (Info, error) {
	stamp, err := platform.StampOf(f.path(key))
	if err != nil {
		return Info{}, err
	}
	return Info{stamp.Size(), fmt.Sprint(stamp[0], stamp[1], stamp[2])}, nil
}

func (f folder) Remove(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) Clear(_ context.Context, folder, keep string) error {
	if keep == "" {
		return platform.RemoveAll(f.path(folder))
	}
	entries, err := os.ReadDir(f.path(folder))
	for _, entry := range entries {
		if entry.Name() != keep {
			err = errors.Join(err, platform.RemoveAll(filepath.Join(f.path(folder), entry.Name())))
		}
	}
	return err
}

func (f folder) Walk(ctx context.Context, output Address) iter.Seq2[discover.File, error] {
	return func(yield func(discover.File, error) bool) {
		for file := range discover.Find([]string{string(f)}, string(output)).Files() {
			if file.Path, _ = filepath.Rel(string(f), file.Path); file.Path == "." { // both are absolute
				file.Path = ""
			}
			file.Path, file.Name = filepath.ToSlash(file.Path), filepath.ToSlash(file.Name)
			if !yield(file, ctx.Err()) {
				return
			}
		}
	}
}

func (f folder) Fetch(_ context.Context, key string, _ int64) (string, func(), error) {
	return f.path(key), func() {}, nil
}

func (folder) Close() error { return nil }
