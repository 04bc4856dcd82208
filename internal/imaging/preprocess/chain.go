// Package preprocess prepares a picture for a reader, by a chain of named
// operators, and knows the way back to the original. Start with [Parse] and
// [Chain.Apply].
package preprocess

import (
	"crypto/sha256"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"vlmocr/internal/imaging/raster"
)

// Default sets a page upright and straight.
const Default = "auto-orient,deskew"

// Chain is operators in the order applied. The zero Chain changes nothing.
type Chain struct {
	steps []step
	seed  uint64
}

// step is an operator whose value is drawn between low and high, and which is
// applied with some probability.
type step struct {
	*operator
	low, high, probability float64
}

// Parse reads operators parted by commas, each NAME, NAME=VALUE or NAME=LOW..HIGH,
// and then perhaps @PROBABILITY. "" is [Default], and "none" is no operator.
func Parse(text string) (c Chain, err error) {
	if strings.TrimSpace(text) == "" {
		text = Default
	}
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		item = strings.TrimSpace(item)
		switch name, value, _ := strings.Cut(item, "="); {
		case item == "none" || item == "decode": // every picture is decoded, first
		case name == "seed":
			if c.seed, err = strconv.ParseUint(value, 10, 64); err != nil {
				return c, fmt.Errorf("seed can't be %q; give a whole number", value)
			}
		default:
			s, err := parseStep(item)
			if err != nil {
				return c, err
			}
			c.steps = append(c.steps, s)
		}
	}
	return c, nil
}

func parseStep(item string) (s step, err error) {
	item, chance, hasChance := strings.Cut(item, "@")
	name, value, _ := strings.Cut(item, "=")
	i := slices.IndexFunc(operators, func(o *operator) bool { return o.name == strings.Replace(name, "normalise", "normalize", 1) })
	if i < 0 {
		names := []string{"decode"}
		for _, o := range operators {
			names = append(names, o.name)
		}
		return s, fmt.Errorf("there is no operator %q; use %s or none", name, strings.Join(names, ", "))
	}
	s = step{operator: operators[i], probability: 1}
	if hasChance {
		if s.probability, err = strconv.ParseFloat(chance, 64); err != nil || !(s.probability >= 0 && s.probability <= 1) {
			return s, fmt.Errorf("the probability of %s can't be %q; give a number from 0 to 1", name, chance)
		}
	}
	if !s.parseValue(value) {
		return s, fmt.Errorf("%s can't be %q; it takes %s", name, value, s.takes)
	}
	return s, nil
}

func (s *step) parseValue(value string) bool {
	if s.max == 0 {
		i := slices.Index(s.words, value)
		s.low, s.high = float64(i), float64(i)
		return i >= 0
	}
	low, high, isRange := strings.Cut(value, "..")
	if !isRange {
		high = low
	}
	var errLow, errHigh error
	s.low, errLow = strconv.ParseFloat(low, 64)
	s.high, errHigh = strconv.ParseFloat(high, 64)
	return errLow == nil && errHigh == nil && s.min <= s.low && s.low <= s.high && s.high <= s.max
}

// For settles the chain's ranges and probabilities for one page, the same way in every run.
func (c Chain) For(pageID string) Chain {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", c.seed, pageID))))
	var drawn Chain
	for _, s := range c.steps {
		value := s.low + random.Float64()*(s.high-s.low)
		if random.Float64() < s.probability {
			drawn.steps = append(drawn.steps, step{s.operator, value, value, 1})
		}
	}
	return drawn
}

// String names a chain that [Chain.For] gave, for a cache key. It is empty for no operator.
func (c Chain) String() string {
	var items []string
	for _, s := range c.steps {
		items = append(items, fmt.Sprintf("%s=%g", s.name, s.low))
	}
	return strings.Join(items, ",")
}

// Fixed leaves out the operators that look at the picture to decide how to move it.
func (c Chain) Fixed() Chain { return c.without(func(s step) bool { return s.measure != nil }) }

// InPlace leaves out every operator that moves anything.
func (c Chain) InPlace() Chain { return c.without(func(s step) bool { return s.tone == nil }) }

// Measures reports whether the way back is known only once the picture has been seen.
func (c Chain) Measures() bool { return len(c.Fixed().steps) < len(c.steps) }

// Moves reports whether the chain moves every picture, whatever is in it.
func (c Chain) Moves() bool { return len(c.InPlace().steps) < len(c.Fixed().steps) }

// Orients reports whether the chain is meant to set text upright.
func (c Chain) Orients() bool {
	return slices.ContainsFunc(c.steps, func(s step) bool { return s.operator == autoOrient })
}

func (c Chain) without(drop func(step) bool) Chain {
	c.steps = slices.DeleteFunc(slices.Clone(c.steps), drop)
	return c
}

// Frame says where a prepared picture came from.
type Frame struct {
	// FromSource maps the original's pixels to the prepared picture's.
	FromSource    raster.Affine
	Width, Height int
}

// Plan gives the Frame that the [Chain.Fixed] operators lead to, without any pixels.
func (c Chain) Plan(width, height int) Frame {
	f := Frame{raster.Shift(0, 0), width, height}
	for _, s := range c.steps {
		if s.move != nil {
			f, _ = f.moved(s.move(s.low, f.Width, f.Height))
		}
	}
	return f
}

// Apply runs a chain that [Chain.For] gave. It leaves img as it was, and returns it if nothing is to be done.
func (c Chain) Apply(img image.Image) (image.Image, Frame) {
	original := &picture{Plane: raster.PlaneOf(img)}
	p := original
	f := Frame{raster.Shift(0, 0), p.Width, p.Height}
	for _, s := range c.steps {
		var move raster.Affine
		switch {
		case s.tone != nil:
			p = p.toned(s.tone(s.low, p.Plane))
			continue
		case s.measure != nil:
			move = raster.Rotation(s.measure(p.pose()))
		default:
			move = s.move(s.low, f.Width, f.Height)
		}
		if move != raster.Shift(0, 0) {
			f, move = f.moved(move)
			p = p.warped(move, f.Width, f.Height)
		}
	}
	if p == original {
		return img, f
	}
	return p.Image(), f
}
