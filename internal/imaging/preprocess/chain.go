// Package preprocess prepares an image for OCR or a model with a chain of named operators, and
// tracks the transform back to the original. Start with [Parse] and [Chain.Apply].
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

// Default corrects a page's orientation and skew.
const Default = "auto-orient,deskew"

// Chain is a list of operators, in the order applied. The zero Chain changes nothing.
type Chain struct {
	steps []step
	seed  uint64
}

// step is an operator with a value sampled between low and high, applied with some probability.
type step struct {
	*operator
	low, high, probability float64
}

// Parse parses a comma-separated list of operators. Each is NAME, NAME=VALUE or
// NAME=LOW..HIGH, optionally followed by @PROBABILITY. "" means [Default], and "none" means no
// operators.
func Parse(text string) (c Chain, err error) {
	if strings.TrimSpace(text) == "" {
		text = Default
	}
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		item = strings.TrimSpace(item)
		switch name, value, _ := strings.Cut(item, "="); {
		case item == "none" || item == "decode": // decoding always happens first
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
	item, probability, hasProbability := strings.Cut(item, "@")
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
	if hasProbability {
		if s.probability, err = strconv.ParseFloat(probability, 64); err != nil || !(s.probability >= 0 && s.probability <= 1) {
			return s, fmt.Errorf("the probability of %s can't be %q; give a number from 0 to 1", name, probability)
		}
	}
	if !s.parseValue(value) {
		return s, fmt.Errorf("%s can't be %q; it takes %s", name, value, s.valueHelp)
	}
	return s, nil
}

func (s *step) parseValue(value string) bool {
	if s.max == 0 {
		i := slices.Index(s.choices, value)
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

// For samples the chain's ranges and probabilities for one page, with the same result in every run.
func (c Chain) For(pageID string) Chain {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", c.seed, pageID))))
	var sampled Chain
	for _, s := range c.steps {
		value := s.low + random.Float64()*(s.high-s.low)
		if random.Float64() < s.probability {
			sampled.steps = append(sampled.steps, step{s.operator, value, value, 1})
		}
	}
	return sampled
}

// String identifies a chain returned by [Chain.For], for use in a cache key. It is empty if
// there are no operators.
func (c Chain) String() string {
	var items []string
	for _, s := range c.steps {
		items = append(items, fmt.Sprintf("%s=%g", s.name, s.low))
	}
	return strings.Join(items, ",")
}

// Fixed returns the chain without its adaptive operators, whose transform depends on the image's content.
func (c Chain) Fixed() Chain { return c.without(func(s step) bool { return s.detect != nil }) }

// ToneOnly returns the chain without its geometric operators.
func (c Chain) ToneOnly() Chain { return c.without(func(s step) bool { return s.tone == nil }) }

// IsAdaptive reports whether the chain's transform depends on the image's content.
func (c Chain) IsAdaptive() bool { return len(c.Fixed().steps) < len(c.steps) }

// HasFixedTransform reports whether the chain has a geometric operator that applies to every image.
func (c Chain) HasFixedTransform() bool { return len(c.ToneOnly().steps) < len(c.Fixed().steps) }

// Orients reports whether the chain includes auto-orient.
func (c Chain) Orients() bool {
	return slices.ContainsFunc(c.steps, func(s step) bool { return s.operator == autoOrient })
}

func (c Chain) without(drop func(step) bool) Chain {
	c.steps = slices.DeleteFunc(slices.Clone(c.steps), drop)
	return c
}

// Frame is the size of a preprocessed image, and its transform from the original.
type Frame struct {
	// FromSource maps the original's pixels to the preprocessed image's.
	FromSource    raster.Transform
	Width, Height int
}

// Plan computes the Frame that the [Chain.Fixed] operators produce, without needing the image.
func (c Chain) Plan(width, height int) Frame {
	f := Frame{raster.Shift(0, 0), width, height}
	for _, s := range c.steps {
		if s.transform != nil {
			f, _ = f.transformed(s.transform(s.low, f.Width, f.Height))
		}
	}
	return f
}

// Apply runs a chain returned by [Chain.For]. It never modifies img, and returns img itself if
// nothing changes.
func (c Chain) Apply(img image.Image) (image.Image, Frame) {
	original := &workImage{Plane: raster.PlaneOf(img)}
	p := original
	f := Frame{raster.Shift(0, 0), p.Width, p.Height}
	mayRectify := slices.ContainsFunc(c.steps, func(s step) bool { return s.operator == deskew })
	for _, s := range c.steps {
		if s.detect != nil && mayRectify { // first, as orientation is measured on straight lines
			p, f = p.rectified(f)
			mayRectify = false
		}
		var transform raster.Transform
		switch {
		case s.tone != nil:
			p = p.mapTones(s.tone(s.low, p.Plane))
			continue
		case s.detect != nil:
			transform = raster.Rotation(s.detect(p.orientation()))
		default:
			transform = s.transform(s.low, f.Width, f.Height)
		}
		if transform != raster.Shift(0, 0) {
			f, transform = f.transformed(transform)
			p = p.warp(transform, f.Width, f.Height)
		}
	}
	if p == original {
		return img, f
	}
	return p.Image(), f
}
