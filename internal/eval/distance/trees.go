package distance

import "unicode/utf8"

// A Node is the root of an ordered tree.
type Node struct {
	Kind     string
	Text     string
	Children []*Node
}

// Add appends a child to n and returns the child.
func (n *Node) Add(kind, text string) *Node {
	child := &Node{Kind: kind, Text: text}
	n.Children = append(n.Children, child)
	return child
}

// Size counts n and its descendants.
func (n *Node) Size() int {
	size := 1
	for _, child := range n.Children {
		size += child.Size()
	}
	return size
}

// Trees is Zhang and Shasha's edit distance. Inserting or deleting a node, or
// changing its kind, costs 1. Changing its text costs the Levenshtein distance
// over the longer length.
func Trees(a, b *Node) float64 {
	var from, to postorder
	from.add(a, true)
	to.add(b, true)
	m := treeMatcher{
		from:     from.nodes,
		to:       to.nodes,
		subtrees: make([]float64, len(from.nodes)*len(to.nodes)),
		forests:  make([]float64, (len(from.nodes)+1)*(len(to.nodes)+1)),
	}
	for i := range m.from {
		m.from[i].pattern = NewPattern(m.from[i].Text)
	}
	for _, i := range from.keyRoots {
		for _, j := range to.keyRoots {
			m.match(i, j)
		}
	}
	return m.subtrees[len(m.subtrees)-1]
}

type numberedNode struct {
	*Node
	firstLeaf int
	length    int
	pattern   *Pattern
}

type postorder struct {
	nodes    []numberedNode
	keyRoots []int // the root, and each node with a sibling on its left
}

func (p *postorder) add(n *Node, keyRoot bool) {
	firstLeaf := len(p.nodes)
	for i, child := range n.Children {
		p.add(child, i > 0)
	}
	if keyRoot {
		p.keyRoots = append(p.keyRoots, len(p.nodes))
	}
	p.nodes = append(p.nodes, numberedNode{Node: n, firstLeaf: firstLeaf, length: utf8.RuneCountInString(n.Text)})
}

type treeMatcher struct {
	from, to []numberedNode
	subtrees []float64 // the distance between each pair of subtrees
	forests  []float64 // scratch table of match
}

// match fills in the distances between the subtrees on the leftmost paths of
// from[i] and to[j].
func (m *treeMatcher) match(i, j int) {
	top, left := m.from[i].firstLeaf, m.to[j].firstLeaf
	width := j - left + 2
	for col := range width {
		m.forests[col] = float64(col)
	}
	for x := top; x <= i; x++ {
		a := &m.from[x]
		above := m.forests[(x-top)*width:][:width]
		row := m.forests[(x-top+1)*width:][:width]
		beforeA := m.forests[(a.firstLeaf-top)*width:][:width]
		subtrees := m.subtrees[x*len(m.to):]
		row[0] = above[0] + 1
		for y := left; y <= j; y++ {
			b, col := &m.to[y], y-left+1
			best := min(above[col], row[col-1]) + 1
			if a.firstLeaf == top && b.firstLeaf == left {
				best = min(best, above[col-1]+changeCost(a, b))
				subtrees[y] = best
			} else {
				best = min(best, beforeA[b.firstLeaf-left]+subtrees[y])
			}
			row[col] = best
		}
	}
}

func changeCost(a, b *numberedNode) float64 {
	switch {
	case a.Kind != b.Kind:
		return 1
	case a.Text == b.Text:
		return 0
	}
	return float64(a.pattern.Levenshtein(b.Text)) / float64(max(a.length, b.length))
}
