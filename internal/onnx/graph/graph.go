// Package graph builds and edits ONNX models in memory, so that the files on disk stay as their
// makers published them. Start with [Parse] or [New].
package graph

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Type is a tensor's element type, numbered as in onnx.proto.
type Type int

// The types in use.
const (
	Float32 Type = 1
	Uint8   Type = 2
	Int8    Type = 3
	Int64   Type = 7
)

// contribDomain has ONNX Runtime's own operators, which work with any version of the standard ones.
const contribDomain = "com.microsoft"

// Model is an ONNX model. What it doesn't interpret is kept as it was encoded.
type Model struct {
	nodes []node
	// initializers, inputs and outputs are encoded messages.
	initializers, inputs, outputs [][]byte
	otherGraphFields, otherFields []byte
	hasContribDomain              bool
	// added numbers the values that edits add.
	added int
}

type node struct {
	op              string
	inputs, outputs []string
	otherFields     []byte
}

// New returns an empty model, with the version of the operators that PP-OCR's have.
func New() *Model {
	const irVersion, opset = 8, 11
	return &Model{
		otherFields:      slices.Concat(ints(modelVersion, irVersion), message(modelOpset, ints(opsetVersion, opset))),
		otherGraphFields: text(graphName, "vlmocr"),
	}
}

// Parse decodes a model, which keeps referring to data.
func Parse(data []byte) (*Model, error) {
	m := &Model{}
	for f := range fields(data) {
		if f.number != modelGraph {
			m.otherFields = append(m.otherFields, f.whole...)
			m.hasContribDomain = m.hasContribDomain || f.number == modelOpset && string(bytesAt(f.value, opsetDomain)) == contribDomain
		}
	}
	for f := range fields(bytesAt(data, modelGraph)) {
		switch f.number {
		case graphNode:
			m.nodes = append(m.nodes, parseNode(f.value))
		case graphInitializer:
			m.initializers = append(m.initializers, f.value)
		case graphInput:
			m.inputs = append(m.inputs, f.value)
		case graphOutput:
			m.outputs = append(m.outputs, f.value)
		case graphValueInfo: // shapes that an edit may change; ONNX Runtime infers them again
		default:
			m.otherGraphFields = append(m.otherGraphFields, f.whole...)
		}
	}
	if len(m.nodes) == 0 {
		return nil, errors.New("it is no ONNX model")
	}
	return m, nil
}

func parseNode(data []byte) (n node) {
	for f := range fields(data) {
		switch f.number {
		case nodeOp:
			n.op = string(f.value)
		case nodeInput:
			n.inputs = append(n.inputs, string(f.value))
		case nodeOutput:
			n.outputs = append(n.outputs, string(f.value))
		default:
			n.otherFields = append(n.otherFields, f.whole...)
		}
	}
	return n
}

// attribute returns an attribute's integers, or nil if the node doesn't have it.
func (n node) attribute(name string) []int {
	for f := range fields(n.otherFields) {
		if f.number == nodeAttribute && string(bytesAt(f.value, attributeName)) == name {
			return slices.Concat(intsAt(f.value, attributeInt), intsAt(f.value, attributeInts))
		}
	}
	return nil
}

func (m *Model) initializersByName() map[string][]byte {
	byName := map[string][]byte{}
	for _, tensor := range m.initializers {
		byName[string(bytesAt(tensor, tensorName))] = tensor
	}
	return byName
}

// uses counts the operators that read each value.
func (m *Model) uses() map[string]int {
	uses := map[string]int{}
	for _, n := range m.nodes {
		for _, name := range n.inputs {
			uses[name]++
		}
	}
	return uses
}

