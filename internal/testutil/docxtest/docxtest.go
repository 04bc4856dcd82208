// Package docxtest builds a small Word document for the tests of the front ends.
package docxtest

import (
	"archive/zip"
	"bytes"
	"io"
)

// The sample's content. It also has the formula a/b.
const (
	Heading = "Minutes"
	Text    = "The quay will be repaired in May."
	Comment = "Is this date right?"
)

const (
	namespaces    = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"`
	relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	relationship  = `<Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/`
)

// Sample returns the document.
func Sample() []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer) // writes to a buffer can't fail
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`},
		{"_rels/.rels", relationships + relationship + `officeDocument" Target="word/document.xml"/></Relationships>`},
		{"word/_rels/document.xml.rels", relationships + relationship + `comments" Target="comments.xml"/></Relationships>`},
		{"word/comments.xml", `<w:comments ` + namespaces + `><w:comment w:id="1" w:author="Clerk"><w:p><w:r><w:t>` + Comment + `</w:t></w:r></w:p></w:comment></w:comments>`},
		{"word/document.xml", `<w:document ` + namespaces + `><w:body>` +
			`<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>` + Heading + `</w:t></w:r></w:p>` +
			`<w:p><w:r><w:t>` + Text + `</w:t></w:r><w:r><w:commentReference w:id="1"/></w:r></w:p>` +
			`<w:p><m:oMathPara><m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f></m:oMath></m:oMathPara></w:p>` +
			`</w:body></w:document>`},
	} {
		w, _ := archive.Create(part[0])
		_, _ = io.WriteString(w, part[1])
	}
	_ = archive.Close()
	return buffer.Bytes()
}
