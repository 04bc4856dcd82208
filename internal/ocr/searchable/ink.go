package searchable

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
)

const (
	// inkDPI keeps the letters of small print apart.
	inkDPI       = 250
	maxInkPixels = 16 << 20
)

// These are in letter sizes, which are a little more than the page's x-height.
const (
	// minLetterHeight leaves out dots and dashes, and maxLetterHeight pictures.
	minLetterHeight, maxLetterHeight = 0.55, 8
	// A mark that is no letter is a speck below minMarkSide, and a rule above maxMarkSide.
	minMarkSide, maxMarkSide = 0.1, 2.5
	// letterReach, on both sides of a letter, spans a space and not a gutter.
	letterReach = 0.7
)

// These are in ems.
const (
	ascenderHeight = 0.71
	// minSpace and maxSpace bound the gap from which two letters are in different words.
	minSpace, maxSpace = 0.14, 0.5
	// sideBearing is the blank that belongs to a letter, on each side.
	sideBearing = 0.03
)

// ink is the marks of a straightened picture of the page, in its pixels.
type ink struct {
	marks         []document.Box
	width, height float64
	// letter is the usual size of one.
	letter float64
	toPage func(x, y float64) (float64, float64)
}

// findInk looks at a whole scan, or at some areas of another page.
func findInk(ctx context.Context, page *document.Page, areas []document.Box) (ink, error) {
	chain, _ := preprocess.ChainFor(page)
	if !page.Layer.Scan {
		chain = chain.ToneOnly()
	}
	view := page.View(page.Bounds(), inkDPI, maxInkPixels)
	view.Gray = true
	img, err := chain.Prepare(ctx, page, view)
	if err != nil {
		return ink{}, err
	}
	found := ink{width: float64(img.Pixels.Width), height: float64(img.Pixels.Height), toPage: img.FromPage.Inverse().Point}
	components := slices.DeleteFunc(raster.Components(img.Pixels), func(r image.Rectangle) bool {
		x, y := found.toPage(float64(r.Min.X+r.Max.X)/2, float64(r.Min.Y+r.Max.Y)/2)
		return !page.Layer.Scan && !slices.ContainsFunc(areas, func(area document.Box) bool { return area.Holds(geometry.BoxAround(x, y, 0, 0)) })
	})
	for _, r := range components {
		found.marks = append(found.marks, document.Box{X0: float64(r.Min.X), Y0: float64(r.Min.Y), X1: float64(r.Max.X), Y1: float64(r.Max.Y)})
	}
	// LetterSize needs a few letters. A page with fewer is taken to have usual print.
	const usualLetterPoints = 6
	found.letter = cmp.Or(float64(raster.LetterSize(components)), usualLetterPoints*img.FromPage.Zoom())
	return found, nil
}

// words finds the words, without reading them, if the text has that direction.
func (k ink) words(turn document.Turn, ideographic bool) (words []document.PlacedWord) {
	marks := make([]document.Box, len(k.marks))
	for i, m := range k.marks {
		marks[i] = turn.Upright(m, k.width, k.height)
	}
	area := turn.Upright(document.Box{X1: k.width, Y1: k.height}, k.width, k.height)
	for _, box := range cutIntoWords(groupLines(marks, area, k.letter), ideographic) {
		words = append(words, geometry.PlaceWord("", turn.Displayed(box, k.width, k.height), turn, k.toPage))
	}
	return words
}

// addInk adds the ink's words as slots. Preprocessing leaves a page as it lies when in doubt,
// and columns of Chinese run down, so it takes the direction that fits the text best.
func (a *aligner) addInk(ctx context.Context, found ink) {
	const goodFit = 1.1 // about the cost of a right slot, though squares fit in any direction
	ideographic := isIdeographic(a.tokens)
	best, least := a.slots, math.Inf(1)
	for turn := document.Turn(0); turn < 4 && (least > goodFit || ideographic); turn++ {
		trial := *a
		trial.slots = slices.Clone(a.slots)
		trial.addSlots(found.words(turn, ideographic), false)
		const advantage = 0.85 // another direction must fit clearly better
		if _, cost := trial.newSearch(ctx); cost < advantage*least {
			best, least = trial.slots, cost
		}
	}
	a.slots = best
}

// inkLine is the marks of a line of print. letters leaves out its punctuation.
type inkLine struct {
	box            document.Box
	marks, letters []document.Box
}

