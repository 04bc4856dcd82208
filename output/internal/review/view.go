package review

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/text/latex"
	"vlmocr/output/internal/validate"
)

const (
	// A page of unknown size is drawn as A4.
	fallbackWidth, fallbackHeight = 595, 842
	// badgeShare is the radius of a block's number, as a share of the page's longer side.
	badgeShare = 0.0095
	// outlineGap, in points, is half the usual space between two lines.
	outlineGap = 1
	// maxDepth is the deepest list item that page.css indents.
	maxDepth = 4
)

type documentView struct {
	Name, Title string
	Pages       []pageView
	Doubtful    []pageView
	// Tags counts the pages by their tag.
	Tags map[string]int
	// HasBoxes is false if no page is drawn, as in a DOCX.
	HasBoxes bool
}

type pageView struct {
	*document.Page
	Canvas document.Box
	Badge  float64
	Tag    string
	// Notices say why the page needs checking, if it does.
	Notices []string
	Blocks  []blockView
}

type blockView struct {
	*document.Block
	// ID is the page's number and the block's Order.
	ID    string
	Order int
	// Area is the part of the box that is on the page, and Badge the centre of its number.
	Area    document.Box
	Badge   struct{ X, Y float64 }
	LeftOut bool
	// Notice says why the block needs checking, if it does.
	Notice string
	Depth  int
	// A figure is cropped from the picture of page CropFrom, or else shown as Embedded.
	CropFrom int
	Embedded template.URL
}

// Outline is the box as drawn, with a gap around the text.
func (v blockView) Outline() document.Box { return v.Area.Grow(outlineGap) }

func viewOf(doc *document.Document, keepHeaders bool) documentView {
	view := documentView{Name: doc.Name, Title: doc.Metadata.Title, Tags: map[string]int{}}
	for _, page := range doc.Pages {
		p := pageView{Page: page, Canvas: page.Bounds()}
		if p.Canvas.Area() == 0 {
			p.Canvas = document.Box{X1: fallbackWidth, Y1: fallbackHeight}
		}
		p.Badge = badgeShare * max(p.Canvas.X1, p.Canvas.Y1)
		for i, b := range page.Blocks {
			p.Blocks = append(p.Blocks, p.blockViewOf(b, i+1, keepHeaders))
		}
		p.Notices = p.notices()
		if p.Tag = p.tag(); len(p.Notices) > 0 {
			view.Doubtful = append(view.Doubtful, p)
		}
		view.Pages = append(view.Pages, p)
		view.Tags[p.Tag]++
		view.HasBoxes = view.HasBoxes || !page.Structured
	}
	return view
}

func (p pageView) blockViewOf(b *document.Block, order int, keepHeaders bool) blockView {
	margin := b.Omitted == document.OmitRunningHead || b.Omitted == document.OmitPageNumber
	v := blockView{
		Block: b, ID: fmt.Sprintf("%d-%d", p.Number, order), Order: order, Area: b.Box.Intersect(p.Canvas),
		LeftOut: b.Omitted != "" && (!margin || !keepHeaders), Depth: min(b.Level, maxDepth), Notice: blockNotice(b),
	}
	v.Badge.X, v.Badge.Y = max(p.Badge, v.Outline().X0-p.Badge), max(p.Badge, v.Area.Y0+p.Badge/2)
	switch {
	case b.Type != document.Figure:
	case len(p.Preview) > 0 && v.Area.Area() > 0 && b.Box != p.Bounds():
		v.CropFrom = p.Number
	case validate.IsEmbeddedImage(b.Image):
		v.Embedded = template.URL(b.Image)
	}
	return v
}

// Outlines lists the blocks that are on the page, the largest first so that each can be pointed at.
func (p pageView) Outlines() []blockView {
	blocks := slices.DeleteFunc(slices.Clone(p.Blocks), func(b blockView) bool { return b.Area.Area() == 0 })
	slices.SortStableFunc(blocks, func(a, b blockView) int { return cmp.Compare(b.Area.Area(), a.Area.Area()) })
	return blocks
}

// PictureAttribute is the href of the page's image. It is built on demand, so that only
// one page's is in memory, and as a whole attribute, as base64 needs no escaping.
func (p pageView) PictureAttribute() template.HTMLAttr {
	mimeType := imageenc.JPEG
	if bytes.HasPrefix(p.Preview, []byte("\x89PNG")) {
		mimeType = imageenc.PNG
	}
	return template.HTMLAttr(`href="data:` + mimeType + ";base64," + base64.StdEncoding.EncodeToString(p.Preview) + `"`)
}

func helpers() template.FuncMap {
	return template.FuncMap{
		"round":   func(v float64) float64 { return math.Round(v*10) / 10 },
		"percent": func(v float64) string { return fmt.Sprintf("%.0f%%", 100*v) },
		"words":   func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
		// MathML escapes the formula's text.
		"math":      func(formula string, display bool) template.HTML { return template.HTML(latex.MathML(formula, display)) },
		"isDisplay": func(b blockView) bool { return b.Type == document.Formula && len(b.Text) == 1 && b.Text[0].Math },
		"link": func(address string) template.URL {
			if !validate.IsSafeLink(address) {
				return ""
			}
			return template.URL(address)
		},
		"classes": func(s document.Span) string {
			var names []string
			for _, style := range [...]struct {
				on   bool
				name string
			}{{s.Bold, "b"}, {s.Italic, "i"}, {s.Code, "code"}, {s.Struck, "struck"}, {s.Sup || s.Note, "sup"}, {s.Sub, "sub"}} {
				if style.on {
					names = append(names, style.name)
				}
			}
			return strings.Join(names, " ")
		},
	}
}
