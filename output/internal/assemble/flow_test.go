package assemble

import (
	"strings"
	"testing"

	"vlmocr/document"
)

func inColumn(x0, x1 float64, b *document.Block) *document.Block {
	b.Box.X0, b.Box.X1, b.Look.Open = x0, x1, true
	return b
}

func TestParagraphIsJoinedAroundASidebar(t *testing.T) {
	for name, test := range map[string]struct {
		end, start string
		want       bool
	}{
		"cut off":       {"The ships came in over", "the bar at noon.", true},
		"finished":      {"The ships came in.", "eBay sold the cargo.", false},
		"new paragraph": {"The ships that came in", "The bar was dredged.", false},
	} {
		first, rest := inColumn(72, 400, textBlock(document.Paragraph, 500, 10, 15, test.end)), inColumn(72, 400, textBlock(document.Paragraph, 130, 10, 5, test.start))
		sidebar := []*document.Block{inColumn(430, 540, textBlock(document.Heading, 200, 12, 1, "In Brief")), inColumn(430, 540, textBlock(document.Paragraph, 220, 10, 9, "Dues rose."))}
		assembleTwice(t, documentOf(append([]*document.Block{first}, sidebar...), []*document.Block{rest}))
		if first.Unfinished != test.want || rest.Continues != test.want {
			t.Errorf("%s: unfinished is %v, and continues %v", name, first.Unfinished, rest.Continues)
		}
	}
}

func TestColumnsInTwoLanguagesStayApart(t *testing.T) {
	left := strings.Repeat("The tenant shall pay the rent on the first day of each month and keep the house in order and ", 4) + "shall"
	for right, want := range map[string]bool{
		"le locataire paie le loyer au début de chaque mois et tient la maison en bon état et ":   false,
		"not let the rooms to others or change the locks of any door without a written word and ": true,
	} {
		a, b := inColumn(72, 290, textBlock(document.Paragraph, 130, 10, 40, left)), inColumn(320, 540, textBlock(document.Paragraph, 130, 10, 40, strings.Repeat(right, 4)))
		assembleTwice(t, documentOf([]*document.Block{a, b}))
		if b.Continues != want {
			t.Errorf("%q continues: %v", right, b.Continues)
		}
	}
}

func TestFootnoteRunsOverAPage(t *testing.T) {
	for name, test := range map[string]struct {
		end    string
		kind   document.BlockType
		size   float64
		marker string
		want   bool
	}{
		"above other notes": {"The dates come from", document.Footnote, 8, "", true},
		"alone":             {"The dates come from", document.Paragraph, 8, "", true},
		"a new note":        {"The dates come from", document.Footnote, 8, "2", false},
		"finished":          {"The dates are guesses.", document.Footnote, 8, "", false},
		"body text":         {"The dates come from", document.Paragraph, 10, "", false},
	} {
		note, rest := inColumn(72, 540, textBlock(document.Footnote, 650, 8, 2, test.end)), textBlock(test.kind, 650, test.size, 2, "Moss and the rate books.")
		note.Marker, rest.Marker = "1", test.marker
		body := func() *document.Block { return textBlock(document.Paragraph, 130, 10, 40, "The tide came in.") }
		assembleTwice(t, documentOf([]*document.Block{body(), note}, []*document.Block{body(), rest}))
		if note.Unfinished != test.want || rest.Continues != test.want {
			t.Errorf("%s: unfinished is %v, and continues %v", name, note.Unfinished, rest.Continues)
		}
	}
}

func TestParagraphEndsInAnOpenWord(t *testing.T) {
	for end, want := range map[string]bool{"The board then sent its report to the": true, "The board then sent its report": false, "Report sent to": false} {
		first, rest := textBlock(document.Paragraph, 600, 10, 1, end), textBlock(document.Paragraph, 130, 10, 5, "Admiralty in May.")
		assembleTwice(t, documentOf([]*document.Block{first}, []*document.Block{rest}))
		if rest.Continues != want {
			t.Errorf("%q is continued: %v", end, rest.Continues)
		}
	}
}

func TestListKeepsItsDepthOverAPage(t *testing.T) {
	item := func(x, y float64, level int) *document.Block {
		b := textBlock(document.List, y, 10, 1, "Rope.")
		b.Box.X0, b.Level = x, level
		return b
	}
	for x, want := range map[float64]int{92: 2, 72: 1, 110: 1} {
		next, last := item(x, 130, 1), item(72, 150, 1)
		assembleTwice(t, documentOf([]*document.Block{item(72, 600, 1), item(92, 620, 2)}, []*document.Block{next, last}))
		if next.Level != want || last.Level != 1 {
			t.Errorf("at %v, the levels are %d and %d", x, next.Level, last.Level)
		}
	}
}
