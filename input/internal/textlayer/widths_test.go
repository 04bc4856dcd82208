package textlayer

import "testing"

func TestFixedWidths(t *testing.T) {
	for name, test := range map[string]struct {
		widths letterWidths
		want   bool
	}{
		"lower case":            {letterWidths{'i': 0.6, 'm': 0.6}, true},
		"capitals":              {letterWidths{'.': 0.515, 'N': 0.515}, true},
		"proportional capitals": {letterWidths{'I': 0.33, '.': 0.25, 'N': 0.72}, false},
		"only wide capitals":    {letterWidths{'N': 0.6, 'O': 0.6}, false},
		"Latin in a CJK font":   {letterWidths{'I': 0.5, 'M': 0.5}, false},
	} {
		if got := test.widths.fixed(); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
