package engine

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/assetpath"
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
	// Tables counts them, if a spreadsheet is asked for.
	Tables int `json:"tables,omitempty"`
	// NoPDF says why the searchable PDF is not among the outputs. Status is then degraded.
	NoPDF string `json:"no_pdf,omitempty"`
	// Notes are what else a user should know of the outputs.
	Notes []string `json:"notes,omitempty"`
}

// Files lists the outputs of the document, excluding figures.
func (s Summary) Files(to output.Destination, opts output.Options) []string {
	paths := to.Files(opts)
	if s.NoPDF != "" || s.Status == document.StatusFailed {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == to.Base+output.PDF.Extension() })
	}
	for n := 2; n <= s.Tables && to.Base != "" && slices.Contains(opts.Formats, output.CSV); n++ {
		paths = append(paths, assetpath.Table(to.Base, n))
	}
	return paths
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
	if (slices.Contains(opts.Formats, output.CSV) || slices.Contains(opts.Formats, output.XLSX)) && s.Status != document.StatusFailed {
		if s.Tables = output.CountTables(doc); s.Tables == 0 {
			s.Notes = append(s.Notes, "no table was found, so the spreadsheet is empty")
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
