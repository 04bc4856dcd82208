package graph

import (
	"math"
	"slices"
)

// ApproximateGELU replaces each x·(1 + erf(x/√2))/2 with its tanh form, which differs by less
// than 0.001 and takes 0.6 of the time. It returns how many there were.
func (m *Model) ApproximateGELU() (count int) {
	constants := m.initializersByName()
	own, uses := m.nodes, m.uses()
	m.nodes = nil
	for i := 0; i < len(own); i++ {
		if !isGELU(own[i:], constants, uses) {
			m.nodes = append(m.nodes, own[i])
			continue
		}
		m.bind(own[i+len(geluOps)-1].outputs[0], m.Op(contribDomain+":FastGelu", own[i].inputs[0]))
		count, i = count+1, i+len(geluOps)-1
	}
	return count
}

var geluOps = []string{"Div", "Erf", "Add", "Mul", "Mul"}

func isGELU(nodes []node, constants map[string][]byte, uses map[string]int) bool {
	if len(nodes) < len(geluOps) {
		return false
	}
	for i, op := range geluOps {
		n := nodes[i]
		if n.op != op || len(n.outputs) != 1 || i > 0 && (!slices.Contains(n.inputs, nodes[i-1].outputs[0]) || uses[nodes[i-1].outputs[0]] != 1) {
			return false
		}
	}
	hasConstant := func(n node, want float64) bool {
		if len(n.inputs) != 2 {
			return false
		}
		values := floatsOf(constants[n.inputs[1]])
		return len(values) == 1 && math.Abs(float64(values[0])-want) < 1e-4
	}
	return hasConstant(nodes[0], math.Sqrt2) && hasConstant(nodes[2], 1) && slices.Contains(nodes[3].inputs, nodes[0].inputs[0]) && hasConstant(nodes[4], 0.5)
}
