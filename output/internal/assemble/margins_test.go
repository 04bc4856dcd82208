package assemble

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

func textBlock(kind document.BlockType, y, size float64, lines int, text string) *document.Block {
	return &document.Block{
		Type: kind, Source: document.SourceText, Text: document.Plain(text), Look: &document.Look{Size: size, Lines: lines},
		Box: document.Box{X0: 72, Y0: y, X1: 540, Y1: y + 1.2*size*float64(lines)},
	}
}

func documentOf(pages ...[]*document.Block) *document.Document {
	doc := &document.Document{PageCount: len(pages)}
	for i, blocks := range pages {
		doc.Pages = append(doc.Pages, &document.Page{Number: i + 1, Width: 612, Height: 792, Blocks: blocks})
	}
	return doc
}

// assembleTwice also checks that the document, read back from JSON, stays as it is.
func assembleTwice(t *testing.T, doc *document.Document) {
	t.Helper()
	Document(doc)
	first, _ := json.Marshal(doc)
	var again document.Document
	if err := json.Unmarshal(first, &again); err != nil {
		t.Fatal(err)
	}
	Document(&again)
	if second, _ := json.Marshal(&again); string(first) != string(second) {
		t.Errorf("a second assembly changes\n%s\nto\n%s", first, second)
	}
}

// headed has a page for each line, which stands at its top. A guessed line is already omitted.
func headed(kind document.BlockType, size float64, lines ...string) *document.Document {
	var pages [][]*document.Block
	for _, line := range lines {
		head := textBlock(kind, 40, size, 1, line)
		if kind == document.Header {
			head.Omitted = document.OmitRunningHead
		}
		pages = append(pages, []*document.Block{head, textBlock(document.Paragraph, 130, 10, 30, "The tide came in.")})
	}
	return documentOf(pages...)
}

// firstLines has a dash for each page whose first block is omitted, and a plus for the others.
func firstLines(doc *document.Document) (marks string) {
	for _, page := range doc.Pages {
		marks += map[bool]string{true: "+", false: "-"}[page.Blocks[0].Omitted == ""]
	}
	return marks
}

func TestMarginLinesMustRecur(t *testing.T) {
	for name, test := range map[string]struct{ lines, want string }{
		"same line":             {"Yearbook|Yearbook|Yearbook", "---"},
		"left and right":        {"Moss|Tides|Moss|Tides|Moss|Tides", "------"},
		"with its page number":  {"Yearbook 41|42 Yearbook|Yearbook 43", "---"},
		"Roman page numbers":    {"Yearbook ii|Yearbook iii|Yearbook iv", "---"},
		"page numbers":          {"41|42|43", "---"},
		"other digits":          {"Dues of 1850|Dues of 1870|Dues of 1904", "+++"},
		"bare numbers":          {"8939|5054|7996", "+++"},
		"totals":                {"Total due: 87.10|Total due: 1,250.00|Total due: 9.99", "+++"},
		"invoices in a row":     {"Invoice number 101|Invoice number 102|Invoice number 103", "+++"},
		"exercises in a row":    {"Exercise 1|Exercise 2|Exercise 3", "+++"},
		"samples in a row":      {"Sample 101|Sample 102|Sample 103", "+++"},
		"one identifier":        {"Invoice No: QX-528|Invoice No: QX-528|Invoice No: QX-528", "+--"},
		"one field":             {"Patient: A. Moss|Patient: A. Moss|Patient: A. Moss", "+--"},
		"unique lines":          {"Ropes|Tar|Sails", "+++"},
		"one among heads":       {"Yearbook|Yearbook|Ropes|Yearbook", "--+-"},
		"two pages":             {"Yearbook|Yearbook", "--"},
		"two pages, unique":     {"Ropes|Tar", "++"},
		"two pages, identifier": {"Order No. 4417|Order No. 4417", "++"},
	} {
		for _, kind := range []document.BlockType{document.Header, document.Paragraph} {
			doc := headed(kind, 8, strings.Split(test.lines, "|")...)
			assembleTwice(t, doc)
			if got := firstLines(doc); got != test.want {
				t.Errorf("%s, first taken for a %s: got %s, want %s", name, kind, got, test.want)
			}
		}
	}
}

func TestRepeatedTitlesStay(t *testing.T) {
	doc := headed(document.Heading, 20, "Results", "Results", "Results", "Plans")
	assembleTwice(t, doc)
	if got := firstLines(doc); got != "++++" {
		t.Error(got)
	}
	doc = headed(document.Heading, 20, slices.Repeat([]string{"Harbour Board"}, 6)...)
	assembleTwice(t, doc)
	if got := firstLines(doc); got != "+-----" {
		t.Errorf("a letterhead gives %s", got)
	}
}

func TestHeadRepeatsAHeading(t *testing.T) {
	doc := headed(document.Header, 8, "Dues", "2. TIDES", "Tar")
	doc.Pages[0].Blocks = append(doc.Pages[0].Blocks, textBlock(document.Heading, 600, 14, 1, "Chapter 2 Tides"))
	assembleTwice(t, doc)
	if got := firstLines(doc); got != "+-+" {
		t.Error(got)
	}
}

