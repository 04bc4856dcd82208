package engine

import (
	"slices"
	"testing"

	"vlmocr/document"
)

func TestNeighbourNumbers(t *testing.T) {
	for _, test := range []struct{ selected, want []int }{
		{[]int{1}, []int{2, 3}},
		{[]int{20}, []int{18, 19}},
		{[]int{5, 6, 7}, []int{3, 4, 8, 9}},
		{[]int{2, 4, 8, 15}, []int{1, 3, 5, 6, 7, 9, 10, 13, 14, 16, 17}},
	} {
		doc := &document.Document{PageCount: 20}
		for _, n := range test.selected {
			doc.Pages = append(doc.Pages, document.NewPage(n))
		}
		if got := neighbourNumbers(doc); !slices.Equal(got, test.want) {
			t.Errorf("%v has the neighbours %v, want %v", test.selected, got, test.want)
		}
	}
}
