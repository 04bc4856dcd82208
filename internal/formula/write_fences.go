package formula

import (
	"slices"
	"strings"

	"vlmocr/internal/text/latex"
)

func delimiterCommand(c rune) string {
	if command, known := latex.Command(c); known {
		return command
	}
	return "."
}

// sizeCommand is the one of \big to \Bigg that is nearest to a height in ems.
func sizeCommand(height float64, class latex.Class) string {
	command := [...]string{`\big`, `\Big`, `\bigg`, `\Bigg`}[int(min(max((height-0.9)/0.6, 0), 3))]
	switch class {
	case latex.Opening:
		return command + "l"
	case latex.Closing:
		return command + "r"
	}
	return command
}

func (w *writer) fence(a *atom) {
	left, right := `\left`, `\right`
	if a.wide { // larger than \left and \right would make it
		height := float64(a.columns) / 10
		left, right = sizeCommand(height, latex.Opening), sizeCommand(height, latex.Closing)
	}
	w.delimiter(left, a.char)
	w.row(a.parts[0])
	w.delimiter(right, a.closer)
}

// delimiter leaves double brackets at their normal size, as KaTeX has no other.
func (w *writer) delimiter(size string, c rune) {
	if c != '⟦' && c != '⟧' {
		w.put(size)
	} else if size == `\left` || size == `\right` {
		w.put(size + ".")
	}
	w.put(delimiterCommand(c))
}

var matrixEnvironments = map[[2]rune]string{
	{'(', ')'}: "pmatrix", {'[', ']'}: "bmatrix", {'{', '}'}: "Bmatrix", {'|', '|'}: "vmatrix", {'‖', '‖'}: "Vmatrix", {'{', 0}: "cases",
}

func (w *writer) matrix(a *atom) {
	environment := matrixEnvironments[[2]rune{a.char, a.closer}]
	defer func(outer style) { w.style = outer }(w.style)
	w.style = textStyle
	switch {
	case environment == "cases" && a.columns == 1 && isAligned(a.parts):
		w.style = displayStyle
		w.put(`\left\{\begin{aligned} `)
		for i, line := range a.parts {
			if i > 0 {
				w.put(` \\ `)
			}
			cut := firstRelation(line)
			w.row(&row{atoms: line.atoms[:cut], size: line.size})
			w.put(" &")
			w.row(&row{atoms: line.atoms[cut:], size: line.size})
		}
		w.put(` \end{aligned}\right.`)
		return
	case environment == "pmatrix" && a.wide:
		w.group(`\binom`, a.parts[0])
		w.group("", a.parts[1])
		return
	case environment == "cases" && a.columns > 2:
		w.put(`\left\{\begin{array}{` + strings.Repeat("l", a.columns) + "}")
		defer w.put(`\end{array}\right.`)
	case environment == "":
		w.delimiter(`\left`, a.char)
		defer w.delimiter(`\right`, a.closer)
		environment = "matrix"
		fallthrough
	default:
		w.put(`\begin{` + environment + "}")
		defer w.put(`\end{` + environment + "}")
	}
	for i, cell := range a.parts {
		switch {
		case i%a.columns > 0:
			w.put(" &")
		case i > 0:
			w.put(` \\`)
		}
		w.put(" ")
		w.row(cell)
	}
	w.put(" ")
}

// firstRelation is the row's length if it has none.
func firstRelation(line *row) int {
	if i := slices.IndexFunc(line.atoms, func(a *atom) bool { return a.class == latex.Relation }); i >= 0 {
		return i
	}
	return len(line.atoms)
}

// isAligned reports whether rows begin at different places, so that their relations line up.
func isAligned(rows []*row) (ragged bool) {
	first := rows[0]
	for _, line := range rows {
		relation := at(line.atoms, firstRelation(line))
		if relation == nil || !near(relation.box.X0, first.atoms[firstRelation(first)].box.X0, touchGap*line.size) {
			return false
		}
		ragged = ragged || !near(line.atoms[0].box.X0, first.atoms[0].box.X0, thinGap*line.size)
	}
	return ragged
}
