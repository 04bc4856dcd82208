package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/image/tiff"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/searchabletest"
	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/vlm"
)

const searchableDPI = 120

var printedLines = pdftest.Sentences(1, 6)

// transcriber is a model that gives one answer.
type transcriber struct {
	text  string
	calls atomic.Int32
}

func (m *transcriber) Generate(context.Context, vlm.Request) (vlm.Reply, error) {
	m.calls.Add(1)
	return vlm.Reply{Text: m.text, Finish: vlm.FinishStop}, nil
}

func readsPrintedLines() *transcriber { return &transcriber{text: strings.Join(printedLines, " ")} }

// runWithModel converts a file with the model and no OCR, so that words are placed by the ink.
func runWithModel(t *testing.T, model *transcriber, job pipeline.Job, formats ...output.Format) (result pipeline.Result) {
	t.Helper()
	p, err := pipeline.New(pipeline.Options{Workers: 1, Model: pipeline.ModelOptions{Client: model, Name: "stand-in"}, Output: output.Options{Formats: formats}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if err := p.Run(t.Context(), slices.Values([]pipeline.Job{job}), func(r pipeline.Result) { result = r }); err != nil {
		t.Fatal(err)
	}
	return result
}

func makeSearchable(t *testing.T, model *transcriber, path string) string {
	t.Helper()
	base := filepath.Join(t.TempDir(), "searchable")
	if result := runWithModel(t, model, pipeline.Job{Path: path, To: output.Destination{Base: base}}, output.PDF); result.Err != nil {
		t.Fatal(result.Err)
	}
	return base + ".pdf"
}

// drawnPage is a page as MuPDF reads and draws it.
type drawnPage struct {
	words  []document.Word
	pixels []byte
}

func (p drawnPage) text() string {
	var words []string
	for _, w := range p.words {
		words = append(words, w.Text)
	}
	return strings.Join(words, " ")
}

func drawPages(t *testing.T, path string) (pages []drawnPage) {
	t.Helper()
	opener := input.NewOpener(input.Options{Workers: 1})
	defer opener.Close()
	file, err := opener.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for n := range file.Pages() {
		page := document.NewPage(n + 1)
		if err := file.ReadPage(t.Context(), page); err != nil {
			t.Fatal(err)
		}
		// A scan is drawn pixel for pixel, as scaling it would magnify the rounding of its position.
		scale := 1.0
		if len(page.Layer.Images) > 0 {
			scale = page.Layer.Images[0].DPI / document.PointsPerInch
		}
		img, err := page.Pixels.Render(t.Context(), document.View{Region: page.Bounds(), Width: int(scale*page.Width + 0.5), Height: int(scale*page.Height + 0.5), Gray: true})
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, drawnPage{page.Layer.Words, raster.PlaneOf(img).Pix})
	}
	return pages
}

// wantSearchable checks that the first page looks as it did, and has just this text.
func wantSearchable(t *testing.T, source, searchable, text string) drawnPage {
	t.Helper()
	before, after := drawPages(t, source)[0], drawPages(t, searchable)[0]
	if !bytes.Equal(before.pixels, after.pixels) {
		t.Error(source, "looks different")
	}
	if after.text() != text {
		t.Fatalf("the page has\n%s\nwant\n%s", after.text(), text)
	}
	return after
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWordsLieOverTheirPrint(t *testing.T) {
	t.Parallel()
	// The first word of the last line, on the upright page.
	word := document.Box{X0: 72, Y0: 72 + 6*16 - 9.6, X1: 93, Y1: 72 + 6*16 + 2.4}
	for name, test := range map[string]struct {
		entries, before string
		want            document.Box
	}{
		"upright":           {want: word},
		"turned":            {entries: "/Rotate 90", want: document.Turn(1).Displayed(word, pdftest.Height, pdftest.Width)},
		"upside down":       {entries: "/Rotate 180", want: document.Turn(2).Displayed(word, pdftest.Width, pdftest.Height)},
		"cropped":           {entries: "/CropBox[30 20 600 742]", want: raster.Shift(-30, -50).Box(word)},
		"in other units":    {entries: "/UserUnit 2", want: raster.Scale(2, 2).Box(word)},
		"with a state left": {before: "q q 1 0 0 1 10 0 cm 5 Tc", want: raster.Shift(10, 0).Box(word)},
		"skewed": {
			before: "0.99863 0.05234 -0.05234 0.99863 0 0 cm",
			want:   raster.Shift(0, -pdftest.Height).Then(raster.Rotation(-3)).Then(raster.Shift(0, pdftest.Height)).Box(word),
		},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			pdf.Page().Raw("%s", test.before).Image(pdftest.Scan(searchableDPI, printedLines...), 0, 0, pdftest.Width, pdftest.Height).Entries = test.entries
			source, model := pdf.File(t), readsPrintedLines()
			page := wantSearchable(t, source, makeSearchable(t, model, source), model.text)
			got := page.words[len(page.words)-len(strings.Fields(printedLines[5]))].Box
			if shared := got.Intersect(test.want).Area(); shared < 0.65*(got.Area()+test.want.Area()-shared) {
				t.Errorf("the word is at %v, want %v", got, test.want)
			}
		})
	}
}

