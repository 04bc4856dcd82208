package reconcile

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

// cellFiller puts printed words into a model's table by their position. The words
// that the model read right show where its rows and columns are on the page.
type cellFiller struct {
	*comparison
	*grid
	block *document.Block
	// words are the table's in the answer.
	words []int
	lines []*printedLine
	// repeats counts each key among the printed words. A repeated one may be paired with the wrong copy.
	repeats map[string]int
	cellOf  map[*document.Text]*document.Cell
	rowOf   map[*document.Cell]*row
	wordsIn map[*document.Cell][]int
	// added has an entry for each cell to rebuild: the layer's unpaired words that go there.
	added map[*document.Cell][]int
}

// printedLine is the layer's words on one baseline, from left to right.
type printedLine struct {
	words []int
	row   *row
}

func newCellFiller(c *comparison, b *document.Block, words, printed []int) *cellFiller {
	f := &cellFiller{
		comparison: c, grid: newGrid(b.Table), block: b, words: words, repeats: map[string]int{}, cellOf: map[*document.Text]*document.Cell{},
		rowOf: map[*document.Cell]*row{}, wordsIn: map[*document.Cell][]int{}, added: map[*document.Cell][]int{},
	}
	for r, cells := range b.Table.Rows {
		for _, cell := range cells {
			f.cellOf[&cell.Text], f.rowOf[cell] = cell, f.rows[r]
		}
	}
	for _, i := range words {
		f.wordsIn[f.cellAt(i)] = append(f.wordsIn[f.cellAt(i)], i)
	}
	slices.SortStableFunc(printed, func(x, y int) int { return cmp.Compare(f.box(x).CenterY(), f.box(y).CenterY()) })
	var first document.Box
	for _, j := range printed {
		if box := f.box(j); len(f.lines) == 0 || box.CenterY()-first.CenterY() > min(box.Height(), first.Height())/2 {
			f.lines, first = append(f.lines, &printedLine{}), box
		}
		line := f.lines[len(f.lines)-1]
		line.words = append(line.words, j)
		f.repeats[c.layer[j].Key]++
	}
	for _, line := range f.lines {
		slices.SortFunc(line.words, func(x, y int) int { return cmp.Compare(f.box(x).X0, f.box(y).X0) })
	}
	return f
}

func (f *cellFiller) box(j int) document.Box { return f.printed[j].box }

// cellAt returns the cell of the model's word i.
func (f *cellFiller) cellAt(i int) *document.Cell { return f.cellOf[f.read[i].Container] }

func (f *cellFiller) fill() {
	f.findRows()
	f.findColumns()
	f.unpairDoubtfulWords()
	var above *row
	for _, line := range f.lines {
		if line.row == nil && slices.ContainsFunc(line.words, f.isMissing) {
			line.row = cmp.Or(f.rowOfContainer(line), f.rowOfPartner(line))
			if line.row == nil {
				line.row = f.rowAfter(above)
			}
		}
		if line.row != nil {
			f.placeLine(line)
			above = line.row
		}
	}
	if !f.dropInventedRows() && len(f.added) == 0 {
		return
	}
	f.writeTo(f.block.Table)
	for cell := range f.block.Table.Cells() {
		if added, found := f.added[cell]; found {
			f.rebuild(cell, added)
		}
	}
}

func (f *cellFiller) isMissing(j int) bool {
	return f.isFree(j) && (f.layer[j].Characters() != "" || isGarbled(f.layer[j]))
}

// findRows gives each line to the row that has most of its words, the rare ones
// counting most. A row takes a second line only on more than repeated numbers.
func (f *cellFiller) findRows() {
	weights, best := make([]float64, len(f.lines)), map[*row]float64{}
	for l, line := range f.lines {
		votes := map[*row]float64{}
		for _, j := range line.words {
			if i := f.OfB[j]; i != worddiff.None && f.isExact(i) {
				r, weight := f.rowOf[f.cellAt(i)], 1.0
				if !isProse(f.layer[j]) {
					weight /= float64(f.repeats[f.layer[j].Key])
				}
				if votes[r] += weight; votes[r] > weights[l] {
					line.row, weights[l] = r, votes[r]
				}
			}
		}
		best[line.row] = max(best[line.row], weights[l])
	}
	for l, line := range f.lines {
		if weights[l] < min(1, best[line.row]) && slices.ContainsFunc(line.words, f.isMissing) {
			line.row = nil
		} else if line.row != nil {
			line.row.printed = true
		}
	}
}

