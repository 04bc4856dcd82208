package ppocr

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/crop"
	"vlmocr/internal/onnx/graph"
	"vlmocr/internal/onnx/modelstore"
)

const (
	inputName, outputName = "x", "fetch_name_0"
	// tunedRecognizer is the one that is known to keep its accuracy in int8 and at quickSize.
	tunedRecognizer = "PP-OCRv6_small_rec"
)

var recognizerNormalization = crop.Normalization{Mean: [3]float32{0.5, 0.5, 0.5}, Std: [3]float32{0.5, 0.5, 0.5}}

// load prefers CUDA with the cropping on the GPU, then CUDA with the cropping in Go, and then the
// CPU. cudaShape is one that the model will get on CUDA, and cpuEdit may be nil.
func load(opts Options, m modelstore.Model, n crop.Normalization, cudaShape crop.Batch, cpuEdit func(*graph.Model)) (*crop.Model, error) {
	if err := opts.Store.Verify(m); err != nil {
		return nil, err
	}
	model := onnx.Model{Path: opts.Store.Path(m, modelstore.Graph), Inputs: []string{inputName}, Outputs: []string{outputName}}
	if opts.Runtime.Device != onnx.CPU {
		cuda := onnx.Runtime{Library: opts.Runtime.Library, Device: onnx.CUDA}
		loaded, err := crop.OpenGraph(cuda, model, n, cudaShape)
		if err != nil {
			loaded, err = crop.Open(cuda, model, n)
		}
		if err == nil || opts.Runtime.Device == onnx.CUDA {
			return loaded, err
		}
	}
	model.Edit = cpuEdit
	return crop.Open(onnx.Runtime{Library: opts.Runtime.Library, Device: onnx.CPU}, model, n)
}

// recognizer is a model that reads lines.
type recognizer struct {
	name  string
	model *crop.Model
	// alphabet is indexed by class. Class 0 is the CTC blank.
	alphabet []string
	// size is the one at which lines are first read.
	size cropSize
}

func openRecognizer(opts Options, m modelstore.Model) (*recognizer, error) {
	r := &recognizer{size: fullSize}
	var speedUp func(*graph.Model)
	if m.Name == tunedRecognizer {
		speedUp = func(g *graph.Model) {
			g.Quantize()
			g.ApproximateGELU()
			if g.AllowAnyHeight(inputName) {
				r.size = quickSize
			}
		}
	}
	var err error
	if r.model, err = load(opts, m, recognizerNormalization, smallestBatch(onnx.CUDA), speedUp); err != nil {
		return nil, err
	}
	r.name = m.Name + " on " + string(r.model.Device())
	path := opts.Store.Path(m, modelstore.Config)
	if r.alphabet, err = readAlphabet(path); err == nil {
		err = r.checkAlphabet()
	}
	if err != nil {
		r.model.Close()
		return nil, fmt.Errorf("the alphabet in %s cannot be used: %w; run vlmocr models pull %s", path, err, m.Name)
	}
	return r, nil
}

func smallestBatch(device onnx.Device) crop.Batch {
	b := makeBatches([]int{minWidth}, device)[0]
	return crop.Batch{Rows: b.rows, Height: lineHeight, Width: b.width}
}

func readAlphabet(path string) ([]string, error) {
	var config struct {
		PostProcess struct {
			Characters []yaml.Node `yaml:"character_dict"`
		} `yaml:"PostProcess"`
	}
	data, err := os.ReadFile(path)
	if err != nil || yaml.Unmarshal(data, &config) != nil {
		return nil, errors.New("it is not readable YAML")
	}
	alphabet := []string{""}
	for _, node := range config.PostProcess.Characters {
		alphabet = append(alphabet, node.Value) // the literal text, because ~ is a character here, not null
	}
	return append(alphabet, " "), nil
}

// checkAlphabet checks the alphabet's size against the model's output, whose shape is
// known only after a run.
func (r *recognizer) checkAlphabet() error {
	var b crop.Buffers
	img, batch := &crop.Image{Plane: raster.NewPlane(1, 1, 1)}, smallestBatch(r.model.Device())
	defer img.Close()
	if _, err := r.model.Run(context.Background(), img, batch, &b); err != nil {
		return err
	}
	if !slices.Equal(b.Output.Shape, []int64{int64(batch.Rows), int64(batch.Width / stride), int64(len(r.alphabet))}) {
		return fmt.Errorf("it has %d classes, and the model's output has the shape %v", len(r.alphabet), b.Output.Shape)
	}
	return nil
}

// lazyRecognizer is opened when a page first needs it.
type lazyRecognizer struct {
	model  modelstore.Model
	once   sync.Once
	opened *recognizer
}

// get returns nil if the model is missing or unusable. The page is then degraded, and its remedy,
// --lang, leads to the model's own error.
func (l *lazyRecognizer) get(opts Options) *recognizer {
	l.once.Do(func() { l.opened, _ = openRecognizer(opts, l.model) })
	return l.opened
}

func (l *lazyRecognizer) close() {
	if l.opened != nil {
		l.opened.model.Close()
	}
}
