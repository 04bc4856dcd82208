package office_test

import (
	"fmt"
	"strings"
	"testing"
)

const wordStyles = `<w:styles>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Chapter"><w:name w:val="Chapter"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="TOC"><w:name w:val="TOC Heading"/><w:basedOn w:val="berschrift1"/><w:pPr><w:numPr><w:numId w:val="0"/></w:numPr><w:outlineLvl w:val="9"/></w:pPr></w:style>
<w:style w:styleId="Loop"><w:name w:val="Loop"/><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Caption"><w:name w:val="caption"/></w:style>
<w:style w:styleId="Code"><w:name w:val="Source Code"/></w:style>
<w:style w:styleId="Strong"><w:name w:val="Strong"/><w:rPr><w:b/></w:rPr></w:style></w:styles>`

const wordNumbering = `<w:numbering><w:abstractNum w:abstractNumId="1">
<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/><w:lvlText w:val="o"/></w:lvl></w:abstractNum>
<w:abstractNum w:abstractNumId="2"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Part %1"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num><w:num w:numId="3"><w:abstractNumId w:val="2"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`

const chartXML = `<c:chartSpace><c:chart><c:title><c:tx><c:rich><a:p><a:r><a:t>Calls</a:t></a:r></a:p></c:rich></c:tx></c:title><c:plotArea><c:barChart>
<c:ser><c:tx><c:v>Ferry</c:v></c:tx><c:cat><c:strRef><c:pt idx="0"><c:v>Q1</c:v></c:pt><c:pt idx="1"><c:v>Q2</c:v></c:pt></c:strRef></c:cat>
<c:val><c:numRef><c:pt idx="1"><c:v>4.4000000000000004</c:v></c:pt></c:numRef></c:val></c:ser>
<c:ser><c:val><c:numRef><c:formatCode>0%</c:formatCode><c:pt idx="0"><c:v>0.25</c:v></c:pt></c:numRef></c:val></c:ser></c:barChart></c:plotArea></c:chart></c:chartSpace>`

func wordFile(body string, more ...parts) []byte {
	return zipped(append([]parts{{
		"_rels/.rels":       rels("1 officeDocument word/document.xml", "2 core-properties core.xml"),
		"core.xml":          `<cp:coreProperties><dc:title>Yearbook</dc:title></cp:coreProperties>`,
		"word/document.xml": `<?xml version="1.0"?><w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`,
		"word/_rels/document.xml.rels": rels("s styles styles.xml", "n numbering numbering.xml", "f footnotes footnotes.xml", "e endnotes endnotes.xml", "c comments comments.xml",
			"web hyperlink https://example.com/a", "script hyperlink javascript:alert(1)", "png image media/a.png", "emf image media/a.emf", "chart chart /chart.xml", "book package a.xlsx"),
		"word/styles.xml": wordStyles, "word/numbering.xml": wordNumbering, "chart.xml": chartXML,
		"word/footnotes.xml": `<w:footnotes><w:footnote w:id="7">` + para("A note.") + `<w:p><w:r><w:footnoteReference w:id="7"/></w:r></w:p></w:footnote></w:footnotes>`,
		"word/endnotes.xml":  `<w:endnotes><w:endnote w:id="7">` + para("At the end.") + `</w:endnote></w:endnotes>`,
		"word/comments.xml":  `<w:comments><w:comment w:id="0" w:author="Reviewer">` + para("Sure?") + `</w:comment></w:comments>`,
		"word/media/a.png":   picture(8, 8), "word/media/a.emf": "", "word/a.xlsx": "",
	}}, more...)...)
}

func run(text string) string  { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func para(text string) string { return "<w:p>" + run(text) + "</w:p>" }

func paraWith(properties, text string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + run(text) + "</w:p>"
}

func styledPara(style, text string) string { return paraWith(`<w:pStyle w:val="`+style+`"/>`, text) }

func item(list, level int, text string) string {
	return paraWith(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, list), text)
}

func cell(properties, body string) string {
	return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + body + "</w:tc>"
}

