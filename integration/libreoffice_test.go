//go:build integration

package integration

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const flatPresentation = `<?xml version="1.0" encoding="UTF-8"?>
<office:document office:mimetype="application/vnd.oasis.opendocument.presentation" office:version="1.2"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0">
<office:body><office:presentation><draw:page><draw:frame svg:width="9cm" svg:height="2cm"><draw:text-box><text:p>Ferries sail all winter</text:p>
</draw:text-box></draw:frame></draw:page></office:presentation></office:body></office:document>`

func TestLibreOffice(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("LibreOffice is not installed")
	}
	h, dir := newOCRHarness(t), t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const table = `{\rtf1 Ferries sail all winter\par\trowd\cellx2000\cellx4000\intbl Ship\cell Calls\cell\row\trowd\cellx2000\cellx4000\intbl Ferry\cell 12\cell\row\pard\par}`
	// LibreOffice writes the other formats too, so each reader meets a real program's files.
	for _, c := range []struct{ source, content, formats, want string }{
		{"text.rtf", table, "doc odt", "| Ferry | 12 |"},
		{"sheet.csv", "Ship,Calls\nFerry,12\n", "xls ods", "| Ferry | 12 |"},
		{"slides.fodp", flatPresentation, "ppt odp", "Ferries sail all winter"},
	} {
		source := write(c.source, c.content)
		for format := range strings.FieldsSeq(c.formats) {
			h.test(format, func(h ocrHarness) {
				save := exec.CommandContext(h.Context(), "soffice", "-env:UserInstallation=file://"+filepath.Join(dir, "profile"), "--headless", "--convert-to", format, "--outdir", dir, source)
				if out, err := save.CombinedOutput(); err != nil {
					h.Fatalf("%v\n%s", err, out)
				}
				h.wantInOrder([]string{c.want}, strings.TrimSuffix(source, filepath.Ext(source))+"."+format)
			})
		}
	}

	h.test("links are not followed", func(h ocrHarness) {
		site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { h.Errorf("%s was fetched", r.URL) }))
		defer site.Close()
		private := write("private.txt", "Private words")
		field := func(instruction string) string { return `{\field{\*\fldinst ` + instruction + `}{\fldrslt }}` }
		linked := write("linked.rtf", `{\rtf1 Public words\par`+field(`INCLUDEPICTURE "`+site.URL+`/a.png" \\d`)+field(`INCLUDETEXT "`+private+`"`)+`\par}`)
		if got, _ := h.run(0, "convert", linked); !strings.Contains(got, "Public words") || strings.Contains(got, "Private") {
			h.Errorf("got %s", got)
		}
	})
}
