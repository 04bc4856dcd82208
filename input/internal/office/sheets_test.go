package office_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"vlmocr/internal/sys/filetype"
	"vlmocr/internal/sys/problem"
)

func workbookFile(sheet string) []byte { return workbookWith(sheet, nil) }

func workbookWith(sheet string, more parts) []byte {
	return zipped(parts{
		"_rels/.rels":      rels("1 officeDocument w.xml"),
		"w.xml":            `<x:workbook><x:sheets><x:sheet name="Costs" r:id="a"/></x:sheets></x:workbook>`,
		"_rels/w.xml.rels": rels("a worksheet s.xml", "b sharedStrings t.xml", "c styles f.xml"),
		"s.xml":            "<x:worksheet>" + sheet + "</x:worksheet>",
		"t.xml":            `<sst><si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><rPh><t>reading</t></rPh></si><si><t>a_x000D_b_x005F_x0041_</t></si></sst>`,
		"f.xml":            `<styleSheet><fonts><font/><font><strike/></font></fonts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="4"/><xf fontId="1"/></cellXfs></styleSheet>`,
	}, more)
}

// grid writes rows such as "a,,b" as a sheet's XML.
func grid(rows ...string) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString("<row>")
		for value := range strings.SplitSeq(row, ",") {
			fmt.Fprintf(&out, `<c t="inlineStr"><is><t>%s</t></is></c>`, value)
		}
		out.WriteString("</row>")
	}
	return "<sheetData>" + out.String() + "</sheetData>"
}

const sampleSheet = `<sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="b"><v>1</v></c></row><row><c r="B3" s="1"><v>45351</v></c>` +
	`<c r="C3" s="2"><f>A1</f><v>1234.5</v></c><c r="D3" t="e"><v>#DIV/0!</v></c><c r="E3" t="str"><f>""</f><v></v></c></row>` +
	`<row r="1000000"><c r="XFD1000000"><v>7</v></c></row></sheetData>`

func TestCellValues(t *testing.T) {
	doc := read(t, "", workbookFile(sampleSheet))
	expect(t, doc, "heading1: Costs", "table: m{sup 2};a⏎b_x0041_;TRUE / 2024-02-29;1,234.50;#DIV/0!", "paragraph: 7")
	expectCause(t, doc.Pages[0], "")
}

func TestFormulaWithoutResult(t *testing.T) {
	doc := read(t, "", workbookFile(`<sheetData><row><c><f>SUM(B1:B2)</f><v/></c></row></sheetData>`))
	expect(t, doc, "heading1: Costs", "paragraph: =SUM(B1:B2)")
	expectCause(t, doc.Pages[0], "without their results")
}

func TestZeroAsAPlaceholder(t *testing.T) {
	const zero, five = `<c><f>B9</f><v>0</v></c>`, `<c><f>B8</f><v>5</v></c>`
	pending := parts{"w.xml": `<workbook><sheets><sheet name="Costs" r:id="a"/></sheets><calcPr fullCalcOnLoad="1"/></workbook>`}
	for _, c := range []struct {
		cells       string
		more        parts
		want, cause string
	}{{zero, pending, "paragraph: =B9", "without their results"}, {zero + five, pending, "table: 0;5", ""}, {zero, nil, "paragraph: 0", ""}} {
		doc := read(t, "", workbookWith("<sheetData><row>"+c.cells+"</row></sheetData>", c.more))
		expect(t, doc, "heading1: Costs", c.want)
		expectCause(t, doc.Pages[0], c.cause)
	}
}

