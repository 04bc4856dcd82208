package server

import (
	_ "embed"
	"html/template"
	"net/http"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// pagePolicy allows inline code because the review page's frame inherits it. That
// page narrows it to its own hashes, and this one inserts a document's content only as text.
const pagePolicy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; " +
	"frame-src blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

func (s *Server) webPage() handler {
	page := template.Must(template.New("page").Parse(pageTemplate))
	data := struct {
		NeedsToken bool
		Style      template.CSS
		Script     template.JS
	}{s.opts.Token != "", template.CSS(pageStyle), template.JS(pageScript)}
	return func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", pagePolicy)
		_ = page.Execute(w, data) // only the connection can fail
		return nil
	}
}
