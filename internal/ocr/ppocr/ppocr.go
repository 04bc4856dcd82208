// Package ppocr is the PP-OCR engine: one model detects text lines, and another recognizes
// them. Start with [Open], then [Engine.Read].
package ppocr

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/modelstore"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

const (
	// DefaultBorder undoes the shrinking of lines that the detector was trained with.
	DefaultBorder = 0.75
	// DefaultMerge merges boxes that nearly touch, because each would clip the other's letters.
	DefaultMerge = 0.1
)

// Options name the models and tune the boxes.
type Options struct {
	Runtime              onnx.Runtime
	Store                modelstore.Store
	Detector, Recognizer modelstore.Model
	// Border is added on every side of a line's kernel (the shrunken region that the detector
	// predicts), in kernel heights.
	Border float64
	// Merge is the largest gap, in line heights, at which boxes on one row are merged.
	Merge float64
	// AnyWayUp enables auto-rotation: low-confidence lines are also tried upside down.
	AnyWayUp bool
}

// Engine is an [ocr.Engine].
type Engine struct {
	opts                 Options
	detector, recognizer *onnx.Session
	// alphabet is indexed by class. Class 0 is the CTC blank.
	alphabet []string
	// buffers pools *buffers. At most one per CPU slot is in use.
	buffers sync.Pool
}

type buffers struct{ in, out onnx.Tensor }

// Open verifies and loads the models.
func Open(opts Options) (_ *Engine, err error) {
	e := &Engine{opts: opts, buffers: sync.Pool{New: func() any { return &buffers{} }}}
	defer func() {
		if err != nil {
			e.Close()
		}
	}()
	if err := opts.Runtime.Installed(); err != nil {
		return nil, err
	}
	if e.detector, err = load(opts, opts.Detector); err != nil {
		return nil, err
	}
	if e.recognizer, err = load(opts, opts.Recognizer); err != nil {
		return nil, err
	}
	path := opts.Store.Path(opts.Recognizer, modelstore.Config)
	if e.alphabet, err = readAlphabet(path); err == nil {
		err = e.checkAlphabet()
	}
	if err != nil {
		return nil, fmt.Errorf("the alphabet in %s cannot be used: %w; run vlmocr models pull %s", path, err, opts.Recognizer.Name)
	}
	return e, nil
}

