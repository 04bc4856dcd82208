package tables

import (
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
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
		{"a note of one line", newSheet().rows(100, xs, amounts...).text(72, 170, "† Restated for the new dues").rows(184, xs, amounts[1:]...), slices.Concat(amounts, []string{""}, amounts[1:])},
		{"a header over a blank line", newSheet().rows(100, []float64{72, 238, 308}, "|Year to|Year to", "|May|June").rows(142, xs, amounts[1:]...),
			append([]string{"|Year to May|Year to June"}, amounts[1:]...)},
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
		{"under titles, and of two lengths", newSheet().text(72, 86, "*Pay").rows(100, at, slices.Concat(pay, pay[1:])...).text(250, 86, "*Tax").rows(100, at[2:], tax...),
			slices.Concat(pay, pay[1:], []string{""}, tax)},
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
		{"labels that end like a wrapped one", newSheet().rows(100, xs, "Item|2024", "Paid in|12", "Taken from|14", "Left|16"), []string{"Item|2024", "Paid in|12", "Taken from|14", "Left|16"}},
		{"an amount under its sign", newSheet().rows(100, xs, "Item|2024|2023", "Dues|12|$\n4,422", "Wages|310|288", "Coal|75|81"),
			[]string{"Item|2024|2023", "Dues|12|$ 4,422", "Wages|310|288", "Coal|75|81"}},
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

func TestTotals(t *testing.T) {
	at := []float64{72, 250, 320, 390, 460}
	items := []string{"Item|Count|Price|Tax|Sum", "Rope|40|18.50|7%|740.00", "Tar|12|27.00|7%|324.00", "Sail|1|85.00|9%|85.00"}
	kinds := []string{"Site|Kind|Grade|Tax|Sum", "Quay|Coal|Best|7%|740.00", "Dock|Salt|Fair|7%|324.00", "Mill|Fish|Best|9%|85.00", "||Fair||12.00"}
	check(t, []example{
		{"labels under a column of amounts", newSheet().rows(100, at, items...).rows(156, at, "||Net||1,149.00", "||Sum to be paid now||1,239.63"),
			append(slices.Clone(items), "|||Net|1,149.00", "|||Sum to be paid now|1,239.63")},
		{"a word under a column of words", newSheet().rows(100, at, kinds...), kinds},
	})
}

func TestFramesAndPanels(t *testing.T) {
	const text = "A charge that each vessel pays for\nthe use of the quay"
	const flat = "A charge that each vessel pays for the use of the quay"
	terms := func() *sheet {
		return newSheet().rows(100, []float64{72, 150}, "Dues|Tolls\nand fees", "Towage|Tugs\nand lines", "Pilotage|"+text).rule(145, 90, 145, 180)
	}
	panel := newSheet().text(72, 100, "*Contact").text(72, 114, "Mill Lane").text(72, 128, "Leith").text(72, 142, "*Languages").
		rows(156, []float64{72, 130}, "English|Native", "French|Good").text(72, 184, "*Interests").text(72, 198, "Bees")
	panel.shapes = append(panel.shapes, document.Shape{Box: document.Box{X0: 66, Y0: 85, X1: 200, Y1: 210}, Rect: true, Filled: true, Color: 0xEEEEEE})
	page := newSheet().paragraph(30, 100, 12).paragraph(320, 100, 12).rows(400, xs, amounts...)
	for i := range 12 {
		page.rule(0, 2+14*float64(i), 20, 2+14*float64(i))
	}
	page.rule(0, 2, 612, 2).rule(10, 0, 10, 790).rule(300, 0, 300, 300).rule(0, 350, 612, 350).rule(0, 790, 612, 790)
	check(t, []example{
		{"only vertical rules", terms().rule(68, 90, 68, 180).rule(320, 90, 320, 180), []string{"Dues|Tolls and fees", "Towage|Tugs and lines", "Pilotage|" + flat}},
		{"a rule beside side headings", terms(), nil},
		{"a sidebar", panel, nil},
		{"a decorated page", page, amounts},
	})
}

func TestOverflowIntoACell(t *testing.T) {
	touching := newSheet().rows(100, []float64{72, 122}, "Command|Effect").text(72, 114, "reposition").text(72, 128, "stop").
		text(122, 114, "moves it").text(122, 128, "ends it").grid(100, 3, 70, 118, 300)
	check(t, []example{{"up to the next cell's text", touching, []string{"Command|Effect", "reposition|moves it", "stop|ends it"}}})
	for command, doubt := range map[string]bool{"harbour --berths --all reload": true, "harbour reload": false} {
		found := newSheet().rows(100, []float64{72, 180}, "Command|Effect", command+"|reads the list", "harbour stop|ends it").grid(100, 3, 70, 178, 300).find(t)
		if rows := describe(found); len(rows) != 3 || !strings.HasSuffix(rows[1], "reads the list") || strings.Contains(rows[1], "reloadreads") || (found[0].Table.Confidence < 0.6) != doubt {
			t.Errorf("%q gives %q", command, rows)
		}
	}
}