func TestLabelThatBeginsPagesByChanceStays(t *testing.T) {
	doc := headed(document.Paragraph, 10, "Tip", "", "Tip", "", "Tip", "")
	for i := 1; i < len(doc.Pages); i += 2 {
		doc.Pages[i].Blocks = []*document.Block{textBlock(document.Paragraph, 40, 10, 40, "The tide went out.")}
	}
	assembleTwice(t, doc)
	if got := firstLines(doc); got != "++++++" {
		t.Error(got)
	}
}

func TestRestoredLinesGetAType(t *testing.T) {
	doc := headed(document.Header, 10, "© 2020 Harbour Press", "Harbour Works", "Ropes and tar")
	doc.Pages[1].Blocks[0].Look.Bold = true
	assembleTwice(t, doc)
	if got := fmt.Sprint(firstLines(doc), " ", doc.Pages[0].Blocks[0].Type, " ", doc.Pages[1].Blocks[0].Type, " ", doc.Pages[2].Blocks[0].Type); got != "+++ header heading paragraph" {
		t.Error(got)
	}
}

func TestMisreadHeadsMatch(t *testing.T) {
	for source, want := range map[document.Source]string{document.SourceOCR: "--+", document.SourceText: "+++"} {
		doc := headed(document.Header, 8, "Harbour Yearbook", "Harbour Yearhook", "Ropes and tar")
		for _, page := range doc.Pages {
			page.Blocks[0].Source = source
		}
		assembleTwice(t, doc)
		if got := firstLines(doc); got != want {
			t.Errorf("from %s: got %s, want %s", source, got, want)
		}
	}
}

func TestChanceNumbersLoseToPageNumbers(t *testing.T) {
	doc := headed(document.Header, 8, "188", "189", "240", "301", "355")
	for _, page := range doc.Pages {
		number := textBlock(document.Footer, 750, 10, 1, fmt.Sprint(page.Number))
		number.Omitted, page.Blocks = document.OmitPageNumber, append(page.Blocks, number)
	}
	assembleTwice(t, doc)
	if got := firstLines(doc); got != "+++++" || doc.Pages[0].Blocks[2].Omitted == "" {
		t.Error(got, doc.Pages[0].Blocks[2].Omitted)
	}
}

func TestModelHeadersOnOnePage(t *testing.T) {
	for line, want := range map[string]string{"Harbour Yearbook": "-", "Total due: 87.10": "+", "Do not open the sluice.": "+"} {
		doc := headed(document.Header, 8, line)
		doc.Pages[0].Blocks[0].Source = document.SourceVLM
		assembleTwice(t, doc)
		if got := firstLines(doc); got != want {
			t.Errorf("%q: got %s, want %s", line, got, want)
		}
	}
}

func TestSelectionIsJudgedByItsNeighbours(t *testing.T) {
	for lines, want := range map[string]string{"Yearbook|Yearbook|Yearbook|Yearbook|Yearbook": "-", "Yearbook|Yearbook|Ropes|Yearbook|Yearbook": "+"} {
		for _, kind := range []document.BlockType{document.Header, document.Paragraph} {
			doc := headed(kind, 8, strings.Split(lines, "|")...)
			doc.Pages, doc.Neighbours = doc.Pages[2:3], slices.Concat(doc.Pages[:2], doc.Pages[3:])
			assembleTwice(t, doc)
			if got := firstLines(doc); got != want {
				t.Errorf("%s, first taken for a %s: got %s, want %s", lines, kind, got, want)
			}
		}
	}
}

func TestLongPageNumbers(t *testing.T) {
	for head, want := range map[string]string{"Harbour Register, Vol. 85": "---", "Mill Lane Stores": "+++"} {
		doc := headed(document.Paragraph, 8, "47699", "47700", "47701")
		for _, page := range doc.Pages {
			page.Blocks = append(page.Blocks, textBlock(document.Paragraph, 40, 8, 1, head))
		}
		assembleTwice(t, doc)
		if got := firstLines(doc); got != want {
			t.Errorf("beside %q: got %s, want %s", head, got, want)
		}
	}
}

func TestHeadingThatBeginsAPageIsNoRunningHead(t *testing.T) {
	// The second page's first line repeats a heading. What the third page has there decides.
	for third, want := range map[float64]document.BlockType{36: document.Heading, 130: document.Header} {
		line := textBlock(document.Header, 40, 10, 1, "June quarter")
		line.Omitted = document.OmitRunningHead
		assembleTwice(t, documentOf(
			[]*document.Block{textBlock(document.Heading, 300, 10, 1, "June quarter")},
			[]*document.Block{line, textBlock(document.Paragraph, 130, 10, 30, "The tide came in.")},
			[]*document.Block{textBlock(document.Paragraph, third, 10, 30, "The tide went out.")},
		))
		if line.Type != want || (line.Omitted == "") != (want == document.Heading) {
			t.Errorf("text at %v: got a %s, omitted %q", third, line.Type, line.Omitted)
		}
	}
}

