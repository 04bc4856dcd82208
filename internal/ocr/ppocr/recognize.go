package ppocr

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"vlmocr/internal/onnx"
	"vlmocr/internal/onnx/crop"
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
	maxPadding = 0.1
)

// recognize reads lines in batches of similar width. The batches depend only on the boxes, so
// the text is deterministic.
func (e *Engine) recognize(ctx context.Context, img *crop.Image, r *recognizer, boxes []lineBox, size cropSize) ([]reading, error) {
	widths := make([]int, len(boxes))
	for i, box := range boxes {
		widths[i] = max(minWidth, roundUp(float64(box.width(size)), stride))
	}
	batches := makeBatches(widths, r.model.Device())
	readings := make([]reading, len(boxes))
	err := e.parallel(ctx, "ocr recognize", len(batches), func(ctx context.Context, i int, b *crop.Buffers) error {
		batch := crop.Batch{Rows: batches[i].rows, Height: size.height, Width: batches[i].width, Fill: math.MaxUint8}
		for _, at := range batches[i].boxes {
			batch.Crops = append(batch.Crops, crop.Crop{FromImage: boxes[at].toCrop(size), Width: boxes[at].width(size)})
		}
		b.Output.Resize(batch.Rows, batch.Width/stride, len(r.alphabet))
		crops, err := r.model.Run(ctx, img, batch, b)
		if err != nil {
			return err
		}
		length := batch.Width / stride * len(r.alphabet)
		for k, at := range batches[i].boxes {
			inked := inkedColumns(crops[k])
			readings[at] = reading{boxes[at], size, decode(b.Output.Data[k*length:][:length], r.alphabet), inked, findMarks(crops[k], inked)}
		}
		return nil
	})
	return readings, err
}

// readLines recognizes lines at the recognizer's quickest size, and those in doubt again at full size.
func (e *Engine) readLines(ctx context.Context, img *crop.Image, r *recognizer, boxes []lineBox) ([]reading, error) {
	if r.size == fullSize || isCoarse(boxes) {
		return e.recognize(ctx, img, r, boxes, fullSize)
	}
	readings, err := e.readAtPitch(ctx, img, r, boxes)
	if err != nil {
		return nil, err
	}
	var again []lineBox
	var indices []int
	for i, first := range readings {
		if first.needsFullSize() {
			again, indices = append(again, first.box), append(indices, i)
		}
	}
	second, err := e.recognize(ctx, img, r, again, fullSize)
	for j, i := range indices {
		readings[i] = second[j]
	}
	return readings, err
}

// isCoarse reports whether most lines have so few pixels that the quick size would lose letters and spaces.
func isCoarse(boxes []lineBox) bool {
	const minHeight = 20 // pixels: ten-point text at 110 DPI
	coarse := 0
	for _, b := range boxes {
		if b.height < minHeight {
			coarse++
		}
	}
	return 2*coarse > len(boxes)
}

// readAtPitch reads a sample of the lines first, and narrows the others if their print is wide.
func (e *Engine) readAtPitch(ctx context.Context, img *crop.Image, r *recognizer, boxes []lineBox) ([]reading, error) {
	const interval = 6
	var sample, others []lineBox
	for group := range slices.Chunk(boxes, interval) {
		sample, others = append(sample, group[0]), append(others, group[1:]...)
	}
	first, err := e.recognize(ctx, img, r, sample, r.size)
	if err != nil {
		return nil, err
	}
	rest, err := e.recognize(ctx, img, r, others, narrowed(r.size, first))
	if err != nil {
		return nil, err
	}
	readings := make([]reading, 0, len(boxes))
	for i := range first {
		readings = append(append(readings, first[i]), rest[i*(interval-1):min((i+1)*(interval-1), len(rest))]...)
	}
	return readings, nil
}

// batch is the indices of some line boxes, and the shape that their crops are padded to.
type batch struct {
	boxes       []int
	rows, width int
}

// makeBatches groups crops of the given widths, widest first.
func makeBatches(widths []int, device onnx.Device) (batches []batch) {
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return widths[b] - widths[a] })
	firstBatch := cpuBatch
	if device == onnx.CUDA {
		firstBatch = cudaBatch
	}
	for len(order) > 0 {
		b := firstBatch(widths, order)
		batches, order = append(batches, b), order[len(b.boxes):]
	}
	return batches
}

// cpuBatch batches the first crops in order, with no more padding than they need.
func cpuBatch(widths, order []int) batch {
	width, n := widths[order[0]], 1
	for n < len(order) && (n+1)*width <= cpuBatchWidth && float64(widths[order[n]]) >= (1-maxPadding)*float64(width) {
		n++
	}
	return batch{order[:n], n, width}
}

// cudaBatch batches the first crops in order that round up to the same fixed shape.
func cudaBatch(widths, order []int) batch {
	width, n := cudaWidth(widths[order[0]]), 1
	rows := max(1, cudaBatchWidth/width)
	for n < min(rows, len(order)) && cudaWidth(widths[order[n]]) == width {
		n++
	}
	return batch{order[:n], rows, width}
}

func cudaWidth(width int) int { return max(minCUDAWidth, 1<<bits.Len(uint(width-1))) }
