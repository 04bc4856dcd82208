package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func FuzzParsePages(f *testing.F) {
	for _, list := range []string{"1,3,10-20", "10-", " 2 – 4 ", "0", "3-1", "", "1,,2", "-1", "9223372036854775807-", "1--2", "+1"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		const count = 50
		set, err := ParsePages(list)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("the error has several lines: %q", err)
			}
			return
		}
		numbers := set.numbers(count, 0)
		if len(numbers) == 0 {
			if !set.exceeds(count) {
				t.Errorf("%q selects no page, and none past the end", list)
			}
			return
		}
		if !slices.IsSorted(numbers) || numbers[0] < 1 || numbers[len(numbers)-1] > count {
			t.Errorf("%q selects %v", list, numbers)
		}
		again, err := ParsePages(strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ","))
		if err != nil || !slices.Equal(again.numbers(count, 0), numbers) {
			t.Errorf("%v, written out, is read as %v, %v", numbers, again, err)
		}
	})
}
