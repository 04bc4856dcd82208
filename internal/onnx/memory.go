package onnx

/*
#include <stddef.h>
#include <stdint.h>

// The binding can't make a tensor in a device's memory, so these call OrtApi themselves. It is a
// table of functions that only ever grows at its end.
enum { create_tensor_at = 48, release_status_at = 93, release_value_at = 96, uint8_elements = 2 };

static void release(void *api, int at, void *object) { ((void (**)(void *))api)[at](object); }

static void *create_bytes(void *api, void *allocator, const int64_t *shape, size_t rank) {
	void *value = NULL;
	void *status = ((void *(**)(void *, const int64_t *, size_t, int, void **))api)[create_tensor_at](allocator, shape, rank, uint8_elements, &value);
	if (status) {
		release(api, release_status_at, status);
		return NULL;
	}
	return value;
}
*/
import "C"

import (
	"context"
	"errors"
	"sync"
	"unsafe"

	ort "github.com/yalue/onnxruntime_go"

	"vlmocr/internal/onnx/graph"
)

// Memory holds tensors on a device, so that many runs can read what was copied there once.
type Memory struct {
	mu sync.Mutex
	// copier returns its input, in an output that is on the device.
	copier    *ort.DynamicAdvancedSession
	allocator *ort.Allocator
}

// handle has the layout of the binding's Allocator and ValueInternalData, which hide one pointer each.
type handle struct{ pointer unsafe.Pointer }

// These fail to compile if the binding's types change in size.
var (
	_ [unsafe.Sizeof(handle{})]byte = [unsafe.Sizeof(ort.Allocator{})]byte{}
	_ [unsafe.Sizeof(handle{})]byte = [unsafe.Sizeof(ort.ValueInternalData{})]byte{}
)

// Memory opens the memory of the session's device.
func (s *Session) Memory() (*Memory, error) {
	copier, err := open(Model{Inputs: []string{"in"}, Outputs: []string{"out"}, Edit: func(m *graph.Model) {
		m.Output("out", graph.Uint8, m.Input("in", graph.Uint8))
	}}, s.Device)
	if err != nil {
		return nil, err
	}
	m := &Memory{copier: copier}
	location, err := ort.NewMemoryInfo(map[Device]string{CPU: "Cpu", CUDA: "Cuda"}[s.Device], ort.AllocatorTypeArena, 0, ort.MemTypeDefault)
	if err == nil {
		m.allocator, err = copier.CreateAllocator(location)
		_ = location.Destroy()
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Upload copies a tensor of bytes to the device. The caller must call [Tensor.Release] on the copy.
func (m *Memory) Upload(ctx context.Context, t Tensor) (Tensor, error) {
	if ctx.Err() != nil {
		return Tensor{}, context.Cause(ctx)
	}
	source, err := t.value()
	if err != nil {
		return Tensor{}, err
	}
	defer func() { _ = source.Destroy() }()
	m.mu.Lock()
	defer m.mu.Unlock()
	pointer := C.create_bytes(loaded.api(), (*handle)(unsafe.Pointer(m.allocator)).pointer, (*C.int64_t)(&t.Shape[0]), C.size_t(len(t.Shape)))
	if pointer == nil {
		return Tensor{}, errors.New("the device has no memory for the page; use fewer --workers, or --device cpu")
	}
	copied := Tensor{Shape: t.Shape, resident: &residentValue{handle: handle{pointer}, shape: t.Shape}}
	if err := m.copier.Run([]ort.Value{source}, []ort.Value{copied.resident}); err != nil {
		copied.Release()
		return Tensor{}, errors.New("the page could not be copied to the device (" + shortMessage(err) + "); use --device cpu")
	}
	return copied, nil
}

// Release frees a tensor that was uploaded, and does nothing for any other.
func (t Tensor) Release() {
	if t.resident != nil {
		_ = t.resident.Destroy()
	}
}

// Close frees the memory. Every tensor in it must have been released.
func (m *Memory) Close() {
	if m == nil {
		return
	}
	if m.allocator != nil {
		_ = m.allocator.Destroy()
	}
	_ = m.copier.Destroy()
}

// residentValue has the methods of [ort.Value] that a run calls.
type residentValue struct {
	ort.Value
	handle handle
	shape  ort.Shape
}

func (v *residentValue) GetShape() ort.Shape { return v.shape }

func (v *residentValue) GetInternals() *ort.ValueInternalData {
	return (*ort.ValueInternalData)(unsafe.Pointer(&v.handle))
}

func (v *residentValue) Destroy() error {
	C.release(loaded.api(), C.release_value_at, v.handle.pointer)
	return nil
}
