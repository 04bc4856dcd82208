package input

import (
	"cmp"
	"errors"

	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/problem"
)

// Limits keep one file from holding up a run. A zero field is its default, which is
// well above any real document.
type Limits struct {
	FileBytes int64
	// Pages bounds those that are converted of one document.
	Pages int
	// Pixels bounds any one picture, as it is stored.
	Pixels int64
	// Objects bounds the glyphs, strokes and pictures of one page.
	Objects int
	// WorkerMemory bounds each MuPDF process, in bytes.
	WorkerMemory int64
}

const (
	// defaultFileBytes is a thousand colour scans.
	defaultFileBytes = 4 << 30
	// defaultPages is ten times the longest manuals.
	defaultPages = 100_000
	// defaultPixels is an A0 sheet at 600 DPI.
	defaultPixels = 600_000_000
	// defaultObjects is several times a detailed map.
	defaultObjects = 2_000_000
)

// WithDefaults fills in the zero fields.
func (l Limits) WithDefaults() Limits {
	return Limits{
		FileBytes: cmp.Or(l.FileBytes, defaultFileBytes), Pages: cmp.Or(l.Pages, defaultPages), Pixels: cmp.Or(l.Pixels, defaultPixels),
		Objects: cmp.Or(l.Objects, defaultObjects), WorkerMemory: cmp.Or(l.WorkerMemory, mupdf.DefaultMemoryLimit),
	}
}

// explain adds the limit, and how to raise it, to an error that one caused.
func (l Limits) explain(err error) error {
	switch {
	case errors.Is(err, mupdf.ErrTooManyObjects):
		return problem.Limit.Errorf("the page draws more than %d objects; raise --object-limit", l.Objects)
	case errors.Is(err, mupdf.ErrTooManyPixels):
		return problem.Limit.Errorf("a picture has more than %d pixels; raise --pixel-limit", l.Pixels)
	}
	return err
}
