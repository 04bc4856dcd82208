package correction_test

import (
	"strings"
	"testing"

	"vlmocr/correction"
	"vlmocr/document"
	. "vlmocr/internal/testutil/fakemodel"
)

// withFormula gives a block whose words between dollar signs are LaTeX from the text layer.
func withFormula(kind document.BlockType, doubt document.Doubt, text string) *document.Block {
	b := Block(kind, doubt, text)
	for i, w := range b.Lines[0].Words {
		if formula, found := strings.CutPrefix(w.Text, "$"); found {
			b.Lines[0].Words[i].Formula, b.Lines[0].Words[i].Font = &document.WordFormula{LaTeX: formula, Confidence: 1}, &document.Font{Math: true}
			b.Confidence = 1
		}
	}
	return b
}

func runningHead() *document.Block {
	b := Block(document.Footer, "", "Minutes")
	b.Omitted = document.OmitRunningHead
	return b
}

func topNumber(text string) *document.Block {
	b := Block(document.Header, "", text)
	b.Omitted = document.OmitPageNumber
	return b
}

func TestDoubtfulFormulaMustHoldThePrintedGlyphs(t *testing.T) {
	for answer, c := range map[string]struct {
		want  string
		warns bool
	}{
		`y=\frac{a+b}{2c}+d`:  {`y=\frac{a+b}{2c}+d`, false},
		`y=\frac{a+b}{3c}+d`:  {`y=\frac{a+b}{2c}+d`, false},
		`y=\frac{a+h}{2c}+d`:  {`y=\frac{a+h}{2c}+d`, true},
		`y=\frac{a+b}{27c}+d`: {`y=\frac{a+b}{27c}+d`, true},
		`y=\frac{a+h}{2e}+k`:  {`y=a+b2c+d`, true},
	} {
		page := read(t, opening+"\n\n$$"+answer+"$$", Paragraph(opening), withFormula(document.Formula, document.DoubtFormula, `$y=a+b2c+d`))
		correct(t, page, correction.NewBlockCorrector, nil)
		if got := Outline(page.Blocks); got != "paragraph: "+opening+"\nformula: m‹"+c.want+"›" || len(page.Warnings) > 0 != c.warns {
			t.Errorf("%s gives %q:\n%s", answer, page.Warnings, got)
		}
	}
}