// findColumns takes a column's edges from its cells. It takes them from the header if
// there are no others, or if the model lacks a column and other numbers are printed there.
func (f *cellFiller) findColumns() {
	var numbers []document.Box
	for _, line := range f.lines[1:] {
		for _, j := range line.words {
			if isNumber(f.layer[j]) {
				numbers = append(numbers, f.box(j))
			}
		}
	}
	const minRowShare = 0.6 // the other rows may be headers
	lacksColumn := float64(len(numbers)-count(pick(f.read, f.words), isNumber)) >= minRowShare*float64(len(f.rows))
	for c := range f.columns {
		var boxes []document.Box
		for r := 1; r < len(f.rows); r++ {
			if box := f.boxOf(f.cell(r, c)); box.Area() > 0 {
				boxes = append(boxes, box)
			}
		}
		f.columns[c] = medianEdges(boxes)
		header := f.boxOf(f.cell(0, c))
		isUnder := func(box document.Box) bool { return header.OverlapX(box) > 0 }
		if header.Area() > 0 && (len(boxes) == 0 || lacksColumn && !isUnder(f.columns[c]) && slices.ContainsFunc(numbers, isUnder)) {
			f.columns[c] = document.Box{X0: header.X0, X1: header.X1}
		}
	}
}

// boxOf is around the words that the model read right in a cell of one column.
func (f *cellFiller) boxOf(cell *document.Cell) (box document.Box) {
	for _, i := range f.wordsIn[cell] {
		if f.isExact(i) && cell.ColSpan == 1 {
			box = box.Union(f.box(f.OfA[i]))
		}
	}
	return box
}

// unpairDoubtfulWords frees the misread words and the repeated or shifted numbers of each row that
// differs from its line, so that they are placed by position.
func (f *cellFiller) unpairDoubtfulWords() {
	const maxValueWords = 3
	isDoubtful := func(i int) bool {
		j := f.OfA[i]
		if j == worddiff.None || f.repeats[f.layer[j].Key] == 0 || f.cellAt(i).RowSpan > 1 {
			return false
		}
		isValue := len(f.wordsIn[f.cellAt(i)]) <= maxValueWords
		return !f.isExact(i) || isNumber(f.layer[j]) && (isValue && f.repeats[f.layer[j].Key] > 1 || f.isInAnotherColumn(i))
	}
	differs := map[*row]bool{}
	for _, line := range f.lines {
		for _, j := range line.words {
			if i := f.OfB[j]; f.isMissing(j) || i != worddiff.None && !f.isExact(i) {
				differs[line.row] = true
			}
		}
	}
	// A row that has taken a number from a differing line is in doubt too.
	for _, line := range f.lines {
		for _, j := range line.words {
			if i := f.OfB[j]; i != worddiff.None && differs[line.row] && isDoubtful(i) {
				differs[f.rowOf[f.cellAt(i)]] = true
			}
		}
	}
	for _, i := range f.words {
		if cell := f.cellAt(i); differs[f.rowOf[cell]] && isDoubtful(i) {
			f.Unpair(i)
			f.added[cell] = nil
		}
	}
}

// isInAnotherColumn reports whether the partner of the model's word i is printed beside its cell's column.
func (f *cellFiller) isInAnotherColumn(i int) bool {
	cell := f.cellAt(i)
	return cell.ColSpan == 1 && f.columns[slices.Index(f.rowOf[cell].cells, cell)].OverlapX(f.box(f.OfA[i])) <= 0
}

