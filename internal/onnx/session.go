//go:build cgo

package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// Model is a graph, and the names of the float32 tensors that go in and out.
type Model struct {
	Path   string
	Inputs []string
	Output string
}

// Tensor is float32 data in row-major order.
type Tensor struct {
	Shape []int64
	Data  []float32
}

// Session is a loaded model. Any number of goroutines may run it at once, each
// on its own thread alone, so that the caller's CPU slots bound the work and
// all share one copy of the weights.
type Session struct {
	// Device is CPU or CUDA. On CUDA each new shape of input takes seconds, and a copy
	// of the model that is kept, so callers must pad theirs to a few shapes.
	Device Device

	model Model
	mu    sync.Mutex
	// copies has one entry on the CPU. On CUDA it has one for each shape, because ONNX
	// Runtime plans every convolution anew when the shape differs from the last.
	copies map[string]*ort.DynamicAdvancedSession
}

// unclaimed is the key of the copy that Open loads.
const unclaimed = ""

// Open loads a model, and before it the library if need be.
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
			return nil, fmt.Errorf("CUDA cannot be used (%s); install CUDA 13 and cuDNN and run make setup-ocr DEVICE=cuda, or use --device cpu", brief(err))
		}
	}
	session, err := newSession(model, CPU)
	if err != nil {
		return nil, fmt.Errorf("the model %s does not load (%s); run vlmocr models pull", model.Path, brief(err))
	}
	return session, nil
}

func newSession(model Model, device Device) (*Session, error) {
	first, err := open(model, device)
	return &Session{Device: device, model: model, copies: map[string]*ort.DynamicAdvancedSession{unclaimed: first}}, err
}

func (s *Session) run(inputs, outputs []ort.Value) (err error) {
	if s.Device == CPU {
		return s.copies[unclaimed].Run(inputs, outputs)
	}
	// Runs side by side gain little on a GPU, and each keeps gigabytes of its memory.
	s.mu.Lock()
	defer s.mu.Unlock()
	key := fmt.Sprint(inputs[0].GetShape())
	session := cmp.Or(s.copies[key], s.copies[unclaimed])
	if session == nil {
		if session, err = open(s.model, s.Device); err != nil {
			return err
		}
	}
	delete(s.copies, unclaimed)
	s.copies[key] = session
	return session.Run(inputs, outputs)
}

func open(model Model, device Device) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	// Memory patterns are kept for each input shape, and ours seldom repeat.
	err = errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1), options.SetMemPattern(false),
		options.SetLogSeverityLevel(ort.LoggingLevelFatal))
	if err == nil && device == CUDA {
		err = useCUDA(options)
	}
	if err != nil {
		return nil, err
	}
	return ort.NewDynamicAdvancedSession(model.Path, model.Inputs, []string{model.Output}, options)
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	// The default times every algorithm again for each new shape.
	if err := cuda.Update(map[string]string{"cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

// Run fills output, whose shape must be the one that the model gives. If output is
// the zero Tensor, Run allocates it.
func (s *Session) Run(ctx context.Context, output *Tensor, inputs ...Tensor) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	values := make([]ort.Value, len(inputs)+1)
	defer func() {
		for _, v := range values {
			if v != nil {
				_ = v.Destroy()
			}
		}
	}()
	for i, t := range append(slices.Clip(inputs), *output) {
		if t.Shape == nil {
			continue
		}
		tensor, err := ort.NewTensor(t.Shape, t.Data)
		if err != nil {
			return err
		}
		values[i] = tensor
	}
	if err := s.run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return fmt.Errorf("the model failed (%s); run vlmocr doctor", brief(err))
	}
	if output.Shape == nil {
		made, ok := values[len(inputs)].(*ort.Tensor[float32])
		if !ok {
			return errors.New("the model's output is not float32; run vlmocr models pull")
		}
		*output = Tensor{made.GetShape(), slices.Clone(made.GetData())}
	}
	return nil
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

// Resize gives the tensor a shape, in the memory that it has if that is enough.
// The data is left as it was.
func (t *Tensor) Resize(shape ...int) {
	size := 1
	t.Shape = t.Shape[:0]
	for _, n := range shape {
		t.Shape, size = append(t.Shape, int64(n)), size*n
	}
	t.Data = slices.Grow(t.Data[:0], size)[:size]
}
