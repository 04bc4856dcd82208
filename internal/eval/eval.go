// Package eval scores a folder of Markdown against ground truth. Start at [Run].
//
// Each kind of ground truth has its own file: pages.go for reference Markdown, cellpairs.go
// for tables and facts.go for facts. docs/eval.md describes the formats.
package eval

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Run scores the Markdown in outputDir against the truth in setDir. A document
// without an output scores as an empty one, and is listed in the report.
func Run(ctx context.Context, setDir, outputDir string) (*Report, error) {
	if err := requireFolder("set", setDir); err != nil {
		return nil, err
	}
	if err := requireFolder("output", outputDir); err != nil {
		return nil, err
	}
	tasks, unscored, err := loadSet(setDir)
	if err != nil {
		return nil, err
	}
	documents := make([]Document, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range tasks {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				documents[i], err = t.score(setDir, outputDir)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &Report{Documents: documents, Unscored: unscored}, nil
}

func (t *task) score(setDir, outputDir string) (Document, error) {
	output, found, err := t.readOutput(outputDir)
	if err != nil {
		return Document{}, err
	}
	doc := Document{Name: t.name, Output: t.outputs[0], Missing: !found}
	if t.compare != nil {
		truth, err := readText(t.truthFile)
		if err != nil {
			return Document{}, err
		}
		doc.Scores = t.compare(truth, output)
		return doc, nil
	}
	checker, passed := newFactChecker(output), 0
	for _, f := range t.facts {
		ok, err := checker.check(f)
		if err != nil {
			return Document{}, fmt.Errorf("%s:%d: %w", filepath.Join(setDir, f.file), f.line, err)
		}
		if ok {
			passed++
		}
		doc.Facts = append(doc.Facts, FactResult{File: f.file, Line: f.line, Group: f.Group, Type: f.Type, Excerpt: f.excerpt(), Passed: ok})
	}
	doc.Scores = []Score{{"pass", float64(passed) / float64(len(t.facts))}}
	return doc, nil
}
