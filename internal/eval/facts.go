package eval

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"vlmocr/internal/eval/distance"
	"vlmocr/internal/eval/markup"
)

// A factChecker tests facts against one output, which it parses only once.
type factChecker struct {
	markdown string
	plain    func() string
	tables   func() []plainTable
}

type plainTable struct {
	grid  markup.Grid
	texts map[*markup.Cell]string
}

func newFactChecker(markdown string) *factChecker {
	return &factChecker{
		markdown: markdown,
		plain:    sync.OnceValue(func() string { return markup.Plain(markdown) }),
		tables: sync.OnceValue(func() (tables []plainTable) {
			for _, table := range markup.Tables(markdown) {
				tables = append(tables, plainTable{table.Grid(), cellTexts(table, markup.Plain)})
			}
			return tables
		}),
	}
}

func (c *factChecker) check(f *fact) (bool, error) {
	switch f.Type {
	case "regex":
		matched, err := f.regexp.MatchString(c.markdown)
		if err != nil { // a timeout, whose message would quote the whole document
			return false, fmt.Errorf("pattern ran for over %v on %s; simplify it", f.regexp.MatchTimeout, f.PDF)
		}
		return matched != f.Absent, nil
	case "table":
		return c.hasCell(f), nil
	case "row":
		return c.hasRow(f.Cells[0], f.Cells[1:]), nil
	case "order":
		first, _, foundBefore := plainPattern(f.Before).Find(c.plain(), f.MaxDiffs)
		_, last, foundAfter := plainPattern(f.After).Find(c.plain(), f.MaxDiffs)
		return foundBefore && foundAfter && first < last, nil
	case "count":
		return strings.Count(c.plain(), markup.Plain(f.Text)) == *f.Times, nil
	case "absent":
		// An empty output must not pass.
		return !markup.IsBlank(c.markdown) && !c.hasText(f), nil
	}
	return c.hasText(f), nil
}

func plainPattern(markdown string) *distance.Pattern {
	return distance.NewPattern(markup.Plain(markdown))
}

func (c *factChecker) hasText(f *fact) bool {
	text, want := c.plain(), markup.Plain(f.Text)
	if !f.CaseSensitive {
		text, want = markup.Lower(text), markup.Lower(want)
	}
	if f.FirstN > 0 || f.LastN > 0 {
		runes := []rune(text)
		text = string(runes[:min(f.FirstN, len(runes))]) + string(runes[max(0, len(runes)-f.LastN):])
	}
	_, _, found := distance.NewPattern(want).Find(text, f.MaxDiffs)
	return found
}

// hasRow looks for a row that begins with the label, and has each amount in a cell of its own.
func (c *factChecker) hasRow(label string, amounts []string) bool {
	for _, table := range c.tables() {
		for _, cells := range table.grid {
			var texts []string
			for _, cell := range slices.Compact(slices.Clone(cells)) { // a spanning cell counts once
				if text := table.texts[cell]; withoutSigns(text) != "" {
					texts = append(texts, text)
				}
			}
			if len(texts) > 0 && strings.Contains(texts[0], markup.Plain(label)) &&
				slices.EqualFunc(texts[1:], amounts, func(a, b string) bool { return withoutSigns(a) == withoutSigns(b) }) {
				return true
			}
		}
	}
	return false
}

// withoutSigns drops the dollar and per cent signs, which statements often set in columns of their own.
var withoutSigns = strings.NewReplacer("$", "", "%", "", " ", "").Replace

// A cellTest searches for a cell's text from a starting position, in up to maxSteps steps.
// Each step moves by down rows and right columns.
type cellTest struct {
	want                  *distance.Pattern
	down, right, maxSteps int
}

func (f *fact) cellTests() []cellTest {
	const unlimited = 1 << 30
	tests := []cellTest{{plainPattern(*f.Cell), 0, 0, 1}}
	add := func(text string, down, right, maxSteps int) {
		if text != "" {
			tests = append(tests, cellTest{plainPattern(text), down, right, maxSteps})
		}
	}
	add(f.Up, -1, 0, 1)
	add(f.Down, 1, 0, 1)
	add(f.Left, 0, -1, 1)
	add(f.Right, 0, 1, 1)
	add(f.TopHeading, -1, 0, unlimited)
	add(f.LeftHeading, 0, -1, unlimited)
	return tests
}

func (c *factChecker) hasCell(f *fact) bool {
	tests := f.cellTests()
	for _, table := range c.tables() {
		for row, cells := range table.grid {
			for col := range cells {
				if table.passesAll(tests, row, col, f.MaxDiffs) {
					return true
				}
			}
		}
	}
	return false
}

func (t plainTable) passesAll(tests []cellTest, row, col, maxDiffs int) bool {
	for _, test := range tests {
		if !t.passes(test, row, col, maxDiffs) {
			return false
		}
	}
	return true
}

func (t plainTable) passes(test cellTest, row, col, maxDiffs int) bool {
	for range test.maxSteps {
		if row, col = row+test.down, col+test.right; row < 0 || col < 0 {
			break
		}
		if cell := t.grid.At(row, col); cell != nil && test.want.Levenshtein(t.texts[cell]) <= maxDiffs {
			return true
		}
	}
	return false
}
