package compattest

import (
	"testing"

	"vlmocr/output"
)

// The fixture has each field and value that release 0.2 added to version 1 of the JSON.
func TestJSONOfRelease02Loads(t *testing.T) {
	const path = "testdata/document-0.2.json"
	doc, err := output.Decode(Read(t, path))
	if err != nil {
		t.Fatal(err)
	}
	Whole(t, path, doc)
	const want = "The tide came in.\n\nThe due is 7.50.\n"
	if got, err := output.Encode(doc, output.Markdown, output.Options{}); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
