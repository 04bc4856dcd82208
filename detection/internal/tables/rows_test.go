package tables

import "testing"

// ruledAt draws the walls of three columns, and a horizontal rule at each of the places.
func (s *sheet) ruledAt(ys ...float64) *sheet {
	for _, y := range ys {
		s.rule(95, y, 420, y)
	}
	for _, x := range []float64{95, 195, 275, 420} {
		s.rule(x, ys[0], x, ys[len(ys)-1])
	}
	return s
}

func TestRowsBetweenRules(t *testing.T) {
	xs := []float64{100, 200, 280}
	top := 200.0 - size
	check(t, []example{
		{
			"rules between groups of rows",
			newSheet().rows(200, xs, "*Name|*Type|*Meaning", "Level|Integer|Kind of model", "Area|Real|Area factor", "Width|Real|Width factor", "Off|Flag|Initial state").
				ruledAt(top, top+pitch, top+2*pitch, top+4*pitch, top+5*pitch),
			[]string{"Name|Type|Meaning", "Level|Integer|Kind of model", "Area|Real|Area factor", "Width|Real|Width factor", "Off|Flag|Initial state"},
		},
		{
			"every cell wraps",
			newSheet().rows(200, xs, "*Name|*Town|*Post", "Lee|Hull|Clerk", "Ann\nMoore|New\nHaven|Harbour\nMaster", "Kim|Leith|Pilot").
				ruledAt(top, top+pitch, top+2*pitch, top+3*pitch+11.5, top+4*pitch+11.5),
			[]string{"Name|Town|Post", "Lee|Hull|Clerk", "Ann Moore|New Haven|Harbour Master", "Kim|Leith|Pilot"},
		},
		{
			"one-word labels in lower case",
			newSheet().rows(200, xs, "*Name|*Default|*Meaning", "color|black|stroke colour", "link||URL of the edge", "href||synonym for link", "size|14|point size",
				"style|solid|line style", "weight|1|cost of an edge", "width|1|pen width").ruledAt(top, top+pitch, top+8*pitch),
			[]string{"Name|Default|Meaning", "color|black|stroke colour", "link||URL of the edge", "href||synonym for link", "size|14|point size",
				"style|solid|line style", "weight|1|cost of an edge", "width|1|pen width"},
		},
	})
}

func TestRowsThatMayBeMergedAreDoubtful(t *testing.T) {
	xs := []float64{100, 200, 280}
	top := 200.0 - size
	for name, test := range map[string]struct {
		rows     []string
		height   float64
		doubtful bool
	}{
		"drawn a line at a time": {[]string{"North Quay||Open to ferries", "South Quay||Closed in winter", "Dry Dock||Booked until May"}, 3 * pitch, true},
		"drawn a cell at a time": {[]string{"North Quay\nSouth Quay\nDry Dock||Open to ferries\nClosed in winter\nBooked until May"}, pitch + 23, false},
	} {
		rows := append([]string{"*Place|*Depth|*State", "Basin|Deep|Open", "Lock|Shallow|Closed"}, test.rows...)
		found := newSheet().rows(200, xs, rows...).ruledAt(top, top+pitch, top+2*pitch, top+3*pitch, top+3*pitch+test.height).find(t)
		if len(found) != 1 || found[0].Table.Confidence < 0.6 != test.doubtful {
			t.Errorf("%s: got %q", name, describe(found))
		}
	}
}
