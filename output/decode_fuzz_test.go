package output_test

import (
	"encoding/json"
	"strings"
	"testing"

	"vlmocr/output"
)

func FuzzDecode(f *testing.F) {
	f.Add(version1(f), uint8(60))
	// Small seeds give each mutation a better chance to matter.
	for _, blocks := range []string{
		`{"type":"heading","source":"ocr","level":2,"text":" 1.2 <script>","look":{"size":9}},{"type":"code","source":"text","language":"go","text":"a\n\n<script>"}`,
		`{"type":"list","source":"vlm","marker":"1.","unfinished":true,"spans":[{"text":"a-","link":"http://a"},{"text":"1","note":true}]},` +
			`{"type":"paragraph","source":"vlm","continues":true,"spans":[{"text":"<script>","math":true},{"text":"\r\r<script>","code":true}]},` +
			`{"type":"footnote","source":"text","marker":"1","text":"One. 二。"}`,
		`{"type":"table","source":"text","table":{"columns":2,"header_rows":1,"rows":[[{"text":"a","rowspan":2,"colspan":1},{"text":"b","rowspan":1,"colspan":1}],` +
			`[{"spans":[{"text":"<script>","note":true}],"rowspan":1,"colspan":1}]]}}`,
		`{"type":"figure","source":"text","bbox":[1,2,30,40],"image":"data:image/png;base64,AA==","description":"<script>","text":"b"},{"type":"formula","source":"vlm","marker":"(1)","spans":[{"text":"x","math":true}]}`,
	} {
		f.Add(`{"schema_version":1,"pages":[{"number":1,"status":"ok","blocks":[`+blocks+`]}]}`, uint8(9))
	}
	f.Fuzz(func(t *testing.T, data string, chunkSize uint8) {
		doc, err := output.Decode([]byte(data))
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("the error has several lines: %q", err)
			}
			return
		}
		opts := output.Options{ChunkSize: int(chunkSize), KeepHeaders: chunkSize%2 == 1}
		checkHarmless(t, view(t, encode(t, doc, output.Markdown, opts)), 0)
		checkHarmless(t, parseHTML(t, encode(t, doc, output.HTML, opts)), 1)
		ids := map[string]bool{}
		for _, c := range chunksOf(t, doc, int(chunkSize)) {
			if ids[c.ID] || c.Text == "" || len(c.Pages) == 0 {
				t.Errorf("malformed chunk %+v", c)
			}
			ids[c.ID] = true
		}
		again := decode(t, encode(t, doc, output.JSON, opts))
		if a, b := encode(t, doc, output.Text, opts), encode(t, again, output.Text, opts); squeeze(a) != squeeze(b) {
			t.Errorf("the text %q becomes %q through JSON", a, b)
		}
		if output.Assemble(doc); !json.Valid([]byte(encode(t, doc, output.JSON, opts))) {
			t.Error("the JSON is invalid after assembling again")
		}
	})
}
