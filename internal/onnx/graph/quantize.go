package graph

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	// maxWeight leaves out the eighth bit. With it, sums saturate on x86 processors without VNNI.
	maxWeight = 63
	// minChannels is the width from which a layer saves more than converting its input costs.
	minChannels = 96
	// minClasses tells a recognizer's output layer from its small attention layers.
	minClasses = 1000
)

// Quantize makes the pointwise convolutions and the output layer multiply 8-bit integers, and
// returns how many layers it changed. Weights are scaled per channel, and activations at each
// run, so no calibration data is needed. The result is for the CPU only.
func (m *Model) Quantize() (layers int) {
	weights, uses, producers := m.initializersByName(), m.uses(), map[string]string{}
	for _, n := range m.nodes {
		for _, name := range n.outputs {
			if producers[name] = n.op; n.op == "Identity" && len(n.inputs) == 1 {
				producers[name] = producers[n.inputs[0]]
			}
		}
	}
	own := m.nodes
	m.nodes = nil
	for i := 0; i < len(own); i++ {
		n := own[i]
		l, ok := linearLayerAt(own[i:], weights)
		// A squeeze-and-excitation branch has one pixel, so it costs nothing, and scales all the rest.
		if !ok || uses[n.outputs[0]] != 1 || slices.Contains([]string{"ReduceMean", "GlobalAveragePool", "Relu"}, producers[n.inputs[0]]) {
			m.nodes = append(m.nodes, n)
			continue
		}
		m.bind(own[i+1].outputs[0], m.addQuantized(l, n.inputs[0]))
		uses[n.inputs[1]]--
		layers, i = layers+1, i+1
	}
	m.initializers = slices.DeleteFunc(m.initializers, func(tensor []byte) bool {
		count, wasUsed := uses[string(bytesAt(tensor, tensorName))]
		return wasUsed && count == 0
	})
	return layers
}

// linearLayer multiplies each position's channels by a matrix, and adds a bias.
type linearLayer struct {
	// isConv says that the weights are stored by output, and that the input has its channels first.
	isConv        bool
	in, out       int
	weights, bias []float32
}

// linearLayerAt matches a wide Conv or MatMul, followed by the Add of its bias.
func linearLayerAt(nodes []node, weights map[string][]byte) (l linearLayer, ok bool) {
	if len(nodes) < 2 {
		return l, false
	}
	n, add := nodes[0], nodes[1]
	if len(n.inputs) != 2 || len(n.outputs) != 1 || add.op != "Add" || len(add.inputs) != 2 || len(add.outputs) != 1 || add.inputs[0] != n.outputs[0] {
		return l, false
	}
	matrix, bias := weights[n.inputs[1]], weights[add.inputs[1]]
	switch shape := intsAt(matrix, tensorDims); {
	case n.op == "Conv" && len(shape) == 4 && shape[2]*shape[3] == 1 && min(shape[0], shape[1]) >= minChannels &&
		n.attributeIsAll("group", 1) && n.attributeIsAll("strides", 1) && n.attributeIsAll("pads", 0) &&
		slices.Equal(intsAt(bias, tensorDims), []int{1, shape[0], 1, 1}):
		l = linearLayer{isConv: true, in: shape[1], out: shape[0]}
	case n.op == "MatMul" && len(shape) == 2 && shape[1] >= minClasses:
		l = linearLayer{in: shape[0], out: shape[1]}
	default:
		return l, false
	}
	l.weights, l.bias = floatsOf(matrix), floatsOf(bias)
	return l, len(l.weights) == l.in*l.out && len(l.bias) == l.out
}

// attributeIsAll reports whether an attribute has no integer but want.
func (n node) attributeIsAll(name string, want int) bool {
	return !slices.ContainsFunc(n.attribute(name), func(v int) bool { return v != want })
}

func floatsOf(tensor []byte) []float32 {
	if !slices.Equal(intsAt(tensor, tensorType), []int{int(Float32)}) {
		return nil
	}
	data := bytesAt(tensor, tensorRawData)
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values
}

// addQuantized returns the layer's result. ONNX Runtime cancels the transposes between two layers.
func (m *Model) addQuantized(l linearLayer, input string) string {
	inStride, outStride := l.out, 1
	if l.isConv {
		inStride, outStride = 1, l.in
		input = m.Op("Transpose", input, Ints("perm", 0, 2, 3, 1))
	}
	quantized, scales := make([]byte, l.in*l.out), make([]float32, l.out)
	for out := range l.out {
		largest := float32(1e-9) // not 0, which can't be divided by
		for in := range l.in {
			w := l.weights[in*inStride+out*outStride]
			largest = max(largest, w, -w)
		}
		scales[out] = largest / maxWeight
		for in := range l.in {
			quantized[in*l.out+out] = byte(int8(math.RoundToEven(float64(l.weights[in*inStride+out*outStride] / scales[out]))))
		}
	}
	const noZeroPoint = ""
	result := m.Op(contribDomain+":DynamicQuantizeMatMul", input, m.constant(Int8, quantized, l.in, l.out), m.Floats(scales, l.out), noZeroPoint, m.Floats(l.bias, l.out))
	if l.isConv {
		return m.Op("Transpose", result, Ints("perm", 0, 3, 1, 2))
	}
	return result
}
