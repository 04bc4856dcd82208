package replyparse_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/testutil/fakemodel"
	"vlmocr/internal/vlm/replyparse"
	"vlmocr/vlm"
)

const loc = "<loc_1><loc_2><loc_3><loc_4>"

var cases = []struct {
	name         string
	format       vlm.Format
	answer, want string
}{
	{"styles", "", "# Title\n\nOne **bold**, *two*\nH<sub>2</sub>O `a<b` ~~no~~ [site](https://example.org/a)",
		"heading1: Title\nparagraph: One b‹bold›, i‹two› H_‹2›O c‹a<b› s‹no› https://example.org/a‹site›"},
	{"printed markers", "", "3. three\n   - a) sub\n   - dot\n7. seven\n\n1) other",
		"list1 [3.]: three\nlist2 [a)]: sub\nlist2 [-]: dot\nlist1 [7.]: seven\nlist1 [1)]: other"},
	{"code", "", "```go\nif a < b && $x$ {\n\n  f(`<p>`)\n}\n```", "code [go]: if a < b && $x$ {\n\n  f(`<p>`)\n}"},
	{"an indent is no code", "", "Dear Sir,\n\n        Yours truly", "paragraph: Dear Sir,\nparagraph: Yours truly"},
	{"a reference is no link", "", "[1]: Smith", "paragraph: [1]: Smith"},
	{"would-be markup", "", "Read <stdin> as List<String>, 10~20 and 30~40, 2*3*4, a <b and c> d", "paragraph: Read <stdin> as List<String>, 10~20 and 30~40, 2*3*4, a <b and c> d"},
	{"notes", "", "Fact[^1].\n\n[^1]: Source.\n[^2]: More.", "paragraph: Factn‹1›.\nfootnote [1]: Source.\nfootnote [2]: More."},
	{"running heads", "", "<header>Annual **report**</header>\nBody\n<footer>12</footer>",
		"header [running_head]: Annual b‹report›\nparagraph: Body\nfooter [page_number]: 12"},
	{"a head left open", "", "<header>Report\n\nBody", "paragraph: Report\nparagraph: Body"},
	{"wrapped Chinese", "", "你好\n世界", "paragraph: 你好世界"},
	{"prices", "", `At $973.75/mt at a $3.50/mt discount, \$4 or $5-$6, so $x_1 * y_2 * z$.`, "paragraph: At $973.75/mt at a $3.50/mt discount, $4 or $5-$6, so m‹x_1 * y_2 * z›."},
	{"more that is not maths", "", `US$ 5 and US$ 6; $HOME/$USER; see \[1\]`, "paragraph: US$ 5 and US$ 6; $HOME/$USER; see [1]"},
	{"other delimiters", "", `\(a\) and $ b^2 $ and $n$th`, "paragraph: m‹a› and m‹b^2› and m‹n›th"},
	{"numbered formulas", "", "So\n$$\na\n=\nb \\tag{2a}\n$$\nand\n\\[ c=d \\] (3)\n\n\\begin{equation}e=f \\qquad (4)\\end{equation}",
		"paragraph: So\nformula [(2a)]: m‹a = b›\nparagraph: and\nformula [(3)]: m‹c=d›\nformula [(4)]: m‹e=f›"},
	{"pipe table", "", "| a | b |\n|---|---|\n| $|x|$ | 007 | extra |\n| $5 | $6 |\nAfter", "table: a|b| / m‹|x|›|007|extra / $5|$6|\nparagraph: After"},
	{"html table", "", "<table><caption>Cap</caption><tr><th colspan=2>H</th></tr>\n\n<tr><td rowspan=2>a<br>b</td><td>$x^2$</td></tr><tr><td>1 < 2</td></tr></table>\n# Next",
		"caption: Cap\ntable: H(1x2) / a\nb(2x1)|m‹x^2› / 1 < 2\nheading1: Next"},
	{"wild spans", "", `<table><tr><td rowspan=9999 colspan=-1>a</td><td colspan=99999>b</td></tr><tr></tr></table>`, "table: a(2x1)|b /"},
	{"active content", "", `Hi <script>alert(1)</script><b onclick="x()">you</b> [go](javascript:alert(1)) <svg onload=x()> ![alt](http://example.org/t.png) $a<img src=x onerror=y>\href{javascript:z}{b}$`,
		"paragraph: Hi b‹you› go\nfigure [alt]:\nparagraph: m‹a {b}›"},
	{"otsl", "", `<fcel>A<lcel><fcel>B<nl><ucel><xcel><fcel>\(x\)<nl><fcel>1<ecel><nl>`, "table: A(2x2)|B / m‹x› / 1||"},
	{"deepseek", vlm.FormatGrounded, "<|ref|>title<|/ref|><|det|>[[1, 2, 30, 40]]<|/det|>\n# T\n\n<|ref|>image<|/ref|><|det|>[[1, 50, 30, 90]]<|/det|>\n\n<|ref|>image_caption<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>\n<center>Fig 1</center><｜end▁of▁sentence｜>",
		"heading1: T\nfigure:\ncaption: Fig 1"},
	{"lighton", vlm.FormatGrounded, "![title](1,2,30,40)\nT\n![text+](1,50,30,90)\nBody\n![page_number](1,2,3,4)\n7", "heading1: T\nparagraph: Body\nfooter [page_number]: 7"},
	{"doctags", vlm.FormatDocTags, "<doctag><page_header><loc_1><loc_2><loc_3><loc_4>Head</page_header>\n<section_header_level_1><loc_1><loc_2><loc_3><loc_4>Intro</section_header_level_1>" +
		"<text><loc_1><loc_2><loc_3><loc_4>a *b* c</text><ordered_list><list_item><loc_1><loc_2><loc_3><loc_4>one</list_item><list_item><loc_1><loc_2><loc_3><loc_4>two</list_item></ordered_list>" +
		"<otsl><loc_1><loc_2><loc_3><loc_4><ched>H<ched>I<nl><fcel>1<fcel>2<nl><caption><loc_1><loc_2><loc_3><loc_4>Tab</caption></otsl>" +
		"<formula><loc_1><loc_2><loc_3><loc_4>x^2</formula><code><loc_1><loc_2><loc_3><loc_4><_Go_>a < b\n  c</code><picture><loc_1><loc_2><loc_3><loc_4><other></picture></doctag>",
		"header [running_head]: Head\nheading2: Intro\nparagraph: a *b* c\nlist1 [1.]: one\nlist1 [2.]: two\ncaption: Tab\ntable: H|I / 1|2\nformula: m‹x^2›\ncode [go]: a < b\n  c\nfigure:"},
	{"doctags after a chart's data", vlm.FormatDocTags, "<doctag><chart>" + loc + "<bar_chart><ched>Year<ched>Sales<nl><fcel>2020<fcel>5<nl></chart>\n<text>" + loc + "After</text>",
		"figure:\ntable: Year|Sales / 2020|5\nparagraph: After"},
	{"doctags with printed markers", vlm.FormatDocTags, "<ordered_list><list_item><loc_50><loc_2><loc_3><loc_4>9. a</list_item><list_item><loc_46><loc_2><loc_3><loc_4>10. b</list_item></ordered_list>" +
		"<unordered_list><list_item><loc_50><loc_2><loc_3><loc_4>3.5 m</list_item><list_item><loc_65><loc_2><loc_3><loc_4>· c</list_item><list_item><loc_260><loc_2><loc_3><loc_4>d</list_item></unordered_list>",
		"list1 [9.]: a\nlist1 [10.]: b\nlist1 [-]: 3.5 m\nlist2 [-]: c\nlist1 [-]: d"},
	{"doctags after an index", vlm.FormatDocTags, "<doctag><document_index>" + loc + "<fcel>Intro<fcel>1<nl></document_index>\n<text>" + loc + "After</text>",
		"table: Intro|1\nparagraph: After"},
	{"doctags that are not text", vlm.FormatDocTags, "<doctag><picture>" + loc + "<logo></picture><picture>" + loc + "<map></picture><key_value_region>" + loc +
		"<key_0>" + loc + "Name<link_1></key_0><value_1>" + loc + "Ann</value_1></key_value_region>", "figure:\nfigure:\nparagraph: Name\nparagraph: Ann"},
	{"text after otsl", "", "<fcel>a<fcel>b<nl>\n<fcel>1<fcel>2<nl>\nAfter", "table: a|b / 1|2\nparagraph: After"},
	{"deepseek without special tokens", vlm.FormatGrounded, "title[[1, 2, 30, 40]]\n# T\n\ntext[[100, 120, 900, 300]]\nSee a[[1, 2, 3, 4]]", "heading1: T\nparagraph: See a[[1, 2, 3, 4]]"},
	{"lighton's pictures", vlm.FormatGrounded, "![header_image](1,2,3,4)\nA logo\n![image](1,2,30,40)\nA \"red\" barn\n![chart](1,2,30,40)\n<table><tr><td>1</td></tr></table>\n![text](1,50,30,90)\nBody",
		"figure [A \"red\" barn]:\nfigure:\ntable: 1\nparagraph: Body"},
	{"tags as words", "", "Put the <script> tag first, close it with </script> and use <p> or <table>. A <b> bold </b> word",
		"paragraph: Put the <script> tag first, close it with </script> and use <p> or <table>. A b‹bold ›word"},
	{"scripts without a base", "", "Fact${ }^{1}$ and H$_{2}$O, $x$$^{2}$", "paragraph: Fact^‹1› and H_‹2›O, m‹x ^{2}›"},
	{"a table in LaTeX", "", "\\begin{table}[h]\n\\caption{R\\&D}\n\\begin{tabular}{|l|p{2cm}|c|}\n\\hline \\multirow{2}{*}{Kind} & \\multicolumn{2}{|c|}{\\textbf{Share}} \\\\\n" +
		"\\cline{2-3} & 5\\% & \\(x_{1}\\) \\\\\n\\hline A \\& B & & 7 \\\\ \\hline\n\\end{tabular}\n\\end{table}\nAfter",
		"caption: R&D\ntable: Kind(2x1)|Share(1x2) / 5%|m‹x_{1}› / A & B||7\nparagraph: After"},
	{"headings in LaTeX", "", "\\title{\nOn \\(a^{2}\\)\n}\nText\n\\subsection*{1.1 Aim}\nType \\section{x} there.",
		"heading1: On m‹a^{2}›\nparagraph: Text\nheading3: 1.1 Aim\nparagraph: Type \\section{x} there."},
	{"a listing of LaTeX", "", "```\n\\section{Aim}\n<img>x</img>\n```", "code: \\section{Aim}\n<img>x</img>"},
	{"tags for margins and pictures", "", "<img>A \"red\" barn</img>\nYours, <signature>Ann</signature>\n<page_number>7</page_number>",
		"figure [A \"red\" barn]:\nparagraph: Yours, Ann\nfooter [page_number]: 7"},
	{"plain Markdown for doctags", vlm.FormatDocTags, "# T\n\nBody", "heading1: T\nparagraph: Body"},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		if got := fakemodel.Outline(replyparse.Parse(c.answer, c.format).Blocks); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", c.name, got, c.want)
		}
	}
}

