package ordering_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"vlmocr/document"
	"vlmocr/ordering"
)

// sorted gives the blocks, which are named by letters in the order drawn, in reading order.
func sorted(t *testing.T, boxes ...[4]float64) (names string) {
	page := &document.Page{Width: 600, Height: 800}
	for i, b := range boxes {
		page.Blocks = append(page.Blocks, &document.Block{
			Marker: string(rune('a' + i)), Box: document.Box{X0: b[0], Y0: b[1], X1: b[2], Y1: b[3]}, Lines: make([]document.Line, int(b[3]-b[1])/12),
			Look: &document.Look{Size: 10},
		})
	}
	if err := ordering.XYCut().Sort(context.Background(), page); err != nil {
		t.Fatal(err)
	}
	for _, b := range page.Blocks {
		names += b.Marker
	}
	return names
}

func TestLayouts(t *testing.T) {
	for name, test := range map[string]struct {
		boxes [][4]float64
		want  string
	}{
		"title drawn last":             {[][4]float64{{50, 100, 290, 400}, {310, 100, 550, 400}, {50, 50, 550, 80}}, "cab"},
		"paragraphs that end level":    {[][4]float64{{50, 100, 290, 200}, {50, 210, 290, 400}, {310, 100, 550, 200}, {310, 210, 550, 400}}, "abcd"},
		"the same, drawn across":       {[][4]float64{{50, 100, 290, 200}, {310, 100, 550, 200}, {50, 210, 290, 400}, {310, 210, 550, 400}}, "acbd"},
		"clauses in two languages":     {[][4]float64{{50, 100, 290, 200}, {310, 100, 550, 200}, {50, 210, 120, 222}, {50, 230, 290, 400}, {310, 210, 380, 222}, {310, 230, 550, 400}}, "abcdef"},
		"labels and values":            {[][4]float64{{50, 100, 120, 112}, {200, 100, 300, 112}, {50, 120, 120, 132}, {200, 120, 300, 132}}, "abcd"},
		"sidebar":                      {[][4]float64{{420, 100, 550, 300}, {50, 100, 400, 200}, {50, 210, 400, 500}}, "bca"},
		"dates at the right":           {[][4]float64{{50, 100, 300, 112}, {50, 120, 400, 180}, {50, 200, 300, 212}, {50, 220, 400, 280}, {480, 100, 550, 112}, {480, 200, 550, 212}}, "aebcfd"},
		"dates at the left":            {[][4]float64{{50, 100, 110, 112}, {50, 200, 110, 212}, {150, 100, 550, 180}, {150, 200, 550, 280}}, "acbd"},
		"a sidebar's list is no dates": {[][4]float64{{50, 100, 400, 180}, {50, 200, 400, 280}, {480, 100, 550, 112}, {480, 130, 550, 142}, {480, 200, 550, 212}}, "abcde"},
		"quote across the gutter":      {[][4]float64{{50, 100, 290, 500}, {230, 250, 370, 320}, {310, 100, 550, 500}}, "acb"},
		"title of a wide table":        {[][4]float64{{50, 100, 200, 400}, {225, 100, 375, 400}, {400, 100, 550, 400}, {260, 420, 340, 432}, {50, 436, 550, 600}}, "abcde"},
		"last line of a column":        {[][4]float64{{50, 100, 200, 400}, {225, 100, 375, 400}, {400, 100, 550, 400}, {225, 404, 375, 416}, {50, 436, 550, 600}}, "abdce"},
		"columns under a wide figure":  {[][4]float64{{50, 50, 290, 90}, {50, 310, 290, 400}, {310, 50, 550, 90}, {310, 310, 550, 400}, {50, 100, 550, 300}}, "acebd"},
	} {
		if got := sorted(t, test.boxes...); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestSortReturnsTheCause(t *testing.T) {
	cause := errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if err := ordering.XYCut().Sort(ctx, &document.Page{Blocks: []*document.Block{{}, {}}}); !errors.Is(err, cause) {
		t.Error(err)
	}
}

func TestOrderIsAPermutation(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		boxes := make([][4]float64, random.IntN(26))
		for i := range boxes {
			x, y := float64(50*random.IntN(10)), float64(50*random.IntN(14))
			boxes[i] = [4]float64{x, y, x + float64(20*random.IntN(8)), y + float64(20*random.IntN(6))}
		}
		got := []byte(sorted(t, boxes...))
		slices.Sort(got)
		if want := "abcdefghijklmnopqrstuvwxyz"[:len(boxes)]; string(got) != want {
			t.Fatalf("%v come out as %s", boxes, got)
		}
	}
}
