package formula

import (
	"math"
	"slices"

	"vlmocr/internal/text/latex"
)

// In ems.
const (
	// baselineSlack is less than any script is moved.
	baselineSlack = 0.085
	// axisSlack allows for fonts that have their axis a little higher or lower.
	axisSlack = 0.14
	// maxScriptShift is how far above or below its base's ink a script's middle may be.
	maxScriptShift = 0.9
	// maxRaise is for what is off the baseline without being smaller.
	maxRaise = 0.6
)

// structure builds everything but scripts, so that what is left stands in plain rows.
func (r *reader) structure(atoms []*atom) []*atom {
	if r.depth >= maxDepth {
		for _, a := range atoms {
			a.unplaced = true
		}
		return atoms
	}
	return r.takeLimits(r.takeFences(r.takeAccents(r.takeBars(atoms))))
}

// parseRows builds the tree of a part of a formula. It returns at least one row.
func (r *reader) parseRows(atoms []*atom) (rows []*row) {
	r.depth++
	defer func() { r.depth-- }()
	for _, line := range splitRows(r.structure(slices.Clone(atoms))) {
		rows = append(rows, r.row(line))
	}
	if rows == nil {
		return []*row{{}}
	}
	return rows
}

// parse is for a part that should be one row.
func (r *reader) parse(atoms []*atom) *row {
	rows := r.parseRows(atoms)
	rows[0].more, rows[0].box = rows[1:], bounds(atoms)
	return rows[0]
}

// splitRows cuts the list wherever it goes on in another line.
func splitRows(atoms []*atom) (rows [][]*atom) {
	var main *atom // the last one on the row's baseline
	var right float64
	start := 0
	for i, a := range atoms {
		if i > start && !continuesRow(main, a, right) {
			rows, start = append(rows, atoms[start:i:i]), i
		}
		if i == start {
			main, right = a, a.box.X1
		}
		level := near(a.axis(), main.axis(), axisSlack*main.size)
		if right = max(right, a.box.X1); level && (a.centered || !a.smallerThan(main)) || main.smallerThan(a) && !main.centered {
			main = a
		}
	}
	if start < len(atoms) {
		rows = append(rows, atoms[start:])
	}
	return rows
}

func continuesRow(main, a *atom, right float64) bool {
	em := max(main.size, a.size)
	shift := math.Abs(a.axis()-main.axis()) / em
	switch {
	case a.kind == barrier || main.kind == barrier || a.box.X0 < main.box.X0-touchGap*em:
		return false
	case shift < axisSlack:
		return true
	case a.box.X0 > right+quadGap*em:
		return shift < maxRaise/2
	case a.smallerThan(main) || main.centered && a.box.X0 > main.box.X1-touchGap*em && a.box.OverlapY(main.box) > 0:
		return a.box.X0 > main.box.CenterX()-touchGap*em && a.box.CenterY() > main.box.Y0-maxScriptShift*em && a.box.CenterY() < main.box.Y1+maxScriptShift*em
	}
	return shift < maxRaise && a.box.X0 > main.box.X1-2*touchGap*em
}

// row finds the baseline of atoms that stand in one line, and makes scripts of those that are off it.
func (r *reader) row(atoms []*atom) *row {
	line := findBaseline(atoms)
	line.atoms = make([]*atom, 0, len(atoms))
	baseline := line.baseline
	defer func() { line.baseline = baseline }()
	for i := 0; i < len(atoms); {
		// A word processor may set a whole formula a little off the line.
		if a := atoms[i]; r.depth == 0 && !line.centered && !a.centered && a.size > scriptRatio*line.size && !a.isOperator() && near(a.baseline, baseline, maxRaise/2*line.size) {
			line.baseline = a.baseline
		}
		if line.holds(atoms[i], false) || r.depth >= maxDepth {
			line.atoms = append(line.atoms, atoms[i])
			i++
			continue
		}
		end, right := i+1, atoms[i].box.X1
		for ; end < len(atoms) && !line.holds(atoms[end], true) && (r.depth > 0 || atoms[end].centered || atoms[end].size < scriptRatio*line.size) && atoms[end].box.X0 < right+0.45*line.size; end++ {
			right = max(right, atoms[end].box.X1)
		}
		r.attachScripts(line, atoms[i:end], at(atoms, end))
		i = end
	}
	return line
}

