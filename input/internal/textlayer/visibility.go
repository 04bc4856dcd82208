package textlayer

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
)

const (
	// minContrast is the difference in some channel, out of 255, under which
	// text can't be told from its background.
	minContrast = 12
	// minShownShare of a word's box must be inside its clip. It is low because
	// a cell's clip often cuts into the em box of text that reads well.
	minShownShare = 0.15
	// minLegibleSize, in points, is under what any zoom makes readable print of.
	minLegibleSize = 0.5
	white          = 0xFFFFFF
)

// markHiddenWords marks the words that a reader doesn't see.
func (b *builder) markHiddenWords() {
	index := geometry.NewIndex(b.page, len(b.paints), func(i int) document.Box { return b.paints[i].box })
	for i := range b.layer.Words {
		w, r := &b.layer.Words[i], &b.runs[b.sources[i]]
		clip := r.clip
		if r.inField {
			clip = b.page // a long value scrolls inside its field
		}
		switch {
		case !clip.Holds(w.Box) && clip.Intersect(w.Box).Area() <= minShownShare*w.Box.Area():
			w.Hidden = document.OmitClipped
		case r.flags&display.Invisible != 0 || r.color>>24 == 0 || w.Size < minLegibleSize && !r.font.type3:
			w.Hidden = document.OmitInvisible
		default:
			w.Hidden = b.hiddenByPaint(w, r, index)
		}
	}
}

func (b *builder) hiddenByPaint(w *document.Word, r *run, index *geometry.Index) document.Omission {
	core := w.Box.Grow(-min(w.Box.Width(), w.Box.Height()) / 4)
	background := -1
	for i := range index.Touching(core) {
		p := &b.paints[i]
		if i < r.paintsBefore {
			background = max(background, i)
		} else if p.flat && p.box.Contains(core) {
			return document.OmitCovered
		}
	}
	color := uint32(white)
	if background >= 0 {
		p := &b.paints[background]
		if !p.flat || !p.box.Contains(core) {
			return "" // the background is unknown, so the word gets the benefit of the doubt
		}
		color = p.color
	}
	r1, g1, b1 := channels(color)
	r2, g2, b2 := channels(w.Color)
	if max(r1-r2, r2-r1, g1-g2, g2-g1, b1-b2, b2-b1) < minContrast && r.flags&display.Patterned == 0 && !r.font.type3 && !b.liesOnGlyph(w) {
		return document.OmitNoContrast
	}
	return ""
}

// liesOnGlyph finds a white digit on a solid symbol, as in a numbered disc.
func (b *builder) liesOnGlyph(w *document.Word) bool {
	return len(w.Text) <= 2 && slices.ContainsFunc(b.layer.Words, func(o document.Word) bool {
		return o.Color != w.Color && len(o.Text) <= 3 && o.Box.Holds(w.Box)
	})
}

const (
	// A watermark is far larger than the text that it crosses.
	minWatermarkSize  = 20
	watermarkSizeRate = 2
	// paleChannel is the darkest channel, out of 255, of ink that text can be read through.
	paleChannel = 150
	paleAlpha   = 160
)

// markWatermarks marks large words that are laid across the page: slanted and
// either pale or over other text, or level and both.
func (b *builder) markWatermarks() {
	words := b.layer.Words
	marked := map[int32]bool{}
	for i := range words {
		w := &words[i]
		if w.Size < minWatermarkSize || w.Hidden != "" || len(w.Text) < 3 && !w.Slanted {
			continue
		}
		red, green, blue := channels(w.Color)
		pale := min(red, green, blue) >= paleChannel && w.Color != white || b.runs[b.sources[i]].color>>24 <= paleAlpha
		if !pale && !w.Slanted {
			continue
		}
		crossed := 0
		for j := range words {
			if o := &words[j]; o.Hidden == "" && !o.Slanted && o.Size*watermarkSizeRate <= w.Size && w.Box.Grow(-w.Size/5).Holds(o.Box) {
				crossed++
			}
		}
		if pale && w.Slanted || crossed >= 3 {
			marked[b.sources[i]] = true
		}
	}
	for i := 0; len(marked) > 0 && i < len(words); i++ {
		if marked[b.sources[i]] && words[i].Hidden == "" {
			words[i].Hidden = document.OmitWatermark
		}
	}
}
