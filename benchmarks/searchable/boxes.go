package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/testutil/popplertest"
	"vlmocr/internal/text/worddiff"
	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

// angles are how the generated scans lie, in turn, in degrees.
var angles = []float64{0, 1, 90, -2, 0.4, 180, 3, -91}

// scan is a picture of a born-digital page.
type scan struct {
	path, markdown string
	truth          []popplertest.Word
}

// checkBoxes compares the words' boxes with those of the page that each scan was made from.
func (b *bench) checkBoxes(ctx context.Context, withOCR bool) error {
	scans, err := b.generateScans(ctx)
	if err != nil {
		return err
	}
	type method struct {
		name    string
		convert func(s scan, base string) error
	}
	methods := []method{{"A model's text, ink only", func(s scan, base string) error { return b.convertWithModel(ctx, s, base, "") }}}
	if withOCR {
		methods = append(methods,
			method{"A model's text, OCR set up", func(s scan, base string) error { return b.convertWithModel(ctx, s, base, b.engine) }},
			method{"Local OCR", func(s scan, base string) error { _, err := b.convert(filepath.Dir(base), s.path); return err }})
	}
	if withOCR && b.ocrmypdf != "" {
		methods = append(methods, method{"OCRmyPDF", func(s scan, base string) error { _, err := b.convertWithPeer(s.path, base+".pdf"); return err }})
	}
	fmt.Printf("%d generated scans\n\n| Text from | True words | Boxes in place | With the right text | Found anywhere |\n|---|--:|--:|--:|--:|\n", len(scans))
	for i, m := range methods {
		var total, boxes, right, found int
		for _, s := range scans {
			base := filepath.Join(b.work, "boxes", fmt.Sprint(i), stem(s.path))
			if err := m.convert(s, base); err != nil {
				return err
			}
			words, err := popplertest.Words(base + ".pdf")
			if err != nil {
				return err
			}
			inPlace, withText := popplertest.InPlace(s.truth, words)
			total, boxes, right, found = total+len(s.truth), boxes+inPlace, right+withText, found+shared(s.truth, words)
			if b.verbose {
				fmt.Fprintf(os.Stderr, "%s.pdf: %d words: %s, %s\n", base, len(s.truth), percent(inPlace, len(s.truth)), percent(withText, len(s.truth)))
			}
		}
		fmt.Printf("| %s | %d | %s | %s | %s |\n", m.name, total, percent(boxes, total), percent(right, total), percent(found, total))
	}
	return nil
}

// shared counts the true words that are among words.
func shared(truth, words []popplertest.Word) (n int) {
	have := map[string]int{}
	for _, w := range words {
		have[worddiff.Key(w.Text)]++
	}
	for _, w := range truth {
		if have[worddiff.Key(w.Text)]--; have[worddiff.Key(w.Text)] >= 0 {
			n++
		}
	}
	return n
}

// generateScans takes pages at even steps from olmocr-bench's columns and tables.
func (b *bench) generateScans(ctx context.Context) (scans []scan, _ error) {
	const minWords = 100
	var paths []string
	for _, category := range []string{"multi_column", "tables"} {
		all, _ := filepath.Glob(filepath.Join(b.corpus, "olmocr-bench/docs", category, "*.pdf"))
		paths = append(paths, slices.DeleteFunc(all, func(path string) bool {
			page, err := b.firstPage(ctx, path)
			return err != nil || page.Layer.Scan || page.Layer.Turn != 0 || len(page.Layer.Words) < minWords ||
				slices.ContainsFunc(page.Layer.Words, func(w document.Word) bool { return w.Font.Garbled || w.Hidden != "" })
		})...)
	}
	reader, err := pipeline.New(pipeline.Options{Recognizer: recognition.Text, Model: pipeline.ModelOptions{Offline: true}})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for i := range min(b.generated, len(paths)) {
		path := paths[i*len(paths)/min(b.generated, len(paths))]
		doc, err := reader.Convert(ctx, path)
		if err != nil {
			return nil, err
		}
		page, err := b.firstPage(ctx, path)
		if err != nil {
			return nil, err
		}
		s := scan{path: filepath.Join(b.work, "generated", fmt.Sprintf("%d.pdf", i))}
		if s.truth, err = popplertest.Scan(path, s.path, angles[i%len(angles)], page.Layer.Words); err != nil {
			return nil, err
		}
		s.markdown = output.PageMarkdown(doc.Pages[0], output.Options{KeepHeaders: true})
		scans = append(scans, s)
	}
	return scans, nil
}

// perfectModel stands in for a model, and answers with the Markdown of the born-digital page.
type perfectModel string

func (m perfectModel) Generate(context.Context, vlm.Request) (vlm.Reply, error) {
	return vlm.Reply{Text: string(m), Finish: vlm.FinishStop}, nil
}

func (b *bench) convertWithModel(ctx context.Context, s scan, base, engine string) error {
	p, err := pipeline.New(pipeline.Options{
		Model:       pipeline.ModelOptions{Client: perfectModel(s.markdown), Name: "stand-in"},
		OCR:         recognition.LocalOptions{Engine: engine, ModelsDir: b.modelsDir, Runtime: b.runtime},
		PageTimeout: time.Hour, Output: output.Options{Formats: []output.Format{output.PDF, output.Text}},
	})
	if err != nil {
		return err
	}
	defer p.Close()
	var result pipeline.Result
	err = p.Run(ctx, slices.Values([]pipeline.Job{{Path: s.path, To: output.Destination{Base: base}}}), func(r pipeline.Result) { result = r })
	return cmp.Or(err, result.Err)
}
