package engine

import (
	"slices"

	"vlmocr/document"
	"vlmocr/output"
)

// Summary accounts for every page of a converted document.
type Summary struct {
	Status document.Status `json:"status"`
	// PageCount is that of the input, of which Pages counts the selected by status.
	PageCount int                     `json:"page_count"`
	Pages     map[document.Status]int `json:"pages"`
	// Routes counts the pages by what read them.
	Routes   map[Route]int `json:"routes"`
	Troubles []Trouble     `json:"troubles,omitempty"`
	// Omitted counts the blocks of text that only the JSON has, by the reason.
	Omitted map[document.Omission]int `json:"omitted,omitempty"`
	// Doubts counts the blocks that were kept from the text layer in spite of a doubt.
	Doubts map[document.Doubt]int `json:"doubts,omitempty"`
}

// Trouble is a cause of failure or degradation, or a warning, with the pages that have it.
type Trouble struct {
	// Status is ok for a warning.
	Status  document.Status `json:"status"`
	Message string          `json:"message"`
	Pages   []int           `json:"pages"`
}

func summarize(doc *document.Document, opts output.Options, route func(page int) Route) Summary {
	s := Summary{Status: doc.Status(), PageCount: doc.PageCount, Pages: map[document.Status]int{}, Routes: map[Route]int{}}
	note := func(page *document.Page, status document.Status, message string) {
		i := slices.IndexFunc(s.Troubles, func(t Trouble) bool { return t.Status == status && t.Message == message })
		if i < 0 {
			i, s.Troubles = len(s.Troubles), append(s.Troubles, Trouble{Status: status, Message: message})
		}
		s.Troubles[i].Pages = append(s.Troubles[i].Pages, page.Number)
	}
	for i, page := range doc.Pages {
		s.Pages[page.Status]++
		s.Routes[route(i)]++
		s.countBlocks(page, opts)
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

func (s *Summary) countBlocks(page *document.Page, opts output.Options) {
	for _, b := range page.Blocks {
		switch b.Omitted {
		case "":
			if b.Doubt != "" && b.Source == document.SourceText {
				increment(&s.Doubts, b.Doubt)
			}
		case document.OmitRunningHead, document.OmitPageNumber:
			if !opts.KeepHeaders {
				increment(&s.Omitted, b.Omitted)
			}
		default:
			if b.Omitted != document.OmitComment || !opts.Comments {
				increment(&s.Omitted, b.Omitted)
			}
		}
	}
}

func increment[K comparable](counts *map[K]int, key K) {
	if *counts == nil {
		*counts = map[K]int{}
	}
	(*counts)[key]++
}
