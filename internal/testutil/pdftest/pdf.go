// Package pdftest writes small PDFs and scans, for tests and for the examples.
// Start with [New]. Places are in points from the page's top left corner, and
// text stands on its baseline.
package pdftest

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

// A Letter page.
const Width, Height = 612, 792

// The fonts that every PDF has.
const (
	Regular = "Helvetica"
	Bold    = "Helvetica-Bold"
	Italic  = "Helvetica-Oblique"
	Mono    = "Courier"
)

// PDF is a document being written.
type PDF struct {
	objects []string
	pages   []*Page
	fonts   map[string]int
	images  []int
	marks   []bookmark
	// Catalog and Trailer are added to those dictionaries.
	Catalog, Trailer string
}

type bookmark struct {
	title       string
	level, page int
}

// Page is a page being drawn.
type Page struct {
	pdf     *PDF
	content strings.Builder
	annots  []string
	// Entries are added to the page's dictionary, and may override its MediaBox.
	Entries string
}

// New starts a document.
func New() *PDF {
	d := &PDF{fonts: map[string]int{}}
	for _, name := range []string{Regular, Bold, Italic, Mono} {
		d.Font(name, "/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/"+name)
	}
	return d
}

// Object adds an object and returns its number.
func (d *PDF) Object(format string, args ...any) int {
	d.objects = append(d.objects, fmt.Sprintf(format, args...))
	return len(d.objects)
}

// Replace writes an object anew, once those that it refers to have their numbers.
func (d *PDF) Replace(id int, format string, args ...any) {
	d.objects[id-1] = fmt.Sprintf(format, args...)
}

