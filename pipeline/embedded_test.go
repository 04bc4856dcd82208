package pipeline_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

type attachment struct {
	name string
	data []byte
}

func mailWith(attachments ...attachment) []byte {
	boundary := fmt.Sprintf("part%d", len(attachments))
	message := "From: clerk@example.org\r\nSubject: Papers\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=" + boundary + "\r\n\r\n" +
		"--" + boundary + "\r\nContent-Type: text/plain\r\n\r\nPlease read these.\r\n"
	for _, a := range attachments {
		message += fmt.Sprintf("--%s\r\nContent-Type: application/octet-stream\r\nContent-Disposition: attachment; filename=%q\r\nContent-Transfer-Encoding: base64\r\n\r\n%s\r\n",
			boundary, a.name, base64.StdEncoding.EncodeToString(a.data))
	}
	return []byte(message + "--" + boundary + "--\r\n")
}

func writeTemp(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAttachmentsAreConvertedInPlace(t *testing.T) {
	c := convertFile(t, writeTemp(t, "papers.eml", mailWith(
		attachment{"minutes.docx", docxtest.Sample()},
		attachment{"dues.pdf", pagesOf("Dues rose.", "Fees fell.")},
		attachment{"forwarded.eml", mailWith(attachment{"rates.csv", []byte("Berth;Rate\nNorth;007\n")})},
	)))
	c.statuses(document.StatusOK)
	c.has("# Papers\n", "Please read these.",
		"\n## Attachment: minutes.docx\n", "\n### "+docxtest.Heading+"\n", docxtest.Text,
		"\n## Attachment: dues.pdf\n", "Dues rose.", "Fees fell.",
		"\n## Attachment: forwarded.eml\n", "\n### Papers\n", "\n#### Attachment: rates.csv\n", "| North | 007 |")
}

func TestUnreadAttachmentDegradesItsMessage(t *testing.T) {
	scan := pdftest.New()
	scan.ScanPage(40, prose...)
	nested := mailWith()
	for range 9 {
		nested = mailWith(attachment{"forwarded.eml", nested})
	}
	for _, a := range []attachment{{"scan.pdf", scan.Bytes()}, {"cut.docx", docxtest.Sample()[:200]}, {"forwarded.eml", nested}} {
		c := convertFile(t, writeTemp(t, "papers.eml", mailWith(a)))
		c.statuses(document.StatusDegraded)
		if c.has("Please read these."); !strings.Contains(c.Pages[0].Cause, a.name) {
			t.Errorf("the cause %q does not name %s", c.Pages[0].Cause, a.name)
		}
	}
}

func TestEmbeddedPictureOfTextGoesToTheModel(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, pdftest.Scan(100, prose...)); err != nil {
		t.Fatal(err)
	}
	path := writeTemp(t, "notice.html", fmt.Appendf(nil, `<p>Before.</p><img src="data:image/png;base64,%s"><p>After.</p>`, base64.StdEncoding.EncodeToString(picture.Bytes())))
	if warnings := convertFile(t, path).Pages[0].Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "a picture may hold text") {
		t.Errorf("with no model, the warnings are %q", warnings)
	}

	client := &failingClient{}
	client.calls.Store(1) // past its one failure
	p, err := pipeline.New(pipeline.Options{Model: pipeline.ModelOptions{Name: "own", Client: client}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	doc, err := p.Convert(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	c := converted{Document: doc, t: t}
	c.markdown = c.encode(output.Markdown, output.Options{})
	c.statuses(document.StatusOK)
	c.has("Before.", prose[0], "After.")
}
