package tables

import (
	"slices"
	"testing"
)

func TestTablesOneAboveAnother(t *testing.T) {
	fields := []string{"Name:|Ada Moss|Born:|4 May", "Berth:|North quay|Phone:|0113", "Boat:|Petrel|Since:|June"}
	fieldsAt := []float64{72, 130, 225, 290}
	debt := []string{"Loans||210", "Cash||(44)", "Leases||12"}
	under := func(heading string, x float64) *sheet {
		return newSheet().rows(100, xs, amounts...).text(72, 176, "*Net debt").text(x, 190, heading).rows(204, xs, debt...)
	}
	check(t, []example{
		{"a period over the last column", under("June 2025", 310), slices.Concat(amounts, []string{"", "|June 2025", "Loans|210", "Cash|(44)", "Leases|12"})},
		{"a panel's title", under("Panel for 2025", 150), slices.Concat(amounts, []string{"Net debt||", "Panel for 2025<1,2>|"}, debt)},
		{"other columns after a blank line", newSheet().rows(100, fieldsAt, fields...).rows(156, xs, amounts...), slices.Concat(fields, []string{""}, amounts)},
		{"the same columns after a blank line", newSheet().rows(100, xs, amounts...).rows(184, xs, amounts[1:]...), slices.Concat(amounts, amounts[1:])},
		{"other columns under a grid", newSheet().rows(100, xs, amounts...).grid(100, 5, 70, 245, 315, 385).rows(186, fieldsAt, fields...), slices.Concat(amounts, []string{""}, fields)},
		{"a last row under a grid", newSheet().rows(100, xs, amounts...).grid(100, 5, 70, 245, 315, 385).rows(170, xs, "Audited|Yes|No"), append(slices.Clone(amounts), "Audited|Yes|No")},
		{"a note", newSheet().rows(100, xs, amounts...).rows(170, xs, "†|Restated."), amounts},
	})
}

func TestTablesSideBySide(t *testing.T) {
	pay := []string{"Earned|Sum", "Wages|2,320", "Overtime|141", "Gross|2,461"}
	tax := []string{"Deducted|Sum", "Tax|301", "Pension|127", "Total|428"}
	var across []string
	for i := range pay {
		across = append(across, pay[i]+"|"+tax[i])
	}
	at := []float64{72, 150, 250, 330}
	details := []string{"Invoice no.|20931", "Issued|3 June", "Due|3 July", "Customer|1182"}
	address := newSheet().text(72, 100, "Mill Lane Stores").text(72, 111, "Mill Lane").text(72, 122, "Leith").text(72, 133, "Scotland")
	check(t, []example{
		{"drawn in turn", newSheet().rows(100, at, pay...).rows(100, at[2:], tax...), slices.Concat(pay, []string{""}, tax)},
		{"drawn across", newSheet().rows(100, at, across...), across},
		{"labels drawn first", newSheet().rows(100, at, "Site", "Quay", "Dock", "Mill").rows(100, at[1:], "Kind|Tons", "Coal|12", "Salt|14", "Fish|16"),
			[]string{"Site|Kind|Tons", "Quay|Coal|12", "Dock|Salt|14", "Mill|Fish|16"}},
		{"an address beside an invoice's details", address.rows(100, at[2:], details...), details},
	})
}

func TestFewFields(t *testing.T) {
	fields := []string{"Weight|Two kilos", "Colour|Slate grey", "Battery|All day"}
	check(t, []example{
		{"values close to their labels", newSheet().rows(100, []float64{72, 140}, fields...), fields},
		{"lettered notes", newSheet().rows(100, []float64{72, 100}, "a|Group means", "b|Animals weighed", "c|Litters"), nil},
	})
}

func TestBoxesAndLines(t *testing.T) {
	s := newSheet()
	for _, x := range []float64{72, 300} {
		for i, label := range []string{"Landed", "Graded", "Sold"} {
			y := 100 + 60*float64(i)
			s.text(x+20, y+18, label).rule(x, y, x+100, y).rule(x, y+30, x+100, y+30).rule(x, y, x, y+30).rule(x+100, y, x+100, y+30)
			if i > 0 {
				s.rule(x+50, y-30, x+50, y)
			}
		}
	}
	steps := newSheet().rows(100, xs, "Site|Quay", "Quay|1.0", "Dock|0.4|1.0", "Mill|0.2|0.7|1.0")
	for i, right := range []float64{315, 315, 385, 455, 455} {
		steps.rule(70, 90+pitch*float64(i), right, 90+pitch*float64(i))
	}
	steps.rule(70, 90, 70, 146).rule(245, 90, 245, 146).rule(315, 90, 315, 146).rule(385, 118, 385, 146).rule(455, 132, 455, 146)
	check(t, []example{{"a flow chart", s.rule(172, 175, 300, 175), nil}})
	if found := steps.find(t); len(found) != 1 || len(found[0].Table.Rows) != 4 {
		t.Errorf("a stepped grid gives %q", describe(found))
	}
}

func TestRowRemainder(t *testing.T) {
	row := func(base float64, cells string) *sheet {
		return newSheet().rows(base, xs, cells).grid(base, 1, 70, 245, 315, 385)
	}
	check(t, []example{
		{"at the top of a page", row(60, "|and tar|"), []string{"|and tar|"}},
		{"further down", row(400, "|and tar|"), nil},
		{"a box with a label", row(60, "Signed|by hand|"), nil},
	})
}

func TestCellsThatStandClose(t *testing.T) {
	errors := []string{"Term|First|Second", "Rain|0.41|0.38", "|(0.09)|(0.15)", "Controls|No|Yes", "Farms|1,204|866"}
	lists := newSheet().rows(100, xs, "*Part|*Faults").text(72, 114, "Hull").text(250, 114, "Planks that rot:").
		text(250, 128, "-").text(268, 128, "Keel").text(250, 142, "-").text(268, 142, "Stem").rows(156, xs, "Mast|Cracks at the foot", "Sail|Tears in the luff").
		rule(70, 90, 400, 90).rule(70, 104, 400, 104).rule(70, 176, 400, 176)
	check(t, []example{
		{"words under a row of errors", newSheet().rows(100, xs, errors...), errors},
		{"a minus sign", newSheet().rows(100, xs, "Item|2024|2023", "Dues|− 1.5|990", "Wages|- 310|288", "Coal|75|81"),
			[]string{"Item|2024|2023", "Dues|−1.5|990", "Wages|- 310|288", "Coal|75|81"}},
		{"a bold first row of words", newSheet().rows(100, xs, "Class|Symbol|Market", "*Shares|*HRB|*Leith", "*Bonds|*—|*—", "*Notes|*—|*—", "*Loans|*—|*—"),
			[]string{"Class|Symbol|Market", "Shares|HRB|Leith", "Bonds|—|—", "Notes|—|—", "Loans|—|—"}},
	})
	if found := lists.find(t); len(found) != 1 || found[0].Table.Columns != 2 {
		t.Errorf("a list in a cell gives %q", describe(found))
	}
}

func TestFirstRowIsNoTierOfTheHeader(t *testing.T) {
	s := newSheet().rows(100, xs, "Site|Kind|Tons", "|Coal|12", "Quay|Salt|14", "|Fish|16", "Dock|Coal|18").rule(70, 90, 385, 90).rule(70, 104, 385, 104).rule(70, 160, 385, 160)
	if found := s.find(t); len(found) != 1 || found[0].Table.HeaderRows != 1 {
		t.Errorf("got %q", describe(found))
	}
}
