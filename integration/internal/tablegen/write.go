package tablegen

import (
	"fmt"
	"strings"
)

// look is how a cell is drawn, whatever the format.
type look struct {
	top, bottom, sides, shaded bool
	align, vertical            string
}

func (t *Table) look(r, c int, cell *Cell) look {
	end := r + cell.Rows
	l := look{align: t.Columns[c].Align, vertical: "top", sides: t.Style == Grid, top: t.Style == Grid || t.Style == Book && r == 0}
	l.bottom = t.Style == Grid || t.Style == Lined || t.Style == Book && (end <= t.HeaderRows || end == len(t.Rows))
	l.shaded = t.Style == Striped && r >= t.HeaderRows && (r-t.HeaderRows)%2 == 0 && cell.Rows == 1
	if cell.Columns > 1 {
		l.align = "center"
	}
	switch {
	case r < t.HeaderRows || t.Kind == "statement":
		l.vertical = "bottom"
	case cell.Rows > 1:
		l.vertical = "middle"
	}
	return l
}

// each visits the places of a table. Begins says that the cell there begins there.
func (t *Table) each(rowStart, rowEnd func(r int), visit func(r, c int, cell *Cell, begins bool)) {
	places := t.Places()
	for r, row := range places {
		rowStart(r)
		for c, cell := range row {
			visit(r, c, cell, (r == 0 || places[r-1][c] != cell) && (c == 0 || row[c-1] != cell))
		}
		rowEnd(r)
	}
}

func (t *Table) width() (points int) {
	for _, c := range t.Columns {
		points += c.Width
	}
	return points
}

func pick(on bool, yes, no string) string {
	if on {
		return yes
	}
	return no
}

type builder struct{ strings.Builder }

func (b *builder) add(format string, args ...any) { fmt.Fprintf(b, format, args...) }

func (b *builder) adder(text string) func(int) { return func(int) { b.WriteString(text) } }

// HTML writes a web page.
func HTML(tables []*Table) string {
	var b builder
	b.add(`<!doctype html><meta charset="utf-8"><style>@page{margin:60pt} section{break-after:page}
table{border-collapse:collapse;table-layout:fixed;margin:14pt 0;font:inherit;print-color-adjust:exact} td{padding:2pt 4pt}</style>`)
	for _, t := range tables {
		b.add(`<section style="font:%dpt %s"><p>%s</p><table style="width:%dpt">`, t.Size, pick(t.Serif, "serif", "sans-serif"), t.Before, t.width())
		for _, c := range t.Columns {
			b.add(`<col style="width:%dpt">`, c.Width)
		}
		t.each(b.adder("<tr>"), b.adder("</tr>\n"), func(r, c int, cell *Cell, begins bool) {
			if !begins {
				return
			}
			l, text := t.look(r, c, cell), cell.Text
			if amount, ok := strings.CutPrefix(text, "$ "); ok {
				text = `<span style="float:left">$</span>` + amount
			}
			b.add(`<td rowspan=%d colspan=%d style="text-align:%s;vertical-align:%s;border:solid;border-width:%s %s %s;%s%s%s">%s</td>`,
				cell.Rows, cell.Columns, l.align, l.vertical, pick(l.top, "1px", "0"), pick(l.sides, "1px", "0"), pick(l.bottom, "1px", "0"),
				pick(l.shaded, "background:#cdf;", ""), pick(cell.Bold, "font-weight:bold;", ""), pick(cell.Indent, "padding-left:14pt", ""), text)
		})
		b.add("</table><p>%s</p></section>\n", t.After)
	}
	return b.String()
}

