package ppocr

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/text/unicodes"
)

// reading is what a recognizer made of one line.
type reading struct {
	box   lineBox
	size  cropSize
	chars []character
	// inked says which columns of the line's crop have ink.
	inked []bool
	// marks are the runs of inked columns that are as tall as a letter.
	marks []span
}

// character is a recognized character and its x position in the crop.
type character struct {
	text  string
	x     int
	score float32
	// other is, for a CJK character, the likeliest one that is not, for a small letter that may
	// as well be a capital, that capital, and for a doubtful point or comma, the other. Otherwise it is empty.
	other string
	// spaceScore is the highest probability that a space had since the character before.
	spaceScore float32
}

func (c character) isSpace() bool { return strings.TrimSpace(c.text) == "" }

// decode is greedy CTC decoding: it takes the likeliest class at each step, and drops repeats and blanks.
func decode(probabilities []float32, alphabet []string) (chars []character) {
	previous, x, spaceScore := 0, stride/2, float32(0)
	for step := range slices.Chunk(probabilities, len(alphabet)) {
		best := likeliest(step)
		spaceScore = max(spaceScore, step[len(step)-1])
		if best != 0 && best != previous {
			c := character{text: alphabet[best], x: x, score: step[best], spaceScore: spaceScore}
			switch {
			case isCJK(c.text):
				c.other = likeliestNotCJK(step, alphabet)
			case c.isSeparator():
				c.other = plausibleSeparator(c, step, alphabet)
			default:
				c.other = plausibleCapital(c, step, alphabet)
			}
			chars, spaceScore = append(chars, c), 0
		} else if best != 0 {
			chars[len(chars)-1].score = max(chars[len(chars)-1].score, step[best])
		}
		previous, x = best, x+stride
	}
	return chars
}

func likeliest(step []float32) (best int) {
	const majority = 0.5 // nothing else can be likelier
	if space := len(step) - 1; step[space] > majority {
		return space
	}
	for class, p := range step {
		if p > majority {
			return class
		}
		if p > step[best] {
			best = class
		}
	}
	return best
}

func likeliestNotCJK(step []float32, alphabet []string) string {
	best := 0
	for class, p := range step {
		if p > step[best] && !isCJK(alphabet[class]) {
			best = class
		}
	}
	return alphabet[best]
}

// length counts the characters that are not spaces.
func (r reading) length() (n int) {
	for _, c := range r.chars {
		if !c.isSpace() {
			n++
		}
	}
	return n
}

// score is the mean confidence of the characters, or 0 if there are none.
func (r reading) score() (sum float64) {
	for _, c := range r.chars {
		if !c.isSpace() {
			sum += float64(c.score)
		}
	}
	return sum / float64(max(1, r.length()))
}

const (
	// minSteps for each character leave room for the blank that CTC needs between two equal characters.
	minSteps = 1.45
	// minRun characters are enough to measure their spacing.
	minRun = 3
	// A line under clearScore is worn type, where every pixel counts. One under
	// noiseScore is a speck, handwriting or another script, and is not worth a second look.
	clearScore, noiseScore = 0.9, 0.75
	// A digit under minDigitScore gets a second look. So does a Chinese character, with its many
	// strokes, under sureCJKScore.
	minDigitScore = 0.6
)

// pitch is the mean number of time steps from one character to the next.
func pitch(chars []character) float64 {
	return float64(chars[len(chars)-1].x-chars[0].x) / float64(stride*(len(chars)-1))
}

// narrowed returns the size at which print like the sample's, a typewriter's for one, has no more
// time steps than it needs. Chinese and Japanese need their width for their strokes.
func narrowed(size cropSize, sample []reading) cropSize {
	const enoughSteps, minScale, minLength, minLines = 1.85, 0.7, 12, 2
	var pitches []float64
	for _, r := range sample {
		if slices.ContainsFunc(r.chars, character.isSureCJK) {
			return size
		}
		if len(r.chars) >= minLength && r.score() >= clearScore && r.unreadShare() <= maxUnreadShare {
			pitches = append(pitches, pitch(r.chars))
		}
	}
	if slices.Sort(pitches); len(pitches) >= minLines {
		size.scale = min(size.scale, max(minScale, size.scale*enoughSteps/pitches[len(pitches)/4]))
	}
	return size
}

// needsFullSize reports whether a line or a number in it is so crowded that a character may have
// been lost, or the line or a character that no spelling would give away is in doubt.
func (r reading) needsFullSize() bool {
	isCrowded := func(chars []character) bool { return len(chars) >= minRun && pitch(chars) < minSteps }
	isDigit := func(c character) bool { return unicode.IsDigit(unicodes.First(c.text)) }
	if score := r.score(); score < clearScore {
		return score >= noiseScore
	}
	start := 0
	for i, c := range r.chars {
		switch {
		case isCJK(c.text) && c.score < sureCJKScore:
			return true
		case !isDigit(c):
			start = i + 1
		case c.score < minDigitScore, (i+1 == len(r.chars) || !isDigit(r.chars[i+1])) && isCrowded(r.chars[start:i+1]):
			return true
		}
	}
	return isCrowded(r.chars)
}
