package ocr

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// tile is the content of one of the overlapping images in which a large area is read.
type tile struct {
	content
	// box is what the image shows.
	box document.Box
}

// splitIntoTiles divides an area into equal tiles whose sides are at most side.
func splitIntoTiles(area document.Box, side float64) (tiles []document.Box) {
	columns, rows := math.Ceil(area.Width()/side), math.Ceil(area.Height()/side)
	width, height := area.Width()/columns, area.Height()/rows
	for row := range int(rows) {
		for column := range int(columns) {
			x, y := area.X0+float64(column)*width, area.Y0+float64(row)*height
			tiles = append(tiles, document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height})
		}
	}
	return tiles
}

// tileWord is a word as one tile shows it.
type tileWord struct {
	Word
	tile, line int
	// margin is the distance, in ems, to the nearest edge of the tile at which the page goes on.
	margin float64
}

const (
	// minMargin, in ems, is more than a letter that the edge has cut off could take.
	minMargin = 1
	// sameWordShare of the smaller box's width and height lie in the other, if two tiles show the same text.
	sameWordShare = 0.3
)

// stitch joins the tiles of an area. Of what several tiles show, it keeps the reading that is
// farthest from an edge, and it makes one line of the parts of a line.
func stitch(tiles []tile, area document.Box) (all content) {
	if len(tiles) == 1 {
		return tiles[0].content
	}
	var lines []measuredLine
	var words []tileWord
	for i, t := range tiles {
		for _, l := range t.lines {
			for _, w := range l.words {
				words = append(words, tileWord{w, i, len(lines), innerMargin(w.Box, t.box, area) / l.size})
			}
			l.words = nil
			lines = append(lines, l)
		}
		all.rules, all.found, all.dropped = append(all.rules, t.rules...), all.found+t.found, all.dropped+t.dropped
		all.ink, all.illegible = max(all.ink, t.ink), append(all.illegible, t.illegible...)
	}
	index := geometry.NewIndex(area, len(words), func(i int) document.Box { return words[i].Box })
	sameText, sameLine := geometry.NewSets(len(words)), geometry.NewSets(len(lines))
	for i, a := range words {
		for j := range index.Touching(a.Box) {
			b := words[j]
			if a.tile == b.tile || !showSameText(a.Box, b.Box, lines[a.line].size) {
				continue
			}
			sameText.Join(i, j)
			if turn := lines[a.line].turn; turn == lines[b.line].turn && shareBaseline(turn.Upright(a.Box, 0, 0), turn.Upright(b.Box, 0, 0)) {
				sameLine.Join(a.line, b.line)
			}
		}
	}
	for _, group := range geometry.Group(sameText, words) {
		for _, w := range chooseReading(group, lines[group[0].line].turn) {
			lines[w.line].words = append(lines[w.line].words, w.Word)
		}
	}
	for _, parts := range geometry.Group(sameLine, lines) {
		if l := joinParts(parts); len(l.words) > 0 {
			all.lines = append(all.lines, l)
		}
	}
	return all
}

func showSameText(a, b document.Box, em float64) bool {
	const sureOverlap = 2 // in ems, however long the words are
	return a.OverlapX(b) > min(sameWordShare*min(a.Width(), b.Width()), sureOverlap*em) &&
		a.OverlapY(b) > min(sameWordShare*min(a.Height(), b.Height()), sureOverlap*em)
}

func shareBaseline(a, b document.Box) bool {
	const maxOffset = 0.25 // in ems
	return math.Abs(a.Y1-b.Y1) < maxOffset*max(a.Height(), b.Height())
}

func innerMargin(word, tile, area document.Box) float64 {
	margin := math.Inf(1)
	for _, side := range [][2]float64{
		{tile.X0 - area.X0, word.X0 - tile.X0}, {tile.Y0 - area.Y0, word.Y0 - tile.Y0},
		{area.X1 - tile.X1, tile.X1 - word.X1}, {area.Y1 - tile.Y1, tile.Y1 - word.Y1},
	} {
		if beyond, distance := side[0], side[1]; beyond > 1 {
			margin = min(margin, distance)
		}
	}
	return margin
}

// chooseReading takes the words of the tile that shows them best. A word that no tile shows
// whole, as in a script without spaces, is put together from its parts.
func chooseReading(group []tileWord, turn document.Turn) []tileWord {
	margins := map[int]float64{}
	for _, w := range group {
		if margin, seen := margins[w.tile]; !seen || w.margin < margin {
			margins[w.tile] = w.margin
		}
	}
	best := slices.MaxFunc(group, func(a, b tileWord) int { return cmp.Compare(margins[a.tile], margins[b.tile]) }).tile
	if margins[best] >= minMargin {
		return slices.DeleteFunc(group, func(w tileWord) bool { return w.tile != best })
	}
	upright := func(w tileWord) document.Box { return turn.Upright(w.Box, 0, 0) }
	slices.SortStableFunc(group, func(a, b tileWord) int { return cmp.Compare(upright(a).X0, upright(b).X0) })
	joined := group[:1]
	for _, w := range group[1:] {
		last := &joined[len(joined)-1]
		left, right := upright(*last), upright(w)
		switch em := left.Height(); {
		case right.X0 >= left.X1 || w.tile == last.tile:
			joined = append(joined, w)
		case right.X1 > left.X1+em/2 && right.X0 > left.X0+em/2:
			last.Text, last.Box, last.tile = splice([]rune(last.Text), []rune(w.Text), left, right), last.Box.Union(w.Box), w.tile
		case right.X1 > left.X1+em/2 || right.X1 > left.X1-em/2 && right.X0 < left.X0+em/2 && right.Height() > left.Height():
			*last = w // it shows more
		}
	}
	return joined
}

// splice joins the start and the end of a word, whose boxes overlap. It cuts in the middle of the
// overlap, where both are sound, at the place where their characters agree best.
func splice(start, end []rune, left, right document.Box) string {
	const reach, context = 4, 3 // in characters
	middle := (right.X0 + left.X1) / 2
	at := func(text []rune, box document.Box) int {
		return min(max(int(math.Round((middle-box.X0)/box.Width()*float64(len(text)))), 0), len(text))
	}
	cut, estimate := at(start, left), at(end, right)
	resume, best := estimate, math.Inf(-1)
	for j := max(0, estimate-reach); j <= min(len(end), estimate+reach); j++ {
		score := -math.Abs(float64(j-estimate)) / (reach + 1)
		for k := -min(context, cut, j); k < min(context, len(start)-cut, len(end)-j); k++ {
			if start[cut+k] == end[j+k] {
				score++
			}
		}
		if score > best {
			resume, best = j, score
		}
	}
	return string(start[:cut]) + string(end[resume:])
}

// joinParts makes one line, with the size and weight of the longest part.
func joinParts(parts []measuredLine) measuredLine {
	l := slices.MaxFunc(parts, func(a, b measuredLine) int { return Line{Words: a.words}.Length() - Line{Words: b.words}.Length() })
	l.words = nil
	for _, part := range parts {
		l.words = append(l.words, part.words...)
	}
	slices.SortStableFunc(l.words, func(a, b Word) int {
		return cmp.Compare(l.turn.Upright(a.Box, 0, 0).X0, l.turn.Upright(b.Box, 0, 0).X0)
	})
	l.length = Line{Words: l.words}.Length()
	return l
}
