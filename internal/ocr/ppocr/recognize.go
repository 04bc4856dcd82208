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
	// The recognizer takes crops lineHeight pixels tall, and outputs one time step per stride
	// pixels of width.
	lineHeight, stride = 48, 8
	minWidth           = 48
	// maxWidth, about 900 letters, limits the memory for one line. A longer line is scaled to fit.
	maxWidth = 16000
	// The total width of a batch. On a CPU a larger batch is slower because it overflows the
	// cache, so only short lines gain from batching.
	cpuBatchWidth, cudaBatchWidth = 1024, 4096
	// minCUDAWidth is the smallest width on CUDA, where widths are rounded up to a power of two.
	minCUDAWidth = 256
	// maxPadding is the largest fraction of a batch's width that its shortest line may leave empty.
	maxPadding = 0.2
)

// recognize reads lines in batches of similar width. The batches depend only on the boxes, so
// the text is deterministic.
func (e *Engine) recognize(ctx context.Context, img raster.Plane, boxes []lineBox) ([]ocr.Line, error) {
	batches := makeBatches(boxes, e.recognizer.Device)
	lines := make([]ocr.Line, len(boxes))
	err := e.parallel(ctx, "ocr recognize", len(batches), func(ctx context.Context, i int, b *buffers) error {
		batch, width := batches[i].boxes, batches[i].width
		b.in.Resize(batches[i].rows, 3, lineHeight, width)
		b.out.Resize(batches[i].rows, width/stride, len(e.alphabet))
		clear(b.in.Data[len(batch)*3*lineHeight*width:])
		crops := make([]raster.Plane, len(batch))
		for k, at := range batch {
			crops[k] = raster.NewPlane(boxes[at].width(), lineHeight, 1)
			raster.Warp(crops[k], img, boxes[at].toCrop(), math.MaxUint8)
			fillTensor(b.in.Data[k*3*lineHeight*width:], width, crops[k])
		}
		if err := e.recognizer.Run(ctx, &b.out, b.in); err != nil {
			return err
		}
		size := width / stride * len(e.alphabet)
		for k, at := range batch {
			lines[at] = splitWords(decode(b.out.Data[k*size:][:size], e.alphabet), crops[k], boxes[at])
		}
		return nil
	})
	return lines, err
}

func paddedWidth(s lineBox) int { return max(minWidth, roundUp(float64(s.width()), stride)) }

// batch is the indices of some line boxes, and the shape that their crops are padded to.
type batch struct {
	boxes       []int
	rows, width int
}

// makeBatches groups the boxes, widest first.
func makeBatches(boxes []lineBox, device onnx.Device) (batches []batch) {
	order := make([]int, len(boxes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return boxes[b].width() - boxes[a].width() })
	firstBatch := cpuBatch
	if device == onnx.CUDA {
		firstBatch = cudaBatch
	}
	for len(order) > 0 {
		b := firstBatch(boxes, order)
		batches, order = append(batches, b), order[len(b.boxes):]
	}
	return batches
}

// cpuBatch batches the first boxes in order, with no more padding than they need.
func cpuBatch(boxes []lineBox, order []int) batch {
	width, n := paddedWidth(boxes[order[0]]), 1
	for n < len(order) && (n+1)*width <= cpuBatchWidth && float64(paddedWidth(boxes[order[n]])) >= (1-maxPadding)*float64(width) {
		n++
	}
	return batch{order[:n], n, width}
}

// cudaBatch batches the first boxes in order that round up to the same fixed shape.
func cudaBatch(boxes []lineBox, order []int) batch {
	width, n := cudaWidth(boxes[order[0]]), 1
	rows := max(1, cudaBatchWidth/width)
	for n < min(rows, len(order)) && cudaWidth(boxes[order[n]]) == width {
		n++
	}
	return batch{order[:n], rows, width}
}

func cudaWidth(s lineBox) int { return max(minCUDAWidth, 1<<bits.Len(uint(paddedWidth(s)-1))) }

// fillTensor writes a crop to three identical channels, scaled from -1 to 1 and padded with 0.
func fillTensor(tensor []float32, width int, crop raster.Plane) {
	channel := tensor[:lineHeight*width]
	clear(channel)
	for y := range lineHeight {
		for x, gray := range crop.Row(y) {
			channel[y*width+x] = float32(gray)*(2.0/math.MaxUint8) - 1
		}
	}
	copy(tensor[len(channel):], channel)
	copy(tensor[2*len(channel):], channel)
}

// character is a recognized character and its x position in the crop.
type character struct {
	text  string
	x     int
	score float32
}

// decode is greedy CTC decoding: it takes the likeliest class at each step, and drops repeats and blanks.
func decode(probabilities []float32, alphabet []string) (chars []character) {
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
			chars = append(chars, character{alphabet[best], x, step[best]})
		} else if best != 0 {
			chars[len(chars)-1].score = max(chars[len(chars)-1].score, step[best])
		}
		previous, x = best, x+stride
	}
	return chars
}
