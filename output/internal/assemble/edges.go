package assemble

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

const (
	// marginShare of the page, at each edge, is where a line that recurs is a running head.
	marginShare = 0.2
	// placeSlack, in points, is how much a running head's place varies, and
	// scanSlack how much where each sheet lay differently in the scanner.
	placeSlack = 4
	scanSlack  = 18
	// maxHeadLines holds a legal notice.
	maxHeadLines = 4
	// maxEdgeLines is more than any page's margins have. Such a page is a map or a chart.
	maxEdgeLines = 60
)

type edge int

const (
	topEdge edge = iota
	bottomEdge
	sideEdge
)

// edgeLine is a short block near an edge of its page.
type edgeLine struct {
	*document.Block
	page *document.Page
	edge edge
	// depth is its distance from that edge.
	depth float64
	// outermost says that no text stands between it and the edge.
	outermost bool

	// key is the letters of text, without those of a Roman page number.
	text, key string
	numbers   []numberIn
	// number is the page number in it, if it has one.
	number    int
	hasNumber bool
}

// numberIn is a number in a line. A fixed one is labelled as something other than
// the page's, so it may not change.
type numberIn struct {
	value int
	fixed bool
}

// edgeLines returns a page's running heads so far, and the blocks that could be.
func edgeLines(page *document.Page) (edges []*edgeLine) {
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, b := range page.Blocks {
		if box, _ := upright(page, b); b.Omitted == "" && b.Type != document.Figure && !isMarginType(b) {
			top, bottom = min(top, box.Y1), max(bottom, box.Y0)
		}
	}
	for _, b := range page.Blocks {
		marked := isMarginType(b) && (b.Omitted == "" || b.Omitted == document.OmitRunningHead || b.Omitted == document.OmitPageNumber)
		isText := b.Type == document.Paragraph || b.Type == document.Heading || b.Type == document.Code
		if !marked && (!isText || b.Omitted != "" || b.Look == nil || b.Look.Lines > maxHeadLines || len(edges) >= maxEdgeLines) {
			continue
		}
		box, height := upright(page, b)
		width := page.Width + page.Height - height
		e := &edgeLine{Block: b, page: page, outermost: true}
		switch side := min(box.X1, width-box.X0); {
		case b.Look == nil: // a model's box may be the whole page
			if b.Type == document.Footer {
				e.edge = bottomEdge
			}
		case side < marginShare*width && box.Height() > 2*box.Width() && b.Look.Lines == 1 && box.Height() > 2*b.Look.Size:
			e.edge, e.depth = sideEdge, side
		case side < marginShare*width && isHalfway(box, height) && box.Width() < 3*b.Look.Size && patterns.IsPageNumber(b.Text.String()):
			e.edge, e.depth = sideEdge, side
		case marked && box.CenterY() < height/2, box.Y1 < marginShare*height:
			e.edge, e.depth, e.outermost = topEdge, box.Y0, box.Y0 < top
		case marked, box.Y0 > (1-marginShare)*height:
			e.edge, e.depth, e.outermost = bottomEdge, height-box.Y1, box.Y1 > bottom
		default:
			continue
		}
		e.readText()
		edges = append(edges, e)
	}
	return edges
}

// isHalfway reports whether a box is clear of the top and bottom margins.
func isHalfway(box document.Box, height float64) bool {
	return box.Y1 >= marginShare*height && box.Y0 <= (1-marginShare)*height
}

func isMarginType(b *document.Block) bool {
	return b.Type == document.Header || b.Type == document.Footer
}

func (e *edgeLine) readText() {
	e.text = e.Text.String()
	e.number, e.hasNumber = patterns.PageNumberIn(e.text)
	var key strings.Builder
	words := strings.Fields(e.text)
	isSerial := e.hasNumber && e.isSerial(words)
	e.hasNumber = e.hasNumber && !isSerial
	for i, word := range words {
		if n := patterns.Roman(strings.TrimFunc(word, unicode.IsPunct)); n > 0 && n == e.number {
			e.numbers = append(e.numbers, numberIn{value: n})
			continue
		}
		key.WriteString(lettersOf(word))
		for digits := range strings.FieldsFuncSeq(word, func(r rune) bool { return !unicode.IsDigit(r) }) {
			n := parseDigits(digits)
			isPage := e.hasNumber && n == e.number
			inLongerNumber := strings.ContainsAny(strings.Trim(word, ".,"), ".,") || len(digits) > 4
			e.numbers = append(e.numbers, numberIn{n, !isPage && (isSerial || inLongerNumber || i > 0 && patterns.LabelsNumber(words[i-1]))})
		}
	}
	e.key = key.String()
}

