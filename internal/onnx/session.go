//go:build cgo

package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"vlmocr/internal/onnx/graph"
)

// Model is an ONNX graph and the names of its input and output tensors.
type Model struct {
	// Path is the model's file. Without one, Edit starts from an empty graph.
	Path            string
	Inputs, Outputs []string
	// Edit, if set, changes the graph in memory before it is loaded.
	Edit func(*graph.Model)
}

// Tensor is data in row-major order: Bytes if that is set, and otherwise Data.
type Tensor struct {
	Shape []int64
	Data  []float32
	Bytes []byte
	// resident is set instead of the data for a tensor in a device's memory.
	resident ort.Value
}

// Session is a loaded model. It is safe for concurrent use. Each run is single-threaded, so
// the caller's CPU slots limit the work and all runs share one copy of the weights.
type Session struct {
	// Device is CPU or CUDA. On CUDA each new shape of the first input takes seconds and keeps
	// another copy of the model, so callers must pad their inputs to a few shapes.
	Device Device

	model Model
	mu    sync.Mutex
	// copies has one entry on the CPU. On CUDA it has one per input shape, because ONNX
	// Runtime replans every convolution whenever the shape changes.
	copies map[string]*ort.DynamicAdvancedSession
}

// initialKey is the key of the copy that Open loads, until an input shape is assigned to it.
const initialKey = ""

// Open loads a model, loading the library first if necessary.
func (r Runtime) Open(model Model) (*Session, error) {
	if _, err := r.Load(); err != nil {
		return nil, err
	}
	if r.Device != CPU {
		session, err := newSession(model, CUDA)
		if err == nil {
			return session, nil
		}
		if r.Device == CUDA {
			return nil, fmt.Errorf("CUDA cannot be used (%s); install CUDA 13 and cuDNN and %s, or use --device cpu", shortMessage(err), cudaRemedy)
		}
	}
	session, err := newSession(model, CPU)
	if err != nil {
		return nil, fmt.Errorf("the model %s does not load (%s); run vlmocr models pull", model.Path, shortMessage(err))
	}
	return session, nil
}

func newSession(model Model, device Device) (*Session, error) {
	first, err := open(model, device)
	return &Session{Device: device, model: model, copies: map[string]*ort.DynamicAdvancedSession{initialKey: first}}, err
}

func (s *Session) run(inputs, outputs []ort.Value) (err error) {
	if s.Device == CPU {
		return s.copies[initialKey].Run(inputs, outputs)
	}
	// Concurrent runs gain little on a GPU, and each holds gigabytes of its memory.
	s.mu.Lock()
	defer s.mu.Unlock()
	key := fmt.Sprint(inputs[0].GetShape())
	session := cmp.Or(s.copies[key], s.copies[initialKey])
	if session == nil {
		if session, err = open(s.model, s.Device); err != nil {
			return err
		}
	}
	delete(s.copies, initialKey)
	s.copies[key] = session
	return session.Run(inputs, outputs)
}

func open(model Model, device Device) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	// Memory patterns are cached per input shape, and our shapes rarely repeat.
	err = errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1), options.SetMemPattern(false),
		options.SetLogSeverityLevel(ort.LoggingLevelFatal))
	if err == nil && device == CUDA {
		err = useCUDA(options)
	}
	if err != nil {
		return nil, err
	}
	if model.Edit == nil {
		return ort.NewDynamicAdvancedSession(model.Path, model.Inputs, model.Outputs, options)
	}
	edited, err := readGraph(model.Path)
	if err != nil {
		return nil, err
	}
	model.Edit(edited)
	return ort.NewDynamicAdvancedSessionWithONNXData(edited.Bytes(), model.Inputs, model.Outputs, options)
}

func readGraph(path string) (*graph.Model, error) {
	if path == "" {
		return graph.New(), nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return graph.Parse(data)
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	// The default benchmarks every algorithm again for each new shape.
	if err := cuda.Update(map[string]string{"cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

// Run writes the results to outputs, whose shapes must match the model's. It allocates a float32
// output that is the zero Tensor.
func (s *Session) Run(ctx context.Context, inputs []Tensor, outputs ...*Tensor) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	tensors := slices.Clip(inputs)
	for _, output := range outputs {
		tensors = append(tensors, *output)
	}
	values := make([]ort.Value, len(tensors))
	defer func() {
		for i, v := range values {
			if v != nil && tensors[i].resident == nil {
				_ = v.Destroy()
			}
		}
	}()
	for i, t := range tensors {
		value, err := t.value()
		if err != nil {
			return err
		}
		values[i] = value
	}
	if err := s.run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return fmt.Errorf("the model failed (%s); run vlmocr doctor", shortMessage(err))
	}
	for i, output := range outputs {
		if output.Shape == nil {
			result, ok := values[len(inputs)+i].(*ort.Tensor[float32])
			if !ok {
				return errors.New("the model's output is not float32; run vlmocr models pull")
			}
			*output = Tensor{Shape: result.GetShape(), Data: slices.Clone(result.GetData())}
		}
	}
	return nil
}

// value shares the tensor's memory. It is nil for the zero Tensor.
func (t Tensor) value() (ort.Value, error) {
	switch {
	case t.resident != nil || t.Shape == nil:
		return t.resident, nil
	case t.Bytes != nil:
		return ort.NewTensor(t.Shape, t.Bytes)
	}
	return ort.NewTensor(t.Shape, t.Data)
}

// Close frees the model. No Run may be in progress.
func (s *Session) Close() {
	if s == nil {
		return
	}
	for _, session := range s.copies {
		_ = session.Destroy() // fails only when called twice
	}
}

// Resize sets the tensor's shape, reusing its memory if that is large enough. It does not clear the data.
func (t *Tensor) Resize(shape ...int) {
	size := 1
	t.Shape = t.Shape[:0]
	for _, n := range shape {
		t.Shape, size = append(t.Shape, int64(n)), size*n
	}
	t.Data = slices.Grow(t.Data[:0], size)[:size]
}
