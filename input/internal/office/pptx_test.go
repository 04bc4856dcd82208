package office_test

import (
	"fmt"
	"testing"
)

func shape(placeholder string, x, y int, paragraphs string) string {
	return fmt.Sprintf(`<p:sp><p:nvSpPr><p:cNvPr/><p:nvPr>%s</p:nvPr></p:nvSpPr><p:spPr><a:xfrm><a:off x="%d" y="%d"/><a:ext cx="2540000" cy="1270000"/></a:xfrm></p:spPr><p:txBody>%s</p:txBody></p:sp>`,
		placeholder, x*12700, y*12700, paragraphs)
}

func line(properties, text string) string {
	return "<a:p>" + properties + "<a:r><a:t>" + text + "</a:t></a:r></a:p>"
}

func tree(shapes string) string { return "<p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld>" }

func slidesFile(shapes string) []byte {
	return zipped(parts{
		"_rels/.rels":      rels("1 officeDocument p.xml"),
		"p.xml":            `<p:presentation><p:sldIdLst><p:sldId id="256" r:id="b"/><p:sldId id="257" r:id="a"/></p:sldIdLst></p:presentation>`,
		"_rels/p.xml.rels": rels("a slide hidden.xml", "b slide s.xml", "c commentAuthors authors.xml"),
		"s.xml":            "<p:sld>" + tree(shapes) + "</p:sld>",
		"_rels/s.xml.rels": rels("1 slideLayout l.xml", "2 notesSlide n.xml", "3 comments c.xml", "chart chart chart.xml", "smart diagramData d.xml"),
		"hidden.xml":       `<p:sld show="0">` + tree(shape("", 0, 0, line("", "Spare"))) + "</p:sld>",
		"l.xml":            "<p:sldLayout>" + tree(shape(`<p:ph idx="2"/>`, 0, 0, `<a:lstStyle><a:lvl1pPr><a:buNone/></a:lvl1pPr></a:lstStyle>`)+shape(`<p:ph idx="1"/>`, 0, 0, "")) + "</p:sldLayout>",
		"_rels/l.xml.rels": rels("1 slideMaster m.xml"),
		"m.xml":            `<p:sldMaster><p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="x"/></a:lvl1pPr></p:bodyStyle></p:txStyles></p:sldMaster>`,
		"n.xml":            "<p:notes>" + tree(shape(`<p:ph type="body"/>`, 0, 0, line("", "Say this"))+shape(`<p:ph type="sldNum"/>`, 0, 0, line("", "1"))) + "</p:notes>",
		"c.xml":            `<p:cmLst><p:cm authorId="0"><p:text>Shorter</p:text></p:cm></p:cmLst>`,
		"authors.xml":      `<p:cmAuthorLst><p:cmAuthor id="0" name="Reviewer"/></p:cmAuthorLst>`,
		"chart.xml":        chartXML,
		"d.xml": `<dgm:dataModel><dgm:ptLst><dgm:pt modelId="0"/><dgm:pt modelId="2"><dgm:t>` + line("", "Crew") + `</dgm:t></dgm:pt><dgm:pt modelId="1"><dgm:t>` + line("", "Captain") +
			`</dgm:t></dgm:pt></dgm:ptLst><dgm:cxnLst><dgm:cxn srcId="0" destId="1"/><dgm:cxn srcId="1" destId="2"/><dgm:cxn srcId="2" destId="1"/></dgm:cxnLst></dgm:dataModel>`,
	})
}

func frame(y int, graphic string) string {
	return fmt.Sprintf(`<p:graphicFrame><p:xfrm><a:off x="0" y="%d"/><a:ext cx="9000000" cy="12700"/></p:xfrm><a:graphic><a:graphicData>%s</a:graphicData></a:graphic></p:graphicFrame>`, y*12700, graphic)
}

const lettered = `<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>`

// sampleShapes are stored in another order than they are read in.
var sampleShapes = shape(`<p:ph type="sldNum"/>`, 0, 900, line("", "1")) + frame(700, `<dgm:relIds r:dm="smart"/>`) + frame(600, `<c:chart r:id="chart"/>`) +
	shape("", 300, 205, line(lettered, "x")+line(lettered, "y")) + shape("", 300, 100, line("", "Right")) +
	shape(`<p:ph idx="1"/>`, 0, 205, line("", "Point")) + shape(`<p:ph idx="2"/>`, 0, 100, line("", "Left")) + shape(`<p:ph type="title"/>`, 0, 400, line("", "Two")+line("", "lines")) +
	frame(500, `<a:tbl><a:tr><a:tc gridSpan="2"><a:txBody>`+line("", "a")+`</a:txBody></a:tc><a:tc hMerge="1"/></a:tr><a:tr><a:tc/><a:tc><a:txBody>`+line("", "b")+`</a:txBody></a:tc></a:tr></a:tbl>`)

func TestSlides(t *testing.T) {
	expect(t, read(t, "", slidesFile(sampleShapes)),
		"heading1: Two lines", "paragraph: Left", "list1 •: Point", "paragraph: Right", "list1 b): x", "list1 c): y", "table: a(1x2) / ;b",
		"caption: Calls", "table: ;Ferry;Series 2 / Q1;;25% / Q2;4.4;", "list1 •: Captain", "list2 •: Crew", "footer running_head: 1",
		"heading2: Speaker notes", "paragraph: Say this", "comment comment Reviewer: Shorter", "--", "paragraph hidden: Spare")
}

func TestSlideThatIsABackgroundPicture(t *testing.T) {
	for shapes, want := range map[string]string{"": "figure picture:", shape("", 0, 0, line("", "Text")): "paragraph: Text"} {
		expect(t, read(t, "", zipped(parts{
			"_rels/.rels": rels("1 officeDocument p.xml"), "_rels/p.xml.rels": rels("a slide s.xml"), "_rels/s.xml.rels": rels("b image b.png"), "b.png": picture(640, 360),
			"p.xml": `<presentation><sldIdLst><sldId r:id="a"/></sldIdLst></presentation>`,
			"s.xml": `<sld><cSld><bg><bgPr><blipFill><blip r:embed="b"/></blipFill></bgPr></bg><spTree>` + shapes + `</spTree></cSld></sld>`,
		})), want)
	}
}
