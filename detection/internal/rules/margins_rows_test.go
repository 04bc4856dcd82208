package rules_test

import "testing"

func TestLastRowOfATableIsNoFooter(t *testing.T) {
	for gap, stays := range map[float64]bool{18: true, 50: false} {
		s := newSheet().paragraph(120, 20)
		for i, y := range []float64{745 - gap - 36, 745 - gap - 18, 745 - gap} {
			s.write(smallType, 72, y, "Bridge hall").write(smallType, 300, y, string(rune('6'+i))).write(smallType, 480, y, "81.57")
		}
		s.write(smallType, 72, 745, "Harbour hall").write(smallType, 300, 745, "9").write(smallType, 480, 745, "64.78")
		omitted := 0
		for _, b := range s.detect(t) {
			if b.Omitted != "" {
				omitted++
			}
		}
		if (omitted == 0) != stays {
			t.Errorf("%v points under the table: %d blocks are omitted", gap, omitted)
		}
	}
}
