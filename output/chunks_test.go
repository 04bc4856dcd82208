package output_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/output"
)

func textsOf(chunks []chunk) (texts []string) {
	for _, c := range chunks {
		texts = append(texts, c.Text)
	}
	return texts
}

func TestChunkBoundaries(t *testing.T) {
	type blocks = []*document.Block
	item := func(level int, text string) *document.Block {
		return &document.Block{Type: document.List, Level: level, Text: document.Plain(text)}
	}
	styled := func(spans ...document.Span) blocks { return blocks{{Type: document.Paragraph, Text: spans}} }
	cell := func(text string) []*document.Cell {
		return []*document.Cell{{Text: document.Plain(text), RowSpan: 1, ColSpan: 1}}
	}
	table := func(headerRows int) *document.Block {
		return &document.Block{Type: document.TableBlock, Table: &document.Table{Columns: 1, HeaderRows: headerRows, Rows: [][]*document.Cell{cell("a"), cell("b"), cell("c")}}}
	}
	for name, c := range map[string]struct {
		size   int
		blocks blocks
		want   []string
	}{
		"sentences": {30, blocks{block(document.Paragraph, "One is short. Two is short. Three is too.")}, []string{"One is short. Two is short.", "Three is too."}},
		"words":     {14, blocks{block(document.Paragraph, "three words in - a row")}, []string{"three words in", `\- a row`}},
		"CJK":       {8, blocks{block(document.Paragraph, "港は静かだ。船が三隻ゆっくり入った。")}, []string{"港は静かだ。", "船が三隻ゆっくり", "入った。"}},
		"no spaces": {50, blocks{block(document.Paragraph, strings.Repeat("a", 70))}, []string{strings.Repeat("a", 50), strings.Repeat("a", 20)}},
		"bold":      {12, styled(document.Span{Text: "all of it bold", Style: document.Style{Bold: true}}), []string{"**all of**", "**it bold**"}},
		"formula": {8, styled(document.Span{Text: "so "}, document.Span{Text: "a + b. C + d", Style: document.Style{Math: true}}, document.Span{Text: " holds"}),
			[]string{"so", "$a + b. C + d$", "holds"}},
		"heading": {20, blocks{block(document.Paragraph, "Before."), block(document.Heading, "Title"), block(document.Paragraph, "It fits. Or nearly.")},
			[]string{"Before.", "# Title\n\nIt fits.", "Or nearly."}},
		"caption": {20, blocks{block(document.Caption, "Table 1"), table(1)}, []string{"Table 1", "| a |\n| --- |\n| b |", "| a |\n| --- |\n| c |"}},
		"lead-in": {40, blocks{block(document.Paragraph, "The tide came in."), block(document.Paragraph, "Dues were:"), table(1)},
			[]string{"The tide came in.", "Dues were:\n\n| a |\n| --- |\n| b |\n| c |"}},
		"no lead-in": {40, blocks{block(document.Paragraph, "The tide came in."), block(document.Paragraph, "Dues rose."), table(1)},
			[]string{"The tide came in.\n\nDues rose.", "| a |\n| --- |\n| b |\n| c |"}},
		"no header": {20, blocks{table(0)}, []string{"| a |\n| --- |\n| b |", "|  |\n| --- |\n| c |"}},
		"code":      {20, blocks{{Type: document.Code, Language: "go", Text: document.Plain("a()\n  b()\n  c()")}}, []string{"```go\na()\n  b()\n```", "```go\n  c()\n```"}},
		"list":      {20, blocks{item(1, "outer"), item(2, "inner"), item(3, "one"), item(3, "two")}, []string{"- outer\n  - inner", "- one\n- two"}},
	} {
		if got := textsOf(chunksOf(t, documentOf(c.blocks), c.size)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestChunksCiteTheirLocation(t *testing.T) {
	const header = "<table>\n<tr><th>Port</th><th>Kind</th><th>Calls</th></tr>\n"
	var got []string
	chunks := chunksOf(t, decode(t, version1(t)), 140)
	for _, c := range chunks {
		got = append(got, fmt.Sprint(c.Status, " ", c.Headings, c.Pages, c.Footnotes, c.Images, "\n", c.Text))
	}
	want := []string{
		"ok [Traffic] [{1 iv ok  [[72 72 540 92] [72 110 540 124] [72 140 540 154] [72 160 540 174]]}] map[1:Yachts aside.] []\n" +
			"# Traffic\n\nMore **ships** called.[^1] See [the list](https://example.org/list).\n\n1. Ferries\n   - All winter",
		"ok [Traffic] [{1 iv ok  [[72 610 540 624] [72 630 540 670]]}] map[] []\nTable 1: Calls\n\n" + header + "<tr><td>North</td><td>Ferry</td><td>1,204</td></tr>\n</table>",
		"ok [Traffic] [{1 iv ok  [[228 670 540 690]]}] map[] []\n" + header + "<tr><td>North</td><td>Freight</td><td>316</td></tr>\n</table>",
		"ok [Traffic] [{1 iv ok  [[72 720 540 734]]} {2  ok  [[72 92 540 112]]}] map[] []\n" + header + "<tr><td>South</td><td>Fishing</td><td>742</td></tr>\n</table>\n\n[^1]: Yachts aside.",
		"ok [Traffic Dues] [{2  ok  [[72 150 540 164] [72 180 540 194] [72 210 540 224] [72 240 540 268] [72 290 540 410]]}] map[] [harbour.assets/page-2-figure-1.png]\n" +
			"## Dues\n\nThe due is 7.50 a tonne.\n\n$$\nd = 7.5\\,t \\tag{1}\n$$\n\n```python\ndue = 7.5 * tonnes\nprint(due)\n```\n\n*Dues by quarter*\n\nQ1 Q2",
		"failed [Traffic Dues] [{3  failed the page took too long []}] map[] []\n<!-- page 3 failed -->",
		"degraded [Traffic Dues] [{5  degraded local OCR is unsure of this page [[72 72 540 86]]}] map[] []\nSigned by the clerk.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\n\nwant:\n%s", strings.Join(got, "\n----\n"), strings.Join(want, "\n----\n"))
	}
	if id := chunks[0].ID; id != "d957dad210cba9584753d5e5" {
		t.Errorf("the first id is now %s, so users' indexes would be rebuilt", id)
	}
}

func TestAParagraphOverTwoPagesCitesEachWhereItIs(t *testing.T) {
	head, tail := block(document.Paragraph, "It begins here. It runs"), block(document.Paragraph, "on and on. It ends there.")
	head.Unfinished, tail.Continues = true, true
	var got [][]int
	for _, c := range chunksOf(t, documentOf([]*document.Block{head}, []*document.Block{tail}), 20) {
		var pages []int
		for _, page := range c.Pages {
			pages = append(pages, page.Number)
		}
		got = append(got, pages)
	}
	if want := "[[1] [1 2] [2]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestChunkIDsSurviveAnEditElsewhere(t *testing.T) {
	section := func(title string) []*document.Block {
		cites := document.Text{{Text: "The same."}, {Text: "1", Style: document.Style{Note: true}}}
		return []*document.Block{block(document.Heading, title), {Type: document.Paragraph, Text: cites}, {Type: document.Footnote, Marker: "1", Text: document.Plain("A note.")}}
	}
	before := chunksOf(t, documentOf(section("Twin"), section("Twin")), 0)
	after := chunksOf(t, documentOf(section("New"), section("Twin"), section("Twin")), 0)
	if before[0].ID == before[1].ID || before[0].ID != after[1].ID || before[1].ID != after[2].ID {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
}

func TestSmallChunksUnderOneHeadingAreMerged(t *testing.T) {
	long := strings.Repeat("A sentence of some length. ", 5) + "The end."
	for name, c := range map[string]struct{ source, want string }{
		"siblings":               {"# A|" + long[27:] + "|## B|One.|## C|Two.|## D|Three.|# E|Four.", "[A] A B C D|[E] E"},
		"a heading and its body": {"# A|Intro.|## B|" + long[27:], "[A] A B"},
		"not top-level sections": {"# A|One.|# B|Two.", "[A] A|[B] B"},
		"not across parents":     {"# A|## B|One.|# A|## C|Two.", "[A B] A B|[A C] A C"},
		"not a section's tail":   {"# A|## B|" + long + "|The tail of B.|## C|One.", "[A B] A B|[A B]|[A C] C"},
		"not two large ones":     {"# A|## B|" + long[81:] + "|## C|" + long[81:], "[A B] A B|[A C] C"},
	} {
		var blocks []*document.Block
		for text := range strings.SplitSeq(c.source, "|") {
			b := block(document.Paragraph, strings.TrimLeft(text, "# "))
			if b.Level = strings.Count(text, "#"); b.Level > 0 {
				b.Type = document.Heading
			}
			blocks = append(blocks, b)
		}
		var got []string
		for _, each := range chunksOf(t, documentOf(blocks), 160) {
			described := fmt.Sprint(each.Headings)
			for _, heading := range regexp.MustCompile(`#( \w)`).FindAllStringSubmatch(each.Text, -1) {
				described += heading[1]
			}
			got = append(got, described)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %s, want %s", name, strings.Join(got, "|"), c.want)
		}
	}
}

func TestChunkHasItsPathAndTheSameID(t *testing.T) {
	doc := documentOf([]*document.Block{block(document.Paragraph, "Words.")})
	id := chunksOf(t, doc, 0)[0].ID
	for folder, want := range map[string]string{"": "test.pdf", ".": "test.pdf", "2024/q1": "2024/q1/test.pdf"} {
		doc.Folder = folder
		if got := encode(t, doc, output.Chunks, output.Options{}); !strings.HasPrefix(got, `{"id":"`+id+`","document":"test.pdf","path":"`+want+`"`) {
			t.Errorf("in the folder %q: %s", folder, got)
		}
	}
}

func TestChunkProperties(t *testing.T) {
	words, formulas := regexp.MustCompile(`w\d+x`), regexp.MustCompile(`f\{[^}]*\}`)
	endsInHeading, noteMarks := regexp.MustCompile(`(^|\n)#+ .*$`), regexp.MustCompile(`\[\^([^\]]+)\]`)
	for seed := range uint64(40) {
		// The smallest size is above that of a heading, a header and a row together.
		doc, size := newAuthor(seed, proseSigns).document(), 500+int(seed)*10
		var want []string
		repeatable, pageOf := map[string]bool{}, map[string]int{}
		for _, page := range doc.Pages {
			for _, b := range page.Blocks {
				for _, w := range words.FindAllString(b.PlainText(), -1) {
					want, pageOf[w] = append(want, w), page.Number
				}
				for cell := range b.Table.Cells() {
					for _, w := range words.FindAllString(cell.Text.String(), -1) {
						repeatable[w] = cell.RowSpan > 1 || slices.Contains(b.Table.Rows[0], cell)
					}
				}
			}
		}
		var got []string
		seen := map[string]bool{}
		for _, c := range chunksOf(t, doc, size) {
			check := func(ok bool, fault string) {
				if !ok {
					t.Fatalf("seed %d, size %d: %s in:\n%s", seed, size, fault, c.Text)
				}
			}
			check(utf8.RuneCountInString(c.Text) <= size, "too many characters")
			check(!seen[c.ID], "an id twice")
			check(!endsInHeading.MatchString(c.Text), "a heading at the end")
			check(!strings.Contains(c.Text, "data:") && c.Images == nil, "image data")
			check(!strings.ContainsAny(formulas.ReplaceAllString(c.Text, ""), "{}"), "half a formula")
			check(strings.Count(c.Text, "```")%2 == 0, "an open fence")
			for _, table := range elements(view(t, c.Text), "table") {
				check(len(elements(table, "th")) > 0 && repeatable[words.FindString(textOf(table))] && len(elements(table, "tr")) > 1, "a table without header or body")
			}
			for _, mark := range noteMarks.FindAllStringSubmatch(c.Text, -1) {
				check(strings.Contains(c.Text, mark[0]+": ") || c.Footnotes[mark[1]] != "", "a mark without its note")
			}
			cited, printedOn := map[int]bool{}, map[int]bool{}
			for _, page := range c.Pages {
				cited[page.Number] = len(page.Boxes) > 0
			}
			for _, w := range words.FindAllString(c.Text, -1) {
				if !seen[w] || !repeatable[w] {
					got = append(got, w)
				}
				seen[w], printedOn[pageOf[w]] = true, true
			}
			check(maps.Equal(cited, printedOn), "the wrong pages")
			seen[c.ID] = true
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: the chunks have\n%v\nwant\n%v", seed, got, want)
		}
	}
}
