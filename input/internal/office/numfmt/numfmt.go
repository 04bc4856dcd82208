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
	styles  map[Format]int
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
	code, number := simplify(cmp.Or(format.Code, builtIn(format.ID)), value)
	shown, err := f.apply(number, Format{format.ID, code})
	if shown = strings.Join(strings.Fields(shown), " "); err != nil || shown == "" {
		shown = General(value)
	} else if strings.HasPrefix(shown, "-0") && strings.Trim(shown, "-0.%") == "" {
		shown = shown[1:] // a small loss that rounds to zero
	}
	if len(f.cache) < maxCached {
		f.cache[request{format, value}] = shown
	}
	return shown
}

func (f *Formatter) apply(value string, format Format) (shown string, err error) {
	if f.scratch == nil {
		// The default date follows the reader's locale, so the unambiguous form is used.
		f.scratch = excelize.NewFile(excelize.Options{ShortDatePattern: "yyyy-mm-dd"})
		f.styles, f.cache = map[Format]int{}, map[request]string{}
		if err := f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.Date1904}); err != nil {
			return "", err
		}
	}
	style, known := f.styles[format]
	if !known && len(f.styles) < maxFormats {
		definition := &excelize.Style{NumFmt: format.ID}
		if format.Code != "" {
			definition = &excelize.Style{CustomNumFmt: &format.Code}
		}
		if style, err = f.scratch.NewStyle(definition); err != nil {
			return "", err
		}
		f.styles[format] = style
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
	const digits, smallest, largest = 15, 1e-9, 1e21
	if !strings.ContainsAny(value, ".eE") {
		return value
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	rounded := strconv.FormatFloat(number, 'G', digits, 64)
	if size := math.Abs(number); size >= smallest && size < largest && strings.Contains(rounded, "E") {
		number, _ = strconv.ParseFloat(rounded, 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return rounded
}
