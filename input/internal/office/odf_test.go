package office_test

import (
	"slices"
	"testing"
)

func openDocument(kind, body string, more ...parts) []byte {
	return zipped(append([]parts{{
		"mimetype": "application/vnd.oasis.opendocument." + kind,
		"content.xml": `<office:document-content><office:font-face-decls><style:font-face style:name="Symbol1" svg:font-family="Symbol"/></office:font-face-decls><office:automatic-styles>
<style:style style:name="T3" style:family="text"><style:text-properties style:font-name="Symbol1"/></style:style>
<style:style style:name="T1" style:family="text" style:parent-style-name="Strong"/>
<style:style style:name="T2" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="ta2" style:family="table"><style:table-properties table:display="false"/></style:style>
<text:list-style style:name="L1"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="3"/>
<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>
</office:automatic-styles><office:body><office:` + kind + ">" + body + "</office:" + kind + "></office:body></office:document-content>",
		"styles.xml": `<office:document-styles><office:styles><style:style style:name="Strong" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
<text:outline-style><text:outline-level-style text:level="1" style:num-format="I"/></text:outline-style></office:styles></office:document-styles>`,
		"Object 1/content.xml": `<math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation encoding="StarMath 5.0">x^2</annotation></semantics></math>`,
		"Pictures/a.png":       picture(8, 8),
	}}, more...)...)
}

const sampleText = `<text:tracked-changes><text:deletion><text:p>gone</text:p></text:deletion></text:tracked-changes><text:h text:outline-level="1">Traffic</text:h>
<text:p>a
  <text:span text:style-name="T1">b</text:span><text:s text:c="2"/><text:a xlink:href="https://example.com">c</text:a><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>A note.</text:p></text:note-body></text:note><office:annotation><dc:creator>Reviewer</dc:creator><text:p>Sure?</text:p></office:annotation>
<draw:frame><draw:object xlink:href="./Object 1"/><draw:image xlink:href="Pictures/a.png"/></draw:frame></text:p>
<text:list text:style-name="L1"><text:list-item><text:p>d</text:p><text:list><text:list-item><text:p>e</text:p></text:list-item></text:list></text:list-item></text:list>
<text:list text:style-name="L1" text:continue-numbering="true"><text:list-item><text:p>f</text:p></text:list-item></text:list>
<text:list text:style-name="L1"><text:list-item><text:p>g</text:p></text:list-item></text:list>
<table:table><table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>h</text:p></table:table-cell><table:covered-table-cell/></table:table-row>
<table:table-row><table:table-cell table:number-columns-repeated="2"><text:p>i</text:p></table:table-cell></table:table-row></table:table>
<text:p><draw:frame svg:width="10cm" svg:height="5cm"><draw:image xlink:href="Pictures/a.png"/><svg:desc>A crane</svg:desc></draw:frame><draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box></draw:frame></text:p>`

func TestOpenDocumentText(t *testing.T) {
	expect(t, read(t, "", openDocument("text", sampleText)),
		"heading1: I Traffic", "paragraph: a {b b}  {https://example.com c}{note 1} {math x^{2}}", "comment comment Reviewer: Sure?",
		"list1 3.: d", "list2 3.a: e", "list1 4.: f", "list1 3.: g", "table: h(1x2) / i;i", "figure picture: A crane", "paragraph: Boxed", "footnote 1: A note.")
}

const sampleSpreadsheet = `<table:table table:name="Costs"><table:table-row><table:table-cell><text:p>Fee</text:p></table:table-cell>
<table:table-cell office:value="0.5"><office:annotation><text:p>Low</text:p></office:annotation><text:p>50%</text:p></table:table-cell><table:table-cell table:number-columns-repeated="16382"/></table:table-row>
<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="2" office:value="7"/></table:table-row>
<table:table-row table:number-rows-repeated="1048573"><table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>
<table:table table:name="Secret" table:style-name="ta2"/>`

func TestOpenDocumentSpreadsheet(t *testing.T) {
	expect(t, read(t, "", openDocument("spreadsheet", sampleSpreadsheet)),
		"heading1: Costs", "table: Fee;50% / 7;7 / 7;7", "comment comment: B1: Low", "--", "heading1 hidden: Secret")
}

const samplePresentation = `<draw:page><draw:custom-shape svg:y="9cm"><text:p>Low</text:p></draw:custom-shape><draw:g><draw:rect svg:y="2cm" svg:width="1cm" svg:height="1cm"><text:p>High</text:p></draw:rect></draw:g>
<draw:frame presentation:class="title" svg:y="20cm"><draw:text-box><text:p>Title</text:p></draw:text-box></draw:frame>
<presentation:notes><draw:frame><draw:text-box><text:p>Say this</text:p></draw:text-box></draw:frame></presentation:notes></draw:page><draw:page/>`

func TestOpenDocumentPresentation(t *testing.T) {
	expect(t, read(t, "", openDocument("presentation", samplePresentation)),
		"heading1: Title", "paragraph: High", "paragraph: Low", "heading2: Speaker notes", "paragraph: Say this", "--")
}

func TestOpenDocumentCells(t *testing.T) {
	row := func(first string) string {
		return `<table:table table:name="Costs"><table:table-row><table:table-cell>` + first + `</table:table-cell><table:table-cell><text:p>a</text:p></table:table-cell></table:table-row></table:table>`
	}
	list := func(p string) string {
		return `<text:list text:style-name="L1"><text:list-item>` + p + `</text:list-item></text:list>`
	}
	expect(t, read(t, "", openDocument("spreadsheet", row(`<text:p>10<text:span text:style-name="T2">3</text:span></text:p>`))), "heading1: Costs", "table: 10{sup 3};a")
	expect(t, read(t, "", openDocument("text", row(list("<text:p/>"))+list("<text:p/>"))), "table: 3.;a")
}

func TestOpenDocumentValues(t *testing.T) {
	const dose = `<text:p>5 <text:span text:style-name="T3">m</text:span>g</text:p>`
	expect(t, read(t, "", openDocument("text", dose)), "paragraph: 5 μg")
	row := func(cells ...string) string {
		out := "<table:table-row>"
		for pair := range slices.Chunk(cells, 2) {
			out += `<table:table-cell office:value="` + pair[0] + `">` + pair[1] + "</table:table-cell>"
		}
		return out + "</table:table-row>"
	}
	expect(t, read(t, "", openDocument("spreadsheet", "<table:table>"+row("", dose, "-3", "<text:p>3.00</text:p>", "-3", "<text:p>(3)</text:p>", "-0.1", "<text:p>0</text:p>")+"</table:table>")),
		"table: 5 μg;-3.00;(3);0")
	for axis, want := range map[string]string{`<axis axis-type="date"><date-scale/></axis>`: "table: 2024-02-29;7", `<axis axis-type="auto"><date-scale/></axis>`: "table: 45351;7"} {
		chart := `<content><body><chart><chart>` + axis + `<table>` + row("45351", "<p>45351</p><list><list-item><p>a</p></list-item></list>", "7", "<p>7</p>") + `</table></chart></chart></body></content>`
		expect(t, read(t, "", openDocument("text", `<draw:frame><draw:object xlink:href="c"/></draw:frame>`, parts{"c/content.xml": chart})), want)
	}
}
