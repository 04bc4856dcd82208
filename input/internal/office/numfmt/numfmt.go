// Package numfmt displays numbers as a spreadsheet's number formats do. Start with [Formatter].
package numfmt

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Format is a number format: a Code such as "0.0%", or if that is empty the ID of a built-in one.
type Format struct {
	ID   int
	Code string
}

// Formatter formats values. It is not safe for concurrent use.
type Formatter struct {
	// Date1904 says that dates count from 1904, as in old Mac workbooks.
	Date1904 bool

	// scratch is a workbook of one cell: excelize formats only the cells of a workbook, and
	// would hold all of a real sheet in memory to give its merged cells and links.
	scratch *excelize.File
	styles  map[string]int
	cache   map[request]string
}

type request struct {
	format Format
	value  string
}

const (
	scratchSheet, scratchCell = "Sheet1", "A1"
	// maxCached is enough for a long sheet's dates, which repeat.
	maxCached = 1 << 16
	// Excel itself allows about 250 formats of 255 characters.
	maxFormats, maxCodeBytes = 1000, 1000
	// textFormat is the ID of "@".
	textFormat = 49
	// significantDigits is a spreadsheet's precision.
	significantDigits = 15
)

// Display returns a stored number as it is displayed. A number that its format hides, or that
// cannot be formatted, is returned in the General format.
func (f *Formatter) Display(value string, format Format) string {
	if format.Code == "" && (format.ID == 0 || format.ID == textFormat) || strings.EqualFold(format.Code, "General") || len(format.Code) > maxCodeBytes {
		return General(value)
	}
	shown, cached := f.cache[request{format, value}]
	if cached {
		return shown
	}
	shown = cmp.Or(f.show(value, cmp.Or(format.Code, builtIn(format.ID))), General(value))
	if f.cache == nil {
		f.cache = map[request]string{}
	}
	if len(f.cache) < maxCached {
		f.cache[request{format, value}] = shown
	}
	return shown
}

// show returns "" if the code hides the value, or cannot be applied.
func (f *Formatter) show(value, code string) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return ""
	}
	section, minus := pickSection(code, number)
	masked := mask(section)
	if section == "" || minus && strings.ContainsAny(masked, "yd") { // there are no negative dates
		return ""
	}
	code, value, digits := f.prepare(section, math.Abs(number))
	shown, err := f.apply(code, value)
	shown = strings.ReplaceAll(shown, digitsMark, digits)
	if shown = strings.Join(strings.Fields(shown), " "); err != nil || shown == "" {
		return ""
	}
	// A small loss that rounds to zero has no sign.
	if minus && (strings.ContainsAny(shown, "123456789") || !strings.Contains(shown, "0")) {
		return "-" + shown
	}
	return shown
}

// apply has excelize format a value with one section.
func (f *Formatter) apply(code, value string) (shown string, err error) {
	if f.scratch == nil || len(f.styles) == maxFormats {
		f.scratch, f.styles = excelize.NewFile(), map[string]int{}
	}
	style, known := f.styles[code]
	if !known {
		if style, err = f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code}); err != nil {
			return "", err
		}
		f.styles[code] = style
	}
	if err := f.scratch.SetCellDefault(scratchSheet, scratchCell, value); err != nil {
		return "", err
	}
	if err := f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, style); err != nil {
		return "", err
	}
	return f.scratch.GetCellValue(scratchSheet, scratchCell)
}

// General rounds to a spreadsheet's 15 digits, which removes binary noise as in 4.4000000000000004.
func General(value string) string {
	const smallest, largest = 1e-9, 1e21
	if !strings.ContainsAny(value, ".eE") {
		return value
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	rounded := strconv.FormatFloat(number, 'G', significantDigits, 64)
	if size := math.Abs(number); size >= smallest && size < largest && strings.Contains(rounded, "E") {
		number, _ = strconv.ParseFloat(rounded, 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return rounded
}
