package office_test

import (
	"maps"
	"slices"
	"testing"

	"vlmocr/internal/sys/filetype"
)

// fuzz checks that any text is either refused, or gives blocks whose JSON reads back.
// The text goes inside a valid container, where it reaches the reader.
func fuzz(f *testing.F, kind filetype.Type, file func(text string) []byte, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if doc, err := readAs(t, kind, file(text), ""); err == nil {
			checkJSON(t, doc)
		}
	})
}

func asIs(text string) []byte { return []byte(text) }

func FuzzWord(f *testing.F) {
	var seeds []string
	for _, c := range wordCases {
		seeds = append(seeds, c.body)
	}
	fuzz(f, filetype.ZIP, func(body string) []byte { return wordFile(body) }, seeds...)
}

func FuzzWordDefinitions(f *testing.F) {
	fuzz(f, filetype.ZIP, func(text string) []byte {
		body := wordCases["headings"].body + wordCases["lists"].body + wordCases["drawings"].body
		return wordFile(body, parts{"word/styles.xml": text, "word/numbering.xml": text, "chart.xml": text})
	}, wordStyles, wordNumbering, chartXML)
}

func FuzzSlides(f *testing.F) { fuzz(f, filetype.ZIP, slidesFile, sampleShapes) }
func FuzzWorkbook(f *testing.F) {
	fuzz(f, filetype.ZIP, workbookFile, sampleSheet, grid("a", "", "b,,c,d", "1,,2,3")+`<mergeCells><mergeCell ref="A1:C2"/></mergeCells>`)
}

func FuzzOpenDocument(f *testing.F) {
	kinds := []string{"text", "spreadsheet", "presentation"}
	fuzz(f, filetype.ZIP, func(text string) []byte { return openDocument(kinds[int((text + "0")[0])%len(kinds)], text) },
		"0"+sampleText, "1"+sampleSpreadsheet, "2"+samplePresentation)
}

func FuzzBook(f *testing.F) {
	fuzz(f, filetype.ZIP, func(chapter string) []byte { return bookFile(chapter) }, `<title/><img src="../a.png"/>`)
}

func FuzzArchive(f *testing.F) { fuzz(f, filetype.ZIP, asIs, string(workbookFile(sampleSheet))) }
func FuzzHTML(f *testing.F)    { fuzz(f, filetype.HTML, asIs, slices.Collect(maps.Keys(htmlCases))...) }
func FuzzCSV(f *testing.F) {
	fuzz(f, filetype.CSV, asIs, "sep=;\nTitle\na;\"b\"\"\"\n1;2", "a,b\n\"1,2")
}
func FuzzMail(f *testing.F)     { fuzz(f, filetype.Mail, asIs, sampleMail) }
func FuzzMarkdown(f *testing.F) { fuzz(f, filetype.Markdown, asIs, sampleMarkdown) }