func field(instruction, result string) string {
	return `<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>` + instruction + `</w:instrText><w:fldChar w:fldCharType="separate"/></w:r>` +
		run(result) + `<w:r><w:fldChar w:fldCharType="end"/></w:r>`
}

func drawing(width int, graphic string) string {
	return fmt.Sprintf(`<w:r><w:drawing><wp:inline><wp:extent cx="%d" cy="%[1]d"/><wp:docPr descr="A crane"/><a:graphicData>%s</a:graphicData></wp:inline></w:drawing></w:r>`, width*12700, graphic)
}

var wordCases = map[string]struct {
	body string
	want []string
}{
	"headings": {
		styledPara("berschrift1", "One") + styledPara("Chapter", "Two") + styledPara("TOC", "Contents") + paraWith(`<w:outlineLvl w:val="2"/>`, "Deep") + styledPara("Loop", "Body"),
		[]string{"heading1: Part I One", "heading1: Part II Two", "paragraph: Contents", "heading3: Deep", "paragraph: Body"},
	},
	"lists": {
		item(1, 0, "a") + item(1, 1, "b") + item(1, 2, "c") + item(1, 1, "d") + para("Aside") + item(1, 0, "e") + item(1, 1, "f") + item(2, 0, "g") + item(2, 0, "h") + item(0, 0, "i"),
		[]string{"list1 4.: a", "list2 4(a): b", "list3 •: c", "list2 4(b): d", "paragraph: Aside", "list1 5.: e", "list2 5(a): f", "list1 1.: g", "list1 2.: h", "paragraph: i"},
	},
	"tracked changes": {
		`<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>` + run("Pay ") + `<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins>` + run("20") + `</w:ins></w:p>` +
			`<w:p><w:moveFrom>` + run("gone") + `</w:moveFrom><w:moveTo>` + run(" today") + `</w:moveTo></w:p>`,
		[]string{"paragraph: Pay 20 today"},
	},
	"runs": {
		`<w:p><w:r><w:rPr><w:rStyle w:val="Strong"/></w:rPr><w:t>a</w:t></w:r><w:r><w:rPr><w:rStyle w:val="Strong"/><w:b w:val="0"/></w:rPr><w:t>&lt;b&gt;</w:t><w:br/>` +
			`<w:sym w:font="Symbol" w:char="F06D"/><w:noBreakHyphen/><w:sym w:font="Wingdings" w:char="F0FE"/></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r></w:p>`,
		[]string{"paragraph: {b a}<b>⏎μ-☑", "paragraph hidden: secret"},
	},
	"links and fields": {
		`<w:p><w:hyperlink r:id="web">` + run("a") + `</w:hyperlink><w:hyperlink r:id="script">` + run(" b ") + `</w:hyperlink>` + field(`HYPERLINK "https://example.com/c"`, "c") + field("PAGEREF x", " 7 ") +
			`<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r></w:p>` + para("After an open field"),
		[]string{"paragraph: {https://example.com/a a} b {https://example.com/c c} 7 ☒", "paragraph: After an open field"},
	},
	"notes": {
		`<w:p><w:r><w:t>a</w:t><w:footnoteReference w:id="7"/><w:endnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r></w:p>` + para("b"),
		[]string{"paragraph: a{note 1}{note i}", "comment comment Reviewer: Sure?", "paragraph: b", "footnote 1: A note.", "footnote i: At the end."},
	},
	"tables": {
		styledPara("Caption", "Table 1: Calls") + `<w:tbl><w:tr>` + cell(`<w:vMerge w:val="restart"/>`, para("a")) + cell(`<w:gridSpan w:val="2"/>`, para("b")) + `</w:tr>` +
			`<w:tr><w:trPr><w:del/></w:trPr>` + cell("", para("gone")) + `</w:tr><w:sdt><w:sdtContent><w:tr>` + cell(`<w:vMerge/>`, "<w:p/>") + cell("", para("c")) +
			cell("", `<w:tbl><w:tr>`+cell("", para("d"))+cell("", para("e"))+`</w:tr></w:tbl>`) + `</w:tr></w:sdtContent></w:sdt>` +
			`<w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>` + cell("", para("f")) + `</w:tr></w:tbl><w:tbl><w:tr>` + cell("", styledPara("Heading2", "Framed")) + `</w:tr></w:tbl>`,
		[]string{"caption: Table 1: Calls", "table: a(2x1);b(1x2) / c;d | e / ;;f", "heading2: Framed"},
	},
	"drawings": {
		"<w:p>" + run("Text") + drawing(300, `<a:blip r:embed="png"/>`) + drawing(20, `<a:blip r:embed="png"/>`) + drawing(20, `<a:blip r:embed="emf"/>`) + drawing(300, `<c:chart r:id="chart"/>`) +
			`<w:r><mc:AlternateContent><mc:Choice><w:drawing><w:txbxContent>` + para("Boxed") + `</w:txbxContent></w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>` + para("Boxed") +
			`</w:txbxContent></w:pict></mc:Fallback></mc:AlternateContent><w:object><o:OLEObject r:id="book"/></w:object></w:r></w:p>`,
		[]string{"paragraph: Text", "figure picture: A crane", "figure: A crane", "figure: A crane", "caption: Calls", "table: ;Ferry;Series 2 / Q1;;25% / Q2;4.4;", "paragraph: Boxed", "unread:"},
	},
	"numbered rows": {
		`<w:tbl><w:tr>` + cell("", item(1, 0, "")) + cell("", para("a")) + `</w:tr><w:tr>` + cell("", item(1, 0, "")) + cell("", item(1, 2, "")) + `</w:tr></w:tbl>` + item(1, 0, ""),
		[]string{"table: 4.;a / 5.;"},
	},
	"numbered rows that are merged": {
		`<w:tbl><w:tr>` + cell(`<w:vMerge w:val="restart"/>`, item(1, 0, "")) + cell("", para("a")) + `</w:tr><w:tr>` +
			cell(`<w:vMerge/>`, `<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:p>`) + cell("", para("b")) + `</w:tr></w:tbl>` + item(1, 0, "c"),
		[]string{"table: 4.(2x1);a / b", "list1 5.: c"},
	},
	"pictures in cells": {
		`<w:tbl><w:tr>` + cell("", "<w:p>"+drawing(20, `<a:blip r:embed="png"/>`)+"</w:p>") + cell("", "<w:p>"+run("a")+drawing(20, `<a:blip r:embed="png"/>`)+"</w:p>") + `</w:tr></w:tbl>`,
		[]string{"table: A crane;a", "figure: A crane", "figure: A crane"},
	},
	"fields without a result": {
		"<w:p>" + run("5 ") + field(`SYMBOL 109 \f "Symbol"`, "") + run("g ") + field(`SYMBOL 109 \f "Symbol"`, "μ") + field(`XE "index"`, "") +
			`<w:fldSimple w:instr="MACROBUTTON None [Your name]"/>` + field(`HYPERLINK "https://example.com" \l "top"`, "a") + "</w:p>",
		[]string{"paragraph: 5 μg μ[Your name]{https://example.com#top a}"},
	},
	"raised text": {
		`<w:p>` + run("10") + `<w:r><w:rPr><w:position w:val="6"/></w:rPr><w:t>3</w:t></w:r><w:r><w:rPr><w:position w:val="2"/></w:rPr><w:t> m</w:t></w:r>` +
			`<w:r><w:rPr><w:position w:val="6"/></w:rPr><w:t> of rope</w:t></w:r></w:p>`,
		[]string{"paragraph: 10{sup 3} m of rope"},
	},
	"marks of notes": {
		`<w:p><w:r><w:t>a</w:t></w:r><w:r><w:footnoteReference w:customMarkFollows="1" w:id="7"/><w:t>*</w:t></w:r><w:r><w:endnoteReference w:id="7"/></w:r></w:p>` +
			`<w:sectPr><w:endnotePr><w:numFmt w:val="decimal"/><w:numStart w:val="12"/></w:endnotePr></w:sectPr>`,
		[]string{"paragraph: a{note *}{note 12}", "footnote *: A note.", "footnote 12: At the end."},
	},
	"equations and code": {
		`<w:p>` + run("Let ") + `<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath></w:p><w:p><m:oMathPara><m:oMath><m:r><m:t>y</m:t></m:r></m:oMath></m:oMathPara></w:p>` +
			styledPara("Code", "if a {") + styledPara("Code", "  b") + styledPara("Code", "}"),
		[]string{"paragraph: Let {math x}", "formula: {math y}", "code: if a {⏎  b⏎}"},
	},
}

