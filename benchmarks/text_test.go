package benchmarks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// BenchmarkText converts 200 pages of prose, each with a ruled table.
func BenchmarkText(b *testing.B) {
	pdf := pdftest.New()
	for page := range 200 {
		pdf.Page().Lines(72, 90, pdftest.Sentences(page, 40)...).
			Grid(600, []float64{72, 200, 330, 460}, []string{"Kind", "Calls", "Tonnes"}, []string{"Ferry", "1,204", "88,150"}, []string{"Freight", "316", "402,700"})
	}
	convert(b, pdf.File(b))
}

// BenchmarkCrowded measures how the time for one page grows with ten times as much content.
func BenchmarkCrowded(b *testing.B) {
	for _, workload := range []struct {
		name  string
		count int
		draw  func(*pdftest.Page, int)
	}{
		{"ruled-cells", 5000, func(p *pdftest.Page, n int) { drawCells(p, n, true) }},
		{"borderless-cells", 5000, func(p *pdftest.Page, n int) { drawCells(p, n, false) }},
		{"slanted-paths", 100_000, randomPaths(func(p *pdftest.Page, x, y float64) { p.Rule(x, y, x+5, y+3) })},
		{"level-paths", 100_000, randomPaths(func(p *pdftest.Page, x, y float64) { p.Rule(x, y, x+12, y) })},
		{"crossing-paths", 100_000, randomPaths(func(p *pdftest.Page, x, y float64) {
			if int(x*100)%2 == 0 {
				p.Rule(x, y, x+12, y)
			} else {
				p.Rule(x, y, x, y+12)
			}
		})},
		{"filled-paths", 100_000, randomPaths(func(p *pdftest.Page, x, y float64) { p.Fill("0 0 1", x, y, x+4, y+4) })},
	} {
		for _, count := range []int{workload.count / 10, workload.count} {
			b.Run(fmt.Sprintf("%s-%d", workload.name, count), func(b *testing.B) {
				pdf := pdftest.New()
				workload.draw(pdf.Page(), count)
				convert(b, pdf.File(b))
			})
		}
	}
}

// drawCells fills the page with a table that has twice as many rows as columns.
func drawCells(p *pdftest.Page, cells int, ruled bool) {
	const margin = 40
	columns := int(math.Round(math.Sqrt(float64(cells) / 2)))
	rows := cells / columns
	width, height := (pdftest.Width-2*margin)/float64(columns), (pdftest.Height-2*margin)/float64(rows)
	for i := range rows * columns {
		x, y := margin+float64(i%columns)*width, margin+float64(i/columns)*height
		p.Text(pdftest.Regular, width/4, x+width/8, y+0.7*height, strconv.Itoa(1000+i))
		if ruled {
			p.Rule(x, y, x+width, y).Rule(x, y, x, y+height).Rule(x, y+height, x+width, y+height).Rule(x+width, y, x+width, y+height)
		}
	}
}

// randomPaths returns a function that draws randomly placed paths, like a dense chart, below some prose.
func randomPaths(path func(p *pdftest.Page, x, y float64)) func(*pdftest.Page, int) {
	return func(p *pdftest.Page, paths int) {
		p.Lines(72, 90, pdftest.Sentences(0, 10)...)
		random := rand.New(rand.NewPCG(1, 2))
		for range paths {
			path(p, 72+450*random.Float64(), 250+450*random.Float64())
		}
	}
}

// convert benchmarks the conversion of a file, excluding the workers' start-up.
func convert(b *testing.B, path string) {
	p, err := pipeline.New(pipeline.Options{Output: output.Options{Images: output.ImagesNone}})
	if err != nil {
		b.Fatal(err)
	}
	defer p.Close()
	once := func() {
		if doc, err := p.Convert(b.Context(), path); err != nil || doc.Status() != document.StatusOK {
			b.Fatalf("not converted in full: %v", err)
		}
	}
	once()
	b.ReportAllocs()
	for b.Loop() {
		once()
	}
}
