package repetition

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	long := func(_ string, length int) bool { return length >= 12 }
	if got, found := Find("Start:"+strings.Repeat("abc", 5)+"!end", 8, long); !found || got != (Loop{6, 21, 3}) {
		t.Errorf("got %v, %t", got, found)
	}
	if got, found := Find("abcabcabc and abcabcabc", 8, long); found {
		t.Errorf("two short repeats gave %v", got)
	}
}

func TestAtEnd(t *testing.T) {
	loop := strings.Repeat("and so on, ", 100)
	if got, found := AtEnd("Start:" + loop + "and"); !found || got.Start != 6 || got.Period != 11 {
		t.Errorf("got %v, %t", got, found)
	}
	for _, text := range []string{"", loop + "The end.", loop[:300]} {
		if got, found := AtEnd(text); found {
			t.Errorf("%.20q gave %v", text, got)
		}
	}
}
