package geometry

import (
	"math/rand/v2"
	"slices"
	"testing"

	"vlmocr/document"
)

var page = document.Box{X1: 600, Y1: 800}

func TestIndexAgreesWithAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// Some are huge, and some lie off the page.
	randomBox := func() document.Box {
		x, y, size := 700*random.Float64()-50, 900*random.Float64()-50, []float64{0, 10, 40, 900}[random.IntN(4)]
		return document.Box{X0: x, Y0: y, X1: x + size*random.Float64(), Y1: y + size*random.Float64()}
	}
	for _, n := range []int{0, 1, 2000} {
		boxes := make([]document.Box, n)
		for i := range boxes {
			boxes[i] = randomBox()
		}
		index := NewIndex(page, n, func(i int) document.Box { return boxes[i] })
		for range 100 {
			area := randomBox()
			var want []int
			for i, b := range boxes {
				if b.Touches(area) {
					want = append(want, i)
				}
			}
			if got := slices.Sorted(index.Touching(area)); !slices.Equal(got, want) {
				t.Fatalf("%v touches %v, want %v", area, got, want)
			}
		}
	}
}

func TestClusterFindsTwoClouds(t *testing.T) {
	for _, n := range []int{20, 20000} {
		boxes := make([]document.Box, n)
		for i := range boxes {
			x, y := 100+300*float64(i%2)+5*float64(i/2%20), 100+0.5*float64(i/40)
			boxes[i] = document.Box{X0: x, Y0: y, X1: x + 2, Y1: y + 2}
		}
		groups := Group(Cluster(page, 8, n, func(i int) document.Box { return boxes[i] }), boxes)
		if len(groups) != 2 || len(groups[0]) != n/2 {
			t.Errorf("%d boxes make %d groups, the first of %d", n, len(groups), len(groups[0]))
		}
	}
}
