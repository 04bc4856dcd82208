// Command generate writes the sample documents into a folder.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"vlmocr/internal/testutil/pdftest"
)

var scanText = []string{
	"Notice to all boat owners",
	"",
	"The north quay will be closed from 3 May to 14 June.",
	"Please move your boat to the east basin before that date.",
	"The harbour office is open every weekday from nine to five.",
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIR")
	}
	const dpi = 200
	// The top of the page is enough, and is quicker for a small model.
	page := pdftest.Scan(dpi, scanText...)
	var scan bytes.Buffer
	err := png.Encode(&scan, page.SubImage(image.Rect(dpi/2, dpi/2, 13*dpi/2, 3*dpi)))
	for name, data := range map[string][]byte{
		"sample.pdf": report(), "sample-scan.png": scan.Bytes(), "sample-scan.txt": []byte(strings.Join(scanText, "\n") + "\n"),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(os.Args[1], name), data, 0o666))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// report returns a fictional two-page report with one example of each element that vlmocr detects.
func report() []byte {
	const left, right = 72, 318
	doc := pdftest.New()
	newPage := func(number int) *pdftest.Page {
		return doc.Page().Text(pdftest.Italic, 8, left, 40, "Harbour Yearbook").Text(pdftest.Regular, 9, 303, 760, fmt.Sprint(number))
	}

	p := newPage(1)
	p.Text(pdftest.Bold, 22, left, 100, "A Year at the Harbour")
	p.Text(pdftest.Bold, 14, left, 140, "1 Traffic")
	p.Lines(left, 162,
		"More ships called this year than in any other since",
		"the records began. Most of the growth came from",
		"the ferries, which now sail all winter. The new time-",
		"table was agreed in spring, and the first boat of the")
	p.Lines(right, 162,
		"morning is already the fullest. Freight held steady,",
		"though timber gave way to grain. Fishing boats came",
		"less often, and landed larger catches when they did.",
		"The timetable for next year is unchanged.")
	p.Text(pdftest.Regular, 9, left, 236, "Table 1: Calls and tonnage by kind of ship")
	p.Grid(244, []float64{left, 220, 330, 440},
		[]string{"Kind", "Calls", "Tonnes"}, []string{"Ferry", "1,204", "88,150"},
		[]string{"Freight", "316", "402,700"}, []string{"Fishing", "742", "9,035"})
	p.Text(pdftest.Bold, 14, left, 360, "2 Works")
	p.Lines(left, 382, "Three works were finished, all within their budgets:")
	p.Lines(left, 402, "1. The north quay was faced with new stone.", "2. The channel was dredged.")
	p.Lines(left+18, 426, "• The inner part is now 7.5 m deep.", "• The outer part is now 9.0 m deep.")
	p.Lines(left, 450, "3. The old crane was painted.")

	p = newPage(2)
	p.Text(pdftest.Bold, 12, left, 100, "2.1 Spending")
	p.Lines(left, 120, "Spending rose in each quarter, as the works could only begin once the winter storms had passed.")
	p.Rule(100, 260, 340, 260).Rule(100, 150, 100, 260)
	for i, height := range []float64{25, 50, 80, 100} {
		x := 115 + 55*float64(i)
		p.Fill("0.2 0.4 0.7", x, 260-height, x+35, 260).Text(pdftest.Regular, 8, x+12, 271, fmt.Sprintf("Q%d", i+1))
	}
	p.Text(pdftest.Regular, 9, left, 295, "Figure 1: Spending by quarter")
	p.Lines(left, 330, "The full accounts are on the harbour's web site, and anyone may ask for a printed copy.")
	p.Annotate(180, 321, 277, 333, "/Subtype/Link/Border[0 0 0]/A<</S/URI/URI(https://example.org/accounts)>>")
	return doc.Bytes()
}
