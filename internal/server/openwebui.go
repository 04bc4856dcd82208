package server

import (
	"cmp"
	"net/http"
	"strconv"

	"vlmocr/document"
	"vlmocr/output"
)

// loadedPage is a LangChain document, as Open WebUI's external loader reads it.
type loadedPage struct {
	Content  string       `json:"page_content"`
	Metadata pageMetadata `json:"metadata"`
}

// pageMetadata has the keys of LangChain's PDF loaders, from which Open WebUI cites pages.
// Its values are scalars, as vector stores take nothing else.
type pageMetadata struct {
	// Page counts from 0.
	Page       int             `json:"page"`
	PageLabel  string          `json:"page_label"`
	TotalPages int             `json:"total_pages"`
	Status     document.Status `json:"status"`
	Cause      string          `json:"cause,omitempty"`
}

// openWebUIProtocol responds with a document for each page.
func (s *Server) openWebUIProtocol() protocol {
	return protocol{contentParameters, func(w http.ResponseWriter, r *http.Request, c *conversion) error {
		opts := c.job.Output
		opts.Formats, opts.Images = []output.Format{output.Markdown}, output.ImagesNone // image data would be indexed as text
		c.encode = func(out *resultWriter, doc *document.Document) error {
			pages := make([]loadedPage, len(doc.Pages))
			for i, page := range doc.Pages {
				label := cmp.Or(page.Label, strconv.Itoa(page.Number))
				pages[i] = loadedPage{output.PageMarkdown(page, *opts), pageMetadata{page.Number - 1, label, doc.PageCount, page.Status, page.Cause}}
			}
			return out.addJSON(pages)
		}
		return s.receiveFile(w, r, c)
	}}
}