func TestRegionsAndBoxes(t *testing.T) {
	reply := replyparse.Parse("<div data-region=\"2\">\n**a**\n\nb\n</div>\n<div data-region=\"1\"></div>\n"+
		"<div data-bbox=\"10, 20, 30, 4000\" data-label=\"Caption\">c</div>", vlm.FormatMarkdown)
	if got := fakemodel.Outline(reply.Regions[2]); got != "paragraph: b‹a›\nparagraph: b" {
		t.Errorf("region 2 is %q", got)
	}
	if blocks, answered := reply.Regions[1]; !answered || len(blocks) > 0 {
		t.Errorf("region 1 is %v, answered %t", blocks, answered)
	}
	if b := reply.Blocks[2]; b.Type != document.Caption || b.Box != (document.Box{X0: 10, Y0: 20, X1: 30, Y1: 1000}) {
		t.Errorf("the labelled block is %+v", b)
	}
}

func TestUnwrap(t *testing.T) {
	for answer, want := range map[string]string{
		"```markdown\n# T\n\n```go\nf()\n```\n```":                                    "# T\n\n```go\nf()\n```",
		"```\n# T\n\nSome prose.\n```":                                                "# T\n\nSome prose.",
		"Sure! Here is the transcription:\n\n```md\nText\n```\nAnything else?":        "Text",
		"<think>hm</think>Here is the text of the page:\n\nText":                      "Text",
		"Text\n\nLet me know if you need the Markdown in another form.":               "Text",
		"```html\n<table></table>\n```":                                               "<table></table>",
		"I should copy it.\n</think>\n\nText":                                         "Text",
		"</think>Text":                                                                "Text",
		"<think>The page has a title and":                                             " ",
		"<answer>\nText\n</answer>":                                                   "Text",
		"<think>hm</think><answer><|begin_of_box|>Text<|end_of_box|></answer>":        "Text",
		"Text<|im_end|>":                                                              "Text",
		"null":                                                                        " ",
		`{"error": "no image"}`:                                                       " ",
		`{"primary_language": "en", "natural_text": null}`:                            " ",
		`{"language": "en", "text": "# T\n\nText"}`:                                   "# T\n\nText",
		"```json\n" + `{"page_1": "# T\n\nText"}` + "\n```":                           "# T\n\nText",
		`[{"category": "Title", "text": "T"}, {"text": "Text"}]`:                      "T\n\nText",
		"---\nprimary_language: en\nis_table: False\n---\nText":                       "Text",
		"```json\n" + `{"name": "vlmocr", "version": "1"}` + "\n```":                  "",
		"Models put thoughts between <think> and </think> tags.":                      "",
		"```python\nprint(1)\n```":                                                    "",
		"```\nint main() {\n  return 0;\n}\n```":                                      "",
		"Here is the agenda:\n\n1. Minutes\n\nLet me know if you can come on Monday.": "",
	} {
		if want == "" {
			want = answer
		}
		if got := replyparse.Unwrap(answer); got != strings.TrimSpace(want) {
			t.Errorf("Unwrap(%q) = %q, want %q", answer, got, want)
		}
	}
}

