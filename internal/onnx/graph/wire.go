package graph

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers from onnx.proto.
const (
	modelVersion, modelGraph, modelOpset = 1, 7, 8
	opsetDomain, opsetVersion            = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput, graphValueInfo = 1, 2, 5, 11, 12, 13

	nodeInput, nodeOutput, nodeOp, nodeAttribute, nodeDomain = 1, 2, 4, 5, 7

	attributeName, attributeInt, attributeText, attributeInts, attributeType = 1, 3, 4, 8, 20

	tensorDims, tensorType, tensorName, tensorRawData = 1, 2, 8, 9

	valueName, valueType, typeTensor, typeElement = 1, 2, 1, 1
)

// wireField is one field of an encoded message.
type wireField struct {
	number protowire.Number
	kind   protowire.Type
	// whole includes the tag, and value does not.
	whole, value []byte
}

// fields yields a message's fields, up to the first that is damaged.
func fields(message []byte) iter.Seq[wireField] {
	return func(yield func(wireField) bool) {
		for len(message) > 0 {
			number, kind, length := protowire.ConsumeField(message)
			if length < 0 {
				return
			}
			f := wireField{number, kind, message[:length], message[protowire.SizeTag(number):length]}
			if kind == protowire.BytesType {
				f.value, _ = protowire.ConsumeBytes(f.value)
			}
			if message = message[length:]; !yield(f) {
				return
			}
		}
	}
}

// bytesAt returns a message's first field with the given number.
func bytesAt(message []byte, number protowire.Number) []byte {
	for f := range fields(message) {
		if f.number == number {
			return f.value
		}
	}
	return nil
}

// intsAt returns the values of a repeated integer field, packed or not.
func intsAt(message []byte, number protowire.Number) (values []int) {
	for f := range fields(message) {
		for f.number == number {
			value, length := protowire.ConsumeVarint(f.value)
			if length < 0 {
				break
			}
			values, f.value = append(values, int(value)), f.value[length:]
		}
	}
	return values
}

func appendMessage(to []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
}

func message(number protowire.Number, parts ...[]byte) []byte {
	return appendMessage(nil, number, slices.Concat(parts...))
}

func text(number protowire.Number, value string) []byte { return message(number, []byte(value)) }

func ints(number protowire.Number, values ...int) (encoded []byte) {
	for _, v := range values {
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, number, protowire.VarintType), uint64(v))
	}
	return encoded
}
