package binding

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"

	"vlmocr/internal/testutil/pdftest"
)

type reading struct {
	records  string
	warnings []string
}

func readFirstPage(t *testing.T, file []byte, shortcuts bool) reading {
	t.Helper()
	if err := useShortcuts(shortcuts); err != nil {
		t.Fatal(err)
	}
	doc, err := Open("", file, "pdf", "")
	if err != nil {
		t.Fatal(err)
	}
	defer doc.Close()
	records, err := doc.Read(0, 100000, 0)
	return reading{fmt.Sprint(string(records), err), Warnings()}
}

// compareReadings reads the file twice with the shortcuts, so that the second time uses their caches.
func compareReadings(t *testing.T, file []byte) reading {
	t.Helper()
	want := readFirstPage(t, file, false)
	for range 2 {
		if got := readFirstPage(t, file, true); got.records != want.records || !slices.Equal(got.warnings, want.warnings) {
			t.Errorf("the shortcuts change the records or the warnings: got %q, want %q", got.warnings, want.warnings)
		}
	}
	return want
}

func deflated(data []byte) string {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write(data)
	w.Close()
	return out.String()
}

func toUnicode(codespace, pairs string) string {
	return deflated(fmt.Appendf(nil, "begincmap 1 begincodespacerange %s endcodespacerange 3 beginbfchar %s endbfchar endcmap", codespace, pairs))
}

func TestShortcutsChangeNothing(t *testing.T) {
	regular, bold := deflated(goregular.TTF), deflated(gobold.TTF)
	letters := toUnicode("<0000> <FFFF>", "<0024> <0041> <0025> <00660069> <0126> <D835DC00>")
	others := toUnicode("<0000> <FFFF>", "<0024> <0042> <0025> <00660069> <0126> <D835DC00>")
	composite := func(program, characters, encoding string) []byte {
		pdf := pdftest.New()
		pdf.Font("F", fmt.Sprintf("/Subtype/Type0/BaseFont/GoSymbol/Encoding/%s/ToUnicode %d 0 R/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/GoSymbol"+
			"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor<</FontName/GoSymbol/Flags 4/FontFile2 %d 0 R>>>>]",
			encoding, pdf.Stream("/Filter/FlateDecode", characters), pdf.Stream("/Filter/FlateDecode/Length1 1", program)))
		pdf.Page().Raw("BT /F 10 Tf 72 700 Td <002400250126002F> Tj ET")
		return pdf.Bytes()
	}
	simple := pdftest.New()
	simple.Font("F", fmt.Sprintf("/Subtype/Type1/BaseFont/Times-Roman/Encoding<</Differences[65/uni0042/Delta/nonbreakingspace/unheardof/mu/fi]>>/ToUnicode %d 0 R",
		simple.Stream("/Filter/FlateDecode", toUnicode("<00> <FF>", "<41> <03B1> <44> <00660066> <47> <0000>"))))
	simple.Page().Raw("BT /F 10 Tf 72 700 Td (ABCDEFGH) Tj ET")

	seen := map[string]string{}
	for name, file := range map[string][]byte{
		"two-byte codes": composite(regular, letters, "Identity-H"),
		"another map":    composite(regular, others, "Identity-H"),
		"another font":   composite(bold, letters, "Identity-H"),
		"vertical":       composite(regular, letters, "Identity-V"),
		"damaged font":   composite(regular[:len(regular)/2], letters, "Identity-H"),
		"glyph names":    simple.Bytes(),
	} {
		t.Run(name, func(t *testing.T) {
			got := compareReadings(t, file)
			if other, ok := seen[got.records]; ok {
				t.Errorf("it reads the same as %q, so a cache could confuse the two unnoticed", other)
			}
			seen[got.records] = name
			if damaged := name == "damaged font"; damaged && len(got.warnings) == 0 {
				t.Error("MuPDF gave no warning")
			}
		})
	}
}

func FuzzTokenShortcut(f *testing.F) {
	for _, tokens := range []string{
		"[(a)-250.5(b)+3(c).25(d)-.5(e)7.(f)-0.0(g)00012(h)]TJ",
		"[(a)--4(b)1.2.3(c)12-4(d)-(e).(f)123456789.5(g)0.123456789(h)4294967297(i)1e3(j)]TJ",
		`(a\(b\051\\)Tj(nested (pair))Tj()Tj(two` + "\r\n" + `lines)Tj`,
		"<4142>Tj<414>Tj<41 42>Tj<>Tj<4G>Tj<6a6B>Tj",
		"/Span<</ActualText(x)/N null/B true>>BDC(y)Tj EMC/Helvetic#61 12 Tf(z)'1 2(w)\"",
		"% a comment\n(a)Tj\x00T*\f(b)Tj R obj endobj \xff (c)Tj > } (d)Tj",
		"(" + strings.Repeat("long ", 60) + ")Tj/" + strings.Repeat("N", 119) + " BMC/" + strings.Repeat("N", 130) + " BMC(a)Tj",
		"ET BI/W 1/H 1/BPC 8/CS/G ID \x20 EI BT(a)Tj",
	} {
		f.Add(tokens)
	}
	f.Fuzz(func(t *testing.T, tokens string) {
		// In a compressed stream, some tokens straddle two of MuPDF's buffers.
		content := strings.Repeat("BT/Helvetica 10 Tf 72.125 700 Td "+tokens+" ET\n", 1+10000/(len(tokens)+40))
		pdf := pdftest.New()
		pdf.Page().Entries = fmt.Sprintf("/Contents %d 0 R", pdf.Stream("/Filter/FlateDecode", deflated([]byte(content))))
		compareReadings(t, pdf.Bytes())
	})
}
