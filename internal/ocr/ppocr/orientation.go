package ppocr

import (
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/onnx/crop"
)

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
func (e *Engine) detectOrientations(ctx context.Context, img *crop.Image, r *recognizer, boxes []lineBox) (turns [2]document.Turn, err error) {
	for turn := range document.Turn(2) {
		turns[turn] = turn
		sample := slices.DeleteFunc(slices.Clone(boxes), func(s lineBox) bool { return s.turn != turn || s.length < minAspect*s.height })
		if turn == 0 && !e.opts.AnyWayUp || len(sample) == 0 {
			continue
		}
		sample = probes(sample)
		asIs, err := e.recognize(ctx, img, r, sample, r.size)
		if err != nil {
			return turns, err
		}
		if meanScore(asIs) >= confidentScore {
			continue
		}
		flipped, err := e.recognize(ctx, img, r, rotate180(sample), r.size)
		if err != nil {
			return turns, err
		}
		if meanScore(flipped) > meanScore(asIs)+minRotationGain {
			turns[turn] += 2
		}
	}
	return turns, nil
}

// probes returns the middles of the longest lines. It reorders boxes.
func probes(boxes []lineBox) []lineBox {
	slices.SortStableFunc(boxes, func(a, b lineBox) int { return b.width(fullSize) - a.width(fullSize) })
	boxes = boxes[:min(len(boxes), probeLines)]
	for i := range boxes {
		boxes[i].length = min(boxes[i].length, probeLength*boxes[i].height)
	}
	return boxes
}

// meanScore, unlike [ocr.MeanScore], includes lines with no text.
func meanScore(readings []reading) (mean float64) {
	for _, r := range readings {
		mean += r.score() / float64(len(readings))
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
func (e *Engine) retryRotated(ctx context.Context, img *crop.Image, r *recognizer, readings []reading) error {
	var lengths [4]float64
	for _, first := range readings {
		lengths[first.box.turn] += first.box.length
	}
	dominant := document.Turn(slices.Index(lengths[:], slices.Max(lengths[:])))
	var retries []lineBox
	var indices []int
	for i, first := range readings {
		s := first.box
		switch {
		case s.turn == dominant:
			continue
		case s.length < maxCharAspect*s.height:
			s.length, s.height, s.turn = s.height, s.length, dominant
		case first.score() < confidentScore:
			s.turn = (s.turn + 2) % 4
		default:
			continue
		}
		retries, indices = append(retries, s), append(indices, i)
	}
	retried, err := e.recognize(ctx, img, r, retries, r.size)
	for j, second := range retried {
		first := &readings[indices[j]]
		if gain := second.score() - first.score(); gain > 0 || second.box.turn == dominant && second.length() >= first.length() && gain > -minRotationGain {
			*first = second
		}
	}
	return err
}
