package office_test

import (
	"encoding/base64"
	"strings"
	"testing"
)

const threeLinks = `<a href="/a">Home</a> <a href="/b">Shop</a> <a href="/c">Help</a>`

var htmlCases = map[string]string{
	"<h2>A <i>b</i></h2>c\n  d<br> e<script>x</script><style>y</style>":                  "heading2: A {i b}|paragraph: c d⏎e",
	`<ol start=3 type=a><li>a<ul><li><p>b<p>c</ul><li value=9>d</ol>`:                    "list1 c.: a|list2 •: b⏎c|list1 i.: d",
	"<pre><code class=language-go>a\n  b\n</code></pre>":                                 "code go: a⏎  b",
	`<base href="https://example.com/x/"><a href=y>a</a> <a href="javascript:f()">b</a>`: "paragraph: {https://example.com/x/y a} b",
	`<p>a<span hidden>b</span>c<p style="DISPLAY: none !important">d`:                    "paragraph: ac|paragraph hidden: b|paragraph hidden: d",
	`<div style="display:none">Shown by a script</div>`:                                  "paragraph: Shown by a script",
	`<nav>Menu</nav><div class=site-footer>` + threeLinks + `</div><p>Body`:              "paragraph navigation: Menu|paragraph navigation: Home Shop Help|paragraph: Body",
	`<footer>All prices include harbour dues and tax. ` + threeLinks + `</footer>`:       "paragraph: All prices include harbour dues and tax. Home Shop Help",
	`<div class=sources>` + threeLinks + `</div>`:                                        "paragraph: Home Shop Help",
	`<nav><main>Body</main>`:                     "paragraph: Body",
	`<!-- rows --> <tr><td>1<td>2<tr><td>3<td>4`: "table: 1;2 / 3;4",
	`<track>a<td>b`:                              "paragraph: ab",
	`<span style="display:block">1</span>2<span>3</span><div style="display:flex"><span>4</span><span>5<b></b>6</span></div>`: "paragraph: 1 23|paragraph: 4 56",
	"<div style='white-space:pre-wrap'>1\n<span style='white-space:normal'>2\n3</span></div>4\n5":                             "paragraph: 1⏎2 3|paragraph: 4 5",
	`<ol style="list-style: upper-roman"><li>a<li type=a>b<li><pre>c</pre></ol>`:                                              "list1 I.: a|list1 b.: b|paragraph: III.|code: c",
	`<select multiple><option selected>a<option>b<option selected>c</select><iframe srcdoc="<h2>d</h2>"></iframe>`:            "paragraph: a, c|heading2: d",
	`<svg><text><tspan x=0>1</tspan><tspan>0</tspan><tspan x=0>2</tspan></text></svg>`:                                        "paragraph: 10 2",
	"<?xml version='1.0' encoding='windows-1250'?><p>\xa3\xf3d\x9f</p><pre><![CDATA[a <b> c]]></pre>":                         "paragraph: Łódź|code: a <b> c",
	"<!--" + strings.Repeat(" ", 2000) + "--><meta charset=iso-8859-2><p>\xa3\xf3d\xbc":                                       "paragraph: Łódź",
	`<table><caption>Calls<tr><th rowspan=0>a<th colspan=2>b<tr><td>c<td>d</table>`:                                           "caption: Calls|table: a(2x1);b(1x2) / c;d",
	`<table><tr><td>Menu<td><h1>Title</h1><table><tr><td>a<td>b</table></table>`:                                              "paragraph: Menu|heading1: Title|table: a;b",
	`<table><tr><td>a<td>b<tr><td>c<td><table><tr><td>d<td>e</table></table>`:                                                 "table: a;b / c;d ¦ e",
	`<p><input type=checkbox checked>a <input type=password value=x><select><option>b<option selected>c</select>`:             "paragraph: ☒ a c",
	`<p>Let <span class=katex><math><mi>x</mi></math><span>x</span></span> be`:                                                "paragraph: Let {math x} be",
	`<img src="https://example.com/a.png" alt="A crane"><p>Yes <img alt=✓>`:                                                   "figure: A crane|paragraph: Yes ✓",
	`<p>a<a role=doc-noteref href=#n>1</a><ol><li id=n>Note<a role=doc-backlink href=#r>↩</a></ol>`:                           "paragraph: a{note 1}|footnote 1: Note",
	`<?xml version="1.0"?><html><head><title/></head><body><p>a<o:p/>b</p></body></html>`:                                     "paragraph: ab",
	"<meta charset=windows-1251><p>\xcf\xf0\xe8\xe2\xe5\xf2":                                                                  "paragraph: Привет",
	"<p>" + strings.Repeat(" ", 2000) + "Café":                                                                                "paragraph: Café",
}

func TestHTML(t *testing.T) {
	for page, want := range htmlCases {
		doc := read(t, "a.html", []byte(page))
		expect(t, doc, strings.NewReplacer("|", "\n", "¦", "|").Replace(want))
		expectCause(t, doc.Pages[0], "")
	}
}

func TestFontTagsThatAreNeverClosed(t *testing.T) {
	expect(t, read(t, "a.html", []byte(strings.Repeat("<font size=2>a<br>", 600))), "paragraph: a"+strings.Repeat("⏎a", 599))
}

func TestPageWithoutText(t *testing.T) {
	for page, cause := range map[string]string{`<div id=app></div><script src=a.js></script>`: "only scripts", `<frameset><frame src=a.html>`: "frames", `<p></p>`: ""} {
		expectCause(t, read(t, "a.html", []byte(page)).Pages[0], cause)
	}
}

func TestPictureInADataURL(t *testing.T) {
	large := picture(600, 200)
	doc := read(t, "", []byte(`<p><img src="data:image/png;base64,`+base64.StdEncoding.EncodeToString([]byte(large))+`">`))
	expect(t, doc, "figure picture:")
	if data, err := doc.Pages[0].Blocks[0].Embedded.Load(); string(data) != large {
		t.Errorf("the picture is another: %v", err)
	}
}

func bookFile(chapter string, more ...parts) []byte {
	return zipped(append([]parts{{
		"META-INF/container.xml": `<container><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>`,
		"b/book.opf": `<package><metadata><dc:title>Tides</dc:title></metadata><manifest><item id="2" href="a.xhtml"/><item id="1" href="t/one%20two.xhtml"/></manifest>` +
			`<spine><itemref idref="1"/><itemref idref="2"/></spine></package>`,
		"b/t/one two.xhtml": chapter, "b/a.xhtml": "<p>End</p>", "b/a.png": picture(8, 8),
	}}, more...)...)
}

func encryption(algorithm string) parts {
	return parts{"META-INF/encryption.xml": `<encryption><EncryptedData><EncryptionMethod Algorithm="` + algorithm + `"/></EncryptedData></encryption>`}
}

func TestBook(t *testing.T) {
	doc := read(t, "", bookFile(`<html><head><title/></head><body><h1>One<br/>Two</h1><img src="../a.png"/></body></html>`, encryption("http://www.idpf.org/2008/embedding")))
	if expect(t, doc, "heading1: One⏎Two", "figure:", "--", "paragraph: End"); doc.Metadata.Title != "Tides" {
		t.Errorf("the title is %q", doc.Metadata.Title)
	}
}
