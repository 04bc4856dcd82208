package output_test

import (
	"strings"
	"testing"

	"vlmocr/internal/testutil/compattest"
	"vlmocr/output"
)

func TestVersion1IsRead(t *testing.T) {
	compattest.Whole(t, "testdata/version-1.json", decode(t, version1(t)))
	want := readFile(t, "testdata/version-1.md")
	for _, data := range []string{version1(t), "\ufeff" + strings.ReplaceAll(version1(t), "\n", "\r\n"), strings.Replace(version1(t), `"name"`, `"added_later":[1],"name"`, 1)} {
		if got := encode(t, decode(t, data), output.Markdown, output.Options{}); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	wantError := func(data, want string) {
		t.Helper()
		if _, err := output.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, foreign := range []string{`{}`, `[1]`, `null`, `{"pages":[]}`, `{"schema_version":"1","pages":[]}`, `{"schema_version":1,"pages":null}`} {
		wantError(foreign, "not a document that vlmocr wrote")
	}
	wantError("", "damaged on line 1")
	wantError("{\n\n\"pages\"", "damaged on line 3")
	wantError(`{"schema_version":2,"pages":"elsewhere"}`, "schema_version 2")
	tall := `{"type":"table","source":"text","table":{"columns":1000,"rows":[[{"rowspan":5000,"colspan":1000}]` + strings.Repeat(",[]", 4999) + `]}},`
	for _, edit := range [][3]string{
		{`"pages":[`, `"pages":[null,`, "entry 1 of pages is null"},
		{`"number":2`, `"number":1`, "numbers rise from 1"},
		{`"number":2`, `"number":"2"`, `"number" must be a whole number`},
		{`"width":612`, `"width":1e308`, "page 1: width or height is out of range"},
		{`"status":"blank"`, `"status":"fine"`, `page 4: unknown status "fine"`},
		{`"blocks":[]`, `"blocks":null`, "page 3: blocks is null"},
		{`"blocks":[]`, `"blocks":[null]`, "page 3: block 1: it is null"},
		{`"blocks":[`, `"blocks":[` + tall, "the tables are too large"},
		{`"type":"code"`, `"type":"poem"`, `page 2: block 5: unknown type "poem"`},
		{`"type":"code"`, `"type":"table"`, `"table" goes with the type table`},
		{`"bbox":[72,30,`, `"bbox":["a",30,`, `"bbox" must be made of numbers`},
		{`"level":2`, `"level":1000000`, "level must be"},
		{`"columns":3`, `"columns":2000000000`, "columns must be"},
		{`"columns":3`, `"columns":4`, "row 1: it has too few cells"},
		{`"header_rows":1`, `"header_rows":9`, "header_rows must be"},
		{`"rows":[[`, `"rows":[[null,`, "row 1: a cell is null"},
		{`"rowspan":2`, `"rowspan":0`, "must be 1 or more"},
		{`"rowspan":2`, `"rowspan":9223372036854775807`, "row 2: a cell reaches outside"},
		{`https://example.org/list`, `JavaScript:alert(1)`, "is not http"},
		{`harbour.assets/`, `javascript:`, "image must be"},
		{`harbour.assets/`, `//example.org/`, "image must be"},
		{`harbour.assets/`, `data:image/svg+xml;base64,`, "image must be"},
	} {
		wantError(strings.Replace(version1(t), edit[0], edit[1], 1), edit[2])
	}
}