// groupLines joins the letters whose middles are side by side, and then adds the small marks.
func groupLines(marks []document.Box, area document.Box, letter float64) []inkLine {
	const maxAspect = 15 // a handwritten word; a rule is longer
	var letters, small []document.Box
	for _, m := range marks {
		switch side := max(m.Width(), m.Height()); {
		case m.Height() >= minLetterHeight*letter:
			if m.Height() <= maxLetterHeight*letter && m.Width() <= maxAspect*m.Height() && (m.Height() <= maxMarkSide*letter || m.Height() <= maxAspect*m.Width()) {
				letters = append(letters, m)
			}
		case side > max(1, minMarkSide*letter) && side <= maxMarkSide*letter:
			small = append(small, m)
		}
	}
	letters = withoutFrames(letters, area, letter)
	middle := func(i int) document.Box {
		m := letters[i]
		return geometry.BoxAround(m.CenterX(), m.CenterY(), m.Width()+2*letterReach*min(max(m.Height(), letter), 2*letter), m.Height()/3)
	}
	index, sets := geometry.NewIndex(area, len(letters), middle), geometry.NewSets(len(letters))
	for i := range letters {
		for j := range index.Touching(middle(i)) {
			if low, high := min(letters[i].Height(), letters[j].Height()), max(letters[i].Height(), letters[j].Height()); high <= maxMarkSide*low {
				sets.Join(i, j)
			}
		}
	}
	var lines []inkLine
	for _, group := range geometry.Group(sets, letters) {
		l := inkLine{marks: slices.Clone(group), letters: group}
		for _, m := range group {
			l.box = l.box.Union(m)
		}
		lines = append(lines, l)
	}
	return attach(lines, small, area, letter)
}

// withoutFrames drops the large marks that enclose others, as a table's rules do.
func withoutFrames(letters []document.Box, area document.Box, letter float64) []document.Box {
	const maxEnclosed = 2 // the parts of a large Chinese character
	index := geometry.NewIndex(area, len(letters), func(i int) document.Box { return letters[i] })
	return slices.DeleteFunc(slices.Clone(letters), func(m document.Box) bool {
		if m.Height() <= 2*letter {
			return false
		}
		enclosed := 0
		for i := range index.Touching(m) {
			if letters[i] != m && m.Contains(letters[i]) {
				enclosed++
			}
		}
		return enclosed > maxEnclosed
	})
}

// attach adds each small mark, and each fragment of a line, to the longer line that it lies in.
func attach(lines []inkLine, small []document.Box, area document.Box, letter float64) []inkLine {
	slices.SortStableFunc(lines, func(a, b inkLine) int { return cmp.Compare(b.box.Width(), a.box.Width()) })
	reach := func(i int) document.Box {
		b := lines[i].box
		return geometry.BoxAround(b.CenterX(), b.CenterY(), b.Width()+2*letter, b.Height()+letter/2)
	}
	index := geometry.NewIndex(area, len(lines), reach)
	// host returns the nearest of the first n lines that reaches a box, or -1.
	host := func(box document.Box, n int) int {
		best := -1
		distance := func(i int) float64 { return math.Abs(lines[i].box.CenterY() - box.CenterY()) }
		for i := range index.Touching(box) {
			if i < n && lines[i].marks != nil && reach(i).Holds(box) && (best < 0 || distance(i) < distance(best)) {
				best = i
			}
		}
		return best
	}
	for i, l := range lines {
		const maxFragment = 3 // letters
		if h := host(l.box, i); h >= 0 && len(l.letters) <= maxFragment {
			lines[h].marks, lines[i].marks = append(lines[h].marks, l.marks...), nil
		}
	}
	for _, m := range small {
		if h := host(m, len(lines)); h >= 0 {
			lines[h].marks = append(lines[h].marks, m)
		}
	}
	lines = slices.DeleteFunc(lines, func(l inkLine) bool { return l.marks == nil })
	slices.SortStableFunc(lines, func(a, b inkLine) int { return cmp.Compare(a.box.Y0, b.box.Y0) })
	for _, l := range lines {
		for _, boxes := range [][]document.Box{l.marks, l.letters} {
			slices.SortStableFunc(boxes, func(a, b document.Box) int { return cmp.Compare(a.X0, b.X0) })
		}
	}
	return lines
}

// cutIntoWords returns boxes that are one em high, line by line.
func cutIntoWords(lines []inkLine, ideographic bool) (words []document.Box) {
	if len(lines) == 0 {
		return nil
	}
	if ideographic {
		for _, l := range joinRows(lines) {
			words = append(words, l.squares()...)
		}
		return words
	}
	sizes := lineSizes(lines)
	space := spaceThreshold(lines, sizes)
	for i, l := range lines {
		em := sizes[i]
		for _, run := range l.runs(space * em) {
			top := l.baselineAt(run.CenterX()) - document.Ascent*em
			words = append(words, document.Box{X0: run.X0 - sideBearing*em, Y0: top, X1: run.X1 + sideBearing*em, Y1: top + em})
		}
	}
	return words
}

