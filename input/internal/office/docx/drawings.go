package docx

import (
	"cmp"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/xmltree"
)

// drawing appends the pictures, text boxes, charts and objects below parent, in DrawingML or
// the older VML. picture collects the size and the alternative text that come before a picture.
func (r reader) drawing(parent *xmltree.Node, picture *content.Picture) {
	if object := cmp.Or(parent.Child("OLEObject"), parent.Child("objectEmbed")); object != nil {
		r.Object(object.PrefixedAttr("id"), cmp.Or(object.Attr("ProgID"), object.Attr("progId")))
		return
	}
	if parent.Child("control") != nil {
		r.Degrade("the value of an ActiveX control was not read; export the document as PDF to read it")
	}
	for n := range parent.Elements() {
		switch n.Name {
		case "extent":
			picture.Width, picture.Height = drawingml.Size(n)
		case "docPr", "cNvPr":
			picture.Alt = cmp.Or(picture.Alt, drawingml.Alt(n))
		case "shape":
			picture.Alt = n.Attr("alt")
			picture.Width, picture.Height = content.Points(content.CSS(n.Attr("style"), "width")), content.Points(content.CSS(n.Attr("style"), "height"))
			r.drawing(n, picture)
		case "blip", "imagedata":
			picture.File = r.File(cmp.Or(n.Attr("embed"), n.PrefixedAttr("id")))
			r.Picture(*picture)
			picture.Alt = ""
		case "txbxContent":
			r.blocks(n)
		case "textpath":
			r.AddText(document.Paragraph, content.Plain(n.Attr("string")))
		case "txBody":
			r.Body(n)
		case "graphicData":
			r.Graphic(n)
			r.drawing(n, picture)
		default:
			r.drawing(n, picture)
		}
	}
}