func TestCellStylesAndControls(t *testing.T) {
	doc := read(t, "", workbookWith(`<sheetData><row><c s="3"><v>7</v></c><c t="str"><f>HYPERLINK("https://example.com","a")</f><v>a</v></c>`+
		`<c t="str"><f>HYPERLINK("https://example.com/"&amp;A1,"b")</f><v>b</v></c></row></sheetData>`+
		`<controls><control shapeId="9" r:id="box"><controlPr><anchor><from><col>1</col><row>2</row></from></anchor></controlPr></control></controls>`, parts{
		"_rels/s.xml.rels": rels("box ctrlProp box.xml", "d drawing d.xml"), "box.xml": `<formControlPr objectType="CheckBox" checked="Checked"/>`,
		"d.xml": `<wsDr><sp><cNvPr id="9"><compatExt/></cNvPr><txBody>` + line("", "Paid") + `</txBody></sp></wsDr>`,
	}))
	expect(t, doc, "heading1: Costs", "table: {del 7};{https://example.com a};b", "paragraph: B3: ☒ Paid")
	expectCause(t, doc.Pages[0], "")
}

func TestDeclaredEncodingOfAPart(t *testing.T) {
	for name, text := range map[string]string{"ISO-8859-1": "Caf\xe9", "UTF-8": "Café", "utf-16": "Café"} {
		sheet := `<?xml version="1.0" encoding="` + name + `"?><worksheet>` + grid(text) + "</worksheet>"
		expect(t, read(t, "", workbookWith("", parts{"s.xml": sheet})), "heading1: Costs", "paragraph: Café")
	}
}

func TestMissingParts(t *testing.T) {
	for cause, file := range map[string][]byte{
		"gone.xml": workbookWith("", parts{"_rels/w.xml.rels": rels("a worksheet s.xml", "c styles gone.xml")}),
		"gone.png": wordFile(para("a"), parts{"word/_rels/document.xml.rels": rels("i image gone.png")}),
		"":         wordFile(para("a"), parts{"word/_rels/document.xml.rels": rels("i image NULL", "t theme gone.xml")}),
	} {
		expectCause(t, read(t, "", file).Pages[0], cause)
	}
}

func TestThreadedComments(t *testing.T) {
	expect(t, read(t, "", workbookWith("", parts{
		"_rels/w.xml.rels": rels("a worksheet s.xml", "p person p.xml"), "_rels/s.xml.rels": rels("c comments c.xml", "t threadedComment r.xml"),
		"p.xml": `<personList><person id="x" displayName="Reviewer"/></personList>`,
		"r.xml": `<ThreadedComments><threadedComment ref="A1" personId="x"><text>Low</text></threadedComment></ThreadedComments>`,
		"c.xml": `<comments><authors><author>tc={1}</author><author>Clerk</author></authors><commentList><comment ref="A1" authorId="0"><text><t>[Threaded comment] Low</t></text></comment>` +
			`<comment ref="B1" authorId="1"><text><t>Paid</t></text></comment></commentList></comments>`,
	})), "heading1: Costs", "comment comment Clerk: B1: Paid", "comment comment Reviewer: A1: Low")
}

func TestSheetReportsWhatItCannotRead(t *testing.T) {
	for cause, sheet := range map[string]string{
		"in a cell": `<sheetData><row><c t="e" vm="1"><v>#VALUE!</v></c></row></sheetData>`,
		"Acrobat":   `<oleObjects><oleObject progId="Acrobat.Document" r:id="x"/></oleObjects>`,
	} {
		expectCause(t, read(t, "", workbookFile(sheet)).Pages[0], cause)
	}
}

