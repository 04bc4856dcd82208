package output_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"vlmocr/document"
	"vlmocr/output"
)

func gridOf(headerRows int, rows ...[]string) *document.Block {
	table := &document.Table{Columns: len(rows[0]), HeaderRows: headerRows}
	for _, texts := range rows {
		var row []*document.Cell
		for _, text := range texts {
			row = append(row, &document.Cell{Text: document.Plain(text), RowSpan: 1, ColSpan: 1})
		}
		table.Rows = append(table.Rows, row)
	}
	return &document.Block{Type: document.TableBlock, Table: table}
}

func onPages(blocks ...*document.Block) *document.Document {
	doc := &document.Document{Name: "ships.pdf"}
	for i, b := range blocks {
		doc.Pages = append(doc.Pages, document.NewPage(i+1))
		doc.Pages[i].Blocks = []*document.Block{b}
	}
	return doc
}

func workbookOf(t *testing.T, doc *document.Document) *excelize.File {
	t.Helper()
	data, err := output.Encode(doc, output.XLSX, output.Options{})
	if err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { book.Close() })
	return book
}

func TestTablesOverPagesAreOneSheet(t *testing.T) {
	head, tail := gridOf(1, []string{"Ship", "Tons"}, []string{"Tern", "12"}), gridOf(1, []string{"Ship", "Tons"}, []string{"Skua", "30"})
	head.Caption, head.Unfinished, tail.Continues = "Table 4: Ships", true, true
	merged := gridOf(0, []string{"Both", "", "x"}, []string{"", "", "y"})
	rows := merged.Table.Rows
	rows[0][0].RowSpan, rows[0][0].ColSpan, rows[0], rows[1] = 2, 2, slices.Delete(rows[0], 1, 2), rows[1][2:]
	hidden := gridOf(0, []string{"Hidden"})
	hidden.Omitted = document.OmitHidden
	doc := onPages(head, tail, merged, hidden)
	doc.Pages[2].Degrade("it is torn")

	book := workbookOf(t, doc)
	first, _ := book.GetRows("Table 1")
	second, _ := book.GetRows("Table 2")
	cells, _ := book.GetMergeCells("Table 2")
	got := fmt.Sprintf("%q\n%q\n%q\n%s", book.GetSheetList(), first, second, cells[0].GetStartAxis()+":"+cells[0].GetEndAxis())
	if want := `["Table 1" "Table 2"]
[["Table 4: Ships"] ["ships.pdf, pages 1-2"] [] ["Ship" "Tons"] ["Tern" "12"] ["Skua" "30"]]
[["Table 2"] ["ships.pdf, page 3 (page 3 degraded: it is torn)"] [] ["Both" "" "x"] ["" "" "y"]]
A4:B5`; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if data, _ := output.Encode(doc, output.CSV, output.Options{PageMarkers: true}); string(data) != "Ship,Tons\nTern,12\nSkua,30\n\nBoth,,x\n,,y\n" {
		t.Errorf("the CSV is\n%s", data)
	}
}

func TestWorkbookShowsEachCellAsPrinted(t *testing.T) {
	// stored is empty for text. beside is another cell, which may tell the convention.
	for _, test := range []struct{ text, beside, stored string }{
		{text: "007"}, {text: "=1+1"}, {text: "+44 20 7946"}, {text: "@SUM(A1)"}, {text: "1/2"}, {text: "2024-03-01"}, {text: "1E5"}, {text: "TRUE"},
		{text: "4111111111111111"}, {text: "-0"}, {text: "(3)"}, {text: "1,5"}, {text: "12,34,567"}, {text: "(1.5"}, {text: "_x0041_"},
		{text: "1.234"}, {text: "1,234"}, {text: "1.234", beside: "2,5"}, {text: "1,234", beside: "1.000.000"},
		{"1.234", "2.5", "1.234"}, {"1,234", "1,000,000", "1234"},
		{"12", "", "12"}, {"0.250", "", "0.25"}, {"-12.50", "", "-12.5"}, {"12.5%", "", "0.125"}, {"-3%", "", "-0.03"},
		{"$1,234.50", "", "1234.5"}, {"(1,234,567)", "", "-1234567"}, {"$ (12.5)", "", "-12.5"}, {"123456789012345", "", "123456789012345"},
	} {
		book := workbookOf(t, onPages(gridOf(0, []string{test.text, test.beside})))
		shown, _ := book.GetCellValue("Table 1", "A4")
		stored, _ := book.GetCellValue("Table 1", "A4", excelize.Options{RawCellValue: true})
		formula, _ := book.GetCellFormula("Table 1", "A4")
		if kind, _ := book.GetCellType("Table 1", "A4"); kind == excelize.CellTypeInlineString {
			stored = ""
		}
		if shown != test.text || stored != test.stored || formula != "" {
			t.Errorf("%+v is shown as %q, with the number %q and the formula %q", test, shown, stored, formula)
		}
	}
}

func TestWorkbookKeepsAllOfALongCell(t *testing.T) {
	long := strings.Repeat("𠮷x", 12_000)
	rows, _ := workbookOf(t, onPages(gridOf(0, []string{long, "end"}))).GetRows("Table 1")
	if row := rows[3]; len(row) != 4 || row[0]+row[3] != long || row[1] != "end" {
		t.Errorf("the row has %d cells, and %d bytes", len(row), len(strings.Join(row, "")))
	}
}

func TestCSVHasNoFormulasAndKeepsValues(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", " =A1": "' =A1", "\t=A1": "'\t=A1", "- item": "'- item", "-1 2": "'-1 2",
		"007": "", "-12.5": "", "+3%": "", "-1,234.50": "", "-1 234,5 €": "", "-$5": "", "-1e-5": "", "-": "", "--": "", "a = b": "", "say \"a,b\"\nagain": "", "": "",
	} {
		data, _ := output.Encode(onPages(gridOf(0, []string{text})), output.CSV, output.Options{})
		if want == "" {
			want = text
		}
		if records, err := csv.NewReader(bytes.NewReader(data)).ReadAll(); err != nil || len(records) != 1 || records[0][0] != want {
			t.Errorf("%q became %q: %v", text, records, err)
		}
	}
}

func TestRaisedMarksDoNotChangeAValue(t *testing.T) {
	b := gridOf(0, []string{"12", "CO", "1", ""})
	for i, span := range []document.Span{
		{Text: "3", Style: document.Style{Note: true}}, {Text: "2", Style: document.Style{Sub: true}},
		{Text: "st", Style: document.Style{Sup: true}}, {Text: "x^2", Style: document.Style{Math: true}},
	} {
		b.Table.Rows[0][i].Text = b.Table.Rows[0][i].Text.Append(span)
	}
	if data, _ := output.Encode(onPages(b), output.CSV, output.Options{}); string(data) != "12³,CO₂,1st,x²\n" {
		t.Errorf("the CSV is %s", data)
	}
}

func TestWorkbookIsTheSameEachTime(t *testing.T) {
	doc := onPages(gridOf(0, []string{"a"}), gridOf(0, []string{"b", "c"}), gridOf(0, []string{"d", "e", "f"}), gridOf(0, []string{"g", "h", "i", "j"}))
	first, _ := output.Encode(doc, output.XLSX, output.Options{})
	for range 5 {
		if again, err := output.Encode(doc, output.XLSX, output.Options{}); err != nil || string(again) != string(first) {
			t.Fatalf("the bytes differ (%v)", err)
		}
	}
}
