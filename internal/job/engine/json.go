package engine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/sys/filetype"
	"vlmocr/output"
	"vlmocr/stages"
)

// isJSON reports whether the job's input is the JSON of an earlier run. A file
// must be named so, so that other files are not opened twice.
func isJSON(job *Job) bool {
	var head []byte
	if job.Reader != nil {
		buffered := bufio.NewReader(job.Reader)
		job.Reader = buffered
		head, _ = buffered.Peek(len("\ufeff{"))
	} else if strings.EqualFold(filepath.Ext(job.Path), output.JSON.Extension()) {
		if f, err := os.Open(job.Path); err == nil {
			head, _ = io.ReadAll(io.LimitReader(f, 64))
			f.Close()
		}
	}
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{"))
}

// convertJSON writes such a JSON again in the formats asked for. Only the last stage
// runs, so nothing is read or sent.
func (r *run) convertJSON(ctx context.Context, job Job) (*document.Document, Summary, error) {
	doc, err := r.decodeJSON(job)
	if err != nil {
		return nil, Summary{}, err
	}
	c := conversion{job: job, writer: r.writer(job)}
	summary, err := r.finish(ctx, c, doc, []stages.Finisher{r.outputStage(c)}, func(int) Route { return Route{Reader: ByJSON} })
	return doc, summary, err
}

func (r *run) decodeJSON(job Job) (*document.Document, error) {
	source := job.Reader
	if source == nil {
		f, err := os.Open(job.Path)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer f.Close()
		source = f
	}
	maxBytes := r.opts.Limits.FileBytes
	data, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > maxBytes {
		return nil, filetype.TooLarge(maxBytes)
	}
	doc, err := output.Decode(data)
	if err != nil {
		return nil, err
	}
	doc.Folder = job.Folder
	doc.Pages = slices.DeleteFunc(doc.Pages, func(p *document.Page) bool { return !r.pagesOf(job).has(p.Number) })
	if limit := r.opts.MaxPages; limit > 0 {
		doc.Pages = doc.Pages[:min(limit, len(doc.Pages))]
	}
	if len(doc.Pages) == 0 {
		return nil, errors.New("the JSON has none of the pages that were asked for")
	}
	for _, page := range doc.Pages {
		for _, b := range page.Blocks {
			b.Image = r.relink(b.Image, job)
		}
	}
	return doc, nil
}

// relink makes a figure's path relative to the new output.
func (r *run) relink(image string, job Job) string {
	address, err := url.Parse(image)
	switch images := r.outputOf(job).Images; {
	case images == "" || images == output.ImagesNone:
		return ""
	case image == "" || err != nil || address.Scheme != "" || job.To.Base == "":
		return image
	}
	from, _ := filepath.Abs(filepath.Dir(job.To.Base))
	to, _ := filepath.Abs(filepath.Join(filepath.Dir(job.Path), address.Path))
	path, err := filepath.Rel(from, to)
	if err != nil {
		return image // on Windows, no relative path leads to another drive
	}
	return (&url.URL{Path: filepath.ToSlash(path)}).String()
}