// ODF writes a flat OpenDocument text.
func ODF(tables []*Table) string {
	var styles, body builder
	names := map[string]string{}
	style := func(family, properties string) string {
		if names[properties] == "" {
			names[properties] = fmt.Sprint("s", len(names))
			styles.add(`<style:style style:name="%s" style:family="%s">%s</style:style>`, names[properties], family, properties)
		}
		return names[properties]
	}
	for _, t := range tables {
		paragraph := func(text, properties string, bold bool) {
			body.add(`<text:p text:style-name="%s">%s</text:p>`, style("paragraph", fmt.Sprintf(
				`<style:paragraph-properties %s/><style:text-properties fo:font-size="%dpt" fo:font-family="Liberation %s" fo:font-weight="%s"/>`,
				properties, t.Size, pick(t.Serif, "Serif", "Sans"), pick(bold, "bold", "normal"))), text)
		}
		paragraph(t.Before, `fo:break-before="page" fo:margin-bottom="14pt"`, false)
		body.add(`<table:table table:style-name="%s">`, style("table", fmt.Sprintf(`<style:table-properties style:width="%dpt" table:align="left"/>`, t.width())))
		for _, c := range t.Columns {
			body.add(`<table:table-column table:style-name="%s"/>`, style("table-column", fmt.Sprintf(`<style:table-column-properties style:column-width="%dpt"/>`, c.Width)))
		}
		t.each(body.adder("<table:table-row>"), body.adder("</table:table-row>\n"), func(r, c int, cell *Cell, begins bool) {
			if !begins {
				body.add("<table:covered-table-cell/>")
				return
			}
			l := t.look(r, c, cell)
			border := func(on bool) string { return pick(on, "0.5pt solid #000000", "none") }
			body.add(`<table:table-cell table:number-rows-spanned="%d" table:number-columns-spanned="%d" table:style-name="%s">`, cell.Rows, cell.Columns, style("table-cell", fmt.Sprintf(
				`<style:table-cell-properties fo:padding="3pt" style:vertical-align="%s" fo:background-color="%s" fo:border-top="%s" fo:border-bottom="%s" fo:border-left="%s" fo:border-right="%[5]s"/>`,
				l.vertical, pick(l.shaded, "#ccddff", "transparent"), border(l.top), border(l.bottom), border(l.sides))))
			paragraph(cell.Text, fmt.Sprintf(`fo:text-align="%s" fo:margin-left="%s"`, l.align, pick(cell.Indent, "10pt", "0pt")), cell.Bold)
			body.add("</table:table-cell>")
		})
		body.add("</table:table>")
		paragraph(t.After, `fo:margin-top="14pt"`, false)
	}
	const space = "urn:oasis:names:tc:opendocument:xmlns:"
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="%[1]soffice:1.0" xmlns:style="%[1]sstyle:1.0" xmlns:text="%[1]stext:1.0" xmlns:table="%[1]stable:1.0" xmlns:fo="%[1]sxsl-fo-compatible:1.0"
 office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>%s</office:automatic-styles><office:body><office:text>%s</office:text></office:body></office:document>`, space, styles.String(), body.String())
}

// LaTeX writes an article.
func LaTeX(tables []*Table) string {
	var b builder
	b.add(`\documentclass{article}\usepackage[margin=60pt]{geometry}\usepackage{array,booktabs,multirow,colortbl,times}
\hyphenpenalty=10000 \parindent=0pt \tabcolsep=4pt \pagestyle{empty}\begin{document}`)
	for _, t := range tables {
		wall := pick(t.Style == Grid, "|", "")
		b.add("\\fontsize{%d}{%d}\\%sfamily\\selectfont %s\\par\\bigskip\\begin{tabular}{%s", t.Size, t.Size+2, pick(t.Serif, "rm", "sf"), t.Before, wall)
		for _, c := range t.Columns {
			align := map[string]string{"left": "raggedright", "center": "centering", "right": "raggedleft"}[c.Align]
			b.add(`>{\%s\arraybackslash}%s{%dpt}%s`, align, pick(t.Kind == "statement", "b", "p"), c.Width-8, wall)
		}
		b.add("}%s\n", map[Style]string{Grid: `\hline`, Book: `\toprule`}[t.Style])
		places := t.Places()
		t.each(func(int) {}, func(r int) { b.add("\\\\%s\n", t.latexRule(places, r)) }, func(r, c int, cell *Cell, begins bool) {
			if c > 0 && places[r][c-1] == cell {
				return
			}
			b.add("%s", pick(c > 0, " & ", ""))
			text := pick(cell.Bold, `\bfseries `, "") + strings.ReplaceAll(cell.Text, "$ ", `\$\hfill `)
			switch {
			case !begins:
			case cell.Columns > 1:
				b.add(`\multicolumn{%d}{c%s}{%s}`, cell.Columns, wall, text)
			case cell.Rows > 1:
				b.add(`\multirow{%d}{*}{%s}`, cell.Rows, text)
			default:
				b.add("%s%s%s", pick(t.look(r, c, cell).shaded, `\cellcolor[gray]{.9}`, ""), pick(cell.Indent, `\quad `, ""), text)
			}
		})
		b.add("\\end{tabular}\\par\\bigskip %s\\newpage\n", t.After)
	}
	b.add(`\end{document}`)
	return b.String()
}

// latexRule draws what lies under row r.
func (t *Table) latexRule(places [][]*Cell, r int) (rule string) {
	switch {
	case t.Style == Book && (r == t.HeaderRows-1 || r == len(places)-1):
		return `\midrule`
	case t.Style == Book && r >= t.HeaderRows, t.Style == Striped, t.Style == Plain:
		return ""
	}
	for c := 0; c < len(t.Columns); c += places[r][c].Columns {
		if r == len(places)-1 || places[r+1][c] != places[r][c] {
			rule += fmt.Sprintf(`\%s{%d-%d}`, pick(t.Style == Book, "cmidrule(lr)", "cline"), c+1, c+places[r][c].Columns)
		}
	}
	return rule
}