func TestSearchablePDFKeepsAllElse(t *testing.T) {
	t.Parallel()
	scan := pdftest.Scan(searchableDPI, printedLines...)
	pdf := pdftest.New()
	pdf.Page().JPEG(scan, 0, 0, pdftest.Width, pdftest.Height)
	pdf.Page().Lines(72, 100, "See the harbour's own site.").
		Annotate(72, 90, 200, 104, "/Subtype/Link/A<</S/URI/URI(https://example.com/)>>").
		Annotate(72, 200, 200, 214, "/Subtype/Widget/FT/Tx/T(name)/V(Ann Pilot)/DA(/Helv 10 Tf 0 g)")
	pdf.Bookmark("The site", 1, 2)
	pdf.Trailer = fmt.Sprintf("/Info %d 0 R", pdf.Object("<</Title(Annals)/Producer(A scanner)>>"))
	source, model := pdf.File(t), readsPrintedLines()
	searchable := makeSearchable(t, model, source)
	wantSearchable(t, source, searchable, model.text)

	got := convertFile(t, searchable)
	got.has("(https://example.com/)", "Ann Pilot")
	if want := convertFile(t, source); got.Metadata != want.Metadata || got.Metadata.Title != "Annals" || len(got.Bookmarks) != 1 || got.Bookmarks[0] != want.Bookmarks[0] {
		t.Errorf("it has %+v and %+v", got.Metadata, got.Bookmarks)
	}
	if before, after := drawPages(t, source)[1], drawPages(t, searchable)[1]; before.text() != after.text() {
		t.Errorf("the page with text now has %q", after.text())
	}
	stored := contentOf(t, source)
	if stored = stored[bytes.Index(stored, []byte("\xff\xd8\xff")):bytes.LastIndex(stored, []byte("\xff\xd9"))]; !bytes.Contains(contentOf(t, searchable), stored) {
		t.Error("the JPEG was encoded again")
	}
	// Its text is now sound, so there is nothing more to do.
	if again := makeSearchable(t, model, searchable); !bytes.Equal(contentOf(t, again), contentOf(t, searchable)) || model.calls.Load() != 1 {
		t.Errorf("a second conversion changed the file, after %d requests", model.calls.Load())
	}
}

func TestPoorOCRLayerIsReplaced(t *testing.T) {
	t.Parallel()
	const stamp = "Received 14 March"
	scan := pdftest.Scan(searchableDPI, printedLines...)
	var poor string
	for i := range printedLines {
		poor += fmt.Sprintf("BT 72 %d Td %s ET\n", 704-16*i, pdftest.Show(pdftest.Regular, 12, "Tb3 h4rb0ur 0p3ii3d 1n l9l4 aiid tb3 m1ll f0ll0w3d l4t3r"))
	}
	picture := func(p *pdftest.Page) *pdftest.Page { return p.Image(scan, 0, 0, pdftest.Width, pdftest.Height) }
	for name, draw := range map[string]func(*pdftest.PDF) *pdftest.Page{
		"invisible": func(d *pdftest.PDF) *pdftest.Page { return picture(d.Page()).Raw("q 3 Tr %s Q", poor) },
		"after an inline image": func(d *pdftest.PDF) *pdftest.Page {
			return picture(d.Page()).Raw("q 2 0 0 2 9 9 cm BI /W 1/H 1/BPC 1/IM true/F/AHx ID 00> EI Q q 3 Tr %s Q", poor)
		},
		"under the picture": func(d *pdftest.PDF) *pdftest.Page { return picture(d.Page().Raw("%s", poor)) },
	} {
		t.Run(name, func(t *testing.T) {
			pdf, model := pdftest.New(), readsPrintedLines()
			draw(pdf).Text(pdftest.Regular, 9, 400, 770, stamp)
			source, want := pdf.File(t), stamp+" "+model.text
			model.text += "\n\n" + stamp
			wantSearchable(t, source, makeSearchable(t, model, source), want)
		})
	}
}

