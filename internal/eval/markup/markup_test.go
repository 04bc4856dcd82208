package markup

import (
	"fmt"
	"strings"
	"testing"
)

func expect(t *testing.T, f func(string) string, cases map[string]string) {
	t.Helper()
	for input, want := range cases {
		if got := f(input); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestPlain(t *testing.T) {
	expect(t, Plain, map[string]string{
		"**bold** _slant_ x<sup>2</sup>":    "bold slant x2",
		"snake_case é_é a _ b a __ b":       "snake_case é_é a _ b a b",
		`2 \* 3 \_x\_ \a`:                   `2 * 3 _x_ \a`,
		"[a](u) ![b](v) [c]":                "a b [c]",
		"a<!-- x\ny -->b<br />c":            "a b c",
		"&lt;&amp;lt; &#9&#1;&#150; &notit": "<&lt; - ¬it",
		"&#99999999999;":                    "\ufffd",
		"“e\u0301” — ‘x’":                   `"é" - 'x'`,
		"\u00a0a\x1f\u2003b\u200bc\n":       "a b\u200bc",
	})
}

func TestLower(t *testing.T) {
	expect(t, Lower, map[string]string{"ΣΟΦΟΣ Σ": "σοφος σ", "İÉ": "i\u0307é"})
}

func TestPipesToHTML(t *testing.T) {
	expect(t, PipesToHTML, map[string]string{
		"a|b\n-|:-:\n1\\|2|\nend\n": `<table><tr><th>a</th><th>b</th></tr><tr><td>1\|2</td><td></td></tr></table>` + "\nend",
		"| |\n|-|\n|'<\"&|extra|":   "<table><tr><th>&#x27;&lt;&quot;&amp;</th></tr></table>",
		"a|b\n---\nc|d":             "a|b\n---\nc|d",
		"a\fb\u2028c\r\nd":          "a\nb\nc\nd",
	})
}

func describeGrids(markdown string) string {
	var tables []string
	for _, table := range Tables(markdown) {
		var rows [][]string
		for _, cells := range table.Grid() {
			var row []string
			for _, cell := range cells {
				if cell == nil {
					cell = &Cell{Text: "nil"}
				}
				row = append(row, cell.Text)
			}
			rows = append(rows, row)
		}
		tables = append(tables, fmt.Sprint(rows))
	}
	return strings.Join(tables, " ")
}

func TestTables(t *testing.T) {
	const open = "<table><tr>"
	expect(t, describeGrids, map[string]string{
		open + `<TH ROWSPAN=2>a<td colspan='2'>b<tr><td>c`: "[[a b b] [a c]]",
		open + `<td>a<td rowspan="2" colspan="x">b`:        "[[a b] [nil b]]",
		open + `<td><b class="x>">a</b><br/>1 < 2</td>`:    "[[<b>a</b> 1 < 2]]",
		open + "<td>a" + open + "<td>b</table><td>c":       "[[a]] [[b]]",
		"|a<br>b|&amp;|\n|-|-|":                            "[[a b &]]",
		"<table><td>no row</td></table>":                   "[]",
		"<!-- " + open + "<td>a --> <script>" + open:       "",
		"<![x] > <?y> " + open + "<td>a":                   "[[a]]",
		"x <y " + open + "<td>a":                           "",
	})
}

func TestHugeSpanIsClamped(t *testing.T) {
	grid := Tables(`<table><tr><td colspan="99999999999999999999">a`)[0].Grid()
	if len(grid[0]) != maxSpan {
		t.Errorf("got %d columns, want %d", len(grid[0]), maxSpan)
	}
}
