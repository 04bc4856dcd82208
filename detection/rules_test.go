package detection_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
)

// randomPage scatters words, rules and shapes on a coarse grid, so that they often
// line up into something like a table, a list or a margin.
func randomPage(random *rand.Rand) *document.Page {
	texts := strings.Fields("Table Figure 1 2 10 3.5 (4) a) • the Harbour and of x = % 5 15 2.1 Source: שלום 港口 well- end.")
	fonts := []*document.Font{{Name: "Text"}, {Name: "Text"}, {Name: "Text"}, {Name: "Code", Mono: true}, {Name: "Math", Math: true}}
	spot := func() (x, y float64) { return 40 + 60*float64(random.IntN(8)), 30 + 14*float64(random.IntN(52)) }
	layer := &document.Layer{}
	for range random.IntN(150) {
		x, y := spot()
		size, font, turn := []float64{10, 10, 10, 7, 18}[random.IntN(5)], fonts[random.IntN(len(fonts))], document.Turn(random.IntN(40)/36)
		for range 1 + random.IntN(3)*random.IntN(4) {
			text := texts[random.IntN(len(texts))]
			box := document.Box{X0: x, Y0: y, X1: x + size*float64(len(text))/2, Y1: y + size}
			layer.Words = append(layer.Words, document.Word{Text: text, Box: box, Size: size, Font: font, Turn: turn, Spaced: true})
			x = box.X1 + size/3
		}
	}
	for range random.IntN(30) {
		x, y := spot()
		length := 60 * float64(1+random.IntN(7))
		switch random.IntN(4) {
		case 0:
			layer.Rules = append(layer.Rules, document.Box{X0: x - 3, Y0: y, X1: x - 2.5, Y1: y + length})
		case 1:
			layer.Shapes = append(layer.Shapes, document.Shape{Box: document.Box{X0: x, Y0: y, X1: x + length, Y1: y + 28}, Filled: true, Rect: random.IntN(2) == 0})
		default:
			layer.Rules = append(layer.Rules, document.Box{X0: 37, Y0: y - 2, X1: 37 + length, Y1: y - 1.5})
		}
	}
	return &document.Page{Width: 612, Height: 792, Layer: layer}
}

func characters(texts ...string) []rune {
	return slices.Sorted(slices.Values([]rune(strings.Join(strings.Fields(strings.Join(texts, "")), ""))))
}

func TestEveryWordLandsInOneBlock(t *testing.T) {
	for seed := range uint64(300) {
		page := randomPage(rand.New(rand.NewPCG(seed, 1)))
		var drawn, found []string
		for _, w := range page.Layer.Words {
			drawn = append(drawn, w.Text)
		}
		if err := detection.Rules().Detect(context.Background(), page); err != nil {
			t.Fatal(err)
		}
		for _, b := range page.Blocks {
			blocktext.Fill(b)
			found = append(found, b.Marker, b.PlainText())
			if b.Table != nil && slices.ContainsFunc(b.Table.Grid(), func(row []*document.Cell) bool { return slices.Contains(row, nil) }) {
				t.Errorf("seed %d: the cells of a table don't cover its grid", seed)
			}
		}
		// Brackets are mirrored in right-to-left lines.
		same := strings.NewReplacer(")", "(")
		if want, got := characters(same.Replace(strings.Join(drawn, ""))), characters(same.Replace(strings.Join(found, ""))); !slices.Equal(got, want) {
			t.Errorf("seed %d: %d characters were drawn, and %d are in blocks", seed, len(want), len(got))
		}
	}
}
