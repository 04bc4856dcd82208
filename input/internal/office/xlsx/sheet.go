package xlsx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/numfmt"
	"vlmocr/input/internal/office/sheet"
	"vlmocr/input/internal/office/xmltree"
)

// worksheet collects the cells that have text.
type worksheet struct {
	*workbook
	drawingml.Reader
	numbers numfmt.Formatter
	cells   []content.Cell
	// row is the last row that was read, from 1.
	row int
	// zeros has the formula of each cell whose result may only be a placeholder, by the cell's index.
	zeros map[int]string
	// calculated says that some formula has another result.
	calculated bool
	// labels has the text of each form control, by the ID of its shape.
	labels map[string]string
}

func (w *workbook) sheet(b *content.Builder, name string) {
	part, err := w.main.Archive.Part(b.Context(), name)
	if b.Failed(err) {
		return
	}
	s := &worksheet{workbook: w, Reader: drawingml.Reader{Builder: b, Part: part}, numbers: numfmt.Formatter{Date1904: w.date1904}, zeros: map[int]string{}, labels: map[string]string{}}
	root, err := part.Archive.XML(b.Context(), name, s.readRow)
	if b.Failed(err) {
		return
	}
	// R's openxlsx relates each sheet to a drawing, which it writes only if the sheet uses it.
	var unused []string
	if name := part.Related("drawing"); root.Child("drawing") == nil && !part.Archive.Has(name) {
		unused = []string{"drawing"}
	}
	b.Lost("some of the sheet", cmp.Or(w.main.CheckRelated(), part.CheckRelated(unused...)))
	if slices.ContainsFunc(slices.Collect(root.Child("cols").All("col")), func(col *xmltree.Node) bool { return col.Bool("hidden") }) {
		b.Warn(sheet.HiddenWarning)
	}
	s.replaceZeros()
	sheet.Sort(s.cells)
	s.merge(root.Child("mergeCells"))
	s.link(root.Child("hyperlinks"))
	sheet.Add(b, s.cells)
	if unused == nil {
		s.drawings()
	}
	for object := range root.Child("oleObjects").All("oleObject") {
		s.Object(object.PrefixedAttr("id"), object.Attr("progId"))
	}
	s.tickBoxes(root.Child("controls"))
	s.comments()
}

func (s *worksheet) readRow(parent, n *xmltree.Node) (consumed bool, err error) {
	if n.Name != "row" || parent.Name != "sheetData" {
		return false, nil
	}
	s.row = n.Int("r", s.row+1)
	col, before := 0, len(s.cells)
	for c := range n.All("c") {
		if col++; c.Attr("r") != "" {
			if col, s.row, err = excelize.CellNameToCoordinates(c.Attr("r")); err != nil {
				return true, xmltree.ErrMalformed
			}
		}
		if text := s.value(c); len(text) > 0 {
			s.noteResult(c)
			s.cells = append(s.cells, content.Cell{Row: int32(s.row), Col: int32(col), Text: s.styled(c, text), Style: int32(c.Int("s", 0))})
		}
	}
	if n.Bool("hidden") && len(s.cells) > before {
		s.Warn(sheet.HiddenWarning)
	}
	if len(s.cells) > content.MaxCells {
		return true, content.ErrTooManyCells
	}
	return true, nil
}

// noteResult looks at the formula of the cell that is about to be added.
func (s *worksheet) noteResult(c *xmltree.Node) {
	switch formula := c.Child("f"); {
	case formula == nil || !s.recalculate:
	case c.Child("v").Content() == "0":
		s.zeros[len(s.cells)] = formula.Content()
	default:
		s.calculated = true
	}
}

// replaceZeros shows the formulas if all their results are 0 and await calculation, which is how XlsxWriter leaves them.
func (s *worksheet) replaceZeros() {
	if s.calculated {
		return
	}
	for i, formula := range s.zeros {
		s.Degrade(sheet.UncalculatedCause)
		s.cells[i].Text = content.Plain("=" + formula)
	}
}

