// Package tablegen makes up tables whose structure is known, and writes them as HTML,
// OpenDocument and LaTeX, one to a page, for other programs to print.
package tablegen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Style is how a table is ruled.
type Style string

// The styles.
const (
	Grid Style = "grid"
	// Lined has a rule under every row.
	Lined Style = "lined"
	// Book has rules over and under the header, under spanning headings, and at the end.
	Book Style = "book"
	// Striped shades every other row.
	Striped Style = "striped"
	Plain   Style = "plain"
)

// Cell is a cell that covers Rows by Columns places.
type Cell struct {
	Text          string
	Rows, Columns int
	Bold, Indent  bool
}

// Column is a column's look.
type Column struct {
	// Width is in points.
	Width int
	// Align is "left", "center" or "right".
	Align string
}

// Table lists in each row the cells that begin in it.
type Table struct {
	Kind       string
	Style      Style
	Size       int
	Serif      bool
	HeaderRows int
	Columns    []Column
	Rows       [][]Cell
	// Before and After are the paragraphs around it.
	Before, After string
}

// Places gives the cell that covers each place of the grid.
func (t *Table) Places() [][]*Cell {
	places := make([][]*Cell, len(t.Rows))
	for r := range places {
		places[r] = make([]*Cell, len(t.Columns))
	}
	for r, row := range t.Rows {
		c := 0
		for i := range row {
			for places[r][c] != nil {
				c++
			}
			for n := range row[i].Rows * row[i].Columns {
				places[r+n/row[i].Columns][c+n%row[i].Columns] = &row[i]
			}
		}
	}
	return places
}

// New makes n tables, going through every kind in every style.
func New(seed uint64, n int) []*Table {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	kinds := []func(*Table){g.statement, g.results, g.descriptions, g.invoice}
	styles := []Style{Grid, Lined, Book, Striped, Plain}
	tables := make([]*Table, n)
	for i := range tables {
		t := &Table{Style: styles[i%len(styles)], Size: 8 + g.IntN(3), Serif: g.IntN(2) == 0, HeaderRows: 1}
		t.Before, t.After = g.phrase(30, 60)+".", g.phrase(30, 60)+"."
		kinds[i%len(kinds)](t)
		tables[i] = t
	}
	return tables
}

type generator struct{ *rand.Rand }

var words = strings.Fields(`harbour dues cargo storage pilot wages timber repairs ferry tickets coal lease interest grain
	insurance vessel survey crane rental customs towage dredging lighting pension freight current deferred annual northern shared`)

// phrase has from least to most words, and a capital.
func (g generator) phrase(least, most int) string {
	picked := make([]string, least+g.IntN(most-least+1))
	for i := range picked {
		picked[i] = words[g.IntN(len(words))]
		if i%3 == 2 && i < len(picked)-1 {
			picked[i] = []string{"and", "of", "for"}[g.IntN(3)]
		}
	}
	text := strings.Join(picked, " ")
	return strings.ToUpper(text[:1]) + text[1:]
}

func (g generator) amount() string {
	text := fmt.Sprint(1 + g.IntN(999))
	if g.IntN(2) == 0 {
		text = fmt.Sprintf("%d,%03d", 1+g.IntN(99), g.IntN(1000))
	}
	switch g.IntN(10) {
	case 0:
		return "—"
	case 1, 2:
		return "(" + text + ")"
	}
	return text
}

func cells(bold bool, texts ...string) (row []Cell) {
	for _, text := range texts {
		row = append(row, Cell{Text: text, Rows: 1, Columns: 1, Bold: bold})
	}
	return row
}

func (t *Table) addColumns(n, width int, align string) {
	for range n {
		t.Columns = append(t.Columns, Column{width, align})
	}
}

// addTiers adds a header in which each heading stands over the same sub-headings.
func (t *Table) addTiers(stubs, headings, subs []string) {
	top, bottom := cells(true, stubs...), []Cell{}
	for i := range top {
		top[i].Rows = 2
	}
	for _, heading := range headings {
		top, bottom = append(top, Cell{Text: heading, Rows: 1, Columns: len(subs), Bold: true}), append(bottom, cells(true, subs...)...)
	}
	t.HeaderRows, t.Rows = 2, append(t.Rows, top, bottom)
}

