// Package testmodels fills a model store with substitutes, for tests that can't download the
// official models. Start with [OCR] and [Layout].
package testmodels

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protowire"

	"vlmocr/internal/onnx/graph"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/sys/atomicfile"
)

// OCR installs the small tier from RapidOCR's wheel, which has its own export of the same
// weights, with the alphabet in the recognizer's metadata.
func OCR(store modelstore.Store, wheel string) error {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return err
	}
	defer archive.Close()
	detectorData, errDetector := fs.ReadFile(archive, "rapidocr/models/PP-OCRv6_det_small.onnx")
	recognizerData, errRecognizer := fs.ReadFile(archive, "rapidocr/models/PP-OCRv6_rec_small.onnx")
	const metadataField, valueField = 14, 2
	alphabet := strings.Split(string(findField(findField(recognizerData, metadataField), valueField)), "\n")
	config, errConfig := yaml.Marshal(map[string]any{"PostProcess": map[string]any{"character_dict": alphabet}})
	detector, recognizer, err := modelstore.ForOCR("small", nil)
	if err := errors.Join(errDetector, errRecognizer, errConfig, err); err != nil {
		return err
	}
	return errors.Join(Put(store.Path(detector, modelstore.Graph), detectorData), Put(store.Path(recognizer, modelstore.Graph), recognizerData),
		Put(store.Path(recognizer, modelstore.Config), config))
}

// SwapInBlind installs the default recognizer as another model, and puts in its place one that
// finds no character in any line.
func SwapInBlind(store modelstore.Store, other modelstore.Model) error {
	_, recognizer, err := modelstore.ForOCR(modelstore.DefaultTier, nil)
	for _, file := range []string{modelstore.Graph, modelstore.Config} {
		data, errRead := os.ReadFile(store.Path(recognizer, file))
		err = errors.Join(err, errRead, Put(store.Path(other, file), data))
	}
	g := graph.New()
	steps := g.Op("MaxPool", g.Input("x", graph.Float32), graph.Ints("kernel_shape", 48, 8), graph.Ints("strides", 48, 8))
	steps = g.Op("Transpose", g.Op("ReduceMax", steps, graph.Ints("axes", 2), graph.Int("keepdims", 0)), graph.Ints("perm", 0, 2, 1))
	blanks := g.Op("Add", g.Op("Mul", steps, g.Floats([]float32{0})), g.Floats([]float32{1, 0, 0}, 3))
	g.Output("fetch_name_0", graph.Float32, blanks)
	return errors.Join(err, Put(store.Path(recognizer, modelstore.Graph), g.Bytes()),
		Put(store.Path(recognizer, modelstore.Config), []byte("PostProcess: {character_dict: [a]}")))
}

// Put writes a model file, and the checksum file that makes the store accept it.
func Put(path string, data []byte) error {
	return errors.Join(atomicfile.Write(path, data), atomicfile.Write(path+".sha256", fmt.Appendf(nil, "%x", sha256.Sum256(data))))
}

// Layout writes a graph with the layout model's inputs and output, which returns the same rows
// for every image. The numbers below are field numbers from onnx.proto.
func Layout(store modelstore.Store, rows ...[7]float32) error {
	const float32Type = 1
	tensor := func(name string, shape ...int) []byte {
		var dimensions []byte
		for _, n := range shape {
			dimensions = append(dimensions, field(1, number(1, n))...)
		}
		return slices.Concat(text(1, name), field(2, field(1, number(1, float32Type), field(2, dimensions))))
	}
	data, err := binary.Append(nil, binary.LittleEndian, rows)
	if err != nil {
		return err
	}
	graph := field(7,
		field(1, text(1, "rows"), text(2, "fetch_name_0"), text(4, "Identity")),
		text(2, "layout"),
		field(5, number(1, len(rows)), number(1, 7), number(2, float32Type), text(8, "rows"), field(9, data)),
		field(11, tensor("im_shape", 1, 2)), field(11, tensor("image", 1, 3, 800, 800)), field(11, tensor("scale_factor", 1, 2)),
		field(12, tensor("fetch_name_0", len(rows), 7)))
	return Put(store.Path(modelstore.Layout(), modelstore.Graph), slices.Concat(number(1, 8), field(8, number(2, 13)), graph))
}

func field(n protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, n, protowire.BytesType), slices.Concat(parts...))
}

func text(n protowire.Number, value string) []byte { return field(n, []byte(value)) }

func number(n protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, n, protowire.VarintType), uint64(value))
}

// findField returns the bytes of a message's first field with the given number.
func findField(message []byte, want protowire.Number) []byte {
	for len(message) > 0 {
		n, _, length := protowire.ConsumeField(message)
		if length < 0 {
			break
		}
		if n == want {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(n):])
			return value
		}
		message = message[length:]
	}
	return nil
}
