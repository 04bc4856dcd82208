package input

import (
	"context"
	"os"

	"vlmocr/internal/sys/filetype"
)

// readerFor opens a file with the Reader for its format. The file stays the caller's.
func (o *Opener) readerFor(ctx context.Context, file *os.File, name string) (Reader, error) {
	kind, err := filetype.Sniff(file, name)
	if err != nil {
		return nil, err
	}
	return o.openMuPDF(ctx, file, kind)
}
