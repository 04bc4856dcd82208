package textlayer

import (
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
	// minShownEms of a long word is enough, whatever share of it that is.
	minShownEms = 2
	// minLegibleSize, in points, is under what any zoom makes readable print of.
	minLegibleSize = 0.5
	white          = 0xFFFFFF
)

// markHiddenWords marks the words that a reader doesn't see.
func (b *builder) markHiddenWords() {
	words := b.layer.Words
	b.paintIndex = geometry.NewIndex(b.page, len(b.paints), func(i int) document.Box { return b.paints[i].box })
	var faint []int
	for i := 0; i < len(words) && b.ctx.Err() == nil; i++ {
		w, r := &words[i], &b.runs[b.sources[i]]
		clip := r.clip
		if r.inField {
			clip = b.page // a long value scrolls inside its field
		}
		shown := clip.Intersect(w.Box)
		switch {
		case !clip.Holds(w.Box) && shown.Area() <= minShownShare*w.Box.Area() && (shown.Width() < minShownEms*w.Size || shown.Height() < w.Size/2):
			w.Hidden = document.OmitClipped
		case r.flags&display.Invisible != 0 || r.color>>24 == 0 || w.Size < minLegibleSize && !r.font.type3:
			w.Hidden = document.OmitInvisible
		default:
			w.Hidden = b.hiddenByPaint(i, r)
		}
		if w.Hidden == document.OmitNoContrast && len(w.Text) <= 2 {
			faint = append(faint, i)
		}
	}
	b.showWordsOnGlyphs(faint)
}

// maxPaintProbes bounds the search under one word, on a page that piles up shapes.
const maxPaintProbes = 4000

func (b *builder) hiddenByPaint(word int, r *run) document.Omission {
	w := &b.layer.Words[word]
	core := w.Box.Grow(-min(w.Box.Width(), w.Box.Height()) / 4)
	background, probes := -1, 0
	for i := range b.paintIndex.Touching(core) {
		p := &b.paints[i]
		switch probes++; {
		case probes > maxPaintProbes:
			return ""
		case i < r.paintsBefore:
			background = max(background, i)
		case p.flat && p.box.Y0 <= core.Y0 && p.box.Y1 >= core.Y1 && p.box.X1 >= core.X1:
			if i >= b.runs[b.lastRuns[word]].paintsBefore {
				b.cutWords = append(b.cutWords, cutWord{word, p.box.X0})
			}
			if p.box.X0 <= core.X0 {
				return document.OmitCovered
			}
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
	if contrast(color, w.Color) < minContrast && r.flags&display.Patterned == 0 && !r.font.type3 {
		return document.OmitNoContrast
	}
	return ""
}

// contrast is the greatest difference between two colours in any channel.
func contrast(a, b uint32) int {
	r1, g1, b1 := channels(a)
	r2, g2, b2 := channels(b)
	return max(r1-r2, r2-r1, g1-g2, g2-g1, b1-b2, b2-b1)
}

// showWordsOnGlyphs finds the white digits that are set on a solid symbol, as in a numbered disc.
func (b *builder) showWordsOnGlyphs(faint []int) {
	if len(faint) == 0 {
		return
	}
	words := b.layer.Words
	index := geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
	for _, i := range faint {
		w, probes := &words[i], 0
		for j := range index.Touching(w.Box) {
			if o := &words[j]; o.Color != w.Color && len(o.Text) <= 3 && o.Box.Holds(w.Box) {
				w.Hidden = ""
			}
			if probes++; probes == maxProbes {
				break
			}
		}
	}
}

const (
	// A watermark is far larger than the text that it crosses.
	minWatermarkSize  = 20
	watermarkSizeRate = 2
	minCrossedWords   = 3
	// paleChannel is the darkest channel, out of 255, of ink that text can be read through.
	paleChannel = 150
	paleAlpha   = 160
)

// markWatermarks marks large words that are laid across the page: slanted and
// either pale or over other text, or level and both.
func (b *builder) markWatermarks() {
	words := b.layer.Words
	marked := map[int32]bool{}
	var index *geometry.Index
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
		if index == nil {
			index = geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
		}
		crossed, probes := 0, 0
		for j := range index.Touching(w.Box) {
			if probes++; crossed == minCrossedWords || probes > maxPaintProbes {
				break
			}
			if o := &words[j]; o.Hidden == "" && !o.Slanted && o.Size*watermarkSizeRate <= w.Size && w.Box.Grow(-w.Size/5).Holds(o.Box) {
				crossed++
			}
		}
		if pale && w.Slanted || crossed >= minCrossedWords {
			marked[b.sources[i]] = true
		}
	}
	for i := 0; len(marked) > 0 && i < len(words); i++ {
		if marked[b.sources[i]] && words[i].Hidden == "" {
			words[i].Hidden = document.OmitWatermark
		}
	}
}
