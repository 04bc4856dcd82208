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
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
	"vlmocr/output"
)

// sniffBytes is more than file type detection reads.
const sniffBytes = 16 << 10

// errStopWalk ends a walk when the caller stops iterating.
var errStopWalk = errors.New("the walk was stopped")

// bucketWalker applies the rules of package discover, one folder level at a time.
type bucketWalker struct {
	*bucket
	// output is the prefix of the outputs, if they are in this bucket.
	output string
	// inOutput says that the level is in some job's output, whose Markdown and text are ours.
	inOutput bool
	// states are the prefixes of the state folders at this level and above.
	states []string
	yield  func(discover.File, error) bool
}

func (b *bucket) Walk(ctx context.Context, output Address) iter.Seq2[discover.File, error] {
	return func(yield func(discover.File, error) bool) {
		w := bucketWalker{bucket: b, yield: yield}
		if name, prefix := output.split(); name == b.name {
			w.output = prefix + "/"
		}
		if err := w.root(ctx); err != nil && !errors.Is(err, errStopWalk) {
			yield(discover.File{}, err)
		}
	}
}

func (w bucketWalker) root(ctx context.Context) error {
	objects, err := w.listLevel(ctx, w.folderPrefix(""))
	if err != nil || len(objects) > 0 || w.prefix == "" {
		return errors.Join(err, w.walk(ctx, objects))
	}
	if isFile, err := w.Exists(ctx, w.prefix); !isFile {
		return err
	}
	return w.emit(discover.File{Name: discover.Names([]string{path.Base(w.prefix)})[0].Name})
}

func (w bucketWalker) listLevel(ctx context.Context, prefix string) ([]*blob.ListObject, error) {
	objects, err := w.list(ctx, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
	// Some tools mark a folder with an empty object.
	return slices.DeleteFunc(objects, func(o *blob.ListObject) bool { return o.Key == prefix }), err
}

func (w bucketWalker) emit(file discover.File) error {
	if !w.yield(file, nil) {
		return errStopWalk
	}
	return nil
}

func (w bucketWalker) walk(ctx context.Context, objects []*blob.ListObject) (err error) {
	var documents, folders []string
	for _, object := range objects {
		if object.IsDir && path.Base(object.Key) == discover.StateFolder {
			state, err := w.listLevel(ctx, strings.TrimSuffix(object.Key, discover.StateFolder+"/")+discover.FleetFolder+"/")
			if err != nil {
				return err
			}
			w.inOutput, w.states = w.inOutput || len(state) > 0, append(slices.Clip(w.states), object.Key)
		}
	}
	for _, object := range objects {
		key := strings.TrimSuffix(strings.TrimPrefix(object.Key, w.folderPrefix("")), "/")
		name := key[strings.LastIndexByte(key, '/')+1:]
		switch hidden := discover.IsHidden(name); {
		case strings.HasPrefix(name, discover.StateFolder), object.Key == w.output:
		case name == "":
			err = w.emit(discover.File{Path: key, Err: errors.New("a folder here has an empty name, as in a//b; rename its objects")})
		case hidden:
			err = w.emit(discover.File{Path: key, Skipped: true})
		case object.IsDir:
			folders = append(folders, object.Key)
		default:
			var isDoc bool
			if isDoc, err = w.isDocument(ctx, object); isDoc {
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
		children, err := w.listLevel(ctx, folder)
		if err == nil && (!strings.HasSuffix(folder, assetpath.Suffix+"/") || !slices.ContainsFunc(children, isFigure)) {
			err = w.walk(ctx, children)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isFigure(object *blob.ListObject) bool { return assetpath.IsFigure(path.Base(object.Key)) }

// isDocument downloads the start of the object only if its extension is inconclusive.
func (w bucketWalker) isDocument(ctx context.Context, object *blob.ListObject) (bool, error) {
	fullKey := object.Key
	format, likeOutput := discover.FormatOf(fullKey)
	switch {
	case format == output.HTML:
	case resume.NeedsMarker(format):
		marked, err := w.isMarked(ctx, object)
		return !marked && err == nil, err
	case likeOutput:
		return filetype.HasTextExtension(fullKey) && !w.inOutput, nil
	case filetype.HasDocumentExtension(fullKey), filetype.HasTextExtension(fullKey):
		return true, nil
	}
	dir, err := w.copy(ctx, fullKey, sniffBytes)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer platform.RemoveTempFolder(dir)
	head := filepath.Join(dir, path.Base(fullKey))
	if format == output.HTML {
		return !discover.IsReviewPage(head), nil
	}
	return filetype.IsDocument(head), nil
}

// isMarked reports whether an earlier job wrote a PDF or a spreadsheet.
func (w bucketWalker) isMarked(ctx context.Context, object *blob.ListObject) (bool, error) {
	for _, state := range w.states {
		key := strings.TrimPrefix(object.Key, strings.TrimSuffix(state, discover.StateFolder+"/"))
		marker, err := w.Read(ctx, strings.TrimPrefix(state, w.folderPrefix(""))+resume.MarkerName("../"+key))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return false, err
		}
		if resume.MarkerFits(marker, object.Size) {
			return true, nil
		}
	}
	return false, nil
}
