package mistral

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func read(body io.Reader) (request Request, content string, err error) {
	request, err = ReadRequest(body, func(r io.Reader) error {
		data, err := io.ReadAll(r)
		content = string(data)
		return err
	})
	return request, content, err
}

func TestDocumentIsDecodedFromAnyJSON(t *testing.T) {
	const want = "\xfb\xff\xbfabc"
	for _, body := range []string{
		`{"document":{"type":"document_url","document_url":"data:text/csv;base64,+/+/YWJj"}}`,
		`{"document":{"document_url" :` + "\n" + ` "data:text\/csv;base64,\u002B\/+/\nYWJj", "document_name":"data: \"url\":"}}`,
		`{"model":"url","document":{"type":"image_url","image_url":{"url":"DATA:text/csv;base64,+/+/YWJj"}},"pages":null}`,
	} {
		for _, r := range []io.Reader{strings.NewReader(body), iotest.OneByteReader(strings.NewReader(body))} {
			if request, content, err := read(r); err != nil || content != want || request.MediaType != "text/csv" {
				t.Errorf("%s: %q, %+v, %v", body, content, request, err)
			}
		}
	}
	long := `{"document":{"document_url":"data:;base64,` + strings.Repeat(`YWJj\/\/\/\/`, 50_000) + `","document_name":"a\u00e9.pdf"}}`
	if request, content, err := read(strings.NewReader(long)); err != nil || content != strings.Repeat("abc\xff\xff\xff", 50_000) || request.Document.Name != "aé.pdf" {
		t.Errorf("a long document gave %d bytes, %+v, %v", len(content), request, err)
	}
}

func TestPagesCountFromZero(t *testing.T) {
	for pages, want := range map[string]PageList{`[0, 2]`: "1-1,3-3", `"0,2-4"`: "1-1,3-5", `[]`: "", `null`: ""} {
		request, _, err := read(strings.NewReader(`{"pages":` + pages + `,"document":{"document_url":"data:;base64,"}}`))
		if err != nil || request.Pages != want {
			t.Errorf("%s: got %q, %v", pages, request.Pages, err)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	const document = `"document":{"document_url":"data:;base64,YWJj"}`
	for body, want := range map[string]string{
		``:                                       "not a JSON object",
		`{` + document:                           "cut short",
		`{"document":{"file_id":"1"}}`:           "stores no files",
		`{"document":{"document_url":"a.pdf"}}`:  "fetches nothing",
		`{"document":{"document_url":"data:,"}}`: "as a data URL",
		`{"document":{"document_url":"data:;base64,YW*j"}}`:  "not valid base64",
		`{"document":{"document_url":"data:;base64,YWJj`:     "cut short",
		`{` + document + `,` + document + `}`:                "two documents",
		`{` + document + `,"pages":[-1]}`:                    "count from 0",
		`{` + document + `,"image_limit":"3"}`:               "image_limit can't be a JSON string",
		`{` + document + `,"table_format":"csv"}`:            "markdown or html",
		`{` + document + `,"document_annotation_format":{}}`: "not supported",
		`{"a":"` + strings.Repeat("x", 1<<17) + `"}`:         "too long",
	} {
		_, _, err := read(strings.NewReader(body))
		if mistake, ok := errors.AsType[RequestError](err); !ok || !strings.Contains(string(mistake), want) {
			t.Errorf("%.80s: got %v, want %q", body, err, want)
		}
	}
}