// dropInventedRows removes the rows that have words, and nothing that is printed.
func (f *cellFiller) dropInventedRows() (dropped bool) {
	f.rows = slices.DeleteFunc(f.rows, func(r *row) bool {
		var words []int
		for _, cell := range r.cells {
			if words = append(words, f.wordsIn[cell]...); len(f.added[cell]) > 0 {
				return false
			}
		}
		isKept := func(i int) bool { return f.OfA[i] != worddiff.None || f.read[i].Math }
		if len(words) == 0 || slices.ContainsFunc(words, isKept) || f.mayBeDrawn(words[0], words[len(words)-1]+1) {
			return false
		}
		for _, i := range words {
			f.done[f.read[i].Container] = true
		}
		record(f.block, worddiff.Join(appendSpaced(nil, pick(f.read, slices.Compact(words))...)).String(), "")
		dropped = true
		return true
	})
	return dropped
}

// rowOfContainer returns the row of a line that continues a cell of the layer's table.
func (f *cellFiller) rowOfContainer(line *printedLine) (found *row) {
	first := line.words[0]
	container := f.layer[first].Container
	if slices.ContainsFunc(line.words, func(j int) bool { return f.layer[j].Container != container }) || onPicture(f.layer[first]) {
		return nil
	}
	for j := first; j >= 0 && f.layer[j].Container == container && found == nil; j-- {
		if i := f.OfB[j]; i != worddiff.None && f.read[i].Block == f.block {
			found = f.rowOf[f.cellAt(i)]
		}
	}
	return found
}

// rowOfPartner returns the row that has a misreading of one of a line's words, and no line yet.
func (f *cellFiller) rowOfPartner(line *printedLine) *row {
	for _, j := range line.words {
		if i := f.OfB[j]; i != worddiff.None && !f.rowOf[f.cellAt(i)].printed {
			return f.rowOf[f.cellAt(i)]
		}
	}
	return nil
}

// rowAfter returns the next row if no line is known to be its, and else a new one.
func (f *cellFiller) rowAfter(above *row) *row {
	at := slices.Index(f.rows, above) + 1
	isPaired := func(cell *document.Cell) bool { return slices.ContainsFunc(f.wordsIn[cell], f.isExact) }
	if at == len(f.rows) || f.rows[at].printed || slices.ContainsFunc(f.rows[at].cells, isPaired) {
		f.insertRow(at)
	}
	f.rows[at].printed = true
	return f.rows[at]
}

// placeLine adds a line's free words to cells, a phrase at a time.
func (f *cellFiller) placeLine(line *printedLine) {
	for start, end := 0, 0; start < len(line.words); start = end {
		for end = start + 1; end < len(line.words) && f.samePhrase(line.words[end-1], line.words[end]); {
			end++
		}
		phrase := line.words[start:end]
		var cell *document.Cell
		if at := slices.IndexFunc(phrase, func(j int) bool { return f.OfB[j] != worddiff.None }); at >= 0 {
			cell = f.cellAt(f.OfB[phrase[at]])
		} else if slices.ContainsFunc(phrase, f.isFree) {
			cell = f.cellUnder(line.row, phrase)
		}
		for _, j := range phrase {
			const maxSignBytes = 4 // more is a leader
			if i := f.OfB[j]; i != worddiff.None {
				cell = f.cellAt(i)
			} else if cell != nil && (f.isMissing(j) || f.isFree(j) && len(f.layer[j].Key) <= maxSignBytes) {
				f.added[cell], f.used[j] = append(f.added[cell], j), true
			}
		}
	}
}

// samePhrase reports whether two neighbours on a line are in one cell. A currency
// sign may stand far from its amount.
func (f *cellFiller) samePhrase(left, right int) bool {
	const maxGapEms, maxSpaceEms = 0.6, 0.4
	if sign := f.layer[left]; sign.Characters() == "" && unicode.Is(unicode.Sc, unicodes.First(sign.Key)) && isNumber(f.layer[right]) {
		return true
	}
	gap := (f.box(right).X0 - f.box(left).X1) / f.box(left).Height()
	return f.layer[left].Container == f.layer[right].Container && (gap < maxSpaceEms || gap < maxGapEms && (!isNumber(f.layer[left]) || !isNumber(f.layer[right])))
}