// findBaseline goes by the first atom that is no script before its base.
func findBaseline(atoms []*atom) *row {
	line := &row{box: bounds(atoms), centered: true}
	var size float64
	for _, a := range atoms {
		if !a.centered && (!isBracket(a) || len(atoms) < 3 || a == atoms[0]) {
			size = max(size, a.size)
		}
	}
	// In prose, most of the line has the size that counts, whatever a bullet or a sign has.
	if i := slices.IndexFunc(atoms, isLongWord); i >= 0 && atoms[i].size > 0.8*size {
		size = atoms[i].size
	}
	full := func(a *atom) bool {
		return !a.centered && a.size >= scriptRatio*size && !isAccent(a.char) || a.kind == accented && !a.centered && a.size >= scriptRatio*size
	}
	first := atoms[max(slices.IndexFunc(atoms, func(a *atom) bool { return a.centered || full(a) }), 0)]
	line.baseline, line.size = first.axis(), first.size
	for _, a := range atoms {
		if full(a) && near(a.axis(), first.axis(), axisSlack*a.size) {
			line.baseline, line.size, line.centered = a.baseline, a.size, false
			break
		}
	}
	return line
}

func (line *row) axis() float64 {
	if line.centered {
		return line.baseline
	}
	return line.baseline - axisHeight*line.size
}

// holds reports whether an atom stands on the row's baseline. A script's own script may
// happen to, so after a script only one of full size does.
func (line *row) holds(a *atom, afterScript bool) bool {
	small := a.size < scriptRatio*line.size
	switch {
	case a.centered && !small:
		return near(a.baseline, line.axis(), 2*axisSlack*line.size)
	case a.centered || line.centered:
		return near(a.axis(), line.axis(), axisSlack*line.size) && (a.centered || !small)
	case isBracket(a) && line.size < scriptRatio*a.size: // a script's tall brackets may be those of the text
		return near(a.axis(), line.axis(), axisSlack*a.size)
	case !small && (a.isOperator() || a.is("⋮⋱")):
		return near(a.baseline, line.baseline, 2*baselineSlack*line.size) // some are centered on the axis
	}
	return near(a.baseline, line.baseline, baselineSlack*line.size) && (!small || !afterScript)
}

// attachScripts gives atoms that are off the baseline to the one before them, or to next.
func (r *reader) attachScripts(line *row, run []*atom, next *atom) {
	em, box := line.size, bounds(run)
	base := at(line.atoms, len(line.atoms)-1)
	before, after := math.Inf(1), math.Inf(1)
	if base != nil {
		before = gap(base, run[0], em)
	}
	if next != nil {
		after = (next.box.X0 - box.X1) / em
	}
	prefix := after < touchGap && (before > thinGap || base.class == latex.Opening)
	if prefix {
		base = next
	} else if before > quadGap/2 {
		base = r.newAtom(atom{box: box, baseline: line.baseline, centered: line.centered, size: em, first: run[0].first, font: run[0].font, unplaced: true})
		line.atoms = append(line.atoms, base)
	}
	for len(run) > 0 {
		raised, lowered, n := splitScripts(run, line.axis())
		s := base.attach()
		sub, sup := &s.sub, &s.sup
		if prefix {
			sub, sup = &s.preSub, &s.preSup
		}
		if *sub != nil && lowered != nil || *sup != nil { // a tensor's next index
			base = r.newAtom(atom{box: run[0].box, baseline: line.baseline, centered: line.centered, size: em, first: run[0].first, font: run[0].font})
			line.atoms, prefix = append(line.atoms, base), false
			continue
		}
		if raised != nil {
			*sup = r.parse(raised)
		}
		if lowered != nil {
			*sub = r.parse(lowered)
		}
		// Only scripts of scripts are ever as large as their base.
		base.unplaced = base.unplaced || r.depth == 0 && !line.centered && !run[0].centered && run[0].size > scriptRatio*em
		base.include(run[:n]...)
		run = run[n:]
	}
}

// splitScripts takes one superscript and one subscript from the start of the run, and counts their atoms.
func splitScripts(run []*atom, axis float64) (raised, lowered []*atom, n int) {
	first := run[0]
	up := first.axis() < axis
	start, changed := 0, false
	for n = 1; n < len(run); n++ {
		a := run[n]
		back := a.box.X0 < first.box.X0+0.3*first.size && !changed
		if a.axis() < axis == up || !back && (a.smallerThan(run[start]) || near(a.axis(), run[start].axis(), 0.4*a.size)) {
			continue
		}
		// A tensor's indices follow each other, where a subscript would step back under a superscript.
		if changed || up && !first.is("′") && a.box.X0 > run[n-1].box.X1-0.02*a.size {
			break
		}
		start, changed, up = n, true, !up
	}
	one, other := run[start:n], run[:start]
	if len(other) == 0 {
		other = nil
	}
	if up {
		return one, other, n
	}
	return other, one, n
}

func isBracket(a *atom) bool { return a.class == latex.Opening || a.class == latex.Closing }
