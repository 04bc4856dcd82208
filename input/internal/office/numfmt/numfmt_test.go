package numfmt

import "testing"

func TestDisplay(t *testing.T) {
	const accounting = `_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)`
	var f Formatter
	for _, c := range []struct {
		value string
		Format
		want string
	}{
		{"0.30000000000000004", Format{}, "0.3"}, {"1E-7", Format{}, "0.0000001"}, {"12345678901234567890", Format{}, "12345678901234567890"},
		{"0.1234", Format{Code: "0.0%"}, "12.3%"}, {"501", Format{Code: "00000"}, "00501"}, {"-0.2", Format{Code: "0"}, "0"}, {"-0.2", Format{Code: "0.0"}, "-0.2"},
		{"45351", Format{ID: 14}, "2024-02-29"}, {"45351", Format{ID: 31}, "2024-02-29"}, {"45351", Format{Code: "dd.mm.yyyy"}, "29.02.2024"},
		{"-1234.5", Format{ID: 8}, "(1,234.50)"}, {"-4500", Format{Code: accounting}, "(4,500)"}, {"0", Format{Code: accounting}, "-"},
		{"12.5", Format{Code: "[>=1000]#,##0;0.00"}, "12.50"}, {"-12.5", Format{Code: "[>=1000]#,##0;0.00"}, "-12.50"}, {"1200", Format{Code: "[>=1000]#,##0;0.00"}, "1,200"},
		{"-3", Format{Code: `[Red][<0]\(0\);0`}, "(3)"}, {"5", Format{Code: `[>9]0"k";-0;0.0`}, "5.0"},
		{"12.25", Format{Code: `General" kg"`}, "12.25 kg"}, {"7", Format{Code: ";;;"}, "7"},
		{"1.005", Format{ID: 2}, "1.01"}, {"0.285", Format{ID: 9}, "29%"}, {"1.0049", Format{ID: 2}, "1.00"}, {"1005000", Format{Code: `0.00,,"M"`}, "1.01M"}, {"1234567", Format{Code: "#,##0,"}, "1,235"},
		{"-3", Format{Code: "#,##0.00;[Red]#,##0.00"}, "-3.00"}, {"-3", Format{Code: "0_);[Red](0)"}, "(3)"}, {"-3", Format{Code: "0;0"}, "3"}, {"-5.5", Format{Code: `"$"0.00`}, "-$5.50"},
		{"0", Format{ID: 164, Code: "0;;"}, "0"}, {"1", Format{Code: `0.0 "days"`}, "1.0 days"}, {"-2", Format{Code: `0.0;@`}, "-2.0"},
		{"12345", Format{ID: 48}, "12.3E+3"}, {"99999", Format{Code: "0.0E+0"}, "1.0E+5"}, {"-0.00012", Format{Code: `0.00E+00" g"`}, "-1.20E-04 g"}, {"0", Format{ID: 11}, "0.00E+00"},
		{"1.5", Format{Code: "?/?"}, "3/2"}, {"0.75", Format{ID: 12}, "3/4"}, {"3.14159", Format{ID: 13}, "3 14/99"}, {"-1.3", Format{Code: `#\ ?/8\"`}, `-1 2/8"`}, {"1.99", Format{ID: 12}, "2"},
		{"0.000714120370370370", Format{ID: 47}, "01:01.7"}, {"45351.6043", Format{Code: "hh:mm:ss.00"}, "14:30:11.52"}, {"0.000694", Format{Code: "[ss].0"}, "60.0"},
		{"45351.9", Format{Code: "[$-411]aaa"}, "木"},
		{"-0.25", Format{Code: "[h]:mm"}, "-6:00"}, {"0.3541666666666667", Format{ID: 20}, "8:30"}, {"-1", Format{ID: 14}, "-1"},
	} {
		if got := f.Display(c.value, c.Format); got != c.want {
			t.Errorf("%s in %v is %q, want %q", c.value, c.Format, got, c.want)
		}
	}
}

func TestDatesFrom1904(t *testing.T) {
	f := Formatter{Date1904: true}
	for _, c := range []struct{ value, code, want string }{
		{"43889", "yyyy-mm-dd", "2024-02-29"}, {"1.125", "yyyy-mm-dd h:mm", "1904-01-02 3:00"}, {"1.25", "[h]:mm", "30:00"}, {"-0.125", "h:mm", "-3:00"}, {"7", "0.0", "7.0"},
	} {
		if got := f.Display(c.value, Format{Code: c.code}); got != c.want {
			t.Errorf("%s in %s is %q, want %q", c.value, c.code, got, c.want)
		}
	}
}

func FuzzDisplay(f *testing.F) {
	f.Add("-1234.5", `[>=1000]#,##0.0,"k";[Red]\(0.00\);General`)
	f.Add("45351.5", `[$-409]d mmm yyyy [h]:mm AM/PM;# ?/?;0E+00`)
	f.Fuzz(func(t *testing.T, value, code string) {
		if new(Formatter).Display(value, Format{Code: code}) == "" && value != "" {
			t.Error("the value is lost")
		}
	})
}
