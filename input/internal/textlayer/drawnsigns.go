package textlayer

import (
	"math"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/bitmap"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
)

// smallPath is a part of a path that may belong to a tick or a box.
type smallPath struct {
	record *display.Record
	box    document.Box
	// data is the bytes that follow the record.
	data         string
	paintsBefore int
	ink          bool
}

// drawing is some small paths that touch.
type drawing struct {
	box  document.Box
	mark bitmap.Mark
	// paths are set until its mark is recognized, if it has the proportions of one.
	paths []smallPath
	// color is that of its lightest ink.
	color uint32
	// labelled says that a word is right beside it, and placed that it stands where a sign can.
	labelled, placed bool
}

const (
	// In points.
	minDrawingSize, maxDrawingSize = 4, 30
	// maxDrawingPaths is more than a box has, even with each side and corner apart.
	maxDrawingPaths = 24
	// minInkContrast, out of 255, is more than a pale fill has and less than a grey border.
	minInkContrast = 40
	// A checkbox has these sizes in ems of its label. A square bullet is smaller.
	minBoxEms, maxBoxEms = 0.5, 2.4
	// minPlacedShare of the drawings of one shape and size must stand where signs can. If
	// more stand elsewhere, all are the markers of a plot.
	minPlacedShare = 0.75
	// maxProofSquare, in points, is the height of TeX's at 12 points.
	maxProofSquare = 8.5
	// columnReach, in points, is how far below its column's header a sign may be.
	columnReach = 700
)

func (b *builder) addSmallPath(list display.List, i int) {
	r := &list[i]
	if data := list.Text(i); r.Value>>24 != 0 && len(data) >= 5 {
		b.smallPaths = append(b.smallPaths, smallPath{record: r, box: b.box(r), data: data, paintsBefore: len(b.paints)})
	}
}

func (p *smallPath) lineWidth() float64 { return float64(p.data[0]) / 10 }

func (p *smallPath) inkBox() document.Box { return p.box.Grow(p.lineWidth() / 2) }

func (p *smallPath) path() bitmap.Path {
	flags := p.record.Flags
	path := bitmap.Path{LineWidth: p.lineWidth(), Filled: flags&display.Filled != 0, EvenOdd: flags&display.EvenOdd != 0, Continues: flags&display.SamePath != 0, Ink: p.ink}
	path.Points = make([]bitmap.Point, 0, len(p.data)/2)
	for i := 1; i+1 < len(p.data); i += 2 {
		path.Points = append(path.Points, bitmap.Point{X: p.box.X0 + float64(p.data[i])/255*p.box.Width(), Y: p.box.Y0 + float64(p.data[i+1])/255*p.box.Height()})
	}
	return path
}

// findDrawnSigns recognizes the ticks, crosses and checkboxes that are drawn as shapes.
func (b *builder) findDrawnSigns(wordIndex func() *geometry.Index) (signs []sign) {
	drawings := b.findDrawings()
	if !slices.ContainsFunc(drawings, func(d drawing) bool { return d.paths != nil }) {
		return nil
	}
	words := wordIndex()
	others := geometry.NewIndex(b.page, len(drawings), func(i int) document.Box { return drawings[i].box })
	fields := geometry.NewIndex(b.page, len(b.checkboxes), func(i int) document.Box { return b.checkboxes[i].box })
	b.recognizeDrawings(drawings, func(d *drawing) bool {
		return !isCrowded(d, drawings, others) || touchesAny(fields, d.middle()) || touchesAny(words, d.middle())
	})
	if !slices.ContainsFunc(drawings, func(d drawing) bool { return d.mark != bitmap.Other && d.mark != bitmap.Solid }) {
		return nil
	}
	shapes := geometry.NewIndex(b.page, len(b.layer.Shapes), func(i int) document.Box { return b.layer.Shapes[i].Box })
	rules := geometry.NewIndex(b.page, len(b.layer.Rules), func(i int) document.Box { return b.layer.Rules[i] })
	type kind struct {
		mark bitmap.Mark
		size int
	}
	kindOf := func(d *drawing) kind { return kind{d.mark, d.size()} }
	total, placed, swatches := map[kind]int{}, map[kind]int{}, map[int]bool{}
	var hasBox, hasRadio bool
	for i := range drawings {
		d := &drawings[i]
		if d.mark == bitmap.Other || b.ctx.Err() != nil || b.checksBox(d, words, fields) {
			continue
		}
		b.locate(d, words)
		d.placed = d.placed && !isCrowded(d, drawings, others) && !b.isInPlot(d, shapes, rules)
		if total[kindOf(d)]++; d.placed {
			placed[kindOf(d)]++
			hasBox = hasBox || d.mark == bitmap.EmptyBox
			hasRadio = hasRadio || d.mark == bitmap.DottedRing && d.labelled
			swatches[kindOf(d).size] = swatches[kindOf(d).size] || d.mark == bitmap.Solid && d.labelled && d.color != 0
		}
	}
	hasCheck := slices.ContainsFunc(drawings, func(d drawing) bool { return d.placed && (d.mark == bitmap.TickedBox || d.mark == bitmap.CrossedBox) })
	hasRing := slices.ContainsFunc(drawings, func(d drawing) bool { return d.placed && d.mark == bitmap.Ring })
	for i := range drawings {
		d := &drawings[i]
		k := kindOf(d)
		if !d.placed || float64(placed[k]) < minPlacedShare*float64(total[k]) {
			continue
		}
		char := markCharacters[d.mark]
		// A legend has coloured squares beside its empty one.
		inLegend := !hasCheck && (swatches[k.size-1] || swatches[k.size] || swatches[k.size+1])
		switch {
		case d.mark == bitmap.EmptyBox && inLegend:
			char = 0
		case d.mark == bitmap.FilledBox && hasBox && !inLegend, d.mark == bitmap.DottedRing && hasRing:
			char = checkedBox
		case d.mark == bitmap.Ring && hasRadio:
			char = emptyBox
		}
		if char != 0 {
			signs = append(signs, sign{d.box, char})
		}
	}
	// One cross alone is a marker in a legend, or a button.
	if len(signs) == 1 && signs[0].char == '✗' {
		return nil
	}
	return signs
}

