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
	for label := range plot.Descendants("dLbl") {
		// A label of fields only repeats the table.
		if rich := label.Child("tx", "rich"); rich.Find("fld") == nil {
			r.AddText(document.Paragraph, r.Line(rich))
		}
	}
	if t.series > 0 && t.values == 0 {
		r.Degrade("a chart's values are not stored with it; open the file in an office program and save it")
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
	return content.Plain(cachedText(text))
}

// chartTable has a column for each series, after one for its categories.
type chartTable struct {
	numbers    numfmt.Formatter
	cells      []content.Cell
	columns    int
	series     int
	values     int
	categories [][]point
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
	categories := t.levels(cmp.Or(series.Child("cat"), series.Child("xVal")))
	if t.series++; t.series == 1 || len(categories[0]) > 0 && !slices.EqualFunc(categories, t.categories, slices.Equal) {
		t.categories = categories
		for _, level := range categories {
			t.addColumn("", level)
		}
	}
	values := t.levels(cmp.Or(series.Child("val"), series.Child("yVal")))[0]
	t.values += len(values)
	t.addColumn(cmp.Or(cachedText(series.Child("tx")), "Series "+strconv.Itoa(t.series)), values)
	if sizes := series.Child("bubbleSize"); sizes != nil {
		t.addColumn("Size", t.levels(sizes)[0])
	}
	if labels := t.levels(series.Find("datalabelsRange"))[0]; len(labels) > 0 {
		t.addColumn("Label", labels)
	}
}

// levels lists the values as they are displayed. Only grouped categories have several levels, the outermost first.
func (t *chartTable) levels(data *xmltree.Node) (levels [][]point) {
	lists := slices.Collect(data.Descendants("lvl"))
	if slices.Reverse(lists); len(lists) == 0 {
		lists = append(lists, data)
	}
	code := data.Find("formatCode").Content()
	numeric := data.Child("numRef") != nil || data.Child("numLit") != nil
	for _, list := range lists {
		var points []point
		for pt := range list.Descendants("pt") {
			text := pt.Child("v").Content()
			if numeric {
				text = t.numbers.Display(text, numfmt.Format{Code: cmp.Or(pt.Attr("formatCode"), code)})
			}
			points = append(points, point{min(max(pt.Int("idx", 0), 0), content.MaxCells), text})
		}
		levels = append(levels, points)
	}
	return levels
}

// cachedText joins the cells that a name is taken from.
func cachedText(reference *xmltree.Node) string {
	var words []string
	for v := range reference.Descendants("v") {
		words = append(words, v.Content())
	}
	return strings.Join(words, " ")
}
