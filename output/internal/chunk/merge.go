package chunk

import (
	"slices"

	"vlmocr/document"
)

// smallShare marks a chunk as small: under a fifth of the size, it says too little to be found by itself.
const smallShare = 5

// group is the pieces of one chunk.
type group struct {
	pieces []piece
	// path lists the headings that enclose all of it.
	path []heading
	used int
}

// mergeSmall joins each small chunk to a neighbour under the same heading, where both fit.
func mergeSmall(chunks [][]piece, size Size) (groups []group) {
	for _, pieces := range chunks {
		text, _ := join(pieces)
		next := group{pieces, pieces[len(pieces)-1].path, size.of(text)}
		if last := len(groups) - 1; last >= 0 {
			if merged, ok := merge(groups[last], next, size); ok {
				groups[last] = merged
				continue
			}
		}
		groups = append(groups, next)
	}
	return groups
}

func merge(a, b group, size Size) (merged group, ok bool) {
	shared := 0
	for shared < min(len(a.path), len(b.path)) && a.path[shared] == b.path[shared] {
		shared++
	}
	if shared == 0 || min(a.used, b.used) >= size.Limit/smallShare || a.used+b.used > size.Limit || !a.canMerge(shared) || !b.canMerge(shared) {
		return group{}, false
	}
	pieces := slices.Concat(a.pieces, b.pieces)
	text, _ := join(pieces)
	merged = group{pieces, a.path[:shared], size.of(text)}
	return merged, merged.used <= size.Limit
}

// canMerge reports whether the chunk loses no context with only the first headings of
// its path: its text must have the others. A page that was not read keeps its own chunk.
func (g group) canMerge(kept int) bool {
	if g.pieces[0].block == nil {
		return false
	}
	return kept == len(g.path) || slices.ContainsFunc(g.pieces, func(p piece) bool {
		return p.block.Type == document.Heading && len(p.path) > 0 && p.path[len(p.path)-1] == g.path[kept]
	})
}
