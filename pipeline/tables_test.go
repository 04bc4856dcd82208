package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
)

var (
	edges   = []float64{72, 170, 270, 370, 470}
	figures = [][]string{
		{"Site", "Opening", "Change", "Closing"}, {"Bridge", "16.000", "-3.2", "0.50"},
		{"Quarry", "(20,076)", "", "007"}, {"Mill", "1,100", "12%", "4"},
	}
	amountsMarkdown = []string{
		"| Site | Opening | Change | Closing |", "| --- | --- | --- | --- |", "| Bridge | 16.000 | -3.2 | 0.50 |",
		"| Quarry | (20,076) |  | 007 |", "| Mill | 1,100 | 12% | 4 |",
	}
)

func TestTableStyles(t *testing.T) {
	rows := func(p *pdftest.Page) {
		for i, row := range figures {
			p.Row(283+18*float64(i), []float64{76, 174, 274, 374}, row...)
		}
	}
	confidence := map[string]float64{}
	for name, draw := range map[string]func(*pdftest.Page){
		"ruled":       func(p *pdftest.Page) { p.Grid(270, edges, figures...) },
		"three rules": func(p *pdftest.Page) { rows(p.Rule(72, 270, 470, 270).Rule(72, 288, 470, 288).Rule(72, 342, 470, 342)) },
		"shaded": func(p *pdftest.Page) {
			rows(p.Fill("0.8 0.8 0.9", 72, 270, 470, 288).Fill("0.9 0.9 0.9", 72, 306, 470, 324))
		},
		"borderless": rows,
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			p := pdf.Page().Lines(72, 210, prose...)
			draw(p)
			p.Lines(72, 370, prose...)
			c := convertPDF(t, pdf)
			c.is(proseText, "", strings.Join(amountsMarkdown, "\n"), "", proseText)
			confidence[name] = c.block("Quarry").Table.Confidence
		})
	}
	if confidence["ruled"] <= confidence["three rules"] || confidence["three rules"] <= confidence["borderless"] {
		t.Errorf("confidence doesn't fall with the rules: %v", confidence)
	}
}

func TestWrappedCells(t *testing.T) {
	xs := []float64{76, 230, 330}
	pdf := pdftest.New()
	p := pdf.Page().Rule(72, 200, 420, 200).Row(213, xs, "Work", "Cost", "Days").Rule(72, 218, 420, 218)
	p.Row(232, xs, "Facing of the north", "4,100", "30").Row(244, xs, "quay with stone")
	p.Row(256, xs, "Dredging of the channel and").Row(268, xs, "the inner basin", "900", "12")
	p.Row(280, xs, "Painting", "75", "2").Rule(72, 286, 420, 286)
	convertPDF(t, pdf).is("| Work | Cost | Days |", "| --- | --- | --- |", "| Facing of the north quay with stone | 4,100 | 30 |",
		"| Dredging of the channel and the inner basin | 900 | 12 |", "| Painting | 75 | 2 |")
}

func TestMergedCells(t *testing.T) {
	xs := []float64{76, 174, 274}
	pdf := pdftest.New()
	p := pdf.Page().Rule(72, 200, 72, 272).Rule(170, 200, 170, 272).Rule(270, 218, 270, 272).Rule(370, 200, 370, 272)
	p.Rule(72, 200, 370, 200).Rule(170, 218, 370, 218).Rule(72, 236, 370, 236).Rule(170, 254, 370, 254).Rule(72, 272, 370, 272)
	p.Lines(76, 222, "Site").Lines(250, 213, "Visitors").Row(231, xs, "", "Adults", "Children")
	p.Lines(76, 258, "Mill").Row(249, xs, "", "410", "95").Row(267, xs, "", "388", "72")
	c := convertPDF(t, pdf)
	c.is("<table>", `<tr><th rowspan="2">Site</th><th colspan="2">Visitors</th></tr>`, "<tr><th>Adults</th><th>Children</th></tr>",
		`<tr><td rowspan="2">Mill</td><td>410</td><td>95</td></tr>`, "<tr><td>388</td><td>72</td></tr>", "</table>")
	if table := c.block("Mill").Table; table.HeaderRows != 2 || table.Rows[0][1].ColSpan != 2 {
		t.Errorf("the JSON has %+v", table)
	}
}

