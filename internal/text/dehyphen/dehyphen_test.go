package dehyphen

import (
	"reflect"
	"testing"

	"vlmocr/document"
)

func TestDehyphenate(t *testing.T) {
	for printed, want := range map[string]string{
		"a plain\nwrap":                      "a plain wrap",
		"the docu-\nment":                    "the document",
		"the docu\u00ad\nment":               "the document",
		"a well-\nknown firm":                "a well-known firm",
		"far high-\ner":                      "far higher",
		"co-operate and co-\noperation":      "co-operate and co-operation",
		"an X-\nray of DNA-\nbased":          "an X-ray of DNA-based",
		"state-of-the-\nart":                 "state-of-the-art",
		"pages 10-\n20":                      "pages 10-20",
		"short- and long-\nand medium-term":  "short- and long- and medium-term",
		"a dash -\nspaced, and one—\nclosed": "a dash - spaced, and one—closed",
		"at https://example.org/a-\nb now":   "at https://example.org/a-b now",
		"at https:\n//example.org now":       "at https://example.org now",
		"as follows:\n// a comment":          "as follows: // a comment",
		"at https://example.org/\nThen more": "at https://example.org/ Then more",
		"港口在去年\n秋天完成。\n货物":                   "港口在去年秋天完成。货物",
		"oﬃce\u2028hours":                    "office\nhours",
	} {
		page := &document.Page{Blocks: []*document.Block{{Text: document.Plain(printed)}}}
		if MendPage(page); page.Blocks[0].Text.String() != want {
			t.Errorf("%q becomes %q, want %q", printed, page.Blocks[0].Text.String(), want)
		}
	}
}

func TestDehyphenateAcrossStyles(t *testing.T) {
	italic := document.Style{Italic: true}
	b := &document.Block{Text: document.Text{{Text: "Mari-", Style: italic}, {Text: "\ngold and "}, {Text: "N", Style: italic}, {Text: "-\nmethyl"}}}
	NewLexicon(nil).Mend(b)
	want := document.Text{{Text: "Mari", Style: italic}, {Text: "gold and "}, {Text: "N", Style: italic}, {Text: "-methyl"}}
	if !reflect.DeepEqual(b.Text, want) {
		t.Errorf("got %+v", b.Text)
	}
}

func TestOnlyOCRMayHaveLostItsHyphens(t *testing.T) {
	const printed = "rubber or rub\nber in stock, put in\nto boxes into vans"
	for ocr, want := range map[bool]string{
		true: "rubber or rubber in stock, put in to boxes into vans", false: "rubber or rub ber in stock, put in to boxes into vans",
	} {
		page := &document.Page{Layer: &document.Layer{OldOCR: ocr}, Blocks: []*document.Block{{Text: document.Plain(printed)}}}
		if MendPage(page); page.Blocks[0].Text.String() != want {
			t.Errorf("with OCR %v, got %q", ocr, page.Blocks[0].Text.String())
		}
	}
}

func TestCodeAndModelTextKeepTheirLines(t *testing.T) {
	const text = "a-\nb"
	page := &document.Page{Blocks: []*document.Block{{Type: document.Code, Text: document.Plain(text)}, {Source: document.SourceVLM, Text: document.Plain(text)}}}
	MendPage(page)
	for _, b := range page.Blocks {
		if b.Text.String() != text {
			t.Errorf("got %q", b.Text.String())
		}
	}
}
