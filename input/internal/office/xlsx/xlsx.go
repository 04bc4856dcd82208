// Package xlsx reads Excel workbooks, a row at a time. Start with [Open].
package xlsx

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/numfmt"
	"vlmocr/input/internal/office/xmltree"
)

type workbook struct {
	main    *archive.Part
	strings []document.Text
	// formats has the number format of each cell style.
	formats []numfmt.Format
	// struck says which cell styles are struck through.
	struck   []bool
	date1904 bool
	// recalculate says that the formulas' results are to be calculated when the file is opened.
	recalculate bool
}

// Open makes a page of each sheet of the workbook whose main part is given.
func Open(ctx context.Context, main *archive.Part, root *xmltree.Node) (*content.Document, error) {
	w := &workbook{main: main, date1904: root.Child("workbookPr").Bool("date1904"), recalculate: root.Child("calcPr").Bool("fullCalcOnLoad")}
	_, err := main.RelatedXML(ctx, "sharedStrings", func(_, n *xmltree.Node) (bool, error) {
		if n.Name != "si" {
			return false, nil
		}
		if w.strings = append(w.strings, richText(n)); len(w.strings) > content.MaxCells {
			return true, content.ErrTooManyCells
		}
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	styles, err := main.RelatedXML(ctx, "styles", nil)
	if err != nil {
		return nil, err
	}
	codes := styles.Child("numFmts").Index("numFmt", "numFmtId")
	fonts := slices.Collect(styles.Child("fonts").All("font"))
	for xf := range styles.Child("cellXfs").All("xf") {
		font := xf.Int("fontId", 0)
		w.struck = append(w.struck, font >= 0 && font < len(fonts) && fonts[font].Child("strike").On())
		w.formats = append(w.formats, numfmt.Format{ID: xf.Int("numFmtId", 0), Code: codes[xf.Attr("numFmtId")].Attr("formatCode")})
	}
	doc := &content.Document{}
	for entry := range root.Child("sheets").All("sheet") {
		doc.Pages = append(doc.Pages, func(b *content.Builder) {
			state := entry.Attr("state")
			b.Omit(content.HiddenIf(state == "hidden" || state == "veryHidden"), func() {
				b.Heading(1, content.Plain(unescape(entry.Attr("name"))))
				// A module of Excel 5 macros is listed with no part.
				if id := entry.PrefixedAttr("id"); id != "" {
					w.sheet(b, main.Target(id))
				}
			})
		})
	}
	return doc, nil
}

// richText reads a string. Of its styles it keeps those that change what a value means.
func richText(n *xmltree.Node) document.Text {
	if n.Child("r") == nil {
		return content.Plain(unescape(n.Child("t").Content()))
	}
	var text content.Text
	text.Add(unescape(n.Child("t").Content()), document.Style{})
	for run := range n.All("r") {
		position := run.Val("rPr", "vertAlign")
		text.Add(unescape(run.Child("t").Content()), document.Style{
			Sup: position == "superscript", Sub: position == "subscript", Struck: run.Child("rPr", "strike").On(),
		})
	}
	return text.Take()
}

// unescape replaces codes such as _x000D_, which stand for characters that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const length = len("_x000D_")
	var out strings.Builder
	for text != "" {
		if len(text) >= length && strings.HasPrefix(text, "_x") && text[length-1] == '_' {
			if code, err := strconv.ParseUint(text[len("_x"):length-1], 16, 16); err == nil {
				out.WriteRune(rune(code))
				text = text[length:]
				continue
			}
		}
		out.WriteByte(text[0])
		text = text[1:]
	}
	return out.String()
}
