package input

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
)

// heifTimeout is many times what a phone's largest picture takes.
const heifTimeout = 2 * time.Minute

// openHEIF has libheif's own program decode a HEIC or AVIF file. A decoder in this process would
// add to every start, and could not be stopped.
func (o *Opener) openHEIF(ctx context.Context, file *os.File) (_ formatReader, err error) {
	dir, err := os.MkdirTemp("", "vlmocr-heif-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			platform.RemoveTempFolder(dir)
		}
	}()
	path, err := decodeHEIF(ctx, file, dir)
	if err != nil {
		return nil, err
	}
	decoded, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	kind, err := filetype.Sniff(decoded, path)
	if err != nil {
		return nil, err
	}
	reader, err := o.openMuPDF(ctx, decoded, kind)
	if pictures, ok := reader.(*mupdfReader); ok {
		// Cached answers must outlive an upgrade of the decoder.
		pictures.hash, pictures.tempDir = hashOf(file), dir
	}
	return reader, err
}

// decodeHEIF returns the path of a JPEG file in dir, or of an archive of them if there are several pictures.
func decodeHEIF(ctx context.Context, file *os.File, dir string) (string, error) {
	program, err := exec.LookPath("heif-dec")
	if err != nil {
		if program, err = exec.LookPath("heif-convert"); err != nil { // its name before libheif 1.18
			return "", problem.Unsupported.Errorf("HEIC and AVIF pictures are read through libheif; install its heif-dec or heif-convert (libheif-examples on Debian), or export the picture as JPEG")
		}
	}
	source, err := filepath.Abs(file.Name())
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, heifTimeout, problem.Limit.Errorf("libheif took more than %v on the picture; export it as JPEG", heifTimeout))
	defer cancel()
	single := filepath.Join(dir, "page.jpg")
	runErr := exec.CommandContext(ctx, program, "-q", "92", source, single).Run()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	var pages []string
	for exists(filepath.Join(dir, fmt.Sprintf("page-%d.jpg", len(pages)+1))) {
		pages = append(pages, filepath.Join(dir, fmt.Sprintf("page-%d.jpg", len(pages)+1)))
	}
	switch {
	case runErr != nil || len(pages) == 0 && !exists(single):
		return "", problem.Damaged.Errorf("the HEIC or AVIF picture is damaged, or libheif has no decoder for it; upgrade libheif, or export the picture as JPEG")
	case len(pages) == 0:
		return single, nil
	}
	archive := filepath.Join(dir, "pages.cbz")
	return archive, writeArchive(archive, pages)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func writeArchive(path string, pictures []string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	for i, picture := range pictures {
		var data []byte
		var entry io.Writer
		if data, err = os.ReadFile(picture); err == nil {
			entry, err = archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%06d.jpg", i), Method: zip.Store})
		}
		if err == nil {
			_, err = entry.Write(data)
		}
		if err != nil {
			break
		}
	}
	return errors.Join(err, archive.Close(), file.Close())
}
