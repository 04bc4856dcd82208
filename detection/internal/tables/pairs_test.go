package tables

import (
	"slices"
	"testing"
)

func TestLabelsAndValues(t *testing.T) {
	card := []string{
		"number of segments in the given path|length(p)", "is the path cyclic?|cyclic(p)", "direction of the path at a given time|dir(p,t)",
		"time at which the path has a given length|arctime(p,L)", "the path reversed|reverse(p)", "point midway|midpoint(p)",
	}
	other := []string{"identity|identity()", "shift by a pair|shift(pair)", "scale both ways|scale(x)", "slant|slant(s)", "turn by an angle|rotate(a)", "mirror|reflect(P,Q)"}
	left, right := []float64{30, 240}, []float64{310, 450}
	prose := slices.Repeat([]string{"and so the harbour board met once again|to settle the dues that the ships paid"}, 6)
	check(t, []example{
		{"long labels", newSheet().rows(100, left, card...), card},
		{"two lists side by side", newSheet().rows(100, left, card...).rows(100, right, other...), slices.Concat(card, []string{""}, other)},
		{"a short list at the same tab stop", newSheet().rows(100, left, card...).rows(300, left, card[1:3]...), slices.Concat(card, []string{""}, card[1:3])},
		{"a short list alone", newSheet().rows(300, left, card[1:3]...), nil},
		{"columns of text that are drawn across", newSheet().rows(100, left, prose...), nil},
		{"a numbered list", newSheet().rows(100, []float64{72, 100}, "1.|moor", "2.|unload the ship", "3.|pay", "4.|load it again", "5.|sail"), nil},
	})
}

func TestRowsInLowerCase(t *testing.T) {
	at := []float64{72, 160, 260}
	rows := []string{"*Name|*Short|*Arguments", "Cauchy|cauchy|scale", "chi-squared|chisq|df", "exponential|exp|rate", "gamma|gamma|shape and scale"}
	check(t, []example{
		{"that had room on the line above", newSheet().rows(100, at, rows...), append([]string{"Name|Short|Arguments"}, rows[1:]...)},
	})
}
