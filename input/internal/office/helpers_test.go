package office_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/input/internal/office"
	"vlmocr/internal/sys/filetype"
	"vlmocr/output"
)

type parts = map[string]string

func zipped(files ...parts) []byte {
	all := parts{}
	for _, f := range files {
		maps.Copy(all, f)
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(f, all[name])
	}
	_ = w.Close()
	return out.Bytes()
}

// rels takes relationships written as "id kind target".
func rels(list ...string) string {
	var out strings.Builder
	for _, r := range list {
		f, mode := strings.Fields(r), ""
		if strings.Contains(f[2], ":") {
			mode = ` TargetMode="External"`
		}
		fmt.Fprintf(&out, `<Relationship Id="%s" Type="http://example.com/relationships/%s" Target="%s"%s/>`, f[0], f[1], f[2], mode)
	}
	return "<Relationships>" + out.String() + "</Relationships>"
}

func picture(width, height int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.String()
}

func readAs(t testing.TB, kind filetype.Type, data []byte, password string) (*document.Document, error) {
	r, err := office.Open(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), kind, password)
	if err != nil {
		return nil, err
	}
	doc := &document.Document{SchemaVersion: document.SchemaVersion, PageCount: r.Pages(), Metadata: r.Metadata(), Attachments: r.Attachments()}
	for n := range r.Pages() {
		page := document.NewPage(n + 1)
		if err := r.ReadPage(t.Context(), page); err != nil {
			return nil, err
		}
		output.Render(page, output.Options{})
		doc.Pages = append(doc.Pages, page)
	}
	return doc, nil
}

// tryRead detects the type as the input stage does.
func tryRead(t testing.TB, name string, data []byte) (*document.Document, error) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	kind, err := filetype.Sniff(f, name)
	if err != nil {
		return nil, err
	}
	return readAs(t, kind, data, "")
}

func read(t testing.TB, name string, data []byte) *document.Document {
	t.Helper()
	doc, err := tryRead(t, name, data)
	if err != nil {
		t.Fatal(err)
	}
	checkJSON(t, doc)
	return doc
}

// checkJSON checks that the JSON we write passes the validation of JSON we read.
func checkJSON(t testing.TB, doc *document.Document) {
	t.Helper()
	data, err := output.Encode(doc, output.JSON, output.Options{})
	if err == nil {
		_, err = output.Decode(data)
	}
	if err != nil {
		t.Fatalf("the JSON does not read back: %v", err)
	}
}

// outline gives a line for each block: its type, level, marker and omission, and its text with
// styles in braces. A table's rows are separated by " / ", and spans follow their cells.
func outline(doc *document.Document) string {
	var lines []string
	for i, page := range doc.Pages {
		if i > 0 {
			lines = append(lines, "--")
		}
		for _, b := range page.Blocks {
			head := strings.TrimSuffix(fmt.Sprint(b.Type, b.Level), "0")
			head = strings.Join(strings.Fields(head+" "+b.Marker+" "+string(b.Omitted)+" "+b.Author+" "+string(b.Doubt)+" "+b.Language), " ")
			lines = append(lines, strings.TrimSpace(head+": "+styled(b.Text)+b.Description+rows(b.Table)))
		}
	}
	return strings.Join(lines, "\n")
}

func styled(text document.Text) string {
	var out strings.Builder
	for _, s := range text {
		var names []string
		for name, on := range map[string]bool{"b": s.Bold, "i": s.Italic, "code": s.Code, "del": s.Struck, "sup": s.Sup, "sub": s.Sub, "math": s.Math, "note": s.Note, s.Link: s.Link != ""} {
			if on {
				names = append(names, name)
			}
		}
		if slices.Sort(names); len(names) > 0 {
			s.Text = "{" + strings.Join(names, ",") + " " + s.Text + "}"
		}
		out.WriteString(strings.ReplaceAll(s.Text, "\n", "⏎"))
	}
	return out.String()
}

func rows(table *document.Table) string {
	if table == nil {
		return ""
	}
	var lines []string
	for _, row := range table.Rows {
		var cells []string
		for _, c := range row {
			cells = append(cells, styled(c.Text)+strings.TrimPrefix(fmt.Sprintf("(%dx%d)", c.RowSpan, c.ColSpan), "(1x1)"))
		}
		lines = append(lines, strings.Join(cells, ";"))
	}
	return strings.Join(lines, " / ")
}

func expect(t *testing.T, doc *document.Document, want ...string) {
	t.Helper()
	if got := outline(doc); got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

func expectCause(t *testing.T, page *document.Page, cause string) {
	t.Helper()
	if !strings.Contains(page.Cause, cause) || (page.Status == document.StatusOK) != (cause == "") {
		t.Errorf("the page is %s: %q, want the cause %q", page.Status, page.Cause, cause)
	}
}
