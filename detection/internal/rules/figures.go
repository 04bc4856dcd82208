package rules

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

// In points.
const (
	// markGap is how far apart the parts of one drawing may be.
	markGap = 8
	// minFigureSide is larger than an icon or a bullet.
	minFigureSide = 28
	// tableSlack is how far a table's shading may reach beyond its box.
	tableSlack = 3
)

const (
	// minDrawingMarks is more than a frame and its shadow.
	minDrawingMarks = 4
	// minBars is more lengths than the merged cells of a shaded table have.
	minBars = 4
	// backdropShare of the page makes a picture or a shape its background.
	backdropShare = 0.7
	// A picture of this share of the page, and larger than the page's text, may
	// well be where the content is.
	doubtfulPictureShare = 0.3
	// screenshotShare of the page is a small table that was pasted in as a picture.
	screenshotShare = 0.1
	// minOutlinedLetters is a formula, or a line of text, drawn as shapes.
	minOutlinedLetters = 30
	maxLabelWords      = 5
	maxLabelRounds     = 4
	// maxCountedWords under one shape tell a panel from a diagram as well as all of them would.
	maxCountedWords = 500
)

// mark is a part of a drawing.
type mark struct {
	box document.Box
	// plain marks are rules and rectangles, which decorate text as often as they draw.
	picture, plain bool
	// photo marks a lossy picture, and letter a shape that could be a letter's outline.
	photo, letter bool
}

func isBar(box document.Box) bool { return min(box.Width(), box.Height()) > 3 && box.Area() > 60 }

// takeFigures makes a figure of each picture and each cluster of drawing, with
// the labels in and around it.
func (f *frame) takeFigures() {
	if len(f.images)+len(f.shapes) == 0 {
		return
	}
	f.takeTables(tables.FindStatements)
	text := f.newFigureText()
	type figure struct {
		box     document.Box
		drawing bool
		// print says that it may well have text on it, which the text layer lacks.
		print bool
	}
	var figures []figure
	for _, cluster := range clusterMarks(f.marks(text.index), f.bounds) {
		var box document.Box
		var pictures, drawn, bars, letters int
		var lossless float64
		for _, m := range cluster {
			box = box.Union(m.box)
			if m.letter {
				letters++
			} else if m.picture && !m.photo {
				lossless += m.box.Area()
			}
			switch {
			case m.picture:
				pictures++
			case !m.plain:
				drawn++
			case isBar(m.box):
				bars++
			}
		}
		inMargin := box.Y1 < innerMargin*f.bounds.Y1 || box.Y0 > (1-innerMargin/2)*f.bounds.Y1
		outlined := letters >= minOutlinedLetters && 2*letters > drawn && !inMargin
		if !outlined && (min(box.Width(), box.Height()) < minFigureSide || pictures == 0 && drawn+bars < minDrawingMarks) {
			continue
		}
		if pictures == 0 && drawn < bars && isForm(text.near(box)) {
			continue
		}
		figures = append(figures, figure{box, drawn+bars >= minDrawingMarks && !outlined, outlined || lossless > screenshotShare*f.bounds.Area()})
	}
	var pageText float64
	for _, l := range f.free {
		pageText += l.Box.Area()
	}
	for _, figure := range figures {
		if f.stopped() {
			return
		}
		box, labels := text.labels(figure.box, figure.drawing)
		if box == (document.Box{}) {
			continue
		}
		b := f.add(document.Figure, labels)
		b.Box = box
		if len(labels) == 0 && (figure.print || !figure.drawing && box.Area() > doubtfulPictureShare*f.bounds.Area() && box.Area() > 8*pageText) {
			b.Doubt = document.DoubtPicture
		}
	}
	f.take(func(l *lines.Line) bool { return text.taken[l] })
	f.mergeFigures()
	for _, b := range f.blocks {
		if b.Type == document.Figure {
			b.lines = lines.JoinRows(b.lines)
		}
	}
}

// isForm tells the boxes of a form from those of a diagram by their ticks or filled-in values.
func isForm(ls []*lines.Line) bool {
	const minFields = 5 // more than a legend has empty squares
	fields := 0
	for _, l := range ls {
		if isField(l) || patterns.IsTickBox(l.Lead()) || patterns.IsTickBox(l.Words[len(l.Words)-1].Text) {
			fields++
		}
	}
	return fields >= minFields
}

