// Package sheet finds the separate tables and the loose text among a worksheet's cells.
// Start with [Add].
package sheet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
)

const (
	// maxSplitDepth bounds how often a region is split by rows and then by columns.
	maxSplitDepth = 4
	// maxSpacerRows is the most empty rows between the sections of one table.
	maxSpacerRows = 2
	// maxTitleRows is the most lines above a header. A longer run of single cells is data.
	maxTitleRows = 8
)

// HiddenWarning is for a sheet with hidden rows or columns. They are kept, since a filter hides real data.
const HiddenWarning = "the sheet has hidden rows or columns, which are included"

// UncalculatedCause is for a sheet that a library wrote, whose formulas are shown in place of their results.
const UncalculatedCause = "the file has formulas without their results; open it in a spreadsheet program and save it"

// region is some cells that have text, sorted by row and then by column.
type region []content.Cell

// Sort orders cells by row and then by column.
func Sort(cells []content.Cell) {
	if !slices.IsSortedFunc(cells, Compare) {
		slices.SortStableFunc(cells, Compare)
	}
}

// Compare is the order of [Sort].
func Compare(a, b content.Cell) int {
	return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col))
}

// Add appends the tables and paragraphs that sorted, non-empty cells form.
func Add(b *content.Builder, cells []content.Cell) { region(cells).split(b, 0) }

func (r region) split(b *content.Builder, depth int) {
	for _, band := range r.bands() {
		if b.Stopped() {
			return
		}
		if parts := band.sideBySide(); len(parts) > 1 && depth < maxSplitDepth {
			for _, part := range parts {
				part.split(b, depth+1)
			}
		} else if band.isNote() {
			addParagraphs(b, band)
		} else {
			AddTable(b, band)
		}
	}
}

// AddTable appends sorted, non-empty cells as one table, with any title rows before it.
func AddTable(b *content.Builder, cells []content.Cell) {
	if len(cells) == 0 {
		return
	}
	titles := region(cells).titles()
	addParagraphs(b, cells[:titles])
	b.Table(cells[titles:], 1)
}

func addParagraphs(b *content.Builder, cells []content.Cell) {
	for _, c := range cells {
		b.AddText(document.Paragraph, c.Text)
	}
}

// isNote reports whether the region is a few lines of text, such as a title and a subtitle.
func (r region) isNote() bool {
	const maxLines = 3
	return len(r) <= maxLines && r.header() == nil && !slices.ContainsFunc(r, isAmount)
}

// titles counts the leading cells that have a row to themselves above a wider table.
func (r region) titles() int {
	if len(r) == 1 {
		return 1
	}
	count := 0
	for count < len(r) && count <= maxTitleRows && len(r[count:].firstRow()) == 1 {
		count++
	}
	if count == len(r) || count > maxTitleRows {
		return 0
	}
	// A cell further right heads its column, and one that reaches into the table is part of it.
	body := r[count:]
	left, _ := body.columns()
	if i := slices.IndexFunc(r[:count], func(c content.Cell) bool { return int(c.Col) > left || c.Bottom() > int(body[0].Row) }); i >= 0 {
		return i
	}
	return count
}

func (r region) firstRow() region {
	end := 1
	for end < len(r) && r[end].Row == r[0].Row {
		end++
	}
	return r[:end]
}

func (r region) lastRow() region {
	start := len(r) - 1
	for start > 0 && r[start-1].Row == r[start].Row {
		start--
	}
	return r[start:]
}

// columns returns the first column, and the one after the last.
func (r region) columns() (left, right int) {
	left = int(r[0].Col)
	for _, c := range r {
		left, right = min(left, int(c.Col)), max(right, c.Right())
	}
	return left, right
}

// bands splits at empty rows, except where they only space out the sections of one table.
func (r region) bands() (bands []region) {
	// These describe the last band.
	var start, bottom, left, right int
	var header region
	for from := 0; from < len(r); {
		rows, rowsBottom := r[from:].untilEmptyRow()
		rowsLeft, rowsRight := rows.columns()
		fits := len(header) > 1 && int(rows[0].Row)-bottom <= maxSpacerRows && rowsLeft >= left && rowsRight <= right
		if fits && rows.continues(header, r[start:from].lastRow()) {
			bands[len(bands)-1] = r[start : from+len(rows)]
		} else {
			bands, start, left, right, header = append(bands, rows), from, rowsLeft, rowsRight, rows.header()
		}
		from, bottom = from+len(rows), rowsBottom
	}
	return bands
}

// untilEmptyRow returns the leading cells, and the first row below them.
func (r region) untilEmptyRow() (rows region, bottom int) {
	end, bottom := 1, r[0].Bottom()
	for ; end < len(r) && int(r[end].Row) <= bottom; end++ {
		bottom = max(bottom, r[end].Bottom())
	}
	return r[:end], bottom
}

