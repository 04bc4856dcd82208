package tables

import "testing"

func TestInvoiceFields(t *testing.T) {
	// Some report writers draw a page from the bottom up.
	upward := func(rows ...string) *sheet {
		s := newSheet()
		for i := len(rows) - 1; i >= 0; i-- {
			s.rows(200+pitch*float64(i), []float64{100, 280}, rows[i])
		}
		return s
	}
	items := func(above ...string) *sheet {
		return newSheet().rows(172, []float64{100, 200, 380, 460}, above...).
			rule(95, 194, 520, 194).rows(208, []float64{100, 140, 200, 380, 460}, "*No.|*Count|*Article|*Price|*Sum").rule(95, 212, 520, 212).
			rows(226, []float64{100, 140, 200, 380, 460}, "1|2|Rope|3.50|7.00", "2|1|Tar|4.25|4.25").rule(95, 246, 520, 246)
	}
	check(t, []example{
		{"terms", upward("Payment|Bank transfer", "Terms|14 days net", "Due|21 May 2014"), []string{"Payment|Bank transfer", "Terms|14 days net", "Due|21 May 2014"}},
		{"two addresses", upward("Harbour Board|Rope Works", "4 Quay Street|9 Mill Lane", "Hull HU1|Leith EH6"), nil},
		{"fields over the items", items("Invoice number|A-17|Customer|K-4", "Invoice date|7 May"), []string{"No.|Count|Article|Price|Sum", "1|2|Rope|3.50|7.00", "2|1|Tar|4.25|4.25"}},
	})
}

func TestTotalInLargerType(t *testing.T) {
	items := func(last string) *sheet {
		s := newSheet().rows(200, []float64{100, 300, 400}, "*Article|*Net|*Gross", "Rope|3.50|4.20", "Tar|4.25|5.10", "Nails|1.00|1.20")
		from := len(s.words)
		s.rows(264, []float64{100, 300, 400}, last)
		for i := range s.words[from:] {
			w := &s.words[from+i]
			w.Size, w.Box.Y0 = 1.4*size, w.Box.Y0-0.4*size
		}
		return s
	}
	rows := []string{"Article|Net|Gross", "Rope|3.50|4.20", "Tar|4.25|5.10", "Nails|1.00|1.20"}
	check(t, []example{
		{"a total", items("*Total|*8.75|*10.50"), append(rows[:4:4], "Total|8.75|10.50")},
		{"two headings", items("*Delivery|*Payment"), rows},
	})
}
