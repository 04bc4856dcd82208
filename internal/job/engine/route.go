package engine

import (
	"slices"
	"strings"

	"vlmocr/document"
)

// Route says what read a page, and why. As text it is "text" or "vlm: scan", for example.
type Route struct {
	Reader PageReader
	// Reason is the doubt that sent the page to OCR or a model.
	Reason document.Doubt
}

// PageReader is what read a page.
type PageReader string

// The readers. A page that is blank or failed has none, and is counted as such.
const (
	ByText PageReader = "text"
	ByOCR  PageReader = "ocr"
	ByVLM  PageReader = "vlm"
	// ByJSON is a page from the JSON of an earlier run.
	ByJSON PageReader = "json"
	Blank  PageReader = "blank"
	Unread PageReader = "unread"
)

const reasonSeparator = ": "

func (r Route) String() string {
	if r.Reason == "" {
		return string(r.Reader)
	}
	return string(r.Reader) + reasonSeparator + string(r.Reason)
}

// MarshalText gives the form that reports and checkpoints have.
func (r Route) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (r *Route) UnmarshalText(text []byte) error {
	*r = parseRoute(string(text))
	return nil
}

func parseRoute(text string) Route {
	reader, reason, _ := strings.Cut(text, reasonSeparator)
	return Route{PageReader(reader), document.Doubt(reason)}
}

func (r Route) usedModelOrOCR() bool { return r.Reader == ByVLM || r.Reader == ByOCR }

// mayBePaid includes a page that OCR read in a run with a model, which may have corrected it.
func (r Route) mayBePaid(withModel bool) bool {
	return r.Reader == ByVLM || r.Reader == ByOCR && withModel
}

// routeOf gives the route of a finished page.
func routeOf(page *document.Page, o *pageOutcome) Route {
	switch {
	case o.plannedOCR, hasSource(page, document.SourceOCR):
		return Route{ByOCR, o.doubt}
	case o.made.Load():
		return Route{ByVLM, o.doubt}
	case page.Status == document.StatusBlank:
		return Route{Reader: Blank}
	case page.Status == document.StatusFailed:
		return Route{Reader: Unread}
	}
	return Route{Reader: ByText}
}

func hasSource(page *document.Page, source document.Source) bool {
	return slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Source == source })
}

// noDoubt is the reason for a route that only the options chose.
const noDoubt document.Doubt = "by_request"
