package engine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// PageSet is a selection of pages. The zero value is all of them.
type PageSet struct{ ranges []pageRange }

type pageRange struct{ first, last int }

// ParsePages reads a list such as "1,3,10-20". A range with no end, "10-", runs to
// the last page.
func ParsePages(list string) (PageSet, error) {
	var set PageSet
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.ReplaceAll(part, "–", "-"), "-")
		first, err := strconv.Atoi(strings.TrimSpace(from))
		last := first
		if to = strings.TrimSpace(to); isRange && to == "" {
			last = math.MaxInt
		} else if isRange && err == nil {
			last, err = strconv.Atoi(to)
		}
		if err != nil || first < 1 || last < first {
			return PageSet{}, fmt.Errorf("%q is not a page or a range of pages; write them as 1,3,10-20", strings.TrimSpace(part))
		}
		set.ranges = append(set.ranges, pageRange{first, last})
	}
	return set, nil
}

// numbers lists, in order and once each, the selected pages of a document of so
// many; no more than limit, unless that is 0.
func (s PageSet) numbers(count, limit int) (numbers []int) {
	for n := 1; n <= count && (limit == 0 || len(numbers) < limit); n++ {
		if s.has(n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (s PageSet) has(n int) bool {
	return s.ranges == nil || slices.ContainsFunc(s.ranges, func(r pageRange) bool { return r.first <= n && n <= r.last })
}

// exceeds reports whether the set names a page past the end.
func (s PageSet) exceeds(count int) bool {
	return slices.ContainsFunc(s.ranges, func(r pageRange) bool { return r.first > count || r.last > count && r.last != math.MaxInt })
}