func TestPictureOnAPageOfTextGetsOnlyItsOwnWords(t *testing.T) {
	t.Parallel()
	pdf, prose := pdftest.New(), slices.Repeat([]string{"What is printed below was cut from an older book, as a sample of its type."}, 4)
	picture := pdftest.Crop(pdftest.Scan(searchableDPI, printedLines...), 0, 0, 900, 400)
	pdf.Page().Lines(72, 100, prose...).Image(picture, 36, 300, 576, 540)
	source, model := pdf.File(t), readsPrintedLines()
	page := wantSearchable(t, source, makeSearchable(t, model, source), strings.Join(prose, " ")+" "+model.text)
	if last := page.words[len(page.words)-1].Box; math.Abs(last.Y1-(300+72+6*16+2.4)) > 2 {
		t.Errorf("the last word is at %v", last)
	}
}

func TestAnyScriptCanBeSearched(t *testing.T) {
	t.Parallel()
	for text, rightToLeft := range map[string]bool{
		"Порт открыт в 1914 году": false, "הנמל נפתח ב-1914 בחורף": true, "افتتح ميناء 1914 القديم": true,
		"बंदरगाह 1914 में खुला": false, "港口开放于1914年𠮷": false, "ท่าเรือเปิด 1914": false,
	} {
		convertFile(t, searchabletest.Line(t, text, rightToLeft)).is(text)
	}
}

func TestPicturesBecomePDFs(t *testing.T) {
	t.Parallel()
	scan := pdftest.Scan(searchableDPI, printedLines...)
	var asJPEG, asTIFF bytes.Buffer
	if err := errors.Join(jpeg.Encode(&asJPEG, scan, nil), tiff.Encode(&asTIFF, scan, nil)); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"scan.jpg": asJPEG.Bytes(), "scan.tif": asTIFF.Bytes()} {
		source, model := filepath.Join(t.TempDir(), name), readsPrintedLines()
		if err := os.WriteFile(source, data, 0o600); err != nil {
			t.Fatal(err)
		}
		searchable := makeSearchable(t, model, source)
		wantSearchable(t, source, searchable, model.text)
		if pdf := contentOf(t, searchable); bytes.Contains(pdf, data) != (name == "scan.jpg") || len(pdf) > asJPEG.Len()+5000 {
			t.Errorf("%s: the PDF has %d bytes, and the JPEG must be in it as it is", name, len(pdf))
		}
	}
}

func TestSelectedPagesGetTextAndAllPagesStay(t *testing.T) {
	t.Parallel()
	pdf, model := pdftest.New(), readsPrintedLines()
	pdf.ScanPage(searchableDPI, "Another page")
	pdf.ScanPage(searchableDPI, printedLines...)
	second, _ := pipeline.ParsePages("2")
	base := filepath.Join(t.TempDir(), "out")
	runWithModel(t, model, pipeline.Job{Path: pdf.File(t), To: output.Destination{Base: base}, Pages: second}, output.PDF)
	if pages := drawPages(t, base+".pdf"); len(pages) != 2 || pages[0].text() != "" || pages[1].text() != model.text {
		t.Errorf("it has %d pages, and the last has %q", len(pages), pages[len(pages)-1].text())
	}
}

