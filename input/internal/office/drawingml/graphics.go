package drawingml

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

// emusPerPoint converts DrawingML's unit.
const emusPerPoint = 12700

// Size returns the width and height of an ext or extent element, in points.
func Size(extent *xmltree.Node) (width, height float64) {
	return float64(extent.Int("cx", 0)) / emusPerPoint, float64(extent.Int("cy", 0)) / emusPerPoint
}

// Offset returns the position in an off element, in points.
func Offset(offset *xmltree.Node) (x, y float64) {
	return float64(offset.Int("x", 0)) / emusPerPoint, float64(offset.Int("y", 0)) / emusPerPoint
}

// Alt returns the alternative text in a cNvPr or docPr element.
func Alt(properties *xmltree.Node) string {
	return cmp.Or(properties.Attr("descr"), properties.Attr("title"))
}

// Pic appends the picture of a pic element, or of a shape that is filled with one.
func (r Reader) Pic(n *xmltree.Node) {
	picture := content.Picture{File: r.File(n.Find("blip").Attr("embed")), Alt: Alt(n.Find("cNvPr"))}
	picture.Width, picture.Height = Size(n.Child("spPr", "xfrm", "ext"))
	r.Picture(picture)
}

// File returns the part with that relationship ID, or nil.
func (r Reader) File(id string) *document.Embedded { return r.Part.Archive.Embedded(r.Part.Target(id)) }

// Graphic appends the table, chart, diagram or embedded object in a graphicData element.
func (r Reader) Graphic(data *xmltree.Node) {
	for n := range data.Elements() {
		switch n.Name {
		case "tbl":
			r.table(n)
		case "chart":
			r.chart(n)
		case "relIds":
			r.diagram(n)
		case "oleObj":
			r.Object(n.PrefixedAttr("id"), n.Attr("progId"))
		}
	}
}

// Object appends an embedded Office document, and reports any other object as unread.
func (r Reader) Object(id, program string) {
	file := r.File(id)
	if file != nil && slices.Contains([]string{".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm"}, strings.ToLower(path.Ext(file.Name))) {
		r.Attach(file)
		return
	}
	r.Degrade(fmt.Sprintf("an embedded object (%.40s) was not read; export the document as PDF to read it", cmp.Or(program, "of unknown type")))
}

func (r Reader) table(n *xmltree.Node) {
	grid := content.Grid{HeaderRows: 1}
	for row, tr := range slices.Collect(n.All("tr")) {
		for col, tc := range slices.Collect(tr.All("tc")) {
			blocks := r.Capture(func() { r.Body(tc.Child("txBody")) })
			if !tc.Bool("hMerge") && !tc.Bool("vMerge") || len(blocks) > 0 {
				grid.Add(row, col, tc.Int("rowSpan", 1), tc.Int("gridSpan", 1), blocks)
			}
		}
	}
	r.Grid(&grid)
}

// Load parses the part with that relationship ID. If it is missing or damaged, the page is degraded.
func (r Reader) Load(id, what string) *xmltree.Node {
	if r.Stopped() {
		return nil
	}
	root, err := r.Part.Archive.XML(r.Context(), r.Part.Target(id), nil)
	r.Lost(what, err)
	return root
}

// diagram appends the text of SmartArt as a list.
func (r Reader) diagram(ids *xmltree.Node) {
	model := r.Load(ids.Attr("dm"), "a diagram")
	children := map[string][]*xmltree.Node{}
	for connection := range model.Child("cxnLst").All("cxn") {
		if kind := connection.Attr("type"); kind == "" || kind == "parOf" {
			children[connection.Attr("srcId")] = append(children[connection.Attr("srcId")], connection)
		}
	}
	unread := model.Child("ptLst").Index("pt", "modelId")
	var add func(id string, level int)
	add = func(id string, level int) {
		point := unread[id]
		if point == nil || level > xmltree.MaxDepth {
			return
		}
		delete(unread, id)
		r.Item(level, content.Bullet, r.Line(point.Child("t")))
		slices.SortStableFunc(children[id], func(a, b *xmltree.Node) int { return a.Int("srcOrd", 0) - b.Int("srcOrd", 0) })
		for _, connection := range children[id] {
			add(connection.Attr("destId"), level+1)
		}
	}
	// The root comes first, and has no text of its own.
	for point := range model.Child("ptLst").All("pt") {
		add(point.Attr("modelId"), 0)
	}
}