func TestTablesOnASheet(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"title":                    {"Fleet|Ship,Calls|Ferry,3", "paragraph: Fleet|table: Ship;Calls / Ferry;3"},
		"title and subtitle apart": {"Fleet|in tonnes||Ship,Calls|Ferry,3", "paragraph: Fleet|paragraph: in tonnes|table: Ship;Calls / Ferry;3"},
		"header with no corner":    {",Calls|Ferry,3", "table: ;Calls / Ferry;3"},
		"one column":               {"Calls|1|2", "table: Calls / 1 / 2"},
		"stacked":                  {"Ship,Calls|Ferry,3||Quay,2024|North,5", "table: Ship;Calls / Ferry;3|table: Quay;2024 / North;5"},
		"side by side":             {"Ship,Calls,,Quay,Metres|Ferry,3,,North,5", "table: Ship;Calls / Ferry;3|table: Quay;Metres / North;5"},
		"spacer rows":              {"Item,Sum|Fees,3||Costs|Staff,2||Total,1||Source: us", "table: Item;Sum / Fees;3 / Costs; / Staff;2 / Total;1|paragraph: Source: us"},
		"amounts with units":       {"Part,Mass|Bolt,3 kg||Nut,0.5 kg|Pin,CHF 2||Rod,CHF 4|Bar,1 kg", "table: Part;Mass / Bolt;3 kg / Nut;0.5 kg / Pin;CHF 2 / Rod;CHF 4 / Bar;1 kg"},
		"numbered headers":         {"Ship,Berth|Ferry,Quay 1||Crew,Quay 2|Al,Yes", "table: Ship;Berth / Ferry;Quay 1|table: Crew;Quay 2 / Al;Yes"},
		"text that goes on":        {"Ship,Flag|Ferry,Blue||Tug,Blue|Barge,Red", "table: Ship;Flag / Ferry;Blue / Tug;Blue / Barge;Red"},
		"the header again":         {"Ship,Flag|Ferry,Flag||Crew,Flag|Al,Red", "table: Ship;Flag / Ferry;Flag|table: Crew;Flag / Al;Red"},
		"gap under the header":     {"Ship,Flag||Ferry,Blue|Tug,Red", "table: Ship;Flag / Ferry;Blue / Tug;Red"},
		"spacer columns":           {"Item,,Q1,Q2,,Q3,Q4|Fees,,1,2,,3,4", "table: Item;Q1;Q2;Q3;Q4 / Fees;1;2;3;4"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, read(t, "", workbookFile(grid(strings.Split(c.rows, "|")...))), strings.Split("heading1: Costs|"+c.want, "|")...)
		})
	}
}

// This workbook comes from another program's writer.
func TestWorkbookFeatures(t *testing.T) {
	f := excelize.NewFile()
	_, err := f.NewSheet("Secret")
	err = errors.Join(err, f.SetSheetRow("Sheet1", "A1", &[]any{"Ship", "Calls"}), f.SetSheetRow("Sheet1", "A2", &[]any{"Ferry", 1, 2}), f.MergeCell("Sheet1", "B1", "C1"),
		f.SetCellHyperLink("Sheet1", "A2", "https://example.com", "External"), f.AddComment("Sheet1", excelize.Comment{Cell: "B2", Author: "Reviewer", Text: "Low"}),
		f.SetCellValue("Secret", "A1", "Wages"), f.SetSheetVisible("Secret", false))
	plain, writeErr := f.WriteToBuffer()
	locked, lockErr := excelize.Encrypt(plain.Bytes(), &excelize.Options{Password: "tide"})
	if err = errors.Join(err, writeErr, lockErr); err != nil {
		t.Fatal(err)
	}
	want := []string{"heading1: Sheet1", "table: Ship;Calls(1x2) / {https://example.com Ferry};1;2", "comment comment Reviewer: B2: Low", "--", "heading1 hidden: Secret", "paragraph hidden: Wages"}
	expect(t, read(t, "", plain.Bytes()), want...)

	if _, err := tryRead(t, "a.xlsx", locked); !errors.Is(err, problem.Locked) {
		t.Errorf("without a password: %v", err)
	}
	if _, err := readAs(t, filetype.Compound, locked, "ebb"); !errors.Is(err, problem.WrongPassword) {
		t.Errorf("with the wrong password: %v", err)
	}
	doc, err := readAs(t, filetype.Compound, locked, "tide")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, doc, want...)
}

