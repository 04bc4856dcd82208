package lines

import (
	"context"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

// set gives words of 10 points whose characters are 5 wide.
func set(x, y float64, text string) (words []document.Word) {
	for word := range strings.FieldsSeq(text) {
		box := document.Box{X0: x, Y0: y, X1: x + 5*float64(len(word)), Y1: y + 10}
		words, x = append(words, document.Word{Text: word, Box: box, Size: 10, Font: &document.Font{}, Spaced: true}), box.X1+3
	}
	return words
}

func TestBuild(t *testing.T) {
	page := document.Box{X1: 600, Y1: 800}
	var columns []document.Word
	for y := 100.0; y < 140; y += 12 {
		columns = slices.Concat(columns, set(50, y, "left side"), set(103, y, "right side"))
	}
	for name, test := range map[string]struct {
		words []document.Word
		rules []document.Box
		want  string
	}{
		"words":                {words: set(50, 100, "one two"), want: "one two"},
		"drawn backwards":      {words: slices.Concat(set(68, 100, "two"), set(50, 100, "one")), want: "one two"},
		"stretched space":      {words: slices.Concat(set(50, 100, "one"), set(75, 100, "two")), want: "one two"},
		"two baselines":        {words: slices.Concat(set(50, 100, "one"), set(68, 112, "two")), want: "one|two"},
		"far apart":            {words: slices.Concat(set(50, 100, "one"), set(200, 100, "two")), want: "one|two"},
		"two numbers":          {words: slices.Concat(set(50, 100, "120"), set(75, 100, "450")), want: "120|450"},
		"across a rule":        {words: set(50, 100, "one two"), rules: []document.Box{{X0: 66, Y0: 90, X1: 66, Y1: 120}}, want: "one|two"},
		"across a thin gutter": {words: columns, want: strings.Repeat("|left side|right side", 4)[1:]},
	} {
		var got []string
		for _, l := range Build(t.Context(), test.words, test.rules, page) {
			got = append(got, l.Text)
		}
		if got := strings.Join(got, "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := Build(ctx, columns, nil, page); got != nil {
		t.Errorf("a cancelled build gives %d lines", len(got))
	}
}