// styled adds the line through a cell, and the link of a formula such as HYPERLINK("https://example.com", "Home").
func (s *worksheet) styled(c *xmltree.Node, text document.Text) document.Text {
	if arguments, isLink := strings.CutPrefix(c.Child("f").Content(), `HYPERLINK("`); isLink {
		if address, rest, _ := strings.Cut(arguments, `"`); rest == ")" || strings.HasPrefix(rest, ",") {
			text = content.WithLink(text, address)
		}
	}
	// Runs have fonts of their own.
	if style := c.Int("s", 0); style >= 0 && style < len(s.struck) && s.struck[style] && len(text) == 1 {
		text = slices.Clone(text)
		text[0].Struck = true
	}
	return text
}

func (s *worksheet) value(c *xmltree.Node) document.Text {
	kind, value := c.Attr("t"), c.Child("v").Content()
	switch formula := c.Child("f"); {
	case kind == "inlineStr" && c.Child("is") != nil:
		return s.formatText(c, richText(c.Child("is")))
	case formula != nil && value == "" && (kind != "str" || c.Child("v") == nil):
		s.Degrade(sheet.UncalculatedCause)
		return content.Plain("=" + formula.Content())
	case value == "":
		return nil
	case kind == "s":
		if i, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && i >= 0 && i < len(s.strings) {
			return s.formatText(c, s.strings[i])
		}
		s.Degrade("the text of some cells is missing from the file; fetch or export it again")
		return nil
	case kind == "b" && (value == "1" || value == "true"):
		return content.Plain("TRUE")
	case kind == "b":
		return content.Plain("FALSE")
	case kind == "e" && value == "#VALUE!" && c.Attr("vm") != "":
		s.Degrade("a picture or a linked data type in a cell was not read; export the sheet as PDF to read it")
		return nil
	case kind == "d":
		return content.Plain(strings.TrimSuffix(strings.TrimSuffix(value, "Z"), "T00:00:00"))
	case kind == "str":
		return s.formatText(c, content.Plain(unescape(value)))
	case kind != "" && kind != "n":
		return content.Plain(unescape(value))
	}
	return content.Plain(s.numbers.Display(value, s.formatOf(c)))
}

func (s *worksheet) formatOf(c *xmltree.Node) numfmt.Format {
	if style := c.Int("s", 0); style >= 0 && style < len(s.formats) {
		return s.formats[style]
	}
	return numfmt.Format{}
}

// formatText adds what the cell's format shows around a text.
func (s *worksheet) formatText(c *xmltree.Node, text document.Text) document.Text {
	before, after := s.formatOf(c).Affixes()
	if before == "" && after == "" || len(text) == 0 {
		return text
	}
	return document.Text(nil).Append(document.Span{Text: before}).Append(text...).Append(document.Span{Text: after})
}

// cellAt returns the cell at the start of a range such as "A1:C2", or nil if it is empty.
func (s *worksheet) cellAt(reference string) *content.Cell {
	first, _, _ := strings.Cut(reference, ":")
	col, row, err := excelize.CellNameToCoordinates(first)
	if i, found := slices.BinarySearchFunc(s.cells, content.Cell{Row: int32(row), Col: int32(col)}, sheet.Compare); found && err == nil {
		return &s.cells[i]
	}
	return nil
}

func (s *worksheet) merge(list *xmltree.Node) {
	for n := range list.All("mergeCell") {
		_, last, _ := strings.Cut(n.Attr("ref"), ":")
		col, row, err := excelize.CellNameToCoordinates(last)
		if cell := s.cellAt(n.Attr("ref")); cell != nil && err == nil {
			cell.RowSpan, cell.ColSpan = int32(row)-cell.Row+1, int32(col)-cell.Col+1
		}
	}
}

func (s *worksheet) link(list *xmltree.Node) {
	for n := range list.All("hyperlink") {
		if cell := s.cellAt(n.Attr("ref")); cell != nil {
			cell.Text = content.WithLink(cell.Text, strings.TrimSuffix(s.Part.URL(n.Attr("id"))+"#"+n.Attr("location"), "#"))
		}
	}
}
