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
	} {
		if got := f.Display(c.value, c.Format); got != c.want {
			t.Errorf("%s in %v is %q, want %q", c.value, c.Format, got, c.want)
		}
	}
	if got := (&Formatter{Date1904: true}).Display("43889", Format{ID: 14}); got != "2024-02-29" {
		t.Errorf("a date from 1904 is %s", got)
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