func TestWord(t *testing.T) {
	for name, c := range wordCases {
		t.Run(name, func(t *testing.T) {
			doc := read(t, "", wordFile(c.body))
			expect(t, doc, c.want...)
			expectCause(t, doc.Pages[0], "")
			if blocks := doc.Pages[0].Blocks; doc.Metadata.Title != "Yearbook" || name == "tables" && blocks[1].Caption != "Table 1: Calls" {
				t.Errorf("the title or the caption is missing")
			}
		})
	}
}

func TestWordHeaderIsOmitted(t *testing.T) {
	header := parts{"word/_rels/document.xml.rels": rels("h header h.xml"), "word/h.xml": "<w:hdr>" + para("Draft") + "</w:hdr>"}
	expect(t, read(t, "", wordFile(para("Body"), header)), "header running_head: Draft", "paragraph: Body")
}

func TestWordReportsWhatItCannotRead(t *testing.T) {
	for cause, content := range map[string]string{
		"metafile":   drawing(300, `<a:blip r:embed="emf"/>`),
		"a chart":    drawing(300, `<c:chart r:id="missing"/>`),
		"EQ field":   field(`EQ \f(1,2)`, ""),
		"LISTNUM":    field("LISTNUM", ""),
		"ActiveX":    `<w:r><w:object><w:control r:id="emf"/></w:object></w:r>`,
		"Equation.3": `<w:r><w:object><o:OLEObject r:id="emf" ProgID="Equation.3"/></w:object></w:r>`,
	} {
		doc := read(t, "", wordFile("<w:p>"+run("Kept")+content+"</w:p>"))
		if expectCause(t, doc.Pages[0], cause); !strings.Contains(outline(doc), "Kept") {
			t.Errorf("%s: the text is lost", cause)
		}
	}
}