var unsafeMath = regexp.MustCompile("<[a-zA-Z/!?]|\\]\\(|[\n`]|(^|[^\\\\])(\\\\\\\\)*(\\$|\\\\$)|\\\\href\\b")

func fuzzFormat(f *testing.F, format vlm.Format) {
	for _, c := range cases {
		f.Add(c.answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, b := range replyparse.Parse(replyparse.Unwrap(answer), format).Blocks {
			checkText(t, b.Text)
			if (b.Type == document.TableBlock) != (b.Table != nil) || b.Image != "" || b.Source != document.SourceVLM {
				t.Errorf("malformed block %+v", b)
			}
			if b.Table != nil {
				checkGrid(t, b.Table)
			}
		}
	})
}

func FuzzMarkdown(f *testing.F) { fuzzFormat(f, vlm.FormatMarkdown) }
func FuzzGrounded(f *testing.F) { fuzzFormat(f, vlm.FormatGrounded) }
func FuzzDocTags(f *testing.F)  { fuzzFormat(f, vlm.FormatDocTags) }

func checkText(t *testing.T, text document.Text) {
	for _, s := range text {
		safeLink := s.Link == "" || strings.HasPrefix(strings.ToLower(s.Link), "http") || strings.HasPrefix(strings.ToLower(s.Link), "mailto:")
		if s.Text == "" || !utf8.ValidString(s.Text) || strings.ContainsAny(s.Text, "\ufdd0\ufdd1\x00") || !safeLink || s.Math && unsafeMath.MatchString(s.Text) {
			t.Errorf("unsafe span %+v", s)
		}
	}
}

func checkGrid(t *testing.T, table *document.Table) {
	area := map[*document.Cell]int{}
	for _, row := range table.Grid() {
		for _, cell := range row {
			area[cell]++
		}
	}
	for cell := range table.Cells() {
		checkText(t, cell.Text)
		if cell.RowSpan < 1 || cell.ColSpan < 1 || area[cell] != cell.RowSpan*cell.ColSpan || area[nil] > 0 {
			t.Fatalf("cell %+v covers %d positions, and %d are bare", cell, area[cell], area[nil])
		}
	}
}
