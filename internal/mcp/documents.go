package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
)

// cachedDocuments is as many as an agent compares at once. A long one takes tens of megabytes.
const cachedDocuments = 4

// fileArgs are the arguments of every tool that opens a document.
type fileArgs struct {
	Path     string `json:"path" jsonschema:"the file: an absolute path, or one relative to a folder that may be read"`
	Password string `json:"password,omitempty" jsonschema:"the password of a locked file"`
}

// fileKey changes with the file, so that an edited one is read again.
type fileKey struct {
	path, password string
	size, modified int64
}

// openDocument is a file, and those of its pages that have been converted.
type openDocument struct {
	// Document has no pages.
	*document.Document
	key      fileKey
	location location
	// name is the one that the agent gave, whose extension may differ from a link's target's.
	name   string
	engine *engine.Engine

	// busy is a lock that a cancelled call can stop waiting for. It guards pages and whole.
	busy  chan struct{}
	pages map[int]*document.Page
	// whole says that all pages have been converted together.
	whole bool
}

// documentCache holds the documents that were used last, the latest at the end.
type documentCache struct {
	mu   sync.Mutex
	open []*openDocument
}

func (c *documentCache) get(key fileKey) *openDocument {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.open, func(d *openDocument) bool { return d.key == key })
	if i < 0 {
		return nil
	}
	d := c.open[i]
	c.open = append(slices.Delete(c.open, i, i+1), d)
	return d
}

func (c *documentCache) add(d *openDocument) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open = append(c.open, d); len(c.open) > cachedDocuments {
		c.open = slices.Delete(c.open, 0, 1)
	}
}

func (s *Server) open(ctx context.Context, args fileArgs) (*openDocument, error) {
	at, err := s.roots.find(args.Path)
	if err != nil {
		return nil, err
	}
	if !at.info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; list_documents shows those in a folder", at.path())
	}
	key := fileKey{at.path(), args.Password, at.info.Size(), at.info.ModTime().UnixNano()}
	if d := s.documents.get(key); d != nil {
		return d, nil
	}
	d := &openDocument{key: key, location: at, name: args.Path, engine: s.engine, busy: make(chan struct{}, 1), pages: map[int]*document.Page{}}
	err = d.withJob(func(job engine.Job) (err error) {
		d.Document, err = s.engine.Inspect(ctx, job)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.documents.add(d)
	return d, nil
}

// withJob gives the engine the open file and never its path, which could be made to lead elsewhere.
func (d *openDocument) withJob(use func(engine.Job) error) error {
	file, err := d.location.root.Open(d.location.name)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(engine.Job{Path: d.name, Reader: file, Password: d.key.password})
}

// selectPages lists the pages of a list such as "1,3,10-20", or all if it is empty.
func (d *openDocument) selectPages(list string) ([]int, error) {
	var job engine.Job
	if list != "" {
		var err error
		if job.Pages, err = engine.ParsePages(list); err != nil {
			return nil, err
		}
	}
	numbers := d.engine.SelectPages(job, d.PageCount)
	if len(numbers) == 0 {
		return nil, fmt.Errorf("the last page is %d, and only later ones were asked for", d.PageCount)
	}
	return numbers, nil
}

// convert returns the given pages. It converts those that are missing, and retries those that failed.
func (d *openDocument) convert(ctx context.Context, numbers []int, progress progressFunc) ([]*document.Page, error) {
	select {
	case d.busy <- struct{}{}:
		defer func() { <-d.busy }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	wanted := numbers
	// Heading levels are decided across pages, so the first call for all of them converts
	// them together. The model's answers for those that were read before are in the cache.
	isFirstWhole := len(numbers) == d.PageCount && !d.whole
	if !isFirstWhole {
		wanted = slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return d.pages[n] != nil && d.pages[n].Status != document.StatusFailed })
	}
	if len(wanted) > 0 {
		converted, err := d.run(ctx, wanted, progress)
		// After a retry that fails, the pages keep their earlier causes.
		if err != nil && (ctx.Err() != nil || slices.ContainsFunc(wanted, func(n int) bool { return d.pages[n] == nil })) {
			return nil, err
		}
		for _, page := range converted {
			d.pages[page.Number] = page
		}
		d.whole = d.whole || isFirstWhole && err == nil
	}
	pages := make([]*document.Page, len(numbers))
	for i, n := range numbers {
		if pages[i] = d.pages[n]; pages[i] == nil {
			return nil, errors.New("the file changed while it was read; try again")
		}
	}
	return pages, nil
}

func (d *openDocument) run(ctx context.Context, numbers []int, progress progressFunc) ([]*document.Page, error) {
	var result engine.Result
	err := d.withJob(func(job engine.Job) error {
		job.Pages, job.Progress = engine.PagesOf(numbers), progress
		return d.engine.Run(ctx, slices.Values([]engine.Job{job}), func(r engine.Result) { result = r })
	})
	if err = cmp.Or(err, result.Err); err != nil {
		return nil, err
	}
	return result.Document.Pages, nil
}
