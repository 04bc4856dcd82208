package spreadsheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rivo/uniseg"
	"github.com/xuri/excelize/v2"

	"vlmocr/document"
)

// firstTableRow, from 1, leaves a row for the caption, one for the pages and an empty one.
const firstTableRow = 4

// Column widths, in characters.
const minColumnWidth, maxColumnWidth = 8, 60

// textFormat keeps a spreadsheet from reading text as a number or a formula, even once it is edited.
const textFormat = "@"

// XLSX writes a workbook with a sheet for each table. name is the document's.
func XLSX(name string, tables []Table) ([]byte, error) {
	b := workbook{File: excelize.NewFile(), styles: map[style]int{}, decimalPoint: usesDecimalPoint(tables)}
	defer b.Close()
	first := b.GetSheetName(0)
	if len(tables) == 0 {
		if err := cmp.Or(b.SetCellStr(first, "A1", "No table was found in "+name), b.SetSheetName(first, "No tables")); err != nil {
			return nil, err
		}
	}
	for i, t := range tables {
		sheet := fmt.Sprintf("Table %d", i+1)
		var err error
		if i == 0 {
			err = b.SetSheetName(first, sheet)
		} else {
			_, err = b.NewSheet(sheet)
		}
		if err == nil {
			err = b.writeTable(sheet, t, describeSource(name, t.Pages))
		}
		if err != nil {
			return nil, fmt.Errorf("table %d doesn't fit in a workbook (%w); write it as CSV", i+1, err)
		}
	}
	out, err := b.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return sortEntries(out.Bytes())
}

// sortEntries makes the same tables give the same bytes. excelize writes streamed sheets in random order.
func sortEntries(data []byte) ([]byte, error) {
	in, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var sorted bytes.Buffer
	out := zip.NewWriter(&sorted)
	for _, file := range slices.SortedFunc(slices.Values(in.File), func(a, b *zip.File) int { return cmp.Compare(a.Name, b.Name) }) {
		if err := out.Copy(file); err != nil {
			return nil, err
		}
	}
	err = out.Close()
	return sorted.Bytes(), err
}

// describeSource names a table's pages, and says what is wrong with any of them.
func describeSource(name string, pages []*document.Page) string {
	first, last := pages[0].Number, pages[len(pages)-1].Number
	text := fmt.Sprintf("%s, page %d", name, first)
	if last != first {
		text = fmt.Sprintf("%s, pages %d-%d", name, first, last)
	}
	for _, page := range pages {
		if page.Cause != "" {
			return fmt.Sprintf("%s (page %d %s: %s)", text, page.Number, page.Status, page.Cause)
		}
	}
	return text
}

type workbook struct {
	*excelize.File
	styles       map[style]int
	decimalPoint bool
}

type style struct {
	format     string
	bold, wrap bool
}

func (b workbook) cell(value any, s style) (cell excelize.Cell, err error) {
	id, known := b.styles[s]
	if !known {
		id, err = b.NewStyle(&excelize.Style{
			CustomNumFmt: &s.format, Font: &excelize.Font{Bold: s.bold, Family: "Calibri", Size: 11}, Alignment: &excelize.Alignment{Vertical: "top", WrapText: s.wrap},
		})
		b.styles[s] = id
	}
	return excelize.Cell{StyleID: id, Value: value}, err
}

// cutToCell splits text at a cell's limit, where the library would drop the rest.
func cutToCell(text string) (part, rest string) {
	units := 0
	for i, r := range text {
		if units += utf16.RuneLen(r); units > excelize.TotalCellChars {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func (b workbook) writeTable(sheet string, t Table, source string) error {
	if firstTableRow-1+len(t.Rows) > excelize.TotalRows || t.Columns > excelize.MaxColumns {
		return errors.New("it has too many rows or columns")
	}
	w, err := b.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	address := func(row, column int) string {
		name, _ := excelize.CoordinatesToCellName(column+1, row+1) // in range, as checked above
		return name
	}
	rows, widths := make([][]any, firstTableRow-1+len(t.Rows)), make([]int, t.Columns)
	put := func(row, column int, value any, s style) {
		rows[row] = append(rows[row], make([]any, max(0, column+1-len(rows[row])))...)
		cell, cellErr := b.cell(value, s)
		rows[row][column], err = cell, cmp.Or(err, cellErr)
	}
	put(0, 0, cmp.Or(t.Caption, sheet), style{format: textFormat, bold: true})
	put(1, 0, source, style{format: textFormat})
	t.eachCell(func(r, column int, cell *document.Cell) {
		text, row, isHeader := cellText(cell), firstTableRow-1+r, r < t.HeaderRows
		if value, format, ok := parseNumber(text, b.decimalPoint); ok && !isHeader {
			put(row, column, value, style{format: format})
		} else if text != "" {
			// What a cell can't hold goes on beside the table.
			for at, rest := column, text; rest != ""; at = max(t.Columns+1, len(rows[row])) {
				var part string
				part, rest = cutToCell(rest)
				put(row, at, part, style{format: textFormat, bold: isHeader, wrap: true})
			}
		}
		if cell.RowSpan > 1 || cell.ColSpan > 1 {
			err = cmp.Or(err, w.MergeCell(address(row, column), address(min(row+cell.RowSpan, len(rows))-1, min(column+cell.ColSpan, t.Columns)-1)))
		}
		for line := range strings.Lines(text) {
			widths[column] = max(widths[column], uniseg.StringWidth(line)/max(cell.ColSpan, 1))
		}
	})
	for c, width := range widths {
		const padding = 2
		err = cmp.Or(err, w.SetColWidth(c+1, c+1, float64(min(max(width+padding, minColumnWidth), maxColumnWidth))))
	}
	for r, row := range rows {
		err = cmp.Or(err, w.SetRow(address(r, 0), row))
	}
	return cmp.Or(err, w.Flush())
}