func (g generator) statement(t *Table) {
	t.Kind = "statement"
	periods := []string{"Three months ended", "Six months ended"}[:1+g.IntN(2)]
	years := []string{"2024", "2023", "2022"}[:2+g.IntN(3-len(periods))]
	t.addColumns(1, 170+g.IntN(40), "left")
	t.addColumns(len(periods)*len(years), 58, "right")
	t.addTiers([]string{""}, periods, years)
	add := func(label Cell, sign string) {
		row := []Cell{label}
		for range t.Columns[1:] {
			row = append(row, cells(label.Bold, sign+g.amount())...)
		}
		t.Rows = append(t.Rows, row)
	}
	for range 1 + g.IntN(3) {
		heading := make([]string, len(t.Columns))
		heading[0] = g.phrase(1, 3) + []string{"", ":"}[g.IntN(2)]
		t.Rows = append(t.Rows, cells(g.IntN(2) == 0, heading...))
		for i := range 2 + g.IntN(4) {
			add(Cell{Text: g.phrase(1, 3+7*(g.IntN(4)/3)), Rows: 1, Columns: 1, Indent: true}, []string{"$ ", ""}[min(i, 1)])
		}
		add(cells(true, "Total "+strings.ToLower(g.phrase(1, 2)))[0], "")
	}
}

func (g generator) results(t *Table) {
	t.Kind = "results"
	subs := [][]string{{"Mean", "SD"}, {"Low", "Mid", "High"}}[g.IntN(2)]
	t.addColumns(2, 70, "left")
	t.addColumns(2*len(subs), 44, "center")
	t.addTiers([]string{"Site", "Method"}, []string{g.phrase(1, 1), g.phrase(1, 2)}, subs)
	for range 2 + g.IntN(3) {
		size := 2 + g.IntN(2)
		for i := range size {
			row := cells(false, g.phrase(1, 1))
			if i == 0 {
				row = append([]Cell{{Text: g.phrase(1, 1), Rows: size, Columns: 1}}, row...)
			}
			for range t.Columns[2:] {
				row = append(row, cells(false, fmt.Sprintf("%.2f", 30*g.Float64()))...)
			}
			t.Rows = append(t.Rows, row)
		}
	}
}

func (g generator) descriptions(t *Table) {
	t.Kind = "descriptions"
	long := 1 + g.IntN(2)
	t.addColumns(1, 90, "left")
	t.addColumns(long, 320/long, "left")
	t.Rows = append(t.Rows, cells(true, []string{"Term", "Meaning", "Remarks"}[:1+long]...))
	for range 3 + g.IntN(4) {
		row := cells(false, g.phrase(1, 3))
		for range long {
			row = append(row, cells(false, g.phrase(4, 24)+".")...)
		}
		t.Rows = append(t.Rows, row)
	}
}

func (g generator) invoice(t *Table) {
	t.Kind = "invoice"
	t.addColumns(1, 28, "left")
	t.addColumns(1, 170, "left")
	t.addColumns(1, 62, "left")
	t.addColumns(3, 52, "right")
	t.Rows = append(t.Rows, cells(true, "No", "Description", "Delivered", "Qty", "Net unit price", "Amount"))
	for i := range 2 + g.IntN(6) {
		quantity, price := 1+g.IntN(40), 200*g.Float64()
		t.Rows = append(t.Rows, cells(false, fmt.Sprint(i+1), g.phrase(2, 10), fmt.Sprintf("%d May", 1+g.IntN(30)),
			fmt.Sprint(quantity), fmt.Sprintf("%.2f", price), fmt.Sprintf("%.2f", price*float64(quantity))))
	}
	for _, label := range []string{"Tax", "Total"} {
		t.Rows = append(t.Rows, cells(label == "Total", "", "", "", "", label, fmt.Sprintf("%.2f", 9000*g.Float64())))
	}
}
