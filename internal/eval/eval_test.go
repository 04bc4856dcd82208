package eval

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) run(t *testing.T) (*Report, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range f {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Run(t.Context(), "set", "out")
}

func TestReport(t *testing.T) {
	report, err := files{
		"set/truth/a/v1.2.md": "same",
		"set/truth/b/v1.2.md": "lost",
		"set/facts.jsonl": "\ufeff" + `{"pdf":"c.pdf","type":"regex","pattern":"^one$"}` + "\r\n\r\n" +
			`{"pdf":"c.pdf","type":"present","text":"three"}` + "\r\n" +
			`{"pdf":"a/v1.2.pdf","type":"present","text":"same"}` + "\r\n",
		"out/a/v1.2.md": "same",
		"out/c.md":      "one\r\ntwo\xff",
	}.run(t)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := report.WriteText(&got, 9); err != nil {
		t.Fatal(err)
	}
	if err := report.WriteJSON(&got, 2); err != nil {
		t.Fatal(err)
	}
	want := `b/v1.2 overall=0.000 nid=0.000 (no output)
c.pdf pass=0.500
  facts.jsonl:3 present "three"
1 output is missing and scores as empty: b/v1.2.md
overall 0.500 (n=2)  nid 0.500 (n=2)  pass 0.667 (n=3)  present 0.500 (n=2)  regex 1.000 (n=1)
{"counts":{"nid":2,"overall":2,"pass":3,"present":2,"regex":1},"missing":["b/v1.2.md"],"nid":0.5,"overall":0.5,` +
		`"pass":0.6666666666666666,"present":0.5,"regex":1,"worst":[{"name":"b/v1.2","nid":0,"overall":0},` +
		`{"failed":[{"line":3,"type":"present","excerpt":"\"three\""}],"name":"c.pdf","pass":0.5}]}` + "\n"
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", got.String(), want)
	}
}

func TestAlternativeOutputPaths(t *testing.T) {
	report, err := files{
		"set/tables/deep/unique.html": "", "out/unique.md": "",
		"set/truth/a/twin.md": "", "set/truth/twin.md": "", "out/twin.md": "",
		"set/facts.jsonl": `{"pdf":"scan.png","type":"present","text":"x"}`, "out/scan.png.md": "",
	}.run(t)
	if err != nil {
		t.Fatal(err)
	}
	if got := report.Missing(); !slices.Equal(got, []string{"a/twin.md"}) {
		t.Errorf("missing: %v", got)
	}
}

func TestBadInput(t *testing.T) {
	secondFact := func(line string) files {
		return files{"out/a.md": "", "set/facts.jsonl": `{"pdf":"a","type":"present","text":"x"}` + "\n" + line}
	}
	for want, input := range map[string]files{
		"set folder set does not exist":      {"out/a.md": ""},
		"output folder out does not exist":   {"set/truth/a.md": ""},
		"out is a file":                      {"set/truth/a.md": "", "out": ""},
		"set holds no truth":                 {"set/facts.jsonl": "\n", "out/a.md": ""},
		"facts.jsonl:2: not valid JSON":      secondFact(`{"pdf":`),
		":2: each line must be one JSON":     secondFact(`[1]`),
		`:2: unknown fact type "size"`:       secondFact(`{"pdf":"a","type":"size"}`),
		`:2: field "type" is missing`:        secondFact(`{"pdf":"a"}`),
		`:2: field "pdf" is missing`:         secondFact(`{"type":"absent","text":"x"}`),
		`:2: field "after" is missing`:       secondFact(`{"pdf":"a","type":"order","before":"x"}`),
		`:2: field "times" is missing`:       secondFact(`{"pdf":"a","type":"count","text":"x"}`),
		`:2: "times" must be a whole number`: secondFact(`{"pdf":"a","type":"count","text":"x","times":"2"}`),
		"can't be negative":                  secondFact(`{"pdf":"a","type":"absent","text":"x","last_n":-1}`),
		`:2: bad pattern "(\w": missing`:     secondFact(`{"pdf":"a","type":"regex","pattern":"(\\w"}`),
	} {
		if _, err := input.run(t); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}

func TestBenchmarkLayout(t *testing.T) {
	report, err := files{
		"set/tests.jsonl": `{"pdf":"tables/a.pdf","type":"row","cells":["Sales","1,200","(3)"]}
			{"pdf":"tables/a.pdf","type":"row","cells":["Costs","7","8"]}
			{"pdf":"tables/a.pdf","type":"present","text":"Costs","group":"kept"}
			{"pdf":"papers/b.pdf","type":"math","math":"x^2"}`,
		"out/tables/a.md": "| Item | | A | B |\n| --- | --- | --- | --- |\n| Net Sales | $ | 1,200 | (3)% |\n| Costs | | 7 8 | |\n",
	}.run(t)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := report.WriteText(&got, 1); err != nil {
		t.Fatal(err)
	}
	if want := `tables/a.pdf pass=0.667
  tests.jsonl:2 row "Costs | 7 | 8"
not scored: math (n=1), which needs olmOCR-Bench's own package
by group: kept 1.000 (n=1)  tables 0.500 (n=2)
pass 0.667 (n=3)  present 1.000 (n=1)  row 0.500 (n=2)
`; got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func TestBenchmarkAsPublished(t *testing.T) {
	set := files{
		"set/table_tests.jsonl":  `{"pdf":"tables/a.pdf","type":"present","text":"Sales"}`,
		"set/multi_column.jsonl": `{"pdf":"multi_column/b.pdf","type":"present","text":"Costs"}`,
		"out/tables/a.md":        "Sales",
	}
	if _, err := set.run(t); err == nil || !strings.Contains(err.Error(), "holds no truth") {
		t.Errorf("without pdfs/, any JSONL file is taken for tests: %v", err)
	}
	set["set/pdfs/tables/a.pdf"] = ""
	report, err := set.run(t)
	if err != nil {
		t.Fatal(err)
	}
	if got := formatMeans(report.Groups()); got != "multi_column 0.000 (n=1)  tables 1.000 (n=1)" {
		t.Errorf("got %s", got)
	}
}
