package eval

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestKnownScores(t *testing.T) {
	const (
		pipes   = "| a | b |\n|---|---|\n| 1 | 22 |"
		html    = "<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>22</td></tr></table>"
		spanned = `<table><tr><td rowspan="2">a<td rowspan="2">b<tr></table>`
	)
	pairs := func(f1, precision, recall float64) []Score {
		return []Score{{"f1", f1}, {"precision", precision}, {"recall", recall}}
	}
	for name, c := range map[string]struct{ got, want []Score }{
		"text only":     {scorePage("abcé", "ab \n"), []Score{{"overall", 2.0 / 3}, {"nid", 2.0 / 3}}},
		"either syntax": {scorePage(html, pipes), []Score{{"overall", 1}, {"nid", 1}, {"teds", 1}}},
		"half a cell":   {scorePage(html, strings.Replace(pipes, "22", "23", 1))[2:], []Score{{"teds", 1 - 0.5/7}}},
		"inner tags":    {scorePage(html, strings.Replace(html, "22", "2<br>2", 1))[2:], []Score{{"teds", 1 - 1.0/3/8}}},
		"heading level": {scorePage("# A\nx", "### A\nx")[2:], []Score{{"mhs", 1}}},
		"lost section":  {scorePage("# A\nx\n# B\ny", "# A\nx")[2:], []Score{{"mhs", 0.6}}},
		"no output":     {scorePage("# A\n"+html, ""), []Score{{"overall", 0}, {"nid", 0}, {"teds", 0}, {"mhs", 0}}},
		"pairs, styled": {scoreCellPairs(html, "|**a**||b.|\n|-|-|-|\n|¹||2 2|"), pairs(1, 1, 1)},
		"pairs, spans":  {scoreCellPairs(html, spanned), pairs(0.4, 1, 0.25)},
		"pairs, none":   {scoreCellPairs("", ""), pairs(0, 0, 0)},
	} {
		same := func(a, b Score) bool { return a.Metric == b.Metric && math.Abs(a.Value-b.Value) < 1e-9 }
		if !slices.EqualFunc(c.got, c.want, same) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func mustParseFact(t *testing.T, fields string) *fact {
	t.Helper()
	f, err := parseFact(`{"pdf":"a.pdf",` + fields + `}`)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFacts(t *testing.T) {
	checker := newFactChecker("# Café menu\n\nTea, **tea** and tea cake.\n\n|Item|Size|Price|\n|-|-|-|\n|Bun|S|2|\n|Pie|L|5|\n\nPage 7")
	for fields, want := range map[string]bool{
		`"type":"present","text":"tea and tea"`:                             true,
		`"type":"present","text":"Cafe menu"`:                               false,
		`"type":"present","text":"Cafe menu","max_diffs":1`:                 true,
		`"type":"present","text":"CAFÉ"`:                                    false,
		`"type":"present","text":"CAFÉ","case_sensitive":false`:             true,
		`"type":"present","text":"Café","first_n":6`:                        true,
		`"type":"absent","text":"Page 7","first_n":20,"last_n":null`:        true,
		`"type":"absent","text":"Page 7","last_n":999`:                      false,
		`"type":"order","before":"menu","after":"cake"`:                     true,
		`"type":"order","before":"cake","after":"menu"`:                     false,
		`"type":"order","before":"soup","after":"cake"`:                     false,
		`"type":"count","text":"tea","times":2`:                             true,
		`"type":"count","text":"tea","times":0`:                             false,
		`"type":"table","cell":"S","up":"Size","down":"L","right":"2"`:      true,
		`"type":"table","cell":"5","left":"Pie"`:                            false,
		`"type":"table","cell":"5","left_heading":"Pie","left":"L"`:         true,
		`"type":"table","cell":"5","top_heading":"Prize"`:                   false,
		`"type":"table","cell":"Pie","top_heading":"Iten","max_diffs":1`:    true,
		`"type":"regex","pattern":"(?<=\\*\\*)(tea)\\W+and \\1(?! bread)"`:  true,
		`"type":"regex","pattern":"^# \\w+ menu$","absent":true,"id":"any"`: false,
	} {
		if got, err := checker.check(mustParseFact(t, fields)); got != want || err != nil {
			t.Errorf("%s: got %v, %v, want %v", fields, got, err, want)
		}
	}
}

func TestBlankOutputFailsAbsentFacts(t *testing.T) {
	if ok, _ := newFactChecker(" \n").check(mustParseFact(t, `"type":"absent","text":"x"`)); ok {
		t.Error("a blank output passed")
	}
}

func TestPatternsFollowPythonSyntax(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{`(?P<w>a+)-(?P=w)$`, "aa-aa", true},
		{`a\Z`, "a\n", false},
		{`^a{,2}$`, "aa", true},
		{`^\w[\w]$`, "²½", true},
		{`m\b`, "m²", false},
		{`m\B`, "m²", true},
		{`^\s[\s]\S$`, "\x1c\x1fx", true},
		{`^[][]+\_\<$`, "[]_<", true},
	} {
		re, err := compilePythonRegexp(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := re.MatchString(c.text); got != c.want {
			t.Errorf("%s on %q: got %v", c.pattern, c.text, got)
		}
	}
}

func TestCatastrophicBacktrackingTimesOut(t *testing.T) {
	f := mustParseFact(t, `"type":"regex","pattern":"^(a+)+$"`)
	f.regexp.MatchTimeout = time.Millisecond
	_, err := newFactChecker(strings.Repeat("a", 60) + "!").check(f)
	if err == nil || err.Error() != "pattern ran for over 1ms on a.pdf; simplify it" {
		t.Errorf("got %v", err)
	}
}
