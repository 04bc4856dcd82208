package engine

import (
	"fmt"

	"vlmocr/detection"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/recognition"
)

// local is what works on pixels on this machine. ocr and layout may be nil.
type local struct {
	chain  preprocess.Chain
	notes  preprocess.TransformCache
	ocr    *recognition.Local
	layout *detection.Model
}

func openLocal(opts Options) (l local, err error) {
	if l.chain, err = preprocess.Parse(opts.Preprocess); err != nil {
		return l, fmt.Errorf("--preprocess: %w", err)
	}
	if dir := opts.Model.CacheDir; dir != "" {
		l.notes = cacheNotes{cache.New(dir, 0), opts.Model.DryRun}
	}
	if opts.OCR.Engine != "" {
		l.ocr, err = recognition.NewLocal(opts.OCR, recognition.LocalUse{DPI: opts.DPI, Lang: opts.Lang, AnyWayUp: l.chain.Orients(), Notify: opts.Notify})
	}
	if err == nil && opts.Recognizer == recognition.OCR {
		err = l.ocr.Open()
	}
	if err == nil && opts.ONNXLayout {
		l.layout, err = detection.OpenModel(opts.OCR.ModelsDir, opts.OCR.Runtime, opts.OCR.Device)
	}
	if err != nil {
		l.close()
	}
	return l, err
}

func (l local) close() {
	if l.ocr != nil {
		l.ocr.Close()
	}
	if l.layout != nil {
		l.layout.Close()
	}
}

// cacheNotes keeps notes among the answers, so that they are evicted and cleared alike.
// A note that is lost costs one rendering.
type cacheNotes struct {
	store    *cache.Store
	readOnly bool
}

func noteKey(key string) cache.Key {
	hashed, _ := cache.KeyOf("note", key) // strings always marshal
	return hashed
}

func (n cacheNotes) Get(key string) (string, bool) {
	return n.store.GetNote(noteKey(key), !n.readOnly)
}

func (n cacheNotes) Put(key, text string) {
	if !n.readOnly {
		_ = n.store.PutNote(noteKey(key), text)
	}
}
