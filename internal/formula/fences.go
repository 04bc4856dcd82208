package formula

import (
	"cmp"
	"slices"

	"vlmocr/internal/text/latex"
)

const verticalBars = "|‖"

// In ems.
const (
	// fenceSlack is how much the heights and the middles of a pair of delimiters may differ.
	fenceSlack = 0.12
	// minColumnGap is more than the space around a relation, and less than that between columns.
	minColumnGap = 0.62
	// smallColumnGap is for a matrix in script size, where relations have no space.
	smallColumnGap = 0.3
	// The rows of a displayed binomial are 1.36 apart, and those of a matrix about 1.2.
	minBinomialPitch, maxBinomialPitch = 1.3, 1.42
)

// maxFenced bounds the search for a closing delimiter.
const maxFenced = 2000

func isTall(a *atom) bool { return a.kind == symbol && a.centered && isDelimiter(a.char) }

// takeFences pairs tall delimiters, and reads what is between them as a row or as a matrix.
func (r *reader) takeFences(atoms []*atom) []*atom {
	out := atoms[:0]
	for i := 0; i < len(atoms); i++ {
		open := atoms[i]
		if n := smallBinomial(open, atoms[i+1:]); n > 0 {
			for _, bracket := range [...]*atom{open, atoms[i+1+n]} {
				bracket.baseline, bracket.centered = bracket.axis(), true
			}
		}
		if !isTall(open) || open.class != latex.Opening && !open.is(verticalBars) {
			out = append(out, open)
			continue
		}
		n, closer := fenced(open, atoms[i+1:])
		content := atoms[i+1 : i+1+n]
		if closer == nil && open.char == '{' {
			content = content[:casesLength(open, content)]
		}
		if len(content) == 0 || closer == nil && (open.char != '{' || !hasRowBelow(open, content)) {
			out = append(out, open)
			continue
		}
		a := r.newAtom(*open)
		a.include(content...)
		if i += len(content); closer != nil {
			a.include(closer)
			a.closer = closer.char
			i++
		}
		a.class, a.inkRight = latex.Ordinary, 0
		r.fillFence(a, open, content)
		out = append(out, a)
	}
	return out
}

// smallBinomial counts the atoms between brackets of ordinary height, if they are two small rows.
func smallBinomial(open *atom, atoms []*atom) (n int) {
	if open.char != '(' || open.centered || len(atoms) == 0 || atoms[0].axis() > open.axis()-axisSlack*open.size {
		return 0
	}
	for n < min(len(atoms), maxBracketed) && atoms[n].smallerThan(open) {
		n++
	}
	if closer := at(atoms, n); n < 2 || closer == nil || closer.char != ')' || closer.centered || atoms[n-1].axis() < open.axis() {
		return 0
	}
	return n
}

// fenced counts the atoms that stand right of an opening delimiter, up to its partner if it has one.
func fenced(open *atom, atoms []*atom) (n int, closer *atom) {
	em, depth := open.size, 0
	for ; n < min(len(atoms), maxFenced); n++ {
		a := atoms[n]
		if a.kind == barrier || a.box.X0 < open.box.CenterX() || a.box.OverlapY(open.box) < -em/4 {
			break
		}
		if !isTall(a) || !near(a.baseline, open.baseline, fenceSlack*em) {
			continue
		}
		switch alike := near(a.box.Height(), open.box.Height(), 2*fenceSlack*em); {
		case a.class == latex.Opening:
			depth++
		case a.class == latex.Closing && depth > 0:
			depth--
		case alike && depth == 0 && (a.class == latex.Closing && open.class == latex.Opening || a.char == open.char || a.char == '⟩'):
			return n, a
		case a.class == latex.Closing:
			return n, nil
		}
	}
	return n, nil
}

// casesLength leaves out what follows the cases on the formula's own line, such as its number.
func casesLength(brace *atom, atoms []*atom) int {
	var right float64
	lastRow := false
	for n, a := range atoms {
		if lastRow && a.box.X0 > right-touchGap*a.size && near(a.axis(), brace.baseline, fenceSlack*a.size) && !a.smallerThan(brace) {
			return n
		}
		lastRow = lastRow || n > 0 && a.box.X1 < right && a.box.Y1 > brace.box.Y1-brace.size && !a.smallerThan(brace)
		right = max(right, a.box.X1)
	}
	// The number may also stand beside the last row, or under it.
	for n := len(atoms) - 2; n > max(0, len(atoms)-8) && atoms[len(atoms)-1].is(")") && !atoms[n].inMathFont(); n-- {
		if atoms[n].is("(") && atoms[n+1].kind == number && !near(gap(atoms[n-1], atoms[n], brace.size), 0, 1.5*quadGap) {
			return n
		}
	}
	return len(atoms)
}

// hasRowBelow reports whether one of the atoms begins a new row beside the brace.
func hasRowBelow(brace *atom, atoms []*atom) bool {
	return len(splitRows(slices.DeleteFunc(slices.Clone(atoms), func(a *atom) bool { return a.smallerThan(brace) && !a.centered }))) > 1
}

func (r *reader) fillFence(a, open *atom, content []*atom) {
	rows := r.parseRows(content)
	// The delimiters' own font may be in text size even in a script.
	a.size = min(a.size, max(rows[0].size, open.box.Height()/2))
	if len(rows) == 1 {
		a.kind, a.parts = fence, rows
		a.wide = open.box.Height() > rows[0].box.Height()+0.75*open.size || open.box.Height() < 1.3*open.size && rows[0].box.Height() < 1.01*open.size
		a.baseline, a.columns = open.baseline, int(open.box.Height()/open.size*10)
		return
	}
	a.kind = matrix
	a.parts, a.columns = cells(rows, open.size)
	// A binomial's rows are further apart than a matrix's, or else smaller than the text.
	pitch := (rows[1].axis() - rows[0].axis()) / open.size
	a.wide = len(a.parts) == 2 && (pitch > minBinomialPitch && pitch < maxBinomialPitch || rows[0].size < scriptRatio*open.size)
}

// cells cuts rows at the gaps that run through all of them.
func cells(rows []*row, em float64) (parts []*row, columns int) {
	var all []*atom
	for _, line := range rows {
		all = append(all, line.atoms...)
	}
	slices.SortFunc(all, func(a, b *atom) int { return cmp.Compare(a.box.X0, b.box.X0) })
	minGap := minColumnGap * em
	if size := largest(all); size < scriptRatio*em {
		minGap = smallColumnGap * size
	}
	var starts []float64
	right := all[0].box.X1
	for _, a := range all {
		if a.box.X0-right > minGap {
			starts = append(starts, a.box.X0)
		}
		right = max(right, a.box.X1)
	}
	for _, line := range rows {
		rest := line.atoms
		for column := 0; column <= len(starts); column++ {
			n := 0
			for n < len(rest) && (column == len(starts) || rest[n].box.X0 < starts[column]) {
				n++
			}
			parts, rest = append(parts, &row{atoms: rest[:n], size: line.size}), rest[n:]
		}
	}
	return parts, len(starts) + 1
}
