// Package storage reads and writes the files that the fleet's machines share, in a folder that
// all of them have mounted or under a prefix in a bucket. Start with [Open].
package storage

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"

	"vlmocr/internal/job/discover"
)

// Store is a folder or a bucket prefix. It is safe for concurrent use. Keys are
// slash-separated paths from its root. A missing key gives [io/fs.ErrNotExist].
type Store interface {
	Read(ctx context.Context, key string) ([]byte, error)
	// Write replaces a file atomically.
	Write(ctx context.Context, key string, data []byte) error
	Stat(ctx context.Context, key string) (Info, error)
	// Remove deletes a file. A missing file is not an error.
	Remove(ctx context.Context, key string) error
	// Clear removes everything in a folder except its subfolder keep.
	Clear(ctx context.Context, folder, keep string) error

	// Walk finds the same documents as vlmocr convert, with the same output names. Their paths
	// are keys. If the store is a single file, its key is empty.
	Walk(ctx context.Context, output Address) iter.Seq2[discover.File, error]
	// Fetch returns a local path, valid until release is called, that has the file's base name
	// and at least its first limit bytes.
	Fetch(ctx context.Context, key string, limit int64) (path string, release func(), err error)

	Close() error
}

// Info describes a file.
type Info struct {
	Size int64
	// Stamp changes whenever the content does.
	Stamp string
}

// Address is an absolute path, or a gocloud.dev/blob URL whose path is a prefix in the bucket.
type Address string

// Parse returns the canonical address of a location, which doesn't depend on the working directory.
func Parse(text string) (Address, error) {
	if text == "" || text == discover.Stdin {
		return "", errors.New("workers can't reach a standard stream; name a folder or a bucket")
	}
	if !strings.Contains(text, "://") {
		absolute, err := filepath.Abs(text)
		return Address(absolute), err
	}
	u, err := url.Parse(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("a bucket's address is malformed: %w", errors.Unwrap(err))
	case u.Scheme == "file" && u.Host == "":
		return Address(filepath.Clean(u.Path)), nil
	case u.User != nil:
		return "", errors.New("a bucket's address is kept in the job's history, so it can't hold credentials; set them in the environment")
	case u.Scheme == "file", u.Host == "":
		return "", fmt.Errorf("%s names no bucket; write it as s3://bucket/prefix", text)
	case u.Query().Has("prefix"), u.Query().Has("key"):
		return "", fmt.Errorf("give the prefix as the address's path, as in %s://%s/prefix", u.Scheme, u.Host)
	}
	u.Path, u.RawPath, u.RawQuery = strings.TrimSuffix(path.Clean("/"+u.Path), "/"), "", u.Query().Encode()
	return Address(u.String()), nil
}

// split separates a bucket's URL from the prefix. Both are empty for a folder.
func (a Address) split() (bucket, prefix string) {
	u, err := url.Parse(string(a))
	if err != nil || u.Scheme == "" || filepath.IsAbs(string(a)) { // a drive's letter looks like a scheme
		return "", ""
	}
	prefix, u.Path = strings.TrimPrefix(u.Path, "/"), ""
	return u.String(), prefix
}

// Join returns the address of a subfolder.
func (a Address) Join(folder string) Address {
	if bucket, _ := a.split(); bucket == "" {
		return Address(filepath.Join(string(a), folder))
	}
	u, _ := url.Parse(string(a)) // split has already parsed it
	u.Path += "/" + folder
	return Address(u.String())
}

// Display returns a key's full location, for messages.
func (a Address) Display(key string) string {
	bucket, prefix := a.split()
	if bucket == "" {
		return filepath.Join(string(a), key)
	}
	bucket, _, _ = strings.Cut(bucket, "?")
	return bucket + "/" + path.Join(prefix, key)
}

// Open opens a store with the drivers registered in buckets. It does no I/O itself.
func Open(ctx context.Context, buckets *blob.URLMux, address Address) (Store, error) {
	name, prefix := address.split()
	if name == "" {
		return folder(address), nil
	}
	// Drivers keep the context to refresh their credentials.
	b, err := buckets.OpenBucket(context.WithoutCancel(ctx), name)
	if err != nil {
		return nil, err
	}
	return &bucket{Bucket: b, name: name, prefix: prefix, downloads: map[string]*download{}}, nil
}