func (d *drawing) size() int { return int(math.Round(d.box.Height())) }

func (d *drawing) middle() document.Box {
	return document.Box{X0: d.box.CenterX(), X1: d.box.CenterX(), Y0: d.box.CenterY(), Y1: d.box.CenterY()}
}

func touchesAny(index *geometry.Index, area document.Box) bool {
	for range index.Touching(area) {
		return true
	}
	return false
}

// recognizeDrawings sets the marks of the drawings that may be signs, and then of the others
// of their sizes, which they are compared with. That spares most outlined letters.
func (b *builder) recognizeDrawings(drawings []drawing, mayBeSign func(*drawing) bool) {
	sizes := map[int]bool{}
	for _, wanted := range []func(*drawing) bool{mayBeSign, func(d *drawing) bool { return sizes[d.size()] }} {
		for i := range drawings {
			d := &drawings[i]
			if d.paths == nil || !wanted(d) || b.ctx.Err() != nil {
				continue
			}
			drawn := make([]bitmap.Path, len(d.paths))
			for i := range d.paths {
				drawn[i] = d.paths[i].path()
			}
			if d.mark, d.paths = bitmap.Draw(d.box, drawn).Mark(), nil; d.mark != bitmap.Other {
				sizes[d.size()] = true
			}
		}
	}
}

// findDrawings groups the visible small paths.
func (b *builder) findDrawings() (drawings []drawing) {
	paths := slices.DeleteFunc(b.smallPaths, func(p smallPath) bool { return p.box.Intersect(b.page) != p.box })
	for i := range paths {
		p := &paths[i]
		background, covered := b.backgroundOf(p)
		p.ink = !covered && contrast(p.record.Value, background)*int(p.record.Value>>24)/255 >= minInkContrast
	}
	for _, group := range b.groupPaths(paths) {
		var d drawing
		for i := range group {
			if p := &group[i]; p.ink {
				d.box, d.color = d.box.Union(p.inkBox()), max(d.color, p.record.Value&white)
			}
		}
		short, long := min(d.box.Width(), d.box.Height()), max(d.box.Width(), d.box.Height())
		if short < minDrawingSize/2 || short > maxDrawingSize {
			continue
		}
		if short >= minDrawingSize && long <= maxDrawingSize && long < 2*short && len(group) <= maxDrawingPaths {
			d.paths = group
		}
		drawings = append(drawings, d)
	}
	return drawings
}

// groupPaths groups the paths whose ink touches, and adds to each small group what lies inside it.
// A pale path counts only there, as it may be the shading of a cell.
func (b *builder) groupPaths(paths []smallPath) [][]smallPath {
	index := geometry.NewIndex(b.page, len(paths), func(i int) document.Box { return paths[i].inkBox() })
	sets := geometry.NewSets(len(paths))
	join := func(i int, area document.Box, belongs func(p *smallPath) bool) {
		probes := 0
		for j := range index.Touching(area) {
			if probes++; probes > maxDrawingPaths {
				return
			}
			if belongs(&paths[j]) {
				sets.Join(i, j)
			}
		}
	}
	for i := range paths {
		if paths[i].ink {
			join(i, paths[i].inkBox().Grow(0.1), func(p *smallPath) bool { return p.ink })
		}
	}
	boxes := make([]document.Box, len(paths))
	for i := range paths {
		if root := sets.Find(i); paths[i].ink {
			boxes[root] = boxes[root].Union(paths[i].inkBox())
		}
	}
	for i, box := range boxes {
		if box.Area() > 0 && max(box.Width(), box.Height()) <= maxDrawingSize {
			join(i, box, func(p *smallPath) bool { return box.Grow(0.5).Contains(p.box) })
		}
	}
	return geometry.Group(sets, paths)
}

