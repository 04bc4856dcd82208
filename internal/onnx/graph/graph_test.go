package graph

import (
	"bytes"
	"slices"
	"testing"
)

func layer(width int, attributes ...any) *Model {
	m := New()
	weights := make([]float32, width*width)
	for i := range weights {
		weights[i] = float32(i%7) - 3
	}
	conv := m.Op("Conv", append([]any{m.Input("x", Float32), m.Floats(weights, width, width, 1, 1)}, attributes...)...)
	m.Output("y", Float32, m.Op("Add", conv, m.Floats(make([]float32, width), 1, width, 1, 1)))
	return m
}

func TestParseKeepsAModelAsItIs(t *testing.T) {
	data := layer(4, Ints("strides", 2, 1)).Bytes()
	parsed, err := Parse(data)
	if err != nil || !bytes.Equal(parsed.Bytes(), data) {
		t.Errorf("the model changed: %v", err)
	}
	for _, damaged := range [][]byte{nil, []byte("no graph"), data[:len(data)/2]} {
		if _, err := Parse(damaged); err == nil {
			t.Errorf("%d damaged bytes were accepted", len(damaged))
		}
	}
}

func TestOnlyWidePlainLayersAreQuantized(t *testing.T) {
	for _, m := range []*Model{layer(8), layer(minChannels, Ints("strides", 2, 2)), layer(minChannels, Int("group", 2))} {
		if before := m.Bytes(); m.Quantize() != 0 || m.AllowAnyHeight("x") || !bytes.Equal(m.Bytes(), before) {
			t.Error("a model of another form was changed")
		}
	}
	m := layer(minChannels, Ints("strides", 1, 1))
	before := len(m.Bytes())
	if layers := m.Quantize(); layers != 1 || len(m.Bytes()) > before/3 {
		t.Errorf("%d layers, and %d bytes of %d", layers, len(m.Bytes()), before)
	}
	at := slices.IndexFunc(m.initializers, func(tensor []byte) bool { return intsAt(tensor, tensorType)[0] == int(Int8) })
	// The first output's weights are -3, -2, ..., and are now the matrix's first column.
	if data := bytesAt(m.initializers[at], tensorRawData); int8(data[0]) != -maxWeight || int8(data[minChannels]) != -42 {
		t.Error(int8(data[0]), int8(data[minChannels]))
	}
}

func TestOnlyAnExactGELUIsApproximated(t *testing.T) {
	for divisor, want := range map[float32]int{1.4142135: 1, 2: 0} {
		m := New()
		constant := func(v float32) string { return m.Floats([]float32{v}) }
		x := m.Input("x", Float32)
		m.Output("y", Float32, m.Op("Mul", m.Op("Mul", x, m.Op("Add", m.Op("Erf", m.Op("Div", x, constant(divisor))), constant(1))), constant(0.5)))
		if got := m.ApproximateGELU(); got != want || bytes.Contains(m.Bytes(), []byte("Erf")) == (want == 1) {
			t.Errorf("with %g: %d", divisor, got)
		}
	}
}