func load(opts Options, m modelstore.Model) (*onnx.Session, error) {
	if err := opts.Store.Verify(m); err != nil {
		return nil, err
	}
	return opts.Runtime.Open(onnx.Model{Path: opts.Store.Path(m, modelstore.Graph), Inputs: []string{"x"}, Output: "fetch_name_0"})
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

// checkAlphabet checks the alphabet's size against the recognizer's output, whose shape is
// known only after a run.
func (e *Engine) checkAlphabet() error {
	var in, out onnx.Tensor
	shape := makeBatches([]lineBox{{length: 1, height: 1}}, e.recognizer.Device)[0]
	in.Resize(shape.rows, 3, lineHeight, shape.width)
	if err := e.recognizer.Run(context.Background(), &out, in); err != nil {
		return err
	}
	if !slices.Equal(out.Shape, []int64{int64(shape.rows), int64(shape.width / stride), int64(len(e.alphabet))}) {
		return fmt.Errorf("it has %d classes, and the model's output has the shape %v", len(e.alphabet), out.Shape)
	}
	return nil
}

// Name returns the recognizer's name and device.
func (e *Engine) Name() string { return e.opts.Recognizer.Name + " on " + string(e.recognizer.Device) }

// Close frees the models.
func (e *Engine) Close() {
	e.detector.Close()
	e.recognizer.Close()
}

// Read detects and recognizes every line.
func (e *Engine) Read(ctx context.Context, img raster.Plane) ([]ocr.Line, error) {
	boxes, err := e.detect(ctx, img)
	if err != nil {
		return nil, err
	}
	turns, err := e.detectOrientations(ctx, img, boxes)
	if err != nil {
		return nil, err
	}
	for i := range boxes {
		boxes[i].turn = turns[boxes[i].turn]
	}
	lines, err := e.recognize(ctx, img, boxes)
	if err != nil {
		return nil, err
	}
	return lines, e.retryRotated(ctx, img, boxes, lines)
}

const (
	// confidentScore is higher than the score of any upside-down line.
	confidentScore = 0.95
	// A page's orientation is decided from probeLines lines, each cut to probeLength line heights.
	probeLines, probeLength = 4, 8
	// minRotationGain is how much higher a line must score upside down for it to be rotated.
	minRotationGain = 0.05
)

// detectOrientations returns the orientation of most horizontal lines and that of most
// vertical lines. Sampling a few is cheaper than recognizing every line twice.
func (e *Engine) detectOrientations(ctx context.Context, img raster.Plane, boxes []lineBox) (turns [2]document.Turn, err error) {
	for turn := range document.Turn(2) {
		turns[turn] = turn
		sample := slices.DeleteFunc(slices.Clone(boxes), func(s lineBox) bool { return s.turn != turn || s.length < minAspect*s.height })
		if turn == 0 && !e.opts.AnyWayUp || len(sample) == 0 {
			continue
		}
		slices.SortStableFunc(sample, func(a, b lineBox) int { return b.width() - a.width() })
		sample = sample[:min(len(sample), probeLines)]
		for i := range sample {
			sample[i].length = min(sample[i].length, probeLength*sample[i].height)
		}
		asIs, err := e.recognize(ctx, img, sample)
		if err != nil {
			return turns, err
		}
		if meanScore(asIs) >= confidentScore {
			continue
		}
		flipped, err := e.recognize(ctx, img, rotate180(sample))
		if err != nil {
			return turns, err
		}
		if meanScore(flipped) > meanScore(asIs)+minRotationGain {
			turns[turn] += 2
		}
	}
	return turns, nil
}

// meanScore, unlike [ocr.MeanScore], includes lines with no text.
func meanScore(lines []ocr.Line) (mean float64) {
	for _, l := range lines {
		mean += l.Score / float64(len(lines))
	}
	return mean
}

func rotate180(boxes []lineBox) []lineBox {
	flipped := slices.Clone(boxes)
	for i := range flipped {
		flipped[i].turn = (flipped[i].turn + 2) % 4
	}
	return flipped
}

// retryRotated recognizes the low-confidence or short vertical lines of an upright page again
// in another orientation: a label can run up or down, and a single upright digit is taller
// than it is wide.
func (e *Engine) retryRotated(ctx context.Context, img raster.Plane, boxes []lineBox, lines []ocr.Line) error {
	var lengths [4]float64
	for _, s := range boxes {
		lengths[s.turn] += s.length
	}
	dominant := document.Turn(slices.Index(lengths[:], slices.Max(lengths[:])))
	var retries []lineBox
	var indices []int
	for i, s := range boxes {
		switch {
		case s.turn == dominant:
			continue
		case s.length < maxCharAspect*s.height:
			s.length, s.height, s.turn = s.height, s.length, dominant
		case lines[i].Score < confidentScore:
			s.turn = (s.turn + 2) % 4
		default:
			continue
		}
		retries, indices = append(retries, s), append(indices, i)
	}
	retried, err := e.recognize(ctx, img, retries)
	for j, l := range retried {
		if first := &lines[indices[j]]; l.Score > first.Score || l.Turn == dominant && l.Length() >= first.Length() && l.Score > first.Score-minRotationGain {
			*first = l
		}
	}
	return err
}

// parallel runs n tasks concurrently, each with a CPU slot and buffers, so that even a single
// page uses every core.
func (e *Engine) parallel(ctx context.Context, name string, n int, work func(ctx context.Context, i int, b *buffers) error) error {
	return cpulimit.Each(ctx, n, func(ctx context.Context, i int) error {
		defer profiling.Span(ctx, name)()
		b := e.buffers.Get().(*buffers)
		defer e.buffers.Put(b)
		return work(ctx, i, b)
	})
}