func TestSignedFileIsNeverChanged(t *testing.T) {
	t.Parallel()
	sign := func(pdf *pdftest.PDF) string {
		field := pdf.Object("<</FT/Sig/T(Seal)/V<</Type/Sig/ByteRange[0 1 2 3]/Contents<00>>>>>")
		pdf.Catalog = fmt.Sprintf("/AcroForm<</Fields[<</T(Group)/Kids[%d 0 R]>>]>>", field)
		return pdf.File(t)
	}
	scanned, typed, blankField := pdftest.New(), pdftest.New(), pdftest.New()
	scanned.ScanPage(searchableDPI, printedLines...)
	typed.Page().Lines(72, 100, printedLines...)
	blankField.ScanPage(searchableDPI, printedLines...)
	blankField.Catalog = "/AcroForm<</Fields[<</FT/Sig/T(Seal)>>]>>"

	model, job := readsPrintedLines(), pipeline.Job{Path: sign(scanned), To: output.Destination{Base: filepath.Join(t.TempDir(), "out")}}
	if err := runWithModel(t, model, job, output.PDF).Err; !errors.Is(err, input.ErrUnsupported) || !strings.Contains(err.Error(), "signed") || model.calls.Load() > 0 {
		t.Errorf("alone, the PDF gave %v after %d requests", err, model.calls.Load())
	}
	result := runWithModel(t, model, job, output.PDF, output.Markdown)
	if s := result.Summary; result.Err != nil || s.Status != document.StatusDegraded || !strings.Contains(s.NoPDF, "signed") {
		t.Errorf("with Markdown, it gave %v and %+v", result.Err, s)
	}
	if files, _ := os.ReadDir(filepath.Dir(job.To.Base)); len(files) != 1 || files[0].Name() != "out.md" {
		t.Errorf("it wrote %v", files)
	}
	if source := sign(typed); !bytes.Equal(contentOf(t, makeSearchable(t, model, source)), contentOf(t, source)) {
		t.Error("a signed file that needs no text was changed")
	}
	unsigned := blankField.File(t)
	wantSearchable(t, unsigned, makeSearchable(t, model, unsigned), model.text)
}

func TestCheckpointsGiveTheSamePDF(t *testing.T) {
	t.Parallel()
	pdf := pdftest.New()
	pdf.ScanPage(searchableDPI, printedLines...)
	source := pdf.File(t)
	want := contentOf(t, makeSearchable(t, readsPrintedLines(), source))
	// A run with no PDF saves no places, like one of 0.1.
	for _, first := range [][]output.Format{{output.Markdown}, {output.Markdown, output.PDF}} {
		folder, model := t.TempDir(), readsPrintedLines()
		job := pipeline.Job{Path: source, To: output.Destination{Base: filepath.Join(folder, "out")}, StateDir: filepath.Join(folder, "state")}
		// The Markdown can't be written over a folder, so the first run leaves its checkpoint.
		if err := os.Mkdir(job.To.Base+".md", 0o700); err != nil || runWithModel(t, model, job, first...).Err == nil {
			t.Fatal("the first run finished", err)
		}
		if result := runWithModel(t, model, job, output.PDF); result.Err != nil || model.calls.Load() != 1 || !bytes.Equal(contentOf(t, job.To.Base+".pdf"), want) {
			t.Errorf("after %v: %v, %d requests, or another PDF", first, result.Err, model.calls.Load())
		}
		if !runWithModel(t, model, job, output.PDF).Unchanged {
			t.Error("a finished PDF was made again")
		}
	}
}

func TestLibraryNeverOverwritesItsInput(t *testing.T) {
	t.Parallel()
	pdf := pdftest.New()
	pdf.ScanPage(searchableDPI, printedLines...)
	source, model := pdf.File(t), readsPrintedLines()
	before, link := contentOf(t, source), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(source, link+".pdf"); err != nil {
		t.Fatal(err)
	}
	for _, base := range []string{strings.TrimSuffix(source, ".pdf"), link} {
		err := runWithModel(t, model, pipeline.Job{Path: source, To: output.Destination{Base: base}}, output.PDF).Err
		if err == nil || !strings.Contains(err.Error(), "is an input") || !bytes.Equal(before, contentOf(t, source)) {
			t.Errorf("writing to %s gave %v", base, err)
		}
	}
}
