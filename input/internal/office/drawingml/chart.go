package drawingml

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/numfmt"
	"vlmocr/input/internal/office/sheet"
	"vlmocr/input/internal/office/xmltree"
)

// chart appends a chart's title, and a table of the values that the file caches for it.
func (r Reader) chart(reference *xmltree.Node) {
	space := r.Load(reference.Attr("id"), "a chart")
	if space.Child("chartData") != nil {
		r.Degrade("the data of a waterfall, treemap or similar chart was not read; export the document as PDF to read it")
	}
	r.AddText(document.Caption, r.title(space.Child("chart")))
	plot := space.Child("chart", "plotArea")
	t := chartTable{numbers: numfmt.Formatter{Date1904: space.Child("date1904").On()}}
	t.set(0, 0, r.title(cmp.Or(plot.Child("catAx"), plot.Child("dateAx"))).String())
	for series := range plot.Descendants("ser") {
		t.addSeries(series)
	}
	if len(t.cells) > content.MaxCells {
		r.Failed(content.ErrTooManyCells)
	}
	sheet.Sort(t.cells)
	if len(t.cells) > 1 {
		r.Table(t.cells, 1)
	}
	for axis := range plot.All("valAx") {
		r.AddText(document.Paragraph, r.title(axis))
	}
}

// ChartTitle appends only a chart's title, for a workbook, whose sheets have the values.
func (r Reader) ChartTitle(reference *xmltree.Node) {
	title := r.title(r.Load(reference.Attr("id"), "a chart").Child("chart"))
	r.Picture(content.Picture{Alt: strings.TrimSuffix("Chart: "+title.String(), ": ")})
}

func (r Reader) title(owner *xmltree.Node) document.Text {
	text := owner.Child("title", "tx")
	if rich := text.Child("rich"); rich != nil {
		return r.Line(rich)
	}
	return content.Plain(text.Find("v").Content())
}

// chartTable has a column for each series, after one for its categories.
type chartTable struct {
	numbers    numfmt.Formatter
	cells      []content.Cell
	columns    int
	series     int
	categories []point
}

type point struct {
	index int
	text  string
}

func (t *chartTable) set(row, col int, text string) {
	if text != "" {
		t.cells = append(t.cells, content.Cell{Row: int32(row), Col: int32(col), Text: content.Plain(text)})
	}
}

func (t *chartTable) addColumn(header string, points []point) {
	t.set(0, t.columns, header)
	for _, p := range points {
		t.set(p.index+1, t.columns, p.text)
	}
	t.columns++
}

func (t *chartTable) addSeries(series *xmltree.Node) {
	// The series of a scatter chart each have their own x values.
	categories := t.points(cmp.Or(series.Child("cat"), series.Child("xVal")))
	if t.series++; t.series == 1 || len(categories) > 0 && !slices.Equal(categories, t.categories) {
		t.categories = categories
		t.addColumn("", categories)
	}
	t.addColumn(cmp.Or(series.Child("tx").Find("v").Content(), "Series "+strconv.Itoa(t.series)), t.points(cmp.Or(series.Child("val"), series.Child("yVal"))))
	if sizes := series.Child("bubbleSize"); sizes != nil {
		t.addColumn("Size", t.points(sizes))
	}
}

// points lists the values as they are displayed. Grouped categories give each level, the outermost first.
func (t *chartTable) points(data *xmltree.Node) (points []point) {
	levels := slices.Collect(data.Descendants("lvl"))
	if slices.Reverse(levels); len(levels) == 0 {
		levels = append(levels, data)
	}
	code := data.Find("formatCode").Content()
	numeric := data.Child("numRef") != nil || data.Child("numLit") != nil
	for _, level := range levels {
		for pt := range level.Descendants("pt") {
			text := pt.Child("v").Content()
			if numeric {
				text = t.numbers.Display(text, numfmt.Format{Code: cmp.Or(pt.Attr("formatCode"), code)})
			}
			points = append(points, point{min(max(pt.Int("idx", 0), 0), content.MaxCells), text})
		}
	}
	return points
}