// header returns the first row that has several cells, or nil.
func (r region) header() region {
	for i := 1; i < len(r); i++ {
		if r[i].Row == r[i-1].Row {
			return r[i-1:].firstRow()
		}
	}
	return nil
}

// continues reports whether the region is more rows under a header, and has none of its own.
// above is the last row before the region.
func (r region) continues(header, above region) bool {
	row, first := r.header(), above[0].Row == header[0].Row
	return slices.ContainsFunc(row, isAmount) || !first && (row.hasUnitOf(above) || row.isDataLike(above, header)) ||
		len(row) == len(header) && row[0].Row == r[0].Row && (first || len(row) == len(r))
}

// isDataLike reports whether a row of text resembles a table's last row more than its header: it
// has that row's formats where the header has others, or one of that row's values.
func (r region) isDataLike(above, header region) bool {
	plain := 0
	for _, c := range r {
		data, hasData := above.cellAt(c.Col)
		title, hasTitle := header.cellAt(c.Col)
		switch {
		case !hasData || !hasTitle:
		case c.Text.String() == data.Text.String() && c.Text.String() != title.Text.String():
			return true
		case c.Style == data.Style && c.Style != title.Style:
			plain++
		}
	}
	return len(r) > 0 && plain == len(r)
}

// cellAt returns a row's cell in a column.
func (r region) cellAt(col int32) (content.Cell, bool) {
	i, found := slices.BinarySearchFunc(r, col, func(c content.Cell, col int32) int { return cmp.Compare(c.Col, col) })
	if !found {
		return content.Cell{}, false
	}
	return r[i], true
}

// hasUnitOf reports whether two rows have numbers with the same unit in some column, such as "3 kg" and "12.5 kg".
func (r region) hasUnitOf(other region) bool {
	unit := func(c content.Cell) string {
		text := c.Text.String()
		if unit := strings.Trim(text, "0123456789.,-"); unit != text && strings.Count(unit, " ") == 1 && (unit[0] == ' ' || isCurrencyCode(unit)) {
			return unit
		}
		return ""
	}
	return slices.ContainsFunc(r, func(c content.Cell) bool {
		o, found := other.cellAt(c.Col)
		return found && unit(c) != "" && unit(c) == unit(o)
	})
}

func isCurrencyCode(prefix string) bool {
	return len(prefix) == len("CHF ") && prefix == strings.ToUpper(prefix)
}

// sideBySide splits at empty columns, except where they only space out the columns of one table.
func (r region) sideBySide() []region {
	reach := map[int]int{}
	for _, c := range r {
		reach[int(c.Col)] = max(reach[int(c.Col)], c.Right())
	}
	// Each run is some columns without a gap.
	type run struct{ left, right int }
	var runs []run
	for _, col := range slices.Sorted(maps.Keys(reach)) {
		if last := len(runs) - 1; last >= 0 && col <= runs[last].right {
			runs[last].right = max(runs[last].right, reach[col])
		} else {
			runs = append(runs, run{col, reach[col]})
		}
	}
	if len(runs) == 1 {
		return []region{r}
	}
	pieces := make([]region, len(runs))
	for _, c := range r {
		i, _ := slices.BinarySearchFunc(runs, int(c.Col), func(r run, col int) int { return cmp.Compare(r.right-1, col) })
		pieces[i] = append(pieces[i], c)
	}
	parts := pieces[:1]
	for i := 1; i < len(runs); i++ {
		last := len(parts) - 1
		wide := runs[i].right-runs[i].left > 1 && runs[i-1].right-runs[i-1].left > 1
		if wide && (runs[i].left-runs[i-1].right > 1 || pieces[i].standsAlone(pieces[i-1])) {
			parts = append(parts, pieces[i])
		} else {
			parts[last] = append(parts[last], pieces[i]...)
		}
	}
	for _, part := range parts {
		Sort(part)
	}
	return parts
}

// standsAlone reports whether the region can be read without the row labels of the one
// to its left: it has labels of its own, or other rows.
func (r region) standsAlone(neighbour region) bool {
	left, _ := r.columns()
	labels, amounts := 0, 0
	for _, c := range r[len(r.firstRow()):] {
		if int(c.Col) == left && isAmount(c) {
			amounts++
		} else if int(c.Col) == left {
			labels++
		}
	}
	return labels > amounts || r[len(r)-1].Row != neighbour[len(neighbour)-1].Row && !slices.ContainsFunc(r.firstRow(), isAmount)
}

// isAmount reports whether a cell is a number, a date, a sum of money or a formula. A year is none, as years head columns.
func isAmount(c content.Cell) bool {
	const firstYear, lastYear = 1900, 2100
	text := c.Text.String()
	if year, err := strconv.Atoi(text); err == nil && year >= firstYear && year <= lastYear {
		return false
	}
	return strings.ContainsAny(text, "0123456789") && (text[0] == '=' || strings.Trim(text, "0123456789.,:/%()+-− \u00a0$€£¥") == "")
}
