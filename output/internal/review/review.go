// Package review writes the page on which a person checks a result against its
// source. Start with [Page]; page.html is its template.
package review

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"

	"vlmocr/document"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// shell is what all review pages share.
type shell struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Policy   string
}

var loadShell = sync.OnceValue(func() shell {
	// A browser hashes the text after it has dropped carriage returns.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	return shell{
		template: template.Must(template.New("page").Funcs(helpers()).Parse(pageTemplate)),
		Style:    template.CSS(style),
		Script:   template.JS(script),
		// Should text ever get past the escaping, it could neither run nor load anything.
		Policy: "default-src 'none'; img-src data:; style-src " + hashOf(style) + "; script-src " + hashOf(script) + "; base-uri 'none'; form-action 'none'",
	}
})

func hashOf(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Page returns one HTML file that needs no other.
func Page(doc *document.Document, keepHeaders bool) ([]byte, error) {
	s := loadShell()
	var out bytes.Buffer
	err := s.template.Execute(&out, struct {
		Shell shell
		documentView
	}{s, viewOf(doc, keepHeaders)})
	return out.Bytes(), err
}
