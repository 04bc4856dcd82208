// Package ppocr is the PP-OCR engine: one model finds the lines of text, and
// another reads them. Start with [Open], then [Engine.Read].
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
	// DefaultMerge joins the boxes that all but touch, as each would cut the other's letters.
	DefaultMerge = 0.1
)

// Options name the models and tune the boxes.
type Options struct {
	Runtime              onnx.Runtime
	Store                modelstore.Store
	Detector, Recognizer modelstore.Model
	// Border is added on every side of a line's core, in heights of that core.
	Border float64
	// Merge is the gap, in line heights, up to which boxes on one row are read as one.
	Merge float64
	// AnyWayUp also tries doubtful lines upside down.
	AnyWayUp bool
}

// Engine is an [ocr.Engine].
type Engine struct {
	opts                 Options
	detector, recognizer *onnx.Session
	// alphabet is indexed by class. The first is the blank.
	alphabet []string
	// buffers holds *buffers, of which as many are in use as there are CPU slots.
	buffers sync.Pool
}

type buffers struct{ in, out onnx.Tensor }

// Open checks and loads the models.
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
		alphabet = append(alphabet, node.Value) // as written, for ~ is a character and not null
	}
	return append(alphabet, " "), nil
}

// checkAlphabet runs the recogniser once, as only that shows the shape of its output.
func (e *Engine) checkAlphabet() error {
	var in, out onnx.Tensor
	shape := batchesOf([]strip{{length: 1, height: 1}}, e.recognizer.Device)[0]
	in.Resize(shape.rows, 3, lineHeight, shape.width)
	if err := e.recognizer.Run(context.Background(), &out, in); err != nil {
		return err
	}
	if !slices.Equal(out.Shape, []int64{int64(shape.rows), int64(shape.width / stride), int64(len(e.alphabet))}) {
		return fmt.Errorf("it has %d classes, and the model's output has the shape %v", len(e.alphabet), out.Shape)
	}
	return nil
}

// Name says which recogniser reads, and where.
func (e *Engine) Name() string { return e.opts.Recognizer.Name + " on " + string(e.recognizer.Device) }

// Close frees the models.
func (e *Engine) Close() {
	e.detector.Close()
	e.recognizer.Close()
}

// Read finds and reads every line.
func (e *Engine) Read(ctx context.Context, img raster.Plane) ([]ocr.Line, error) {
	strips, err := e.detect(ctx, img)
	if err != nil {
		return nil, err
	}
	turns, err := e.usualTurns(ctx, img, strips)
	if err != nil {
		return nil, err
	}
	for i := range strips {
		strips[i].turn = turns[strips[i].turn]
	}
	lines, err := e.recognize(ctx, img, strips)
	if err != nil {
		return nil, err
	}
	return lines, e.retryTurned(ctx, img, strips, lines)
}

const (
	// sureScore is more than a line that is read upside down ever gets.
	sureScore = 0.95
	// probeLines of probeLength line heights each settle which way up a page is.
	probeLines, probeLength = 4, 8
	// turnedLead keeps a line as it lies unless it reads clearly better turned over.
	turnedLead = 0.05
)

// usualTurns finds which way up most strips are: those that lie across, and those
// that run down. A few samples cost less than reading every line twice.
func (e *Engine) usualTurns(ctx context.Context, img raster.Plane, strips []strip) (turns [2]document.Turn, err error) {
	for turn := range document.Turn(2) {
		turns[turn] = turn
		sample := slices.DeleteFunc(slices.Clone(strips), func(s strip) bool { return s.turn != turn || s.length < minAspect*s.height })
		if turn == 0 && !e.opts.AnyWayUp || len(sample) == 0 {
			continue
		}
		slices.SortStableFunc(sample, func(a, b strip) int { return b.width() - a.width() })
		sample = sample[:min(len(sample), probeLines)]
		for i := range sample {
			sample[i].length = min(sample[i].length, probeLength*sample[i].height)
		}
		asIs, err := e.recognize(ctx, img, sample)
		if err != nil {
			return turns, err
		}
		if meanScore(asIs) >= sureScore {
			continue
		}
		over, err := e.recognize(ctx, img, turnedOver(sample))
		if err != nil {
			return turns, err
		}
		if meanScore(over) > meanScore(asIs)+turnedLead {
			turns[turn] += 2
		}
	}
	return turns, nil
}

// meanScore counts a line that gave no text too.
func meanScore(lines []ocr.Line) (mean float64) {
	for _, l := range lines {
		mean += l.Score / float64(len(lines))
	}
	return mean
}

func turnedOver(strips []strip) []strip {
	over := slices.Clone(strips)
	for i := range over {
		over[i].turn = (over[i].turn + 2) % 4
	}
	return over
}

// retryTurned gives a second reading to the doubtful strips that run down an
// upright page, where labels run either way and a lone figure is taller than wide.
func (e *Engine) retryTurned(ctx context.Context, img raster.Plane, strips []strip, lines []ocr.Line) error {
	var lengths [4]float64
	for _, s := range strips {
		lengths[s.turn] += s.length
	}
	main := document.Turn(slices.Index(lengths[:], slices.Max(lengths[:])))
	var again []strip
	var of []int
	for i, s := range strips {
		switch {
		case s.turn == main:
			continue
		case s.length < shortAspect*s.height:
			s.length, s.height, s.turn = s.height, s.length, main
		case lines[i].Score < sureScore:
			s.turn = (s.turn + 2) % 4
		default:
			continue
		}
		again, of = append(again, s), append(of, i)
	}
	second, err := e.recognize(ctx, img, again)
	for j, l := range second {
		if first := &lines[of[j]]; l.Score > first.Score || l.Turn == main && l.Length() >= first.Length() && l.Score > first.Score-turnedLead {
			*first = l
		}
	}
	return err
}

// each does n pieces of work side by side, each with a CPU slot and buffers, so
// that a single page uses every core too.
func (e *Engine) each(ctx context.Context, name string, n int, work func(ctx context.Context, i int, b *buffers) error) error {
	return cpulimit.Each(ctx, n, func(ctx context.Context, i int) error {
		defer profiling.Span(ctx, name)()
		b := e.buffers.Get().(*buffers)
		defer e.buffers.Put(b)
		return work(ctx, i, b)
	})
}
