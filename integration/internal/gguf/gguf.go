//go:build integration

package gguf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
)

// The numbers below are those of the GGUF format, version 3.
const (
	version   = 3
	alignment = 32

	typeUint32, typeInt32, typeFloat32, typeBool, typeString, typeArray = 4, 5, 6, 7, 8, 9
	tensorFloat32                                                       = 0
)

// file is a GGUF file under construction.
type file struct {
	metadata, index     bytes.Buffer
	tensors             []tensor
	metadataCount, size uint64
}

func put(w *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			put(w, uint64(len(text)), []byte(text))
		} else if err := binary.Write(w, binary.LittleEndian, value); err != nil {
			panic(err) // a type without a fixed size
		}
	}
}

func (f *file) set(key string, value any) {
	f.metadataCount++
	put(&f.metadata, key)
	switch v := value.(type) {
	case int:
		put(&f.metadata, uint32(typeUint32), uint32(v))
	case float64:
		put(&f.metadata, uint32(typeFloat32), float32(v))
	case bool:
		put(&f.metadata, uint32(typeBool), v)
	case string:
		put(&f.metadata, uint32(typeString), v)
	case []int32:
		put(&f.metadata, uint32(typeArray), uint32(typeInt32), uint64(len(v)), v)
	case []float32:
		put(&f.metadata, uint32(typeArray), uint32(typeFloat32), uint64(len(v)), v)
	case []string:
		put(&f.metadata, uint32(typeArray), uint32(typeString), uint64(len(v)))
		for _, text := range v {
			put(&f.metadata, text)
		}
	}
}

// add takes a bfloat16 tensor, which is saved as float32: conda-forge builds llama.cpp for the
// oldest CPUs, where other types are slow.
func (f *file) add(name string, t tensor) {
	put(&f.index, name, uint32(len(t.Shape)))
	for _, size := range slices.Backward(t.Shape) {
		put(&f.index, uint64(size))
	}
	put(&f.index, uint32(tensorFloat32), f.size)
	f.tensors, f.size = append(f.tensors, t), f.size+2*uint64(len(t.data))
}

// save doesn't pad tensors, because all of SmolVLM's sizes are multiples of the alignment.
func (f *file) save(path string) error {
	var head bytes.Buffer
	put(&head, []byte("GGUF"), uint32(version), uint64(len(f.tensors)), f.metadataCount, f.metadata.Bytes(), f.index.Bytes())
	head.Write(make([]byte, -head.Len()&(alignment-1)))
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out) // Flush reports any error
	_, _ = head.WriteTo(w)
	for _, t := range f.tensors {
		wide := make([]byte, 2*len(t.data))
		for i := 0; i < len(t.data); i += 2 {
			wide[2*i+2], wide[2*i+3] = t.data[i], t.data[i+1]
		}
		_, _ = w.Write(wide)
	}
	return errors.Join(w.Flush(), out.Close())
}
