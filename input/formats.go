package input

import (
	"context"
	"errors"
	"io"
	"os"

	"vlmocr/input/internal/office"
	"vlmocr/internal/sys/filetype"
)

// readerFor opens a file with the reader for its format. The file stays the caller's.
func (o *Opener) readerFor(ctx context.Context, file *os.File, name string) (formatReader, error) {
	kind, err := filetype.Sniff(file, name)
	if err != nil {
		return nil, err
	}
	if kind == filetype.HEIF {
		return o.openHEIF(ctx, file)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	reader, err := office.Open(ctx, io.NewSectionReader(file, 0, info.Size()), kind, o.password)
	switch {
	case errors.Is(err, office.ErrOtherFormat):
		return o.openMuPDF(ctx, file, kind)
	case err != nil:
		return nil, err
	}
	return reader, nil
}