// backgroundOf gives the colour of the large fill under a path, and reports whether a later one hides it.
func (b *builder) backgroundOf(p *smallPath) (color uint32, covered bool) {
	color, top, probes := white, -1, 0
	for i := range b.paintIndex.Touching(p.box) {
		under := &b.paints[i]
		if probes++; probes > maxProbes {
			break
		}
		switch {
		case !under.flat || !under.box.Contains(p.box) || max(under.box.Width(), under.box.Height()) <= maxDrawingSize:
		case i >= p.paintsBefore:
			return color, true
		case i > top:
			color, top = under.color, i
		}
	}
	return color, false
}

// checksBox reports whether a drawing lies on a form's checkbox or on a box character, and
// checks that box if the drawing is a tick or a cross.
func (b *builder) checksBox(d *drawing, words, fields *geometry.Index) bool {
	isCheck := d.mark == bitmap.Tick || d.mark == bitmap.Cross || d.mark == bitmap.TickedBox || d.mark == bitmap.CrossedBox
	for i := range fields.Touching(d.middle()) {
		if isCheck {
			b.checkboxes[i].char = checkedBox
		}
		return true
	}
	for i := range words.Touching(d.middle()) {
		if w := &b.layer.Words[i]; isCheck && isOneOf(boxCharacters, w.Text) {
			w.Text = string(checkedBox)
			b.removedMarks = append(b.removedMarks, sign{box: d.box})
			return true
		}
	}
	return false
}

// locate decides whether a drawing stands beside a label, or in a table's cell.
func (b *builder) locate(d *drawing, index *geometry.Index) {
	words, size := b.layer.Words, d.box.Height()
	for i := range index.Touching(d.box.Grow(-size / 4)) {
		// A box with other text in it is a key, a note's number or a cell.
		if w := &words[i]; w.Hidden == "" && (!d.box.Holds(w.Box) || !isOneOf(checkCharacters, w.Text)) {
			return
		}
	}
	fits := func(i int) bool {
		return i >= 0 && size >= minBoxEms*words[i].Size*sizeAllowance(d.mark) && size <= maxBoxEms*words[i].Size
	}
	left := b.nearestWord(index, d.box.Grow(size/4), -b.page.Width())
	if d.labelled = fits(b.nearestWord(index, d.box, labelReach*size)) || fits(left) && d.box.X0-words[left].Box.X1 < labelReach*size && !endsProof(d, &words[left]); d.labelled {
		d.placed = true
		return
	}
	// In a cell it has its row's label to one side, and its column's header above.
	row := left
	if row < 0 {
		row = b.nearestWord(index, d.box.Grow(size/4), b.page.Width())
	}
	if !fits(row) || endsProof(d, &words[row]) {
		return
	}
	for i := range index.Touching(document.Box{X0: d.box.X0 - size, X1: d.box.X1 + size, Y0: d.box.Y0 - columnReach, Y1: d.box.Y0}) {
		if d.placed = words[i].Hidden == ""; d.placed {
			return
		}
	}
}

// sizeAllowance lets a tick be smaller than a box, as it is no bullet at any size.
func sizeAllowance(mark bitmap.Mark) float64 {
	if mark == bitmap.Tick || mark == bitmap.Cross {
		return 0.7
	}
	return 1
}

// endsProof reports whether a drawing may be the square that follows the last sentence of a proof.
func endsProof(d *drawing, before *document.Word) bool {
	return d.mark == bitmap.EmptyBox && d.box.X0 > before.Box.X1 && d.box.Height() < maxProofSquare &&
		(strings.HasSuffix(before.Text, ".") || d.box.Width() < 0.95*d.box.Height())
}

// isCrowded reports whether another drawing is close, as with outlined letters and the boxes of a comb field.
func isCrowded(d *drawing, all []drawing, index *geometry.Index) bool {
	reach := d.box.Width() * 0.6
	for i := range index.Touching(document.Box{X0: d.box.X0 - reach, X1: d.box.X1 + reach, Y0: d.box.CenterY(), Y1: d.box.CenterY()}) {
		if !all[i].box.Contains(d.box) {
			return true
		}
	}
	return false
}

// isInPlot reports whether a drawing touches other shapes, or has a line through or around it.
// A background or a rounded frame may surround it.
func (b *builder) isInPlot(d *drawing, shapes, rules *geometry.Index) bool {
	own, probes := d.box.Grow(1), 0
	for i := range shapes.Touching(d.box) {
		s := &b.layer.Shapes[i]
		surrounds := s.Box.Grow(0.5).Contains(d.box) && (s.Filled && s.Color != d.color || s.Curved && !s.Filled)
		if probes++; probes > maxProbes || !own.Contains(s.Box) && !surrounds && (!s.Rect || contrast(s.Color, white) >= minInkContrast) {
			return true
		}
	}
	for i := range rules.Touching(d.box.Grow(-d.box.Height() / 4)) {
		if !own.Contains(b.layer.Rules[i]) {
			return true
		}
	}
	return false
}
