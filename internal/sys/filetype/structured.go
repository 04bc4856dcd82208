package filetype

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// The types that are read from their own structure.
var (
	// ZIP may also be XPS or a comic, which are drawn.
	ZIP = Type{name: "ZIP-based", signature: "PK\x03\x04"}
	// Compound is the container of DOC, XLS, PPT, MSG and locked Office files.
	Compound = Type{name: "Office", Extension: "cfb", signature: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"}
	RTF      = Type{name: "RTF", Extension: "rtf", signature: `{\rtf`}
	HTML     = Type{name: "HTML", Extension: "html"}
	CSV      = Type{name: "CSV", Extension: "csv"}
	TSV      = Type{name: "TSV", Extension: "tsv"}
	Mail     = Type{name: "EML", Extension: "eml"}
	Markdown = Type{name: "Markdown", Extension: "md"}
	Text     = Type{name: "text", Extension: "txt"}
)

// IsStructured reports whether files of this type are never drawn.
func (t Type) IsStructured() bool {
	return slices.Contains([]Type{Compound, RTF, HTML, CSV, TSV, Mail, Markdown, Text}, t)
}

func extensionOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// textType returns the format without a signature that a name stands for.
func textType(name string) (t Type, known bool) {
	switch extensionOf(name) {
	case "html", "htm", "xhtml":
		return HTML, true
	case "csv":
		return CSV, true
	case "tsv":
		return TSV, true
	case "eml", "mht", "mhtml":
		return Mail, true
	case "md", "markdown":
		return Markdown, true
	case "txt":
		return Text, true
	}
	return Type{}, false
}

// HasTextExtension reports whether a name is that of a format that is text, such as CSV or Markdown.
// Some of these are output formats too.
func HasTextExtension(path string) bool {
	_, known := textType(path)
	return known
}

// isText reports whether a file starts as text does. UTF-16 has zero bytes, and a byte order mark.
func isText(head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return true
	}
	// An export from a database may have a stray zero byte.
	const bytesPerZero = 100
	zeros := bytes.Count(head, []byte{0})
	return zeros*bytesPerZero <= len(head) && !slices.ContainsFunc(fileTypes, func(t Type) bool {
		return t.matches(head) && (zeros > 0 || t == pdfType || t == RTF)
	})
}

// isHTML knows a page by its root, and a fragment by its first tag. markup is in lower case.
func isHTML(markup []byte) bool {
	tag := markup[1 : 1+max(bytes.IndexAny(markup[1:], " \t\r\n/>"), 0)]
	return bytes.Contains(markup, []byte("<html")) || bytes.Contains(markup, []byte("<!doctype html")) || slices.Contains(strings.Fields(
		"a article b body div h1 h2 h3 h4 h5 h6 head header main meta nav ol p pre section span style table title ul"), string(tag))
}

// isMail knows a message by the headers before the first empty line.
func isMail(head []byte) bool {
	names := map[string]bool{}
	for line := range strings.Lines(string(head)) {
		name, _, found := strings.Cut(line, ":")
		if line[0] == ' ' || line[0] == '\t' {
			continue
		}
		if !found || strings.Contains(name, " ") {
			break
		}
		names[strings.ToLower(name)] = true
	}
	return names["received"] || names["from"] && (names["subject"] || names["date"] || names["mime-version"])
}
