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
	"vlmocr/output/internal/validate"
)

const (
	// A page of unknown size is drawn as A4.
	fallbackWidth, fallbackHeight = 595, 842
	// badgeShare of the page's longer side is the radius of a block's number.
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
	// Statuses counts the pages of each status that occurs.
	Statuses map[document.Status]int
}

type pageView struct {
	*document.Page
	Sheet   document.Box
	Picture template.URL
	Badge   float64
	// Doubt says in a word why the page deserves a look, if it does.
	Doubt  string
	Blocks []blockView
}

type blockView struct {
	*document.Block
	// ID is the page's number and the block's Order.
	ID    string
	Order int
	// Area is the part of the box that is on the sheet, and Badge the centre of its number.
	Area              document.Box
	Badge             struct{ X, Y float64 }
	LeftOut, Doubtful bool
	Depth             int
	// A figure is cut from the picture of page CropFrom, or else shown as Embedded.
	CropFrom int
	Embedded template.URL
}

// Outline stands off the letters.
func (v blockView) Outline() document.Box { return v.Area.Grow(outlineGap) }

func viewOf(doc *document.Document, keepHeaders bool) documentView {
	view := documentView{Name: doc.Name, Title: doc.Metadata.Title, Statuses: map[document.Status]int{}}
	for _, page := range doc.Pages {
		p := pageView{Page: page, Sheet: page.Bounds(), Picture: dataURL(page.Preview)}
		if p.Sheet.Area() == 0 {
			p.Sheet = document.Box{X1: fallbackWidth, Y1: fallbackHeight}
		}
		p.Badge = badgeShare * max(p.Sheet.X1, p.Sheet.Y1)
		for i, b := range page.Blocks {
			p.Blocks = append(p.Blocks, p.blockViewOf(b, i+1, keepHeaders))
		}
		if p.Doubt = p.doubt(); p.Doubt != "" {
			view.Doubtful = append(view.Doubtful, p)
		}
		view.Pages = append(view.Pages, p)
		view.Statuses[page.Status]++
	}
	return view
}

func (p pageView) blockViewOf(b *document.Block, order int, keepHeaders bool) blockView {
	margin := b.Omitted == document.OmitRunningHead || b.Omitted == document.OmitPageNumber
	v := blockView{
		Block: b, ID: fmt.Sprintf("%d-%d", p.Number, order), Order: order, Area: b.Box.Intersect(p.Sheet),
		LeftOut: b.Omitted != "" && (!margin || !keepHeaders), Depth: min(b.Level, maxDepth),
		// A model's block keeps the doubt that it was asked to settle.
		Doubtful: b.Doubt != "" && b.Source != document.SourceVLM && b.Omitted == "",
	}
	v.Badge.X, v.Badge.Y = max(p.Badge, v.Outline().X0-p.Badge), max(p.Badge, v.Area.Y0+p.Badge/2)
	switch {
	case b.Type != document.Figure:
	case p.Picture != "" && v.Area.Area() > 0 && b.Box != p.Bounds():
		v.CropFrom = p.Number
	case validate.IsEmbeddedImage(b.Image):
		v.Embedded = template.URL(b.Image)
	}
	return v
}

// Outlines lists the blocks that are on the sheet, the largest first so that each can be pointed at.
func (p pageView) Outlines() []blockView {
	blocks := slices.DeleteFunc(slices.Clone(p.Blocks), func(b blockView) bool { return b.Area.Area() == 0 })
	slices.SortStableFunc(blocks, func(a, b blockView) int { return cmp.Compare(b.Area.Area(), a.Area.Area()) })
	return blocks
}

// Notices are the page's warnings, with its cause among them.
func (p pageView) Notices() []string {
	if p.Cause == "" || slices.Contains(p.Warnings, p.Cause) {
		return p.Warnings
	}
	return append([]string{p.Cause}, p.Warnings...)
}

func (p pageView) doubt() string {
	switch {
	case p.Status == document.StatusFailed || p.Status == document.StatusDegraded:
		return string(p.Status)
	case len(p.Warnings) > 0:
		return "warning"
	case slices.ContainsFunc(p.Blocks, func(b blockView) bool { return b.Doubtful }):
		return "doubt"
	case slices.ContainsFunc(p.Blocks, func(b blockView) bool { return len(b.Corrections) > 0 }):
		return "corrected"
	}
	return ""
}

func dataURL(image []byte) template.URL {
	if len(image) == 0 {
		return ""
	}
	mimeType := imageenc.JPEG
	if bytes.HasPrefix(image, []byte("\x89PNG")) {
		mimeType = imageenc.PNG
	}
	return template.URL("data:" + mimeType + ";base64," + base64.StdEncoding.EncodeToString(image))
}

func helpers() template.FuncMap {
	return template.FuncMap{
		"round":   func(v float64) float64 { return math.Round(v*10) / 10 },
		"percent": func(v float64) string { return fmt.Sprintf("%.0f%%", 100*v) },
		"words":   func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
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
			}{{s.Bold, "b"}, {s.Italic, "i"}, {s.Code, "code"}, {s.Struck, "struck"}, {s.Sup || s.Note, "sup"}, {s.Sub, "sub"}, {s.Math, "math"}} {
				if style.on {
					names = append(names, style.name)
				}
			}
			return strings.Join(names, " ")
		},
	}
}
