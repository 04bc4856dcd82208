package office_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/internal/sys/filetype"
	"vlmocr/output"
)

// BenchmarkGrowth reads each format at two sizes. The time for a row or paragraph should be the same at both.
func BenchmarkGrowth(b *testing.B) {
	for _, format := range []struct {
		name, unit string
		kind       filetype.Type
		file       func(string) []byte
	}{
		{"docx", para("Some ordinary words."), filetype.ZIP, func(s string) []byte { return wordFile(s) }},
		{"xlsx", "<row>" + strings.Repeat(`<c><v>1.5</v></c><c s="1"><v>45351</v></c>`, 5) + "</row>", filetype.ZIP, func(s string) []byte { return workbookFile("<sheetData>" + s + "</sheetData>") }},
		{"odt", "<text:p>Some ordinary words.</text:p>", filetype.ZIP, func(s string) []byte { return openDocument("text", s) }},
		{"csv", strings.Repeat("1.5,", 10) + "\n", filetype.CSV, asIs},
		{"html", "<p>Some <b>ordinary</b> words.", filetype.HTML, asIs},
		{"md", "Some **ordinary** words.\n\n", filetype.Markdown, asIs},
	} {
		for _, count := range []int{20_000, 200_000} {
			b.Run(fmt.Sprint(format.name, "/", count), func(b *testing.B) {
				data := format.file(strings.Repeat(format.unit, count))
				b.ReportAllocs()
				for b.Loop() {
					doc, err := readAs(b, format.kind, data, "")
					if err == nil {
						_, err = output.Encode(doc, output.Markdown, output.Options{})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/row")
			})
		}
	}
}
