// Package storage reads and writes what the fleet's machines share: a folder that
// all of them have mounted, or a prefix in a bucket. Start with [Open].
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

// Place is safe to use concurrently. Keys are paths from its root, with slashes.
// An error for a key that isn't there is [io/fs.ErrNotExist].
type Place interface {
	Read(ctx context.Context, key string) ([]byte, error)
	// Write replaces a file whole.
	Write(ctx context.Context, key string, data []byte) error
	Stat(ctx context.Context, key string) (Info, error)
	// Remove takes a missing file for a removed one.
	Remove(ctx context.Context, key string) error
	// Clear removes all that is in a folder, but for its subfolder keep.
	Clear(ctx context.Context, folder, keep string) error

	// Walk finds the documents that vlmocr convert would, and gives them the same names.
	// Their paths are keys. A place that is one file has it under the empty key.
	Walk(ctx context.Context, output Address) iter.Seq2[discover.File, error]
	// Fetch gives a path on this machine that ends in the file's own name, and holds
	// at least its first limit bytes, until release is called.
	Fetch(ctx context.Context, key string, limit int64) (path string, release func(), err error)

	Close() error
}

// Info describes a file.
type Info struct {
	Size int64
	// Stamp changes whenever the content does.
	Stamp string
}

// Address is an absolute path, or a URL as gocloud.dev/blob takes it, whose path is
// a prefix in the bucket.
type Address string

// Parse gives each place one spelling, which holds in any working directory.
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

// split parts a bucket's own URL from the prefix in it. Both are empty for a folder.
func (a Address) split() (bucket, prefix string) {
	u, err := url.Parse(string(a))
	if err != nil || u.Scheme == "" {
		return "", ""
	}
	prefix, u.Path = strings.TrimPrefix(u.Path, "/"), ""
	return u.String(), prefix
}

// Below is the address of a folder in a place.
func (a Address) Below(folder string) Address {
	if bucket, _ := a.split(); bucket == "" {
		return Address(filepath.Join(string(a), folder))
	}
	u, _ := url.Parse(string(a)) // split has
	u.Path += "/" + folder
	return Address(u.String())
}

// Show names a key for a person.
func (a Address) Show(key string) string {
	bucket, prefix := a.split()
	if bucket == "" {
		return filepath.Join(string(a), key)
	}
	bucket, _, _ = strings.Cut(bucket, "?")
	return bucket + "/" + path.Join(prefix, key)
}

// Open does no I/O of its own. The drivers are those that buckets has.
func Open(ctx context.Context, buckets *blob.URLMux, address Address) (Place, error) {
	name, prefix := address.split()
	if name == "" {
		return folder(address), nil
	}
	// Drivers keep the context, to refresh their credentials with.
	b, err := buckets.OpenBucket(context.WithoutCancel(ctx), name)
	if err != nil {
		return nil, err
	}
	return &bucket{Bucket: b, name: name, prefix: prefix, downloads: map[string]*download{}}, nil
}