func TestLeadInAtTheFootStays(t *testing.T) {
	for text, stays := range map[string]bool{"Syntax:": true, "Harbour Board": false} {
		var pages [][]*document.Block
		for range 3 {
			pages = append(pages, []*document.Block{textBlock(document.Paragraph, 130, 10, 30, "The tide came in."), textBlock(document.Paragraph, 730, 10, 1, text)})
		}
		if assembleTwice(t, documentOf(pages...)); (pages[1][1].Omitted == "") != stays {
			t.Errorf("%q: omitted is %q", text, pages[1][1].Omitted)
		}
	}
}

func TestBoldSlideTitleStaysThroughItsOverlays(t *testing.T) {
	for width, want := range map[float64]string{1000: "++++++", 612: "+----+"} {
		doc := headed(document.Paragraph, 10, "Tides.", "Dues rose.", "Dues rose.", "Dues rose.", "Dues rose.", "Works.")
		for _, page := range doc.Pages {
			page.Width, page.Blocks[0].Look.Bold = width, true
		}
		if assembleTwice(t, doc); firstLines(doc) != want {
			t.Errorf("width %v: got %s, want %s", width, firstLines(doc), want)
		}
	}
}

func TestRunningHeadsOfATurnedPage(t *testing.T) {
	var pages [][]*document.Block
	for n := 1; n <= 4; n++ {
		head, number := textBlock(document.Header, 40, 10, 1, "Harbour Board"), textBlock(document.Footer, 740, 10, 1, fmt.Sprint(n))
		head.Omitted, number.Omitted = document.OmitRunningHead, document.OmitPageNumber
		pages = append(pages, []*document.Block{head, textBlock(document.Paragraph, 130, 10, 30, "The tide came in."), number})
	}
	side := func(x, y, height float64, text string) *document.Block {
		b := textBlock(document.Paragraph, y, 10, 1, text)
		b.Box = document.Box{X0: x, Y0: y, X1: x + 10, Y1: y + height}
		return b
	}
	pages[1] = []*document.Block{side(740, 130, 70, "Harbour Board"), side(40, 300, 6, "2"), side(60, 200, 70, "Tonnes landed"), side(60, 400, 6, "9")}
	doc := documentOf(pages...)
	doc.Pages[1].Width, doc.Pages[1].Height = 792, 612
	assembleTwice(t, doc)
	for i, b := range pages[1] {
		if (b.Omitted != "") != (i < 2) {
			t.Errorf("%q: omitted is %q", b.Text.String(), b.Omitted)
		}
	}
}

func TestAuthorAsTheSecondPagesHead(t *testing.T) {
	for author, omitted := range map[string]bool{"Mary Okafor": true, "Jan Novak": false} {
		head, number := textBlock(document.Header, 40, 8, 1, "MARY OKAFOR"), textBlock(document.Header, 40, 8, 1, "2")
		head.Omitted, number.Omitted = document.OmitRunningHead, document.OmitPageNumber
		assembleTwice(t, documentOf(
			[]*document.Block{textBlock(document.Paragraph, 200, 10, 1, author)},
			[]*document.Block{number, head, textBlock(document.Paragraph, 130, 10, 30, "The tide came in.")},
		))
		if (head.Omitted != "") != omitted {
			t.Errorf("by %s: omitted is %q", author, head.Omitted)
		}
	}
}

func TestNumbersAtTheSideOfAWidePageStay(t *testing.T) {
	for name, c := range map[string]struct {
		numbers  []string
		numbered bool
	}{
		"steps":                          {numbers: []string{"1", "2", "3"}},
		"a value that is not the page's": {numbers: []string{"3"}},
		"a page with its own number":     {numbers: []string{"2"}, numbered: true},
	} {
		var pages [][]*document.Block
		for n := 1; n <= 4; n++ {
			number := textBlock(document.Footer, 740, 10, 1, fmt.Sprint(n))
			number.Omitted = document.OmitPageNumber
			pages = append(pages, []*document.Block{number, textBlock(document.Paragraph, 130, 10, 30, "The tide came in.")})
		}
		if pages[1][0].Box.Y0, pages[1][0].Box.Y1 = 560, 572; !c.numbered {
			pages[1] = pages[1][1:]
		}
		first := len(pages[1])
		for i, text := range c.numbers {
			b := textBlock(document.Paragraph, 200+80*float64(i), 10, 1, text)
			b.Box.X0, b.Box.X1 = 40, 46
			pages[1] = append(pages[1], b)
		}
		doc := documentOf(pages...)
		doc.Pages[1].Width, doc.Pages[1].Height = 792, 612
		assembleTwice(t, doc)
		for _, b := range pages[1][first:] {
			if b.Omitted != "" {
				t.Errorf("%s: %s is left out", name, b.Text.String())
			}
		}
	}
}