func TestCharactersAreFixedAndStructureIsKept(t *testing.T) {
	accounts := func() *document.Block {
		return Table("", "Item|2023|2024|2025", "Tea|10|0.00|12", "Milk|0.00|0.00|31", "Rum|55|0.00|0.00")
	}
	const head, whole = "|Item|2023|2024|2025|\n|-|-|-|-|\n", "table: Item|2023|2024|2025 / Tea|10|0.00|12 / Milk|0.00|0.00|31 / Rum|55|0.00|0.00"
	symbolFont := Paragraph("Let UpXq be the set of all units")
	symbolFont.Lines[0].Words[1].Font.Math = true
	pageNumber := Paragraph("62")
	long := opening + " " + costs + " " + closing
	for name, c := range map[string]struct {
		layer        []*document.Block
		answer, want string
	}{
		"a dropped row":    {blocks(accounts()), head + "|Tea|10|0.00|12|\n|Rum|55|0.00|0.00|", whole},
		"a dropped column": {blocks(accounts()), "|Item|2023|2025|\n|-|-|-|\n|Tea|10|12|\n|Milk|0.00|31|\n|Rum|55|0.00|", whole},
		"shifted cells":    {blocks(accounts()), head + "|Tea|10|0.00|12|\n|Milk|0.00|31||\n|Rum|55|0.00|0.00|", whole},
		"swapped zeros":    {blocks(accounts()), head + "|Tea|10|0.00|12|\n|Milk|0.00|0.80|31|\n|Rum|0.00|0.00|0.00|", whole},
		"mostly wrong":     {blocks(accounts()), head + "|Tea|1|2|3|\n|Rum|4|5|6|", whole},
		"an invented row":  {blocks(accounts()), head + "|Tea|10|0.00|12|\n|Milk|0.00|0.00|31|\n|Rum|55|0.00|0.00|\n|Total|65|0.00|43|", whole},
		"units set apart":  {blocks(Table("", "Set|Size", "Web|3.71T", "Code|83.0B")), "|Set|Size|\n|-|-|\n|Web|3.71 T|\n|Code|83.0 B|", "table: Set|Size / Web|3.71T / Code|83.0B"},
		"a table that the rules missed": {blocks(Paragraph("Item Price"), Paragraph("Tea Milk"), Paragraph("16 50")), "|Item|Price|\n|-|-|\n|Tea|16|\n|Milk|50|",
			"table: Item|Price / Tea|16 / Milk|50"},
		"columns that the rules took for a table": {blocks(Table("", "1. First|3. Third", "2. Second part|4. Fourth part")), "# 1. First\n\n# 2. Second part\n\n# 3. Third\n\n# 4. Fourth part",
			"heading1: 1. First\nheading1: 2. Second part\nheading1: 3. Third\nheading1: 4. Fourth part"},
		"a page number":        {blocks(Paragraph(long), runningHead(), pageNumber), long, "paragraph: " + long + "\nfooter [page_number]: 62\nfooter [running_head]: Minutes"},
		"a number in the body": {blocks(Paragraph(long), Paragraph("62"), Paragraph("The end")), long + "\n\nThe end", "paragraph: " + long + "\nparagraph: 62\nparagraph: The end"},
		"spaces that the layer lacks": {blocks(Paragraph("Table1 Compositionofthedata. The mix is new")), "Table 1 Composition of the data. The mix is new",
			"paragraph: Table 1 Composition of the data. The mix is new"},
		"spaces that the model lacks": {blocks(Paragraph("Some 754 600 of them left")), "Some 754600 ofthem left", "paragraph: Some 754 600 of them left"},
		"doubled quotes":              {blocks(Paragraph("The term ‘‘social’’ is vague")), `The term "social" is vague`, "paragraph: The term “social” is vague"},
		"wrong codes in a maths font": {blocks(symbolFont), "Let U(X) be the set of all units", "paragraph: Let U(X) be the set of all units"},
		"letters in a text font":      {blocks(Paragraph("Let UpXq be the set of all units")), "Let U(X) be the set of all units", "paragraph: Let UpXq be the set of all units"},
		"a digit in LaTeX":            {blocks(Paragraph("So we have x2 + 15 in all cases")), "So we have $x^2 + 16$ in all cases", "paragraph: So we have m‹x^2 + 15› in all cases"},
		"the same glyphs":             {blocks(withFormula(document.Paragraph, "", "So we have $a/b in all cases")), `So we have $\frac{a}{b}$ in all cases`, `paragraph: So we have m‹\frac{a}{b}› in all cases`},
		"maths as plain text":         {blocks(withFormula(document.Paragraph, "", "So we have $x^2 in all cases")), "So we have x 2 in all cases", "paragraph: So we have m‹x^2› in all cases"},
		"a misread symbol": {blocks(Paragraph(opening), withFormula(document.Formula, "", `$y=\psi(x)+z`)), opening + "\n\n$$y=\\varphi(x)+z$$",
			"paragraph: " + opening + "\nformula: m‹y=\\psi(x)+z›"},
		"a misread relation":          {blocks(withFormula(document.Paragraph, "", `So we have $a\leq{}b+c in all cases`)), `So we have $a\geq b+c$ in all cases`, `paragraph: So we have m‹a\leq{}b+c› in all cases`},
		"an added digit":              {blocks(Paragraph(opening), withFormula(document.Formula, "", `$y=15x+z`)), opening + "\n\n$$y=157x+z$$", "paragraph: " + opening + "\nformula: m‹y=15x+z›"},
		"an unknown glyph":            {blocks(Paragraph(opening), withFormula(document.Formula, document.DoubtFormula, "$y=a\ufffdb+c")), opening + "\n\n$$y=a\\otimes b+c$$", "paragraph: " + opening + "\nformula: m‹y=a\\otimes b+c›"},
		"a quantity set as a formula": {blocks(Paragraph("It holds 3.71T tokens in all")), `It holds $3.71 \mathrm{~T}$ tokens in all`, "paragraph: It holds 3.71T tokens in all"},
		"spaces beside other punctuation": {blocks(Paragraph("Table1 Compositionofthedata. The mix is new")), "Table 1: Composition of the data: The mix is new",
			"paragraph: Table 1 Composition of the data. The mix is new"},
		"half of the numbers": {blocks(Table("", "Kind of drink|A|B|C|D", "Tea with milk|11|12|13|14", "Rum with ice|21|22|23|24", "Gin with lime|31|32|33|34")),
			"|Kind of drink|A|C|\n|-|-|-|\n|Tea with milk|11|12|\n|Rum with ice|21|22|\n|Gin with lime|31|32|",
			"table: Kind of drink|A|B|C|D / Tea with milk|11|12|13|14 / Rum with ice|21|22|23|24 / Gin with lime|31|32|33|34"},
		"one column for two": {blocks(Table("", "Kind of drink|Price|", "Tea with milk|11|12", "Rum with ice|21|22", "Gin with lime|31|32")),
			"|Kind of drink|Price|\n|-|-|\n|Tea with milk|11|\n|Rum with ice|22|\n|Gin with lime|31|",
			"table: Kind of drink|Price| / Tea with milk|11|12 / Rum with ice|21|22 / Gin with lime|31|32"},
		"a header to one side": {blocks(accounts()), "|2023|2024|2025||\n|-|-|-|-|\n|Tea|10|0.00|12|\n|Milk|0.00|0.00|37|\n|Rum|55|0.00|0.00|", whole},
		"a cell that the rules took for a page number": {blocks(topNumber("15"), Paragraph("Proof of the theorem"), Paragraph("Some applications 17")),
			"|Proof of the theorem|15|\n|-|-|\n|Some applications|17|", "table: Proof of the theorem|15 / Some applications|17"},
		"another formula": {blocks(Paragraph(opening), withFormula(document.Formula, document.DoubtFormula, `$y=a+b`)), opening + "\n\n$$E=mc^2$$",
			"paragraph: " + opening + "\nformula: m‹y=a+b›\nformula [invented]: m‹E=mc^2›"},
		"one display as two": {blocks(Paragraph(opening), withFormula(document.Formula, "", `$a=b+c\\x=y+z`)), opening + "\n\n$$a=b+c$$\n\n$$x=y+z$$",
			"paragraph: " + opening + "\nformula: m‹a=b+c›\nformula: m‹x=y+z›"},
		"a loop at the end": {blocks(Paragraph(opening+" "+costs), Paragraph(closing)), opening + " " + costs + strings.Repeat(" and so on", 200),
			"paragraph: " + opening + " " + costs + "\nparagraph: " + closing},
	} {
		t.Run(name, func(t *testing.T) {
			page := read(t, c.answer, c.layer...)
			correct(t, page, correction.NewBlockCorrector, nil)
			if got := Outline(page.Blocks); got != c.want || page.Status != document.StatusOK {
				t.Errorf("%s %q:\n%s\nwant:\n%s", page.Status, page.Warnings, got, c.want)
			}
		})
	}
}

func TestTextDrawnAsShapesIsNotInvented(t *testing.T) {
	for y, want := range map[float64]string{160: "paragraph: Summer Sale", 600: "paragraph [invented]: Summer Sale"} {
		page := read(t, opening+"\n\nSummer Sale\n\n"+closing, Paragraph(opening), Paragraph(closing))
		for x := 100.0; x < 200; x += 10 {
			page.Layer.Shapes = append(page.Layer.Shapes, document.Shape{Box: document.Box{X0: x, Y0: y, X1: x + 8, Y1: y + 12}, Curved: true, Filled: true})
		}
		correct(t, page, correction.NewBlockCorrector, nil)
		if got := Outline(page.Blocks[1:2]); got != want {
			t.Errorf("with shapes at %v: %s", y, got)
		}
	}
}

func TestUnknownCharacterInAWordDegradesThePage(t *testing.T) {
	for text, want := range map[string]document.Status{"The o\ufffdce is shut": document.StatusDegraded, "The sign \ufffd is the replacement character": document.StatusOK} {
		page := read(t, "", Paragraph(text))
		if correct(t, page, correction.NewBlockCorrector, nil); page.Status != want {
			t.Errorf("%q: the page is %s", text, page.Status)
		}
	}
}