// lineSizes returns each line's em, from the height of its tall letters.
func lineSizes(lines []inkLine) []float64 {
	sizes := make([]float64, len(lines))
	var all []float64
	for i, l := range lines {
		var heights []float64
		for _, m := range l.letters {
			heights = append(heights, l.baselineAt(m.CenterX())-m.Y0)
		}
		const tallShare = 0.9
		sizes[i] = max(percentile(heights, tallShare)/ascenderHeight, 1)
		all = append(all, slices.Repeat(sizes[i:i+1], len(l.letters))...)
	}
	// A line of about the page's size has it, and so has a short one with no tall letter.
	const tolerance, shortLine, minXHeight = 0.08, 10, 0.6
	usual := percentile(all, 0.5)
	for i, size := range sizes {
		if ratio := size / usual; math.Abs(ratio-1) < tolerance || len(lines[i].letters) < shortLine && ratio > minXHeight && ratio < 1 {
			sizes[i] = usual
		}
	}
	return sizes
}

// baselineAt follows a line that slopes or curls, by the letters around x.
func (l inkLine) baselineAt(x float64) float64 {
	const window = 8
	at, _ := slices.BinarySearchFunc(l.letters, x, func(m document.Box, x float64) int { return cmp.Compare(m.X0, x) })
	var bottoms []float64
	for _, m := range l.letters[max(0, at-window):min(at+window, len(l.letters))] {
		bottoms = append(bottoms, m.Y1)
	}
	return percentile(bottoms, 0.4) // descenders only lower it
}

// runs joins the marks that are less than gap apart.
func (l inkLine) runs(gap float64) (runs []document.Box) {
	for _, m := range l.marks {
		if last := len(runs) - 1; last >= 0 && m.X0-runs[last].X1 < gap {
			runs[last] = runs[last].Union(m)
		} else {
			runs = append(runs, m)
		}
	}
	return runs
}

// joinRows joins the parts of lines of Chinese or Japanese, which flat characters and
// punctuation divide.
func joinRows(lines []inkLine) (rows []inkLine) {
	const maxGap = 1.6 // ems
	var area document.Box
	for _, l := range lines {
		area = area.Union(l.box)
	}
	index, sets := geometry.NewIndex(area, len(lines), func(i int) document.Box { return lines[i].box }), geometry.NewSets(len(lines))
	for i, l := range lines {
		for j := range index.Touching(l.box.Grow(maxGap * l.box.Height())) {
			if inOneRow(l.box, lines[j].box) {
				sets.Join(i, j)
			}
		}
	}
	for _, parts := range geometry.Group(sets, lines) {
		var row inkLine
		for _, part := range parts {
			row.box, row.marks = row.box.Union(part.box), append(row.marks, part.marks...)
		}
		slices.SortStableFunc(row.marks, func(a, b document.Box) int { return cmp.Compare(a.X0, b.X0) })
		rows = append(rows, row)
	}
	return rows
}

// squares cuts a line of Chinese or Japanese into characters.
func (l inkLine) squares() (boxes []document.Box) {
	const inkShare = 0.93
	em := l.box.Height() / inkShare
	for _, run := range l.runs(2 * em) {
		// A full stop fills only the start of its square.
		n := max(1, math.Ceil(run.Width()/em-0.25))
		width := max(run.Width()/n, inkShare*em)
		for i := range int(n) {
			boxes = append(boxes, geometry.BoxAround(run.X0+(float64(i)+0.5)*width, l.box.CenterY(), width, em))
		}
	}
	return boxes
}

// spaceThreshold returns the gap, in ems, that best divides the page's gaps into those within
// words and those between them.
func spaceThreshold(lines []inkLine, sizes []float64) float64 {
	const usual, minGaps, widest = 0.2, 30, 0.65
	var gaps []float64
	total := 0.0
	for i, l := range lines {
		runs := l.runs(1)
		for j := 1; j < len(runs); j++ {
			gap := min((runs[j].X0-runs[j-1].X1)/sizes[i], widest)
			gaps, total = append(gaps, gap), total+gap
		}
	}
	if len(gaps) < minGaps {
		return usual
	}
	// Otsu's method.
	slices.Sort(gaps)
	cut, sum, best := 1, 0.0, 0.0
	for i := 1; i < len(gaps); i++ {
		sum += gaps[i-1]
		narrow, wide := float64(i), float64(len(gaps)-i)
		difference := (total-sum)/wide - sum/narrow
		if variance := narrow * wide * difference * difference; variance > best {
			cut, best = i, variance
		}
	}
	// Justified lines have wide spaces, which put that cut too high for the other lines.
	threshold := min((gaps[cut-1]+gaps[cut])/2, minSpace+percentile(gaps[:cut], 0.5))
	return min(max(threshold, minSpace), maxSpace)
}
