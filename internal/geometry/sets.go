package geometry

// Sets partitions the numbers from 0 to its length.
type Sets []int32

// NewSets puts each of n numbers in a set of its own.
func NewSets(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Find gives the lowest member of i's set.
func (s Sets) Find(i int) int {
	for int(s[i]) != i {
		s[i] = s[s[i]]
		i = int(s[i])
	}
	return i
}

// Join merges the sets of i and j.
func (s Sets) Join(i, j int) {
	i, j = s.Find(i), s.Find(j)
	s[max(i, j)] = int32(min(i, j))
}

// Group gathers the items by their sets, keeping their order.
func Group[T any](s Sets, items []T) [][]T {
	sizes, count := make([]int32, len(s)), 0
	for i := range items {
		root := s.Find(i)
		if sizes[root]++; root == i {
			count++
		}
	}
	// The groups share one array, each with exactly the room that it needs.
	groups, room := make([][]T, 0, count), make([]T, len(items))
	groupOf := make([]int32, len(s))
	for i := range items {
		root := s.Find(i)
		if root == i {
			groupOf[i] = int32(len(groups))
			groups, room = append(groups, room[:0:sizes[i]]), room[sizes[i]:]
		}
		groups[groupOf[root]] = append(groups[groupOf[root]], items[i])
	}
	return groups
}
