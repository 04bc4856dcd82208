package pipeline

import (
	"slices"

	"vlmocr/document"
)

// Summary accounts for every page of a converted document.
type Summary struct {
	Status document.Status `json:"status"`
	// PageCount is that of the input, of which Pages counts the selected by status.
	PageCount int                     `json:"page_count"`
	Pages     map[document.Status]int `json:"pages"`
	// Routes counts the pages by what read them: "text", or "vlm: " or "ocr: " and
	// the doubt that sent them there. The others are "blank" or "unread".
	Routes   map[string]int `json:"routes"`
	Troubles []Trouble      `json:"troubles,omitempty"`
}

// Trouble is a cause of failure or degradation, or a warning, with the pages that have it.
type Trouble struct {
	// Status is ok for a warning.
	Status  document.Status `json:"status"`
	Message string          `json:"message"`
	Pages   []int           `json:"pages"`
}

func summarize(doc *document.Document, routeOf func(page int) string) Summary {
	s := Summary{Status: doc.Status(), PageCount: doc.PageCount, Pages: map[document.Status]int{}, Routes: map[string]int{}}
	note := func(page *document.Page, status document.Status, message string) {
		i := slices.IndexFunc(s.Troubles, func(t Trouble) bool { return t.Status == status && t.Message == message })
		if i < 0 {
			i, s.Troubles = len(s.Troubles), append(s.Troubles, Trouble{Status: status, Message: message})
		}
		s.Troubles[i].Pages = append(s.Troubles[i].Pages, page.Number)
	}
	for i, page := range doc.Pages {
		s.Pages[page.Status]++
		s.Routes[routeOf(i)]++
		if page.Cause != "" {
			note(page, page.Status, page.Cause)
			continue
		}
		for _, warning := range page.Warnings {
			note(page, document.StatusOK, warning)
		}
	}
	return s
}

// route names what read a finished page.
func route(page *document.Page, doubt document.Doubt, asked bool) string {
	switch {
	case hasSource(page, document.SourceOCR):
		return "ocr: " + string(doubt)
	case asked:
		return "vlm: " + string(doubt)
	case page.Status == document.StatusBlank:
		return "blank"
	case page.Status == document.StatusFailed:
		return "unread"
	}
	return "text"
}

func hasSource(page *document.Page, source document.Source) bool {
	return slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Source == source })
}

// noDoubt is the reason for a route that only the options chose.
const noDoubt document.Doubt = "by_request"

// mainDoubt is the gravest on the page.
func mainDoubt(page *document.Page) document.Doubt {
	for _, doubt := range []document.Doubt{
		document.DoubtScan, document.DoubtOldOCR, document.DoubtGarbled, document.DoubtPicture,
		document.DoubtFormula, document.DoubtInlineMath, document.DoubtTable,
	} {
		if slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Doubt == doubt }) {
			return doubt
		}
	}
	return noDoubt
}