// Stream adds a stream with more entries in its dictionary.
func (d *PDF) Stream(entries, data string) int {
	return d.Object("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

// Font adds a font, from the entries of its dictionary.
func (d *PDF) Font(name, entries string) { d.fonts[name] = d.Object("<</Type/Font%s>>", entries) }

// Bookmark adds an entry to the outline. Levels and pages count from 1.
func (d *PDF) Bookmark(title string, level, page int) {
	d.marks = append(d.marks, bookmark{title, level, page})
}

// Page adds a page.
func (d *PDF) Page() *Page {
	d.pages = append(d.pages, &Page{pdf: d})
	return d.pages[len(d.pages)-1]
}

// Raw adds operators, in PDF's own coordinates.
func (p *Page) Raw(format string, args ...any) *Page {
	fmt.Fprintf(&p.content, format+"\n", args...)
	return p
}

// Text draws one line.
func (p *Page) Text(font string, size, x, y float64, text string) *Page {
	return p.Raw("BT %g %g Td %s ET", x, Height-y, Show(font, size, text))
}

// Show is the operators that carry on a line with text in a font.
func Show(font string, size float64, text string) string {
	encoded, _ := charmap.Windows1252.NewEncoder().String(text)
	return fmt.Sprintf("/%s %g Tf <%x> Tj", font, size, encoded)
}

// Lines draws lines of 10-point text, 12 points apart.
func (p *Page) Lines(x, y float64, lines ...string) *Page {
	for i, line := range lines {
		p.Text(Regular, 10, x, y+12*float64(i), line)
	}
	return p
}

// Row draws a cell of 10-point text at each x.
func (p *Page) Row(y float64, xs []float64, cells ...string) *Page {
	for i, cell := range cells {
		p.Text(Regular, 10, xs[i], y, cell)
	}
	return p
}

// Rule draws a thin line.
func (p *Page) Rule(x0, y0, x1, y1 float64) *Page {
	return p.Raw("0.5 w %g %g m %g %g l S", x0, Height-y0, x1, Height-y1)
}

// Fill paints a rectangle in a colour such as "1 0 0".
func (p *Page) Fill(rgb string, x0, y0, x1, y1 float64) *Page {
	return p.Raw("q %s rg %g %g %g %g re f Q", rgb, x0, Height-y1, x1-x0, y1-y0)
}

// Grid draws a fully ruled table, whose columns have the edges xs, with rows 18 points high.
func (p *Page) Grid(top float64, xs []float64, rows ...[]string) *Page {
	const rowHeight, padding = 18, 4
	bottom := top + rowHeight*float64(len(rows))
	for _, x := range xs {
		p.Rule(x, top, x, bottom)
	}
	for i, row := range rows {
		y := top + rowHeight*float64(i)
		p.Rule(xs[0], y, xs[len(xs)-1], y)
		for j, cell := range row {
			p.Text(Regular, 10, xs[j]+padding, y+rowHeight-5, cell)
		}
	}
	return p.Rule(xs[0], bottom, xs[len(xs)-1], bottom)
}

// Image draws a grey picture.
func (p *Page) Image(img *image.Gray, x0, y0, x1, y1 float64) *Page {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = w.Write(img.Pix)
	_ = w.Close()
	return p.grayImage(img.Rect.Size(), "FlateDecode", packed.String(), x0, y0, x1, y1)
}

// JPEG draws a grey picture that is stored as scanners store theirs.
func (p *Page) JPEG(img *image.Gray, x0, y0, x1, y1 float64) *Page {
	var packed bytes.Buffer
	_ = jpeg.Encode(&packed, img, nil)
	return p.grayImage(img.Rect.Size(), "DCTDecode", packed.String(), x0, y0, x1, y1)
}

func (p *Page) grayImage(size image.Point, filter, data string, x0, y0, x1, y1 float64) *Page {
	id := p.pdf.Stream(fmt.Sprintf("/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/%s", size.X, size.Y, filter), data)
	p.pdf.images = append(p.pdf.images, id)
	return p.Raw("q %g 0 0 %g %g %g cm /I%d Do Q", x1-x0, y1-y0, x0, Height-y1, id)
}

// Annotate adds an annotation, from the entries of its dictionary.
func (p *Page) Annotate(x0, y0, x1, y1 float64, entries string) *Page {
	p.annots = append(p.annots, fmt.Sprintf("%d 0 R", p.pdf.Object("<</Type/Annot/Rect[%g %g %g %g]%s>>", x0, Height-y1, x1, Height-y0, entries)))
	return p
}

// Bytes finishes the document. Call it once.
func (d *PDF) Bytes() []byte {
	var resources strings.Builder
	resources.WriteString("/ExtGState<</Faint<</ca 0.3>>>>/Font<<")
	for _, name := range slices.Sorted(maps.Keys(d.fonts)) {
		fmt.Fprintf(&resources, "/%s %d 0 R", name, d.fonts[name])
	}
	resources.WriteString(">>/XObject<<")
	for _, id := range d.images {
		fmt.Fprintf(&resources, "/I%d %d 0 R", id, id)
	}
	shared, tree := d.Object("<<%s>>>>", resources.String()), d.Object("")
	var kids []string
	for _, p := range d.pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", d.Object("<</Type/Page/Parent %d 0 R/Resources %d 0 R/Contents %d 0 R/Annots[%s]%s>>",
			tree, shared, d.Stream("", p.content.String()), strings.Join(p.annots, " "), p.Entries)))
	}
	d.Replace(tree, "<</Type/Pages/MediaBox[0 0 %d %d]/Count %d/Kids[%s]>>", Width, Height, len(kids), strings.Join(kids, " "))
	if len(d.marks) > 0 {
		root := d.Object("")
		d.Replace(root, "<<%s>>", d.outline(d.marks, root, kids))
		d.Catalog += fmt.Sprintf("/Outlines %d 0 R", root)
	}
	root := d.Object("<</Type/Catalog/Pages %d 0 R%s>>", tree, d.Catalog)

	out := bytes.NewBufferString("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(d.objects)+1)
	for i, object := range d.objects {
		index += fmt.Sprintf("%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "%strailer\n<</Size %d/Root %d 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", index, len(d.objects)+1, root, d.Trailer, out.Len())
	return out.Bytes()
}

// outline writes the marks under a parent, and returns the parent's entries for them.
func (d *PDF) outline(marks []bookmark, parent int, pages []string) string {
	var ids []int
	for len(marks) > 0 {
		n := 1
		for n < len(marks) && marks[n].level > marks[0].level {
			n++
		}
		id := d.Object("")
		entries := fmt.Sprintf("/Title%s/Parent %d 0 R/Dest[%s/Fit]%s", String(marks[0].title), parent, pages[marks[0].page-1], d.outline(marks[1:n], id, pages))
		if len(ids) > 0 {
			prev := ids[len(ids)-1]
			entries += fmt.Sprintf("/Prev %d 0 R", prev)
			d.objects[prev-1] = strings.TrimSuffix(d.objects[prev-1], ">>") + fmt.Sprintf("/Next %d 0 R>>", id)
		}
		d.objects[id-1], ids, marks = "<<"+entries+">>", append(ids, id), marks[n:]
	}
	if ids == nil {
		return ""
	}
	return fmt.Sprintf("/First %d 0 R/Last %d 0 R", ids[0], ids[len(ids)-1])
}

// String writes any text as a PDF string.
func String(text string) string { return "<FEFF" + UTF16(text) + ">" }

// UTF16 is text as hexadecimal code units.
func UTF16(text string) (hex string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		hex += fmt.Sprintf("%04X", unit)
	}
	return hex
}

// File finishes the document into a temporary file, and returns its path.
func (d *PDF) File(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "doc.pdf")
	if err := os.WriteFile(path, d.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
