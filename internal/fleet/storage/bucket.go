package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"vlmocr/internal/sys/platform"
)

type bucket struct {
	*blob.Bucket
	// name is the bucket's URL. The prefix has no slash at either end.
	name, prefix string

	mu        sync.Mutex
	downloads map[string]*download
}

func (b *bucket) key(key string) string { return path.Join(b.prefix, key) }

// folderPrefix returns the prefix of all the keys in a folder.
func (b *bucket) folderPrefix(folder string) string {
	return strings.TrimPrefix(b.key(folder)+"/", "/")
}

func translateError(err error) error {
	if gcerrors.Code(err) == gcerrors.NotFound {
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return err
}

func (b *bucket) Read(ctx context.Context, key string) ([]byte, error) {
	r, err := b.NewReader(ctx, b.key(key), quietReads)
	if err != nil {
		return nil, translateError(err)
	}
	defer r.Close()
	return io.ReadAll(r)
}

// quietReads stops the AWS SDK from writing a line to stderr for each object without a checksum.
var quietReads = &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}}

func (b *bucket) Write(ctx context.Context, key string, data []byte) error {
	return b.WriteAll(ctx, b.key(key), data, &blob.WriterOptions{ContentType: mime.TypeByExtension(path.Ext(key))})
}

func (b *bucket) Stat(ctx context.Context, key string) (Info, error) {
	a, err := b.Attributes(ctx, b.key(key))
	if err != nil {
		return Info{}, translateError(err)
	}
	return Info{a.Size, fmt.Sprint(a.Size, " ", a.ETag)}, nil
}

func (b *bucket) Remove(ctx context.Context, key string) error { return b.remove(ctx, b.key(key)) }

func (b *bucket) remove(ctx context.Context, fullKey string) error {
	if err := b.Delete(ctx, fullKey); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

func (b *bucket) Clear(ctx context.Context, folder, keep string) error {
	objects, err := b.list(ctx, &blob.ListOptions{Prefix: b.folderPrefix(folder)})
	for _, object := range objects {
		if err == nil && (keep == "" || !strings.HasPrefix(object.Key, b.folderPrefix(path.Join(folder, keep)))) {
			err = b.remove(ctx, object.Key)
		}
	}
	return err
}

func (b *bucket) list(ctx context.Context, opts *blob.ListOptions) (objects []*blob.ListObject, _ error) {
	for listing := b.List(opts); ; {
		object, err := listing.Next(ctx)
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, &blob.ListObject{Key: object.Key, IsDir: object.IsDir, Size: object.Size}) // the other fields would double the memory
	}
}

// download is a local copy, shared by the parts of a long document that a worker is reading concurrently.
type download struct {
	// refs is guarded by the bucket's lock, and dir by mu.
	refs int
	mu   sync.Mutex
	dir  string
}

func (b *bucket) Fetch(ctx context.Context, key string, limit int64) (_ string, release func(), err error) {
	b.mu.Lock()
	d := b.downloads[key]
	if d == nil {
		d = &download{}
		b.downloads[key] = d
	}
	d.refs++
	b.mu.Unlock()
	release = func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if d.refs--; d.refs == 0 {
			delete(b.downloads, key)
			platform.RemoveTempFolder(d.dir)
		}
	}
	d.mu.Lock()
	if d.dir == "" {
		d.dir, err = b.copy(ctx, b.key(key), limit)
	}
	local := filepath.Join(d.dir, path.Base(b.key(key)))
	d.mu.Unlock()
	if err != nil {
		release()
		return "", nil, err
	}
	return local, release, nil
}

// copy downloads up to limit bytes of an object into a new temporary folder, under its base name.
func (b *bucket) copy(ctx context.Context, fullKey string, limit int64) (dir string, err error) {
	r, err := b.NewReader(ctx, fullKey, quietReads) // not a range read, which fails on S3 for an empty object
	if err != nil {
		return "", translateError(err)
	}
	defer r.Close()
	if dir, err = os.MkdirTemp("", "vlmocr-input-"); err != nil {
		return "", err
	}
	f, err := os.Create(filepath.Join(dir, path.Base(fullKey)))
	if err == nil {
		_, err = io.Copy(f, io.LimitReader(r, limit))
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		platform.RemoveTempFolder(dir)
		return "", err
	}
	return dir, nil
}
