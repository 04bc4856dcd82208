package worddiff

import (
	"slices"
	"testing"

	"vlmocr/document"
)

func words(texts ...string) []Word {
	var blocks []*document.Block
	for _, text := range texts {
		blocks = append(blocks, &document.Block{Text: document.Plain(text)})
	}
	return Words(blocks...)
}

func TestJoinUndoesWords(t *testing.T) {
	text := document.Text{
		{Text: "Two bold", Style: document.Style{Bold: true}}, {Text: ", 漢字 and\n"},
		{Text: "a + b", Style: document.Style{Math: true}}, {Text: "-fold"},
	}
	split := Words(&document.Block{Text: text})
	if len(split) != 6 || split[1].Key != "bold" || !split[5].Math || !slices.Equal(Join(split), text) {
		t.Errorf("%+v joins to %+v", split, Join(split))
	}
}

func TestMatch(t *testing.T) {
	for name, c := range map[string]struct {
		a, b []Word
		want []int
	}{
		"blocks in another order": {words("Title", "a b c d"), words("a b c d", "TITLE"), []int{4, 0, 1, 2, 3}},
		"near words in a gap":     {words("a b c d colour 17 new"), words("a b c d old color 42"), []int{0, 1, 2, 3, 5, 6, None}},
		"a word shared by chance": {words("pigs over the moon"), words("read the manual first"), []int{None, None, None, None}},
		"nothing to match":        {words("a"), nil, []int{None}},
	} {
		if got := Match(c.a, c.b).OfA; !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
