package xycut

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxTagLines holds a date with a place under it, or a short note.
	maxTagLines = 6
	// maxTagWidth is a share of the width of the text beside it.
	maxTagWidth = 0.45
	// levelSlack, in points, is how far the tops of two lines in different type are apart.
	levelSlack = 5
)

// withTags orders columns of which the first or the last holds only tags for its
// neighbour: dates at the margin, side headings or margin notes. Each is read with
// the item that it stands beside. It returns nil if there is no such column.
func (s sorter) withTags(columns [][]Item, depth int) []Item {
	last := len(columns) - 1
	if last < 1 {
		return nil
	}
	for _, side := range [...]struct{ tags, text int }{{last, last - 1}, {0, 1}} {
		partners := partnersOf(columns[side.tags], columns[side.text])
		if partners == nil {
			continue
		}
		var sorted []Item
		for _, item := range s.sort(slices.Concat(slices.Delete(slices.Clone(columns), side.tags, side.tags+1)...), depth+1) {
			if side.tags == 0 {
				sorted = append(append(sorted, partners[item.Drawn]...), item)
			} else {
				sorted = append(append(sorted, item), partners[item.Drawn]...)
			}
		}
		return sorted
	}
	return nil
}

// partnersOf gives the tags beside each item of the text, by its place in the order
// drawn. It is nil unless all are tags: narrow, few, and each level with the top of
// an item, or set beside one in smaller type.
func partnersOf(tags, text []Item) map[int][]Item {
	if len(tags)+len(text) > maxCompared || bounds(tags).Width() > maxTagWidth*bounds(text).Width() || 2*countLines(tags) > countLines(text) {
		return nil
	}
	partners := map[int][]Item{}
	var above Item
	partner := -1
	for _, tag := range slices.SortedStableFunc(slices.Values(tags), func(a, b Item) int { return cmp.Compare(a.Box.Y0, b.Box.Y0) }) {
		if tag.Picture || tag.Lines > maxTagLines {
			return nil
		}
		beside := slices.IndexFunc(text, func(item Item) bool {
			level := math.Abs(item.Box.Y0-tag.Box.Y0) < levelSlack
			within := tag.Box.Y0 > item.Box.Y0 && tag.Box.Y0 < item.Box.Y1
			return !item.Picture && (level || within && tag.Size < 0.93*item.Size)
		})
		// A sidebar's lines follow one another closely; tags are as far apart as their entries.
		follows := partner >= 0 && tag.Box.Y0-above.Box.Y1 < tag.Size
		switch {
		case beside >= 0 && (!follows || len(partners[partner]) <= 1):
			partner = text[beside].Drawn
		case !follows || len(partners[partner]) > 1:
			return nil
		}
		partners[partner], above = append(partners[partner], tag), tag
	}
	return partners
}

func countLines(items []Item) (n int) {
	for _, item := range items {
		n += item.Lines
	}
	return n
}
