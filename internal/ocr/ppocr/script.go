package ppocr

import (
	"context"
	"slices"
	"unicode"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/onnx/crop"
	"vlmocr/internal/text/unicodes"
)

// A recognizer passes over the letters that its alphabet lacks, and is sure of the rest. So a
// line in another script is known by its ink, and not by its score.

const (
	// minProseAspect is the length, in line heights, of a few words. Less may be a logo or a signature.
	minProseAspect = 8
	// maxUnreadShare of a line's ink may have no character. In Vietnamese, for one, more has none.
	maxUnreadShare = 0.05
	// minGreekLetters are more than a formula has.
	minGreekLetters = 12
	// minOtherShare of the page's length must be in doubt before other recognizers are tried.
	minOtherShare = 0.3
	// Another recognizer takes the page if it reads the doubtful lines with minOtherQuality, and
	// better by minOtherGain.
	minOtherQuality, minOtherGain = 0.85, 0.1
)

// span is the columns from one up to another.
type span struct{ from, to int }

// findMarks returns the runs of inked columns that may be letters, unlike dots, dashes and rules.
// coverage is a line's crop, as inkedColumns leaves it.
func findMarks(coverage raster.Plane, inked []bool) (marks []span) {
	minRows := coverage.Height / 4
	for x := 0; x < len(inked); x++ {
		from := x
		for x < len(inked) && inked[x] {
			x++
		}
		rows := 0
		for y := 0; y < coverage.Height && x > from; y++ {
			if slices.Max(coverage.Row(y)[from:x]) > halfInked {
				rows++
			}
		}
		if rows >= minRows {
			marks = append(marks, span{from, x})
		}
	}
	return marks
}

// unreadShare returns the share of the line's marks, by width, that no character accounts for.
func (r reading) unreadShare() float64 {
	// A character is placed to within a time step, and is at most reach pixels from its edges.
	const slack, reach = stride * 3 / 4, lineHeight * 2 / 3
	chars := slices.DeleteFunc(slices.Clone(r.chars), character.isSpace)
	hasCharacter := func(from, to int) bool {
		i, _ := slices.BinarySearchFunc(chars, from, func(c character, x int) int { return c.x - x })
		return i < len(chars) && chars[i].x <= to
	}
	var unread, all int
	for _, m := range r.marks {
		whole := hasCharacter(m.from-slack, m.to+slack)
		for x := m.from; x < m.to; x++ {
			if all++; !whole || !hasCharacter(x-reach, x+reach) {
				unread++
			}
		}
	}
	return float64(unread) / float64(max(all, 1))
}

// isIllegible reports whether a line of prose has letters that the recognizer lacks.
func (r reading) isIllegible() bool {
	if r.box.length < minProseAspect*r.box.height {
		return false
	}
	// The default alphabet has the Greek of formulas, and none of the language's accented letters.
	greek, cjk := 0, 0
	for _, c := range r.chars {
		if unicode.Is(unicode.Greek, unicodes.First(c.text)) {
			greek++
		} else if c.isSureCJK() {
			cjk++
		}
	}
	if 2*cjk > r.length() {
		return false // a character has several marks
	}
	return r.unreadShare() > maxUnreadShare || greek >= minGreekLetters && 2*greek > r.length() && r.score() < confidentScore
}

// quality is the mean confidence of the lines, less what was not read.
func quality(readings []reading) (mean float64) {
	for _, r := range readings {
		mean += r.score() * (1 - r.unreadShare()) / float64(len(readings))
	}
	return mean
}

// betterRecognizer tries the recognizers for other scripts on a few of the lines in doubt. It
// returns nil unless one of them is clearly better.
func (e *Engine) betterRecognizer(ctx context.Context, img *crop.Image, readings []reading) (best *recognizer, _ error) {
	var doubtful []lineBox
	var doubtfulLength, length float64
	for _, r := range readings {
		if length += r.box.length; r.isIllegible() || r.score() < minOtherQuality-minOtherGain {
			doubtful, doubtfulLength = append(doubtful, r.box), doubtfulLength+r.box.length
		}
	}
	others := e.others
	if doubtfulLength <= minOtherShare*length || !slices.ContainsFunc(others, func(l *lazyRecognizer) bool { return l.get(e.opts) != nil }) {
		return nil, nil
	}
	sample := probes(doubtful)
	own, err := e.recognize(ctx, img, e.recognizer, sample, e.recognizer.size)
	if err != nil {
		return nil, err
	}
	toBeat := max(minOtherQuality, quality(own)+minOtherGain)
	for _, lazy := range others {
		other := lazy.get(e.opts)
		if other == nil {
			continue
		}
		// A page that could not be read may not have been turned upright either.
		for _, boxes := range [][]lineBox{sample, rotate180(sample)} {
			tried, err := e.recognize(ctx, img, other, boxes, other.size)
			if err != nil {
				return nil, err
			}
			if q := quality(tried); q > toBeat {
				best, toBeat = other, q
			}
		}
	}
	return best, nil
}