func TestDelimitedFiles(t *testing.T) {
	const clean = "table: Ship;Fee / Café;1,5"
	for text, want := range map[string]string{
		"Ship,Fee\nCafé,\"1,5\"\n":                     clean,
		"\ufeffShip;Fee\r\nCafé;1,5\r\n;\r\n\r\n":      clean,
		"Ship;Fee\rCaf\xe9;1,5":                        clean,
		"sep=|\nShip|Fee\nCafé|1,5":                    clean,
		"Ship\tFee\t\nCafé\t1,5\t":                     clean,
		"Ship, Fee\nCafé, \"1,5\"":                     clean,
		"Fees, as of May\n\nShip;Fee\nCafé;1,5":        "paragraph: Fees, as of May\n" + clean,
		"\xff\xfea\x00,\x00b\x00\n\x001\x00,\x002\x00": "table: a;b / 1;2",
		"Size,Note\n5\" disk,\"two\nlines\"":           "table: Size;Note / 5\" disk;two⏎lines",
		"Name\na;b\nc\nd\n007":                         "table: Name / a;b / c / d / 007",
		"a,b\n1,2,3\n4":                                "table: a;b; / 1;2;3 / 4;;",
		"a\tb\n\"Al\" live\t1\n2\t\"Bo\" too\n3\t4":    `table: a;b / "Al" live;1 / 2;"Bo" too / 3;4`,
		"a,b\n\"say \"hi\" now, Al\",1\n2,3":           `table: a;b / say "hi" now, Al;1 / 2;3`,
		"1,\"a|b\"\n2,\"c|d\"":                         "table: 1;a|b / 2;c|d",
		"GIF8,BM\n1,2":                                 "table: GIF8;BM / 1;2",
		"Account,12\n\na,b,c,d\n1,2,3,4\n5,6,7,8":      "paragraph: Account, 12\ntable: a;b;c;d / 1;2;3;4 / 5;6;7;8",
	} {
		doc := read(t, "a.csv", []byte(text))
		expect(t, doc, want)
		expectCause(t, doc.Pages[0], "")
	}
}

func TestDelimitedFilesInDoubt(t *testing.T) {
	expectCause(t, read(t, "a.csv", []byte("a,b\n\"1,2\n3,4\n")).Pages[0], "a quote on line 2")
	expectCause(t, read(t, "a.csv", []byte("a,b\n5\" disk,1\n\n\"Al\" x,\"1,2\"x\n3,4\n")).Pages[0], "a quote on line 4")
	expectCause(t, read(t, "a.csv", []byte(strings.Repeat("a,b\n", 300)+"Café,Caf\xe9")).Pages[0], "save it as UTF-8")
	expectCause(t, read(t, "a.csv", []byte("a,b\n\xcf\xf0\xe8\xe2\xe5\xf2,2\n")).Pages[0], "save it as UTF-8")
}

func TestFormatsTellMoreRowsFromANewTable(t *testing.T) {
	sheet := grid("Ship,Flag", "Ferry,Blue", "", "Tug,Red", "Barge,Green")
	asHeader := func(sheet string, texts ...string) string {
		for _, text := range texts {
			sheet = strings.Replace(sheet, `<c t="inlineStr"><is><t>`+text, `<c s="2" t="inlineStr"><is><t>`+text, 1)
		}
		return sheet
	}
	expect(t, read(t, "", workbookFile(asHeader(sheet, "Ship", "Flag"))), "heading1: Costs", "table: Ship;Flag / Ferry;Blue / Tug;Red / Barge;Green")
	expect(t, read(t, "", workbookFile(asHeader(sheet, "Ship", "Flag", "Tug", "Red"))), "heading1: Costs", "table: Ship;Flag / Ferry;Blue", "table: Tug;Red / Barge;Green")
}

func TestTextFormats(t *testing.T) {
	for code, want := range map[string]string{
		`"No. "@`: "No. A7", `0;-0;0;[Blue]@\ "kg"`: "A7 kg", `@`: "A7", `0 "@ sea"`: "A7", `_(* 0_);_(* (0);_(* "-"_);_(@_)`: "A7",
	} {
		styles := `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + code + `'/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>`
		expect(t, read(t, "", workbookWith(grid("A7"), parts{"f.xml": styles})), "heading1: Costs", "paragraph: "+want)
	}
}

func TestMissingDrawingMattersOnlyIfUsed(t *testing.T) {
	related := parts{"_rels/s.xml.rels": rels("d drawing d.xml")}
	expectCause(t, read(t, "", workbookWith(grid("Fleet"), related)).Pages[0], "")
	expectCause(t, read(t, "", workbookWith(grid("Fleet")+`<drawing r:id="d"/>`, related)).Pages[0], "is missing")
}
