package output_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"vlmocr/document"
)

// author generates random documents from a seed. Every word is unique ("w12x"), so that a test
// can trace it in the output.
type author struct {
	*rand.Rand
	// signs are the separators between words.
	signs []string
	words int
}

var (
	markupSigns = strings.Split(" , , , ,. ,\n, * ,**,_,`,~~, # , - ,1. ,>,<b>,<!--,&amp;,[,](,[^1],!,|,\\,$,。,文字", ",")
	proseSigns  = strings.Split(" , , , , ,. A ,; ,。,文字,*", ",")
	spanStyles  = []document.Style{{}, {}, {}, {}, {Bold: true}, {Italic: true}, {Struck: true}, {Sup: true}, {Code: true}, {Link: "https://example.org/"}}
)

func newAuthor(seed uint64, signs []string) *author {
	return &author{Rand: rand.New(rand.NewPCG(seed, 0)), signs: signs}
}

func (a *author) word() string {
	a.words++
	return fmt.Sprintf("w%dx", a.words)
}

func (a *author) text(maxWords int) (text document.Text) {
	style := document.Style{}
	for range 1 + a.IntN(maxWords) {
		if a.IntN(5) == 0 {
			style = spanStyles[a.IntN(len(spanStyles))]
		}
		if a.IntN(40) == 0 {
			text = text.Append(document.Span{Text: a.formula(), Style: document.Style{Math: true}})
		}
		text = text.Append(document.Span{Text: a.signs[a.IntN(len(a.signs))] + a.word(), Style: style})
	}
	return text
}

// formula returns a formula that contains something like the end of a sentence.
func (a *author) formula() string { return "f{" + a.word() + ". A + " + a.word() + "}" }

func (a *author) table() *document.Table {
	t := &document.Table{Columns: 1 + a.IntN(3), HeaderRows: 1, Rows: make([][]*document.Cell, 2+a.IntN(20))}
	spans, freeFrom := a.IntN(2) == 0, make([]int, t.Columns)
	for r := range t.Rows {
		t.Rows[r] = []*document.Cell{}
		for c := range freeFrom {
			if freeFrom[c] > r {
				continue
			}
			cell := &document.Cell{Text: a.text(2), RowSpan: 1, ColSpan: 1}
			if spans && r > 0 && a.IntN(4) == 0 {
				cell.RowSpan += a.IntN(min(6, len(t.Rows)-r))
			}
			t.Rows[r], freeFrom[c] = append(t.Rows[r], cell), r+cell.RowSpan
		}
	}
	return t
}

func (a *author) page() (blocks []*document.Block) {
	var notes []*document.Block
	for range 1 + a.IntN(8) {
		switch a.IntN(10) {
		case 0, 1:
			blocks = append(blocks, &document.Block{Type: document.Heading, Level: 1 + a.IntN(3), Text: a.text(2)}, &document.Block{Type: document.Paragraph, Text: a.text(30)})
		case 2:
			for i := range 1 + a.IntN(6) {
				marker := []string{"•", strconv.Itoa(i+1) + "."}[a.IntN(2)]
				blocks = append(blocks, &document.Block{Type: document.List, Level: 1 + a.IntN(3), Marker: marker, Text: a.text(20)})
			}
		case 3:
			blocks = append(blocks, &document.Block{Type: document.TableBlock, Table: a.table()})
		case 4:
			var lines []string
			for range 1 + a.IntN(30) {
				lines = append(lines, a.text(3).String())
			}
			blocks = append(blocks, block(document.Code, strings.Join(lines, "\n")))
		case 5:
			blocks = append(blocks, &document.Block{Type: document.Formula, Text: document.Text{{Text: a.formula(), Style: document.Style{Math: true}}}})
		case 6:
			mark := strconv.Itoa(len(notes) + 1)
			blocks = append(blocks, &document.Block{Type: document.Paragraph, Text: a.text(9).Append(document.Span{Text: mark, Style: document.Style{Note: true, Sup: true}})})
			notes = append(notes, &document.Block{Type: document.Footnote, Marker: mark, Text: a.text(20)})
		case 7:
			blocks = append(blocks, &document.Block{Type: document.Figure, Image: "data:image/png;base64,AAAA", Text: a.text(5)})
		default:
			blocks = append(blocks, &document.Block{Type: document.Paragraph, Text: a.text(120)})
		}
	}
	return append(blocks, notes...)
}

func (a *author) document() *document.Document { return documentOf(a.page(), a.page(), a.page()) }