func TestWordNumberFormats(t *testing.T) {
	for format, want := range map[string]string{
		`"ordinal"`: "22nd", `"cardinalText"`: "Twenty-two", `"ordinalText"`: "Twenty-second", `"russianUpper"`: "Ц", `"ganada"`: "아아",
		`"custom" w:format="001, 002, 003, ..."`: "022", `"thaiCounting"`: "22",
	} {
		numbering := `<w:numbering><w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="22"/><w:numFmt w:val=` + format +
			`/><w:lvlText w:val="%1"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num></w:numbering>`
		expect(t, read(t, "", wordFile(item(1, 0, "a"), parts{"word/numbering.xml": numbering})), "list1 "+want+": a")
	}
}

func TestChartLevelsAndLabels(t *testing.T) {
	chart := func(series string) []byte {
		return wordFile("<w:p>"+drawing(300, `<c:chart r:id="chart"/>`)+"</w:p>",
			parts{"chart.xml": "<chartSpace><chart><plotArea><ser>" + series + "</ser></plotArea></chart></chartSpace>"})
	}
	doc := read(t, "", chart(`<tx><pt><v>Calls</v></pt><pt><v>North</v></pt></tx><dLbl><tx><rich>`+line("", "A record")+`</rich></tx></dLbl>`+
		`<cat><lvl><pt idx="0"><v>H1</v></pt><pt idx="1"><v>H2</v></pt></lvl><lvl><pt idx="0"><v>2024</v></pt></lvl></cat><val><pt idx="1"><v>3</v></pt></val>`))
	expect(t, doc, "table: ;;Calls North / 2024;H1; / ;H2;3", "paragraph: A record")
	expectCause(t, doc.Pages[0], "")
	expectCause(t, read(t, "", chart(`<val><numRef><f>Sheet1!A1:A3</f></numRef></val>`)).Pages[0], "not stored")
}