// cellUnder returns a row's cell in the column where a phrase is printed. It adds the
// column if the model left it out; but not for a mere sign, which gets nil.
func (f *cellFiller) cellUnder(r *row, phrase []int) *document.Cell {
	box := f.box(phrase[0]).Union(f.box(phrase[len(phrase)-1]))
	nearest, overlap, next := 0, math.Inf(-1), 0
	for c, edges := range f.columns {
		if edges == (document.Box{}) {
			continue
		}
		if edges.OverlapX(box) > overlap {
			nearest, overlap = c, edges.OverlapX(box)
		}
		if edges.CenterX() < box.CenterX() {
			next = c + 1
		}
	}
	isTaken := len(f.added[r.cells[nearest]]) > 0 || slices.ContainsFunc(f.wordsIn[r.cells[nearest]], func(i int) bool { return f.OfA[i] != worddiff.None })
	switch left, isFull := f.valueBefore(r.cells[nearest], phrase); {
	case overlap > 0 && isFull: // the model has one column for two
		f.columns[nearest].X1, next = left.X1, nearest+1
		if next == len(f.columns) || f.columns[next].OverlapX(box) <= 0 {
			f.insertColumn(next, document.Box{X0: box.X0, X1: box.X1})
		}
	case overlap > 0:
		return r.cells[nearest]
	case !slices.ContainsFunc(phrase, f.isMissing):
		return nil
	case next < len(f.columns) && f.columns[next] == (document.Box{}):
		f.columns[next] = document.Box{X0: box.X0, X1: box.X1}
	case isTaken || isNumber(f.layer[phrase[len(phrase)-1]]) && -overlap > box.Height():
		f.insertColumn(next, document.Box{X0: box.X0, X1: box.X1})
	default:
		return r.cells[nearest]
	}
	return r.cells[next]
}

// valueBefore returns the box of the number that a cell of one value already has, if a
// phrase is another number to its right.
func (f *cellFiller) valueBefore(cell *document.Cell, phrase []int) (box document.Box, found bool) {
	have := slices.Clone(f.added[cell])
	for _, i := range f.wordsIn[cell] {
		if j := f.OfA[i]; j != worddiff.None {
			have = append(have, j)
		}
	}
	if len(have) != 1 || len(f.wordsIn[cell]) > 1 || cell.ColSpan > 1 || !isNumber(f.layer[have[0]]) || !isNumber(f.layer[phrase[0]]) {
		return box, false
	}
	box, next := f.box(have[0]), f.box(phrase[0])
	return box, box.OverlapY(next) > 0 && next.X0-box.X1 > box.Height()
}

// rebuild gives a cell its printed words: the partners of its own, and those added.
func (f *cellFiller) rebuild(cell *document.Cell, printed []int) {
	read := pick(f.read, f.wordsIn[cell])
	for _, i := range f.wordsIn[cell] {
		if j := f.OfA[i]; j != worddiff.None {
			printed = append(printed, j)
		}
	}
	slices.Sort(printed)
	chosen, decided := f.choose(read, printed)
	switch words := pick(f.layer, printed); {
	case decided:
	case len(read) > 0 && worddiff.Characters(read) == worddiff.Characters(words) && f.hasBetterSpaces(read, words):
		chosen = read
	case len(read) > 0 && slices.ContainsFunc(words, isGarbled):
		chosen = read
	case slices.ContainsFunc(words, isGarbled):
		f.page.Degrade(lostGarbled)
		chosen = slices.DeleteFunc(words, isGarbled)
	default:
		chosen = words
	}
	text := worddiff.Join(appendSpaced(nil, chosen...))
	if f.done[&cell.Text] = true; text.String() != cell.Text.String() {
		record(f.block, cell.Text.String(), text.String())
		cell.Text = text
	}
}
