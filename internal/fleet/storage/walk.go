package storage

import (
	"context"
	"errors"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gocloud.dev/blob"

	"vlmocr/internal/job/discover"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/internal/sys/filetype"
)

// sniffBytes is more than a file's type is told from.
const sniffBytes = 16 << 10

// errEnough ends a walk whose caller wants no more.
var errEnough = errors.New("enough")

// bucketWalker follows the rules of package inputs, one level at a time.
type bucketWalker struct {
	*bucket
	// output is the prefix of the outputs, if they are in this bucket.
	output string
	yield  func(discover.File, error) bool
}

func (b *bucket) Walk(ctx context.Context, output Address) iter.Seq2[discover.File, error] {
	return func(yield func(discover.File, error) bool) {
		w := bucketWalker{bucket: b, yield: yield}
		if name, prefix := output.split(); name == b.name {
			w.output = prefix + "/"
		}
		if err := w.root(ctx); err != nil && !errors.Is(err, errEnough) {
			yield(discover.File{}, err)
		}
	}
}

func (w bucketWalker) root(ctx context.Context) error {
	objects, err := w.level(ctx, w.below(""))
	if err != nil || len(objects) > 0 || w.prefix == "" {
		return errors.Join(err, w.walk(ctx, objects))
	}
	if isFile, err := w.Exists(ctx, w.prefix); !isFile {
		return err
	}
	return w.emit(discover.File{Name: discover.Names([]string{path.Base(w.prefix)})[0].Name})
}

func (w bucketWalker) level(ctx context.Context, prefix string) ([]*blob.ListObject, error) {
	objects, err := w.list(ctx, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
	// Some tools mark a folder with an empty object.
	return slices.DeleteFunc(objects, func(o *blob.ListObject) bool { return o.Key == prefix }), err
}

func (w bucketWalker) emit(file discover.File) error {
	if !w.yield(file, nil) {
		return errEnough
	}
	return nil
}

func (w bucketWalker) walk(ctx context.Context, objects []*blob.ListObject) (err error) {
	var documents, folders []string
	for _, object := range objects {
		key := strings.TrimSuffix(strings.TrimPrefix(object.Key, w.below("")), "/")
		name := key[strings.LastIndexByte(key, '/')+1:]
		switch hidden := strings.HasPrefix(name, "."); {
		case strings.HasPrefix(name, discover.StateFolder), object.Key == w.output:
		case name == "":
			err = w.emit(discover.File{Path: key, Err: errors.New("a folder here has an empty name, as in a//b; rename its objects")})
		case hidden:
			err = w.emit(discover.File{Path: key, Skipped: true})
		case object.IsDir:
			folders = append(folders, object.Key)
		default:
			var is bool
			if is, err = w.isDocument(ctx, object.Key); is {
				documents = append(documents, key)
			} else if err == nil {
				err = w.emit(discover.File{Path: key, Skipped: true})
			}
		}
		if err != nil {
			return err
		}
	}
	for _, file := range discover.Names(documents) {
		if err := w.emit(file); err != nil {
			return err
		}
	}
	for _, folder := range folders {
		below, err := w.level(ctx, folder)
		if err == nil && (!strings.HasSuffix(folder, assetpath.Suffix+"/") || !slices.ContainsFunc(below, isFigure)) {
			err = w.walk(ctx, below)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isFigure(object *blob.ListObject) bool { return assetpath.IsFigure(path.Base(object.Key)) }

// isDocument downloads nothing if the name tells.
func (w bucketWalker) isDocument(ctx context.Context, fullKey string) (bool, error) {
	if _, isOutput := discover.FormatOf(fullKey); isOutput {
		return false, nil
	}
	if filetype.HasDocumentExtension(fullKey) {
		return true, nil
	}
	dir, err := w.copy(ctx, fullKey, sniffBytes)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	return filetype.IsDocument(filepath.Join(dir, path.Base(fullKey))), nil
}