// isSerial knows a word and a number far above the page's own, such as "Sample 101" on the
// first page. Such numbers may count up as the pages do.
func (e *edgeLine) isSerial(words []string) bool {
	const minSerial = 100 // an extract from a book may well begin on a lower page
	label, _ := patterns.PageNumber(e.page.Label)
	return len(words) == 2 && e.number != label && e.number > max(minSerial, 2*e.page.Number) && words[1] == strconv.Itoa(e.number) && !patterns.IsPageNumber(e.text)
}

// parseDigits reads a number in any script's digits.
func parseDigits(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	n := 0
	for _, r := range digits {
		// Each script's digits are ten code points in a row, which begin at a multiple of 16 or six past one.
		zero := r &^ 0xF
		if !unicode.IsDigit(zero) {
			zero += 6
		}
		n = 10*n + int(r-zero)
	}
	return n
}

// hasValue reports whether the line gives an amount, an identifier or a form's field.
func (e *edgeLine) hasValue() bool {
	isField := patterns.IsField(e.text) && !e.hasNumber && !patterns.IsImprint(e.text) && !patterns.IsCitation(e.text)
	return isField || patterns.HasValue(e.text)
}

// introduces reports whether the line is a lead-in such as "Syntax:", which can end several pages by chance.
func (e *edgeLine) introduces() bool {
	return e.edge == bottomEdge && e.Source == document.SourceText && strings.HasSuffix(e.text, ":") && e.Box.X0 < e.page.Width/4 && !e.hasNumber
}

// namesPage reports whether a page number says that it is one, as "Page 2" and "2 of 3" do.
func (e *edgeLine) namesPage() bool { return len(e.key) > 1 }

func (e *edgeLine) samePlace(o *edgeLine) bool {
	slack := float64(placeSlack)
	if e.Source != document.SourceText || e.Omitted != "" && o.Omitted != "" {
		slack = scanSlack
	}
	return e.edge == o.edge && (e.Look == nil || o.Look == nil || math.Abs(e.depth-o.depth) <= slack)
}

// sameNumbers reports whether each number is the same in both lines, or differs
// as their pages do. The page's may stand first in one and last in the other.
func (e *edgeLine) sameNumbers(o *edgeLine) bool {
	same := func(a, b numberIn) bool {
		return a.value == b.value || !a.fixed && !b.fixed && tracks(a.value-b.value, e.page.Number-o.page.Number)
	}
	a, b, n := e.numbers, o.numbers, len(e.numbers)
	if len(b) == n+1 || len(b) == n-1 {
		// On one of the pages, the page number may be a block of its own.
		if len(b) < n {
			a, b, o, e = b, a, e, o
		}
		i := slices.IndexFunc(b, func(x numberIn) bool { return o.hasNumber && x.value == o.number })
		return i >= 0 && e.key != "" && slices.Equal(a, slices.Delete(slices.Clone(b), i, i+1))
	}
	return slices.EqualFunc(a, b, same) || n > 1 && n == len(b) &&
		(slices.EqualFunc(a[1:], b[:n-1], same) && same(a[0], b[n-1]) || slices.EqualFunc(b[1:], a[:n-1], same) && same(a[n-1], b[0]))
}

// tracks reports whether printed numbers differ as their pages do. A sheet may hold two.
func tracks(printed, pages int) bool { return printed == pages || printed == 2*pages }

// nearlySameText allows one misread letter in eight.
func (e *edgeLine) nearlySameText(o *edgeLine) bool {
	const longest = 400
	return len(e.key) < longest && len(o.key) < longest && 8*levenshtein.ComputeDistance(e.key, o.key) <= len([]rune(e.key))
}

func (e *edgeLine) marginType() document.BlockType {
	if e.edge == topEdge {
		return document.Header
	}
	return document.Footer
}

func (e *edgeLine) omit() {
	retypePlain(e.Block, e.marginType())
	if e.Omitted = document.OmitRunningHead; patterns.IsPageNumber(e.text) {
		e.Omitted = document.OmitPageNumber
	}
}
