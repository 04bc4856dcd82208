package graph

import "slices"

// AllowAnyHeight lets a text recognizer take lines of any height. Such a model pools its last
// three rows of features into one, and that becomes the mean of however many there are. It reports
// whether the model has that form, and changes no other.
func (m *Model) AllowAnyHeight(input string) bool {
	const heightAxis = 2
	isPool := func(n node) bool { return n.op == "AveragePool" }
	at := slices.IndexFunc(m.nodes, isPool)
	if at < 0 || slices.ContainsFunc(m.nodes[at+1:], isPool) {
		return false
	}
	pool, window := m.nodes[at], []int{3, 2}
	if len(pool.inputs) != 1 || len(pool.outputs) != 1 || !pool.attributeIsAll("pads", 0) ||
		!slices.Equal(pool.attribute("kernel_shape"), window) || !slices.Equal(pool.attribute("strides"), window) {
		return false
	}
	after := slices.Clone(m.nodes[at+1:])
	m.nodes = m.nodes[:at]
	row := m.Op("ReduceMean", pool.inputs[0], Ints("axes", heightAxis))
	m.bind(pool.outputs[0], m.Op("AveragePool", row, Ints("kernel_shape", 1, window[1]), Ints("strides", 1, window[1])))
	m.nodes = append(m.nodes, after...)
	m.removeInput(input)
	m.Input(input, Float32)
	return true
}