// Bytes encodes the model.
func (m *Model) Bytes() []byte {
	graph := slices.Clone(m.otherGraphFields)
	for _, n := range m.nodes {
		encoded := slices.Concat(text(nodeOp, n.op), n.otherFields)
		for _, name := range n.inputs {
			encoded = append(encoded, text(nodeInput, name)...)
		}
		for _, name := range n.outputs {
			encoded = append(encoded, text(nodeOutput, name)...)
		}
		graph = appendMessage(graph, graphNode, encoded)
	}
	for _, encoded := range m.inputs {
		graph = appendMessage(graph, graphInput, encoded)
	}
	for _, encoded := range m.outputs {
		graph = appendMessage(graph, graphOutput, encoded)
	}
	for _, encoded := range m.initializers {
		graph = appendMessage(graph, graphInitializer, encoded)
	}
	model := slices.Clone(m.otherFields)
	if !m.hasContribDomain {
		model = append(model, message(modelOpset, text(opsetDomain, contribDomain), ints(opsetVersion, 1))...)
	}
	return appendMessage(model, modelGraph, graph)
}

// Attribute is an encoded setting of an operator.
type Attribute []byte

// The values of AttributeProto.AttributeType.
const kindInt, kindText, kindInts = 2, 3, 7

// Int returns an attribute that is one integer.
func Int(name string, value int) Attribute {
	return message(nodeAttribute, text(attributeName, name), ints(attributeInt, value), ints(attributeType, kindInt))
}

// Ints returns an attribute that is a list of integers.
func Ints(name string, values ...int) Attribute {
	return message(nodeAttribute, text(attributeName, name), ints(attributeInts, values...), ints(attributeType, kindInts))
}

// Text returns an attribute that is a string.
func Text(name, value string) Attribute {
	return message(nodeAttribute, text(attributeName, name), text(attributeText, value), ints(attributeType, kindText))
}

// Op appends an operator, and returns the name of its result. op may begin with a domain and a
// colon. Each argument is the name of an input, or an [Attribute].
func (m *Model) Op(op string, arguments ...any) string {
	n := node{op: op, outputs: []string{m.newName()}}
	if domain, name, found := strings.Cut(op, ":"); found {
		n.op, n.otherFields = name, text(nodeDomain, domain)
	}
	for _, argument := range arguments {
		if attribute, ok := argument.(Attribute); ok {
			n.otherFields = append(n.otherFields, attribute...)
		} else {
			n.inputs = append(n.inputs, argument.(string))
		}
	}
	m.nodes = append(m.nodes, n)
	return n.outputs[0]
}

func (m *Model) newName() string {
	m.added++
	return fmt.Sprint("vlmocr.", m.added)
}

// Input declares an input of any shape, and returns its name.
func (m *Model) Input(name string, t Type) string {
	m.inputs = append(m.inputs, declare(name, t))
	return name
}

// Output declares a value to be an output of any shape.
func (m *Model) Output(name string, t Type, value string) {
	m.bind(name, value)
	m.outputs = append(m.outputs, declare(name, t))
}

// ComputeInput removes one of the model's inputs, and gives it the value that build returns.
// The operators that build adds come before the model's own.
func (m *Model) ComputeInput(name string, build func() string) {
	m.removeInput(name)
	own := m.nodes
	m.nodes = nil
	m.bind(name, build())
	m.nodes = append(m.nodes, own...)
}

func (m *Model) removeInput(name string) {
	m.inputs = slices.DeleteFunc(m.inputs, func(input []byte) bool { return string(bytesAt(input, valueName)) == name })
}

func (m *Model) bind(name, value string) {
	m.nodes = append(m.nodes, node{op: "Identity", inputs: []string{value}, outputs: []string{name}})
}

func declare(name string, t Type) []byte {
	return slices.Concat(text(valueName, name), message(valueType, message(typeTensor, ints(typeElement, int(t)))))
}

// Floats adds a constant, and returns its name.
func (m *Model) Floats(values []float32, shape ...int) string {
	data := make([]byte, 0, 4*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return m.constant(Float32, data, shape...)
}

// Shape adds a constant list of dimensions, and returns its name.
func (m *Model) Shape(dimensions ...int64) string {
	data, _ := binary.Append(nil, binary.LittleEndian, dimensions) // integers always encode
	return m.constant(Int64, data, len(dimensions))
}

func (m *Model) constant(t Type, data []byte, shape ...int) string {
	name := m.newName()
	header := slices.Concat(ints(tensorDims, shape...), ints(tensorType, int(t)), text(tensorName, name))
	m.initializers = append(m.initializers, appendMessage(header, tensorRawData, data))
	return name
}