// marks lists what is drawn, but for tables and for what lies behind prose or code.
func (f *frame) marks(index *geometry.Index) []mark {
	var marks []mark
	words := func(box document.Box) (n, longest int) {
		for i := range index.Touching(box) {
			if l := f.free[i]; box.Holds(l.Box) {
				n, longest = n+l.Tokens(), max(longest, l.Tokens())
			}
			if n > maxCountedWords {
				break
			}
		}
		return n, longest
	}
	blocks := geometry.NewIndex(f.bounds, len(f.blocks), func(i int) document.Box { return f.blocks[i].Box.Grow(tableSlack) })
	inTable := func(box document.Box) bool {
		for i := range blocks.Touching(box) {
			if b := f.blocks[i]; b.Table != nil && b.Box.Grow(tableSlack).Contains(box) {
				return true
			}
		}
		return false
	}
	// A listing or a list of contents is often shaded a line at a time, and wider than its text.
	shadesText := func(s document.Shape) bool {
		for i := range blocks.Touching(s.Box) {
			b := f.blocks[i]
			if b.Type == document.Paragraph && b.Omitted == "" && s.Rect && b.Box.Grow(f.body.size).Contains(s.Box) {
				return true
			}
			if b.Type == document.Code && s.Rect && s.Box.Y0 > b.Box.Y0-f.body.size && s.Box.Y1 < b.Box.Y1+f.body.size && s.Box.Width() > b.Box.Width()/2 {
				return true
			}
		}
		return false
	}
	for _, img := range f.images {
		box := img.Box
		n, longest := words(box)
		if behindText := longest > maxLabelWords+2 && n > 4*maxLabelWords || n > 0 && box.Area() > backdropShare*f.bounds.Area(); !behindText && !inTable(box) {
			marks = append(marks, mark{box: box, picture: true, photo: img.Photo})
		}
	}
	for _, s := range f.shapes {
		if f.stopped() {
			return nil
		}
		if s.Box.Area() > backdropShare*f.bounds.Area() || s.Filled && s.Color == white || inTable(s.Box) || shadesText(s) {
			continue
		}
		if s.Box.Width() > minFigureSide && s.Box.Height() > markGap {
			// A box with a label in it is part of a diagram; with a sentence, a panel.
			if n, longest := words(s.Box); longest > maxLabelWords+1 || s.Rect && n > 0 && s.Box.Width() > f.bounds.X1/3 {
				continue
			}
		}
		letter := s.Filled && s.Curved && s.Box.Height() < 2*f.body.size && s.Box.Width() < 2*f.body.size && math.Abs(s.Box.Width()-s.Box.Height()) > s.Box.Height()/10
		marks = append(marks, mark{box: s.Box, plain: s.Rect, letter: letter})
	}
	return append(marks, f.axes(marks)...)
}

// axes returns the rules that hold the parts of a chart together.
func (f *frame) axes(marks []mark) (axes []mark) {
	index := geometry.NewIndex(f.bounds, len(marks), func(i int) document.Box { return marks[i].box })
	consider := func(box document.Box) {
		touched := 0
		for i := range index.Touching(box.Grow(1.5)) {
			if m := marks[i]; !m.picture {
				if touched++; touched == 2 || !m.plain && m.box.Width() > box.Width()/2 {
					axes = append(axes, mark{box: box, plain: true})
					return
				}
			}
		}
	}
	for _, r := range f.rules.Horizontal {
		if !r.Edge {
			consider(document.Box{X0: r.From, Y0: r.At, X1: r.To, Y1: r.At})
		}
	}
	for _, r := range f.rules.Vertical {
		if !r.Edge {
			consider(document.Box{X0: r.At, Y0: r.From, X1: r.At, Y1: r.To})
		}
	}
	return axes
}

func clusterMarks(marks []mark, page document.Box) [][]mark {
	return geometry.Group(geometry.Cluster(page, markGap, len(marks), func(i int) document.Box { return marks[i].box }), marks)
}

// holdsDrawing reports whether a region has the curves, points or bars of a chart.
func (f *frame) holdsDrawing(box document.Box) bool { return f.isDrawing(f.shapes, box) }

// isDrawing is holdsDrawing for a caller that knows which shapes are near.
func (f *frame) isDrawing(shapes []document.Shape, box document.Box) bool {
	if slices.ContainsFunc(f.images, func(img document.Image) bool {
		return img.Box.Area() < backdropShare*f.bounds.Area() && img.Box.Intersect(box).Area() > box.Area()/4 && !img.Box.Contains(box)
	}) {
		return true
	}
	parts := 0
	// Bars stand on one line, are of one thickness, and differ in length.
	type footing struct {
		level, thickness int
		upright          bool
	}
	lengths := map[footing][]int{}
	for _, s := range shapes {
		b := s.Box
		// A band between two grid lines holds only a part of each bar.
		crosses := s.Rect && b.X0 > box.X0 && b.X1 < box.X1 && b.OverlapY(box) > 0 && b.Height() > b.Width()
		switch {
		case !box.Grow(2).Contains(b) && !crosses || b.Area() > 0.9*box.Area():
		case !s.Rect && b.Width() > box.Width()/3 && !s.Filled:
			return true
		case !s.Rect:
			if parts++; parts == minDrawingMarks {
				return true
			}
		case s.Color != white && isBar(b):
			for key, length := range map[footing]float64{{int(b.Y1), int(b.Width()), true}: b.Height(), {int(b.X0), int(b.Height()), false}: b.Width()} {
				if seen := lengths[key]; !slices.Contains(seen, int(length/2)) {
					if lengths[key] = append(seen, int(length/2)); len(seen)+1 >= minBars {
						return true
					}
				}
			}
		}
	}
	return false
}

// mergeFigures makes one of the figures that their labels have made overlap.
func (f *frame) mergeFigures() {
	for range maxLabelRounds {
		index := geometry.NewIndex(f.bounds, len(f.blocks), func(i int) document.Box { return f.blocks[i].Box })
		merged := map[*block]bool{}
		for _, a := range f.blocks {
			if a.Type != document.Figure || merged[a] {
				continue
			}
			for i := range index.Touching(a.Box) {
				if b := f.blocks[i]; b != a && b.Type == document.Figure && !merged[b] && a.Box.Intersect(b.Box).Area() > 0.3*min(a.Box.Area(), b.Box.Area()) {
					a.Box, a.drawn, a.lines, merged[b] = a.Box.Union(b.Box), min(a.drawn, b.drawn), append(a.lines, b.lines...), true
				}
			}
		}
		if len(merged) == 0 {
			return
		}
		f.blocks = slices.DeleteFunc(f.blocks, func(b *block) bool { return merged[b] })
	}
}
