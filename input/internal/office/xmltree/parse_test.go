package xmltree

import (
	"strings"
	"testing"
)

func TestPiecesAreCutOnlyAtEndTags(t *testing.T) {
	const unit, count = `<b c="&lt;">d&amp;<!-- </e> --><![CDATA[</f>]]></b>`, 3000
	for padding := range len(unit) {
		root, err := Parse(t.Context(), strings.NewReader("<a>"+strings.Repeat(" ", padding)+strings.Repeat(unit, count)+"</a>"), nil)
		if err != nil || strings.TrimSpace(root.Content()) != strings.Repeat("d&</f>", count) || root.Child("b").Attr("c") != "<" {
			t.Fatalf("with %d spaces: %v", padding, err)
		}
	}
}

func TestMalformed(t *testing.T) {
	for _, text := range []string{"", "text", "<a>", "<a></b>", "</a>", "<a/></>", "<a>\x00</a>", "<a b="} {
		if root, err := Parse(t.Context(), strings.NewReader(text), nil); err == nil {
			t.Errorf("%q gives %v", text, root)
		}
	}
}
