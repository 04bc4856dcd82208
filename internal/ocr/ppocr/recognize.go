package ppocr

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/onnx"
)

const (
	// The recogniser takes lines of this height, and answers once for each stride of their width.
	lineHeight, stride = 48, 8
	minWidth           = 48
	// maxWidth, some 900 letters, bounds the memory for one line. A longer one is squeezed.
	maxWidth = 16000
	// A batch has about this width in all. On a CPU a larger one is slower, as it
	// leaves the cache; only short lines gain from company.
	cpuBatchWidth, cudaBatchWidth = 1024, 4096
	// minCUDAWidth is the narrowest of the few widths on CUDA, each twice the one before.
	minCUDAWidth = 256
	// maxPadding is the share of a batch's width that its shortest line may leave empty.
	maxPadding = 0.2
)

// recognize reads strips in batches of like width. The batches depend on nothing
// but the strips, so neither does the text.
func (e *Engine) recognize(ctx context.Context, img raster.Plane, strips []strip) ([]ocr.Line, error) {
	batches := batchesOf(strips, e.recognizer.Device)
	lines := make([]ocr.Line, len(strips))
	err := e.each(ctx, "ocr recognize", len(batches), func(ctx context.Context, i int, b *buffers) error {
		batch, width := batches[i].strips, batches[i].width
		b.in.Resize(batches[i].rows, 3, lineHeight, width)
		b.out.Resize(batches[i].rows, width/stride, len(e.alphabet))
		clear(b.in.Data[len(batch)*3*lineHeight*width:])
		crops := make([]raster.Plane, len(batch))
		for k, at := range batch {
			crops[k] = raster.NewPlane(strips[at].width(), lineHeight, 1)
			raster.Warp(crops[k], img, strips[at].toLine(), math.MaxUint8)
			writeLine(b.in.Data[k*3*lineHeight*width:], width, crops[k])
		}
		if err := e.recognizer.Run(ctx, &b.out, b.in); err != nil {
			return err
		}
		size := width / stride * len(e.alphabet)
		for k, at := range batch {
			lines[at] = lineOf(decode(b.out.Data[k*size:][:size], e.alphabet), crops[k], strips[at])
		}
		return nil
	})
	return lines, err
}

func paddedWidth(s strip) int { return max(minWidth, roundUp(float64(s.width()), stride)) }

// batch is the indices of some strips, and the shape that they are padded to.
type batch struct {
	strips      []int
	rows, width int
}

// batchesOf groups the strips, widest first.
func batchesOf(strips []strip, device onnx.Device) (batches []batch) {
	order := make([]int, len(strips))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return strips[b].width() - strips[a].width() })
	firstBatch := cpuBatch
	if device == onnx.CUDA {
		firstBatch = cudaBatch
	}
	for len(order) > 0 {
		b := firstBatch(strips, order)
		batches, order = append(batches, b), order[len(b.strips):]
	}
	return batches
}

// cpuBatch takes the first strips in order, and is only as large as they need.
func cpuBatch(strips []strip, order []int) batch {
	width, n := paddedWidth(strips[order[0]]), 1
	for n < len(order) && (n+1)*width <= cpuBatchWidth && float64(paddedWidth(strips[order[n]])) >= (1-maxPadding)*float64(width) {
		n++
	}
	return batch{order[:n], n, width}
}

// cudaBatch takes the first strips in order that have the same of the few shapes.
func cudaBatch(strips []strip, order []int) batch {
	width, n := cudaWidth(strips[order[0]]), 1
	rows := max(1, cudaBatchWidth/width)
	for n < min(rows, len(order)) && cudaWidth(strips[order[n]]) == width {
		n++
	}
	return batch{order[:n], rows, width}
}

func cudaWidth(s strip) int { return max(minCUDAWidth, 1<<bits.Len(uint(paddedWidth(s)-1))) }

// writeLine fills three equal channels with shades from -1 to 1, and pads with 0.
func writeLine(tensor []float32, width int, crop raster.Plane) {
	channel := tensor[:lineHeight*width]
	clear(channel)
	for y := range lineHeight {
		for x, shade := range crop.Row(y) {
			channel[y*width+x] = float32(shade)*(2.0/math.MaxUint8) - 1
		}
	}
	copy(tensor[len(channel):], channel)
	copy(tensor[2*len(channel):], channel)
}

// character is one that was read, at a column of its line.
type character struct {
	text  string
	x     int
	score float32
}

// decode takes the likeliest class at each step, and drops repeats and blanks.
func decode(probabilities []float32, alphabet []string) (read []character) {
	previous, x := 0, stride/2
	for step := range slices.Chunk(probabilities, len(alphabet)) {
		best := 0
		for class, p := range step {
			if p > step[best] {
				best = class
			}
			if p > 0.5 { // nothing else can be likelier
				break
			}
		}
		if best != 0 && best != previous {
			read = append(read, character{alphabet[best], x, step[best]})
		} else if best != 0 {
			read[len(read)-1].score = max(read[len(read)-1].score, step[best])
		}
		previous, x = best, x+stride
	}
	return read
}