func TestShortRulesSpanAHeader(t *testing.T) {
	xs := []float64{76, 180, 240, 320, 380}
	pdf := pdftest.New()
	p := pdf.Page().Rule(72, 200, 430, 200).Lines(215, 212, "May").Lines(353, 212, "June").Rule(176, 216, 280, 216).Rule(316, 216, 420, 216)
	p.Row(228, xs, "Site", "In", "Out", "In", "Out").Rule(72, 233, 430, 233)
	p.Row(246, xs, "Mill", "10", "11", "12", "13").Row(258, xs, "Quay", "20", "21", "22", "23").Rule(72, 264, 430, 264)
	convertPDF(t, pdf).has(`<tr><th rowspan="2">Site</th><th colspan="2">May</th><th colspan="2">June</th></tr>`, "<td>Quay</td><td>20</td>")
}

func TestTableRunsOverAPage(t *testing.T) {
	lots := func(header []string, from, to int) [][]string {
		rows := [][]string{header}
		for n := from; n <= to; n++ {
			rows = append(rows, []string{fmt.Sprint("Lot ", n), fmt.Sprint(n * 7)})
		}
		return rows
	}
	build := func(secondHeader ...string) converted {
		pdf := pdftest.New()
		pdf.Page().Grid(140, edges[:3], lots([]string{"Parcel", "Acres"}, 1, 30)...).Lines(300, 760, "1")
		pdf.Page().Grid(72, edges[:3], lots(secondHeader, 31, 60)...).Lines(300, 760, "2")
		return convertPDF(t, pdf)
	}
	c := build("Parcel", "Acres")
	c.has("| Lot 30 | 210 |\n| Lot 31 | 217 |")
	if strings.Count(c.markdown, "Parcel") != 1 {
		t.Errorf("the header is repeated:\n%s", c.markdown)
	}
	if rest := c.Pages[1].Blocks[0]; !rest.Continues || !strings.Contains(rest.PlainText(), "Lot 31") || strings.Contains(rest.PlainText(), "Lot 30") {
		t.Errorf("the JSON doesn't keep the rows on their page: %+v", rest)
	}
	build("Lot 0", "0").has("| Lot 30 | 210 |\n| Lot 0 | 0 |\n| Lot 31 |")
	build("Field", "Yield").has("| Lot 30 | 210 |\n\n| Field | Yield |\n| --- | --- |")
}

func TestSidewaysTableOnAnUprightPage(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 150, prose...).Raw("q 0 1 -1 0 700 40 cm").Grid(200, edges, figures...).Raw("Q")
	convertPDF(t, pdf).is(proseText, "", strings.Join(amountsMarkdown, "\n"))
}

func TestWhatIsNoTable(t *testing.T) {
	for name, draw := range map[string]func(*pdftest.Page){
		"contents": func(p *pdftest.Page) {
			for i, title := range []string{"The old harbour", "Dues and tolls", "The great storm", "Steam and rail", "The ferry years"} {
				p.Row(200+16*float64(i), []float64{72, 100, 450}, fmt.Sprint(i+1), title, fmt.Sprint(3+17*i))
			}
		},
		"bar chart": func(p *pdftest.Page) {
			for i := range 5 {
				x, y := 120+60*float64(i), 400-40*float64(i)
				p.Rule(100, y, 420, y).Rule(x-15, 240, x-15, 400).Fill("0 0 1", x, 380-25*float64(i), x+30, 400)
				p.Lines(80, y+3, fmt.Sprint(10*i)).Lines(x+5, 375-25*float64(i), fmt.Sprint(5+6*i)).Lines(x, 413, fmt.Sprint(2020+i))
			}
		},
		"framed columns": func(p *pdftest.Page) {
			p.Rule(60, 180, 400, 180).Rule(60, 400, 400, 400).Rule(225, 180, 225, 400).Lines(72, 200, column(0, 15)...).Lines(235, 200, column(15, 15)...)
		},
		"hanging list": func(p *pdftest.Page) {
			for i := range 5 {
				p.Row(200+14*float64(i), []float64{72, 100}, fmt.Sprintf("(%c)", 'a'+i), "A short item")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			draw(pdf.Page())
			if c := convertPDF(t, pdf); c.count(document.TableBlock) > 0 || c.markdown == "" {
				t.Errorf("got:\n%s", c.markdown)
			}
		})
	}
}

func TestRowsAtThePagesFootAreNoFooter(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page()
	for i := range 36 {
		p.Row(120+18*float64(i), edges, fmt.Sprint(1900+i), fmt.Sprint(7*i), fmt.Sprint(11*i), fmt.Sprint(13*i))
	}
	convertPDF(t, pdf).has("| 1900 | 0 | 0 | 0 |", "| 1934 | 238 | 374 | 442 |\n| 1935 | 245 | 385 | 455 |")
}
