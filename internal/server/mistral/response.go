package mistral

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"vlmocr/document"
	"vlmocr/output"
)

const (
	formatMarkdown, formatHTML = "markdown", "html"
	// dpi is the resolution in which the API gives sizes and boxes.
	dpi = 200
)

// Response is the body of a successful request.
type Response struct {
	Model string `json:"model"`
	Pages []page `json:"pages"`
	Usage usage  `json:"usage_info"`
}

type usage struct {
	Pages int   `json:"pages_processed"`
	Bytes int64 `json:"doc_size_bytes"`
}

type page struct {
	Index      int         `json:"index"`
	Markdown   string      `json:"markdown"`
	Dimensions *dimensions `json:"dimensions"`
	Images     []image     `json:"images"`
	Tables     []table     `json:"tables"`
	Hyperlinks []string    `json:"hyperlinks"`
	Header     string      `json:"header,omitempty"`
	Footer     string      `json:"footer,omitempty"`
	Blocks     []block     `json:"blocks,omitempty"`
	// The rest are vlmocr's own.
	Status   document.Status `json:"status"`
	Cause    string          `json:"cause,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

type dimensions struct {
	DPI    int `json:"dpi"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

type box struct {
	X0 int `json:"top_left_x"`
	Y0 int `json:"top_left_y"`
	X1 int `json:"bottom_right_x"`
	Y1 int `json:"bottom_right_y"`
}

type image struct {
	ID string `json:"id"`
	box
	DataURL *string `json:"image_base64"`
}

type table struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Format  string `json:"format"`
}

type block struct {
	Type string `json:"type"`
	box
	Content string `json:"content"`
	ImageID string `json:"image_id,omitempty"`
	TableID string `json:"table_id,omitempty"`
}

var blockTypes = map[document.BlockType]string{
	document.Heading: "title", document.List: "list", document.TableBlock: "table", document.Caption: "caption",
	document.Formula: "equation", document.Code: "code", document.Header: "header", document.Footer: "footer",
}

// NewResponse describes a converted document of the given size.
func NewResponse(request Request, doc *document.Document, opts output.Options, size int64) Response {
	b := builder{request: request, opts: opts}
	response := Response{Model: "vlmocr", Usage: usage{len(doc.Pages), size}}
	for _, source := range doc.Pages {
		response.Pages = append(response.Pages, b.page(source))
	}
	return response
}

// builder numbers images and tables through the document.
type builder struct {
	request        Request
	opts           output.Options
	images, tables int
}

func (b *builder) page(source *document.Page) page {
	p := page{
		Index: source.Number - 1, Images: []image{}, Tables: []table{}, Hyperlinks: hyperlinks(source),
		Status: source.Status, Cause: source.Cause, Warnings: source.Warnings,
	}
	if bounds := toPixels(source.Bounds()); bounds != (box{}) {
		p.Dimensions = &dimensions{dpi, bounds.X1, bounds.Y1}
	}
	shown := *source
	shown.Blocks = nil
	for _, each := range source.Blocks {
		described := block{Type: cmp.Or(blockTypes[each.Type], "text"), box: toPixels(each.Box)}
		isMargin := each.Omitted == document.OmitRunningHead || each.Omitted == document.OmitPageNumber
		switch {
		case isMargin && each.Type == document.Header && b.request.ExtractHeader:
			p.Header = strings.TrimSpace(p.Header + "\n" + each.PlainText())
		case isMargin && each.Type == document.Footer && b.request.ExtractFooter:
			p.Footer = strings.TrimSpace(p.Footer + "\n" + each.PlainText())
		case each.Omitted == "" && each.Type == document.Figure:
			if id := b.addImage(&p, each); id != "" {
				described.Type, described.ImageID = "image", id
				shown.Blocks = append(shown.Blocks, placeholder("!", id))
			}
			each = withoutImage(each)
			shown.Blocks = append(shown.Blocks, each)
		case each.Omitted == "" && each.Table != nil && b.request.TableFormat != "":
			described.TableID = b.addTable(&p, each)
			shown.Blocks = append(shown.Blocks, placeholder("", described.TableID))
		default:
			shown.Blocks = append(shown.Blocks, each)
		}
		if b.request.IncludeBlocks && (each.Omitted == "" || isMargin) {
			described.Content = b.markdown(each)
			p.Blocks = append(p.Blocks, described)
		}
	}
	p.Markdown = output.PageMarkdown(&shown, b.opts)
	return p
}

