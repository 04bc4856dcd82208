package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/problem"
	"vlmocr/internal/text/blockkind"
	"vlmocr/output"
	"vlmocr/stages"
)

// maxEmbeddingDepth allows for mail that was forwarded, as an attachment, several times.
const maxEmbeddingDepth = 8

// embedding converts the files inside one Structured page.
type embedding struct {
	*Engine
	conversion
	page    *document.Page
	outcome *pageOutcome
}

// readEmbedded extends recognition to a Structured page's pictures and attached documents.
func (e *Engine) readEmbedded(stage stages.Finisher, c conversion, outcome *pageOutcome) stages.Finisher {
	return around(stage, func(ctx context.Context, page *document.Page, process func() error) error {
		if err := process(); err != nil || !page.Structured {
			return err
		}
		in := embedding{e, c, page, outcome}
		blocks := make([]*document.Block, 0, len(page.Blocks))
		level := 0
		for _, b := range page.Blocks {
			var err error
			read := []*document.Block{b}
			switch {
			case b.Type == document.Heading:
				level = b.Level
			case b.Embedded == nil:
			case b.Type == document.Figure:
				read, err = in.picture(ctx, b)
			default:
				read, err = in.attachment(ctx, b.Embedded)
				nestHeadings(read, level)
			}
			if fatal := fatalError(ctx, err); fatal != nil {
				return fatal
			}
			in.reportError(b.Embedded, err)
			blocks = append(blocks, read...)
		}
		page.Blocks = blocks
		return nil
	})
}

// nestHeadings puts an attachment's headings under the heading that it follows.
func nestHeadings(blocks []*document.Block, parentLevel int) {
	for _, b := range blocks {
		if b.Type == document.Heading {
			b.Edit(func(b *document.Block) { b.Level = min(b.Level+parentLevel, blockkind.MaxHeadingLevel) })
		}
	}
}

// reportError only warns of a file in no known format, such as a signature or an archive.
func (in embedding) reportError(file *document.Embedded, err error) {
	switch {
	case errors.Is(err, input.ErrUnsupported) && !filetype.HasDocumentExtension(file.Name):
		in.page.Warn(file.Name + " is left out, as its format is not supported")
	case err != nil:
		in.page.Degrade(fmt.Sprintf("%s: %v", file.Name, err))
	}
}

func (in embedding) open(ctx context.Context, file *document.Embedded) (*input.File, error) {
	data, err := file.Load()
	if err != nil {
		return nil, err
	}
	return in.opener.OpenNamed(ctx, bytes.NewReader(data), file.Name)
}

// attachment converts an attached document, and returns all its blocks.
func (in embedding) attachment(ctx context.Context, embedded *document.Embedded) ([]*document.Block, error) {
	if in.depth >= maxEmbeddingDepth {
		return nil, problem.Limit.Errorf("attachments are nested more than %d deep; save this one, and convert it by itself", maxEmbeddingDepth)
	}
	file, err := in.open(ctx, embedded)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if limit := in.opts.Limits.Pages; file.Pages() > limit {
		return nil, problem.Limit.Errorf("%d pages are more than the limit of %d; raise --page-limit", file.Pages(), limit)
	}
	inner := conversion{file: file, shared: in.shared, depth: in.depth + 1}
	if in.wantsPictures() {
		inner.writer.Images = output.ImagesEmbed // the outer page's writer decides where they go
	}
	doc := &document.Document{PageCount: file.Pages(), Metadata: file.Metadata(), Bookmarks: file.Bookmarks()}
	outcomes := make([]pageOutcome, file.Pages())
	var pages errgroup.Group
	pages.SetLimit(in.opts.Workers)
	for i := range outcomes {
		page := document.NewPage(i + 1)
		doc.Pages = append(doc.Pages, page)
		pages.Go(func() error { return in.runStages(ctx, inner, page, &outcomes[i]) })
	}
	if err := pages.Wait(); err != nil {
		return nil, err
	}
	output.Assemble(doc)
	var blocks []*document.Block
	for i, page := range doc.Pages {
		in.adopt(fmt.Sprintf("%s, page %d", embedded.Name, page.Number), page, &outcomes[i])
		blocks = append(blocks, page.Blocks...)
	}
	return blocks, nil
}

// adopt makes an inner page's status and requests the outer page's, and takes the
// geometry off its blocks.
func (in embedding) adopt(name string, page *document.Page, o *pageOutcome) {
	if page.Cause != "" {
		in.page.Degrade(name + ": " + page.Cause)
	}
	for _, warning := range page.Warnings {
		in.page.Warn(name + ": " + warning)
	}
	outer := in.outcome
	outer.retryable, outer.plannedOCR = outer.retryable || o.retryable, outer.plannedOCR || o.plannedOCR
	outer.made.Store(outer.made.Load() || o.made.Load())
	outer.deferred.Store(outer.deferred.Load() || o.deferred.Load())
	if outer.doubt == noDoubt && o.doubt != "" {
		outer.doubt = o.doubt
	}
	for _, b := range page.Blocks {
		b.Box, b.Look = document.Box{}, nil
		for cell := range b.Table.Cells() {
			cell.Box = document.Box{}
		}
		if _, encoded, ok := strings.Cut(b.Image, ";base64,"); ok {
			b.Image, b.Embedded = "", &document.Embedded{Name: name, Load: func() ([]byte, error) { return base64.StdEncoding.DecodeString(encoded) }}
		}
	}
}

func (in embedding) wantsPictures() bool {
	return in.writer.Images == output.ImagesEmbed || in.writer.Images == output.ImagesFiles
}

// picture returns a figure, followed by any text that OCR or a model finds in it. The
// picture is recognised as if it were a figure on a drawn page.
func (in embedding) picture(ctx context.Context, figure *document.Block) ([]*document.Block, error) {
	blocks := []*document.Block{figure}
	if figure.Omitted != "" || figure.Doubt == "" && (!in.opts.DescribeFigures || figure.Description != "") {
		return blocks, nil
	}
	if (in.models.main == nil || !in.opts.modelReads()) && !in.hasOCR() {
		in.page.Warn("a picture may hold text; " + in.models.missing)
		return blocks, nil
	}
	file, err := in.open(ctx, figure.Embedded)
	if err != nil {
		return blocks, err
	}
	defer file.Close()
	page, outcome := document.NewPage(1), &pageOutcome{doubt: document.DoubtPicture}
	if err := in.inputStage(conversion{file: file}).Process(ctx, page); err != nil || page.Structured {
		return blocks, err
	}
	proxy := &document.Block{Type: document.Figure, Box: page.Bounds(), Doubt: figure.Doubt}
	page.Layer.Scan, page.Blocks = false, []*document.Block{proxy}
	models := in.models.forPage(in.shared, &outcome.requests)
	for _, stage := range []stages.Finisher{in.recognitionStage(models, outcome), in.blockCorrectionStage(models)} {
		if err := stage.Process(ctx, page); err != nil {
			return blocks, err
		}
	}
	page.Release()
	in.adopt(figure.Embedded.Name, page, outcome)
	for _, b := range page.Blocks {
		if b.Type != document.Figure {
			blocks = append(blocks, b)
			continue
		}
		figure.Description, figure.Route = cmp.Or(figure.Description, b.Description), b.Route
		if len(b.Text) > 0 && len(figure.Text) > 0 {
			figure.Text = figure.Text.Append(document.Span{Text: " "})
		}
		figure.Text = figure.Text.Append(b.Text...)
	}
	return blocks, nil
}
