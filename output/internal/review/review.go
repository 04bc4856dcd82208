// Package review writes the page on which a person checks a result against its
// source. Start with [Write]; page.html is its template.
package review

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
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
		// If any text bypassed the escaping, it could still neither run nor load anything.
		Policy: "default-src 'none'; img-src data:; style-src " + hashOf(style) + "; script-src " + hashOf(script) + "; base-uri 'none'; form-action 'none'",
	}
})

func hashOf(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes one self-contained HTML file, a page at a time.
func Write(w io.Writer, doc *document.Document, keepHeaders bool) error {
	s := loadShell()
	return s.template.Execute(w, struct {
		Shell shell
		documentView
	}{s, viewOf(doc, keepHeaders)})
}

// markupBytes is the HTML of a typical page, without its picture.
const markupBytes = 32 << 10

// Page is [Write] to memory.
func Page(doc *document.Document, keepHeaders bool) ([]byte, error) {
	size := 0
	for _, page := range doc.Pages {
		size += markupBytes + base64.StdEncoding.EncodedLen(len(page.Preview))
	}
	out := bytes.NewBuffer(make([]byte, 0, size)) // growing it would copy the pictures several times
	err := Write(out, doc, keepHeaders)
	return out.Bytes(), err
}