// placeholder is a link whose text is its target, which is what clients search for and replace.
func placeholder(prefix, id string) *document.Block {
	return &document.Block{Type: document.Paragraph, Fragment: &document.Fragment{Markdown: fmt.Sprintf("%s[%s](%[2]s)", prefix, id)}}
}

func withoutImage(figure *document.Block) *document.Block {
	copied := *figure
	if figure.Image != "" {
		copied.Edit(func(b *document.Block) { b.Image = "" })
	}
	return &copied
}

// addImage returns no id for a figure that the request excludes, or that has nothing to show.
func (b *builder) addImage(p *page, figure *document.Block) (id string) {
	bounds, hasBox, hasData := toPixels(figure.Box), figure.Box.Area() > 0, strings.HasPrefix(figure.Image, "data:")
	switch limit := b.request.ImageLimit; {
	case limit != nil && b.images >= *limit,
		hasBox && min(bounds.X1-bounds.X0, bounds.Y1-bounds.Y0) < b.request.ImageMinSize,
		!hasData && (b.request.IncludeImages || !hasBox):
		return ""
	}
	added := image{ID: fmt.Sprintf("img-%d.jpeg", b.images), box: bounds}
	if hasData {
		added.DataURL = &figure.Image
	}
	if strings.HasPrefix(figure.Image, "data:image/png") {
		added.ID = fmt.Sprintf("img-%d.png", b.images)
	}
	b.images++
	p.Images = append(p.Images, added)
	return added.ID
}

func (b *builder) addTable(p *page, source *document.Block) (id string) {
	added := table{fmt.Sprintf("tbl-%d.md", b.tables), b.markdown(source), formatMarkdown}
	// A table with spanning cells has no other form than HTML.
	if isHTML := strings.HasPrefix(added.Content, "<table"); isHTML || b.request.TableFormat == formatHTML {
		added.ID, added.Format = fmt.Sprintf("tbl-%d.html", b.tables), formatHTML
		if !isHTML {
			added.Content = toHTML(added.Content)
		}
	}
	b.tables++
	p.Tables = append(p.Tables, added)
	return added.ID
}

// toHTML keeps the tags that vlmocr's Markdown uses in cells, such as <br> and <sup>.
func toHTML(markdown string) string {
	var out strings.Builder
	converter := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(html.WithUnsafe()))
	_ = converter.Convert([]byte(markdown), &out) // writing to a builder can't fail
	return strings.TrimSpace(out.String())
}

// markdown renders one block by itself.
func (b *builder) markdown(source *document.Block) string {
	opts := b.opts
	opts.KeepHeaders, opts.PageMarkers = true, false
	return output.PageMarkdown(&document.Page{Blocks: []*document.Block{source}}, opts)
}

func hyperlinks(source *document.Page) []string {
	links := []string{}
	add := func(text document.Text) {
		for _, span := range text {
			if span.Link != "" {
				links = append(links, span.Link)
			}
		}
	}
	for _, each := range source.Blocks {
		if each.Omitted != "" {
			continue
		}
		add(each.Text)
		for cell := range each.Table.Cells() {
			add(cell.Text)
		}
	}
	return slices.Compact(links)
}

func toPixels(b document.Box) box {
	scale := func(points float64) int { return int(math.Round(points * dpi / document.PointsPerInch)) }
	return box{scale(b.X0), scale(b.Y0), scale(b.X1), scale(b.Y1)}
}
