package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// In ems.
const (
	// minIndent is less than any first-line indent, and more than a hanging quote mark.
	minIndent = 0.6
	maxIndent = 5.5
	// paragraphSpace is the least that is added to the pitch between paragraphs.
	paragraphSpace = 0.22
	// maxSinglePitch is the pitch that two lines of one paragraph may have when no
	// others show how the text is leaded.
	maxSinglePitch = 1.65
	// wordSlack is the room that a line may leave beyond the next word's width
	// and still have been wrapped: typesetters balance ragged lines.
	wordSlack = 2
)

const white = 0xFFFFFF

// chain is a stretch of one column, with its lines' edges as the text's direction has them.
type chain struct {
	lines []*lines.Line
	// rightToLeft mirrors start and end.
	rightToLeft bool
	ocr         bool
}

func (c chain) start(i int) float64 {
	if c.rightToLeft {
		return -c.lines[i].Box.X1
	}
	return c.lines[i].Box.X0
}

func (c chain) end(i int) float64 {
	if c.rightToLeft {
		return -c.lines[i].Box.X0
	}
	return c.lines[i].Box.X1
}

// columnEdges gives the column's edges around line i.
func (c chain) columnEdges(i int) (start, end float64) {
	const window = 4 // lines each way; a column may narrow around a picture
	start, end = c.start(i), c.end(i)
	for j := max(0, i-window); j < min(len(c.lines), i+window+1); j++ {
		start, end = min(start, c.start(j)), max(end, c.end(j))
	}
	return start, end
}

func (c chain) pitch(i int) float64 {
	if i < 1 || i >= len(c.lines) {
		return math.Inf(1)
	}
	return c.lines[i].Base - c.lines[i-1].Base
}

// endsEarly reports whether the first word of the next line would have fitted on line i.
func (c chain) endsEarly(i int) bool {
	l, next := c.lines[i], c.lines[i+1]
	start, end := c.columnEdges(i)
	room := end - c.end(i)
	if c.centred(i, i+1) {
		room += c.start(i) - start
	}
	word := next.Box.Width() * float64(len(next.Lead())) / float64(len(next.Text))
	if unicodes.Unspaced(unicodes.First(next.Text)) {
		word = 0
	}
	return room > word+wordSlack*l.Size
}

func (c chain) centred(i, j int) bool {
	a, b := c.lines[i], c.lines[j]
	return math.Abs(a.Box.CenterX()-b.Box.CenterX()) < 0.4*a.Size && math.Abs(a.Box.X0-b.Box.X0) > 0.3*a.Size
}

// takeText cuts what is left into paragraphs, list items and captions.
func (f *frame) takeText() {
	chains := f.chains()
	leading, starsAreNotes := usualPitches(chains), f.starsAreNotes()
	for _, ls := range chains {
		c := chain{lines: ls, rightToLeft: lines.RightToLeft(ls), ocr: f.page.Layer.OldOCR}
		first := 0
		for i := 1; i <= len(ls); i++ {
			if i == len(ls) || f.beginsBlock(c, first, i, leading) {
				f.addText(c, first, i, starsAreNotes)
				first = i
			}
		}
	}
	f.free = nil
}

// pitches maps a font size, in half points, to the pitch of its wrapped lines.
type pitches map[int]float64

func sizeKey(size float64) int { return int(math.Round(2 * size)) }

func usualPitches(chains [][]*lines.Line) pitches {
	seen := map[int][]float64{}
	for _, ls := range chains {
		for i := 1; i < len(ls); i++ {
			above, l := ls[i-1], ls[i]
			wraps := !patterns.EndsSentence(above.Text) && above.Tokens() > 3 && (patterns.StartsLower(l.Text) || unicodes.First(l.Text) > 0x590 && above.Box.Width() > 0.95*l.Box.Width())
			if wraps && lines.SameSize(above.Size, l.Size) {
				seen[sizeKey(l.Size)] = append(seen[sizeKey(l.Size)], l.Base-above.Base)
			}
		}
	}
	usual := pitches{}
	for key, all := range seen {
		slices.Sort(all)
		usual[key] = all[len(all)/2]
	}
	return usual
}

// beginsBlock decides whether line i begins a new block, or carries on the one
// that began at line first.
func (f *frame) beginsBlock(c chain, first, i int, leading pitches) bool {
	above, l := c.lines[i-1], c.lines[i]
	em := l.Size
	short, stops := c.endsEarly(i-1), patterns.EndsSentence(lastPlainText(above))
	// A full line that stops in mid-sentence, and goes on in lower case, is wrapped.
	runsOn := !short && !stops && (patterns.StartsLower(l.Text) || unicodes.Last(above.Text) == '-') && !patterns.IsEnumerator(l.Lead())

	tolerance := 0.07
	if c.ocr {
		tolerance = 0.3
	}
	// A label in another size may fill most of the line that its text begins on.
	runIn := !short && !stops && !c.ocr && above.Words[len(above.Words)-1].Size == em && !above.RightToLeft
	if math.Abs(above.Size-em) > tolerance*max(em, above.Size) && !runIn && (!runsOn || math.Abs(above.Size-em) > 0.2*em && !c.ocr) {
		return true
	}
	usual, known := leading[sizeKey(em)]
	if !known {
		usual = (maxSinglePitch - paragraphSpace) * em
	}
	nearby := min(c.pitch(i-1), c.pitch(i+1))
	if i-first >= 2 {
		usual = c.pitch(i - 1)
	} else if nearby < usual && nearby > 0.9*em && c.pitch(i+1) == nearby && lines.SameSize(c.lines[i+1].Size, em) {
		usual = nearby
	}
	if extra := (c.pitch(i) - usual) / em; extra > paragraphSpace && (!runsOn || extra > 0.8 && c.pitch(i) > nearby+paragraphSpace*em) && (!c.ocr || extra > 0.5) {
		return true
	}
	boldLead := above.Bold && !l.Bold && !l.Words[0].Bold && i-first == 1 && above.Tokens() < 5
	switch {
	case f.terms[l], isField(above) && !l.Words[0].Field, c.beginsItem(first, i), patterns.IsTickBox(string(unicodes.First(l.Text))), patterns.HasLeader(above.Text) && !patterns.HasLeader(l.Text) && short:
		return true
	case i-first == 1 && above.Box.X0 > f.bounds.CenterX() && math.Abs(above.Box.X1-l.Box.X1) < em/4 && l.Tokens() < 5 && patterns.IsDate(above.Text):
		return true // a date at the right margin belongs to the entry beside it
	case i-first <= maxTitleLines && c.centred(i-1, i) && isParenthesis(l.Text) && !isParenthesis(above.Text) && (above.Bold || isCapitalized(above)):
		return true // "(in millions)" under a title
	case i-first == 1 && c.centred(i-1, i) && above.Size == em && em > largerSize*f.body.size && above.Bold == l.Bold && above.Italic == l.Italic && above.Main.Tag.Heading == l.Main.Tag.Heading && !stops && patterns.IsTitleCase(l.Text) && !patterns.IsDate(l.Text):
		return false // a statement's name under the company's
	case i-first == 1 && short && !stops && isUnderlined(above) && !isUnderlined(l):
		return true
	case len(l.Words) > 1 && l.IsRaised(&l.Words[0]) && short && c.lines[first].IsRaised(&c.lines[first].Words[0]):
		return true // the next footnote
	case runsOn && !boldLead:
		return false
	case changesStyle(above, l, short || stops), short && i-first == 1 && isCapitalized(above) && !isCapitalized(l) && l.Tokens() > 3:
		return true
	case (short || stops) && (patterns.Caption(l.Text) != patterns.NoCaption || patterns.IsSourceNote(l.Text)),
		em < 0.95*f.body.size && noteMark(l) != "" && (stops || short || l.IsRaised(&l.Words[0])):
		return true
	case above.Main.Tag.Element != l.Main.Tag.Element && above.Main.Tag.Element != 0 && stops:
		return true
	case short && stops && !patterns.StartsLower(l.Text):
		return true
	}
	return c.indentStartsParagraph(first, i, short || stops)
}

// lastPlainText is the end of a line without the note mark that may follow its full stop.
func lastPlainText(l *lines.Line) string {
	if l.RightToLeft {
		if first := l.Words[0].Text; patterns.EndsSentence(string(unicodes.First(first))) {
			return "."
		}
		return l.Words[0].Text
	}
	for i := len(l.Words) - 1; i > 0; i-- {
		if !l.IsRaised(&l.Words[i]) {
			return l.Words[i-1].Text + l.Words[i].Text
		}
	}
	return l.Words[0].Text
}

// changesStyle reports whether the type changes between two lines, and not just
// for some words that happen to fill one.
func changesStyle(above, l *lines.Line, paused bool) bool {
	end, begin := &above.Words[len(above.Words)-1], &l.Words[0]
	if above.Bold != l.Bold && (end.Bold != begin.Bold || paused && l.Bold) {
		return true
	}
	if above.Main.Tag.Heading != l.Main.Tag.Heading {
		return true
	}
	otherFont := above.Italic != l.Italic || above.Main.Font.Name != l.Main.Font.Name && isUniform(above) && isUniform(l) ||
		above.Main.Color != l.Main.Color && end.Color != begin.Color && end.Link == "" && begin.Link == ""
	return paused && otherFont && (end.Font != begin.Font || end.Color != begin.Color)
}

// isCapitalized reports whether a line is words in capitals, with no full stop or colon.
func isCapitalized(l *lines.Line) bool {
	letters, capitals := patterns.Letters(l.Text)
	return letters > 5 && letters == capitals && !patterns.EndsSentence(l.Text)
}

// isUniform reports whether a line is set in one font.
func isUniform(l *lines.Line) bool {
	return !slices.ContainsFunc(l.Words, func(w document.Word) bool { return len(w.Text) > 3 && w.Font.Name != l.Main.Font.Name })
}

// indentStartsParagraph reads the left edge: a first-line indent begins a paragraph, and so
// does a return to the margin after lines that hang.
func (c chain) indentStartsParagraph(first, i int, paused bool) bool {
	em := c.lines[i].Size
	shift := (c.start(i) - c.start(i-1)) / em
	switch {
	case c.centred(i-1, i) || math.Abs(shift) < minIndent:
		// Paragraphs of one line each, all indented.
		start, _ := c.columnEdges(i)
		return paused && i-first == 1 && c.start(i)-start > minIndent*em && i+1 < len(c.lines) && c.start(i)-c.start(i+1) > minIndent*em && !c.centred(i, i+1)
	case math.Abs(shift) > maxIndent:
		return paused
	case i-first >= 2:
		return paused || shift < 0 || math.Abs(c.end(i)-c.end(i-1)) < em && i+1 < len(c.lines) && c.start(i+1) < c.start(i)-minIndent*em
	case shift < 0:
		return c.endsEarly(i - 1)
	}
	if markerOf(c.lines[first]) != "" && patterns.StartsLower(c.lines[i].Text) && !patterns.EndsSentence(c.lines[first].Text) {
		return false // an item may wrap early, beside a picture
	}
	// The second line is further in: it hangs, unless the text then returns to the margin.
	returns := i+1 < len(c.lines) && c.start(i)-c.start(i+1) > minIndent*em && !c.endsEarly(i) && patterns.StartsLower(c.lines[i+1].Text)
	return c.endsEarly(i-1) || paused && returns && !patterns.IsMarker(c.lines[first].Lead())
}

// beginsItem tells a list's marker from a number or a dash that wrapping has put
// at the start of a line.
func (c chain) beginsItem(first, i int) bool {
	l, above := c.lines[i], c.lines[i-1]
	marker := markerOf(l)
	if marker == "" {
		number, title, _ := strings.Cut(l.Text, " ")
		return patterns.SectionDepth(number) > 1 && title != "" && !patterns.StartsLower(title) && (c.endsEarly(i-1) || patterns.EndsSentence(above.Text))
	}
	if patterns.IsBullet(marker) || patterns.IsTickBox(marker) || c.endsEarly(i-1) {
		return true
	}
	if markerOf(c.lines[first]) != "" && c.start(i) < c.start(first)+minIndent*l.Size && (i-first == 1 || c.start(i-1) > c.start(i)+minIndent*l.Size) {
		return true
	}
	isInitial := len(marker) == 2 && marker[1] == '.' && marker[0] >= 'A' && marker[0] <= 'Z'
	return (patterns.EndsSentence(above.Text) || strings.HasSuffix(above.Text, ";")) && !isInitial
}

// markerOf is the bullet or number that a line begins with, if text follows it.
func markerOf(l *lines.Line) string {
	lead := l.Lead()
	if patterns.IsTickBox(string(unicodes.First(lead))) && strings.Count(l.Text, "☐")+strings.Count(l.Text, "☒")+strings.Count(l.Text, "☑") > 1 {
		return "" // a row of choices
	}
	minus := patterns.IsDash(lead) && l.Words[0].Font.Math && lead != "∗"
	if len(lead) < len(l.Text) && patterns.IsMarker(lead) && !minus {
		areaCode := len(lead) == len("(408)") && patterns.IsEquationNumber(lead) && unicode.IsDigit(unicodes.First(l.Text[len(lead)+1:])) && !l.RightToLeft
		if lead == "o" && l.Words[0].Font == l.Main.Font || areaCode {
			return ""
		}
		return lead
	}
	// Slides set a number in white on a disc.
	if w := &l.Words[0]; w.Color == white && l.Main.Color != white && w.Text == lead && len(lead) <= 2 && unicode.IsDigit(unicodes.First(lead)) && w.Size < l.Size {
		return lead
	}
	if first := string(unicodes.First(l.Text)); !l.RightToLeft && len(first) < len(l.Text) && (patterns.IsBullet(first) && first != "\ufffd" || patterns.IsTickBox(first)) {
		return first
	}
	return ""
}

// breaksAfter reports whether the writer ended line i, and not the column's edge.
func (c chain) breaksAfter(i int) bool {
	l, next := c.lines[i], c.lines[i+1]
	if isMailbox(next) && l.Tokens() < bodyLineWords && !patterns.EndsOpen(l.Text) || isMailbox(l) && next.Tokens() < bodyLineWords && !patterns.EndsSentence(next.Text) && (!patterns.StartsLower(next.Text) || patterns.HasAddress(next.Text)) {
		return true
	}
	if strings.HasSuffix(next.Lead(), ":") && next.Tokens() > 1 && c.endsEarly(i) && strings.HasSuffix(l.Lead(), ":") {
		return true // a list of parameters
	}
	if patterns.HasLeader(l.Text) || patterns.StartsLower(next.Text) {
		return patterns.HasLeader(l.Text)
	}
	// Titles and references have colons too, after more words.
	isEntry := func(l *lines.Line) bool {
		label, _, _ := strings.Cut(l.Text, ":")
		return patterns.IsField(l.Text) && !patterns.StartsLower(label) && (l.Tokens() < bodyLineWords || l.Tokens() < briefWords && strings.Count(label, " ") < 2)
	}
	fields := isEntry(next) && (isEntry(l) || strings.Trim(l.Text, "_") == "")
	return fields || hasTabGap(l) || c.endsEarly(i) && unicodes.Last(l.Text) != '-'
}

// isMailbox reports whether a line is nothing but a mail address.
func isMailbox(l *lines.Line) bool {
	return strings.IndexByte(l.Text, '@') > 0 && l.Tokens() == 1 && unicode.IsLetter(unicodes.Last(l.Text))
}

// countNames counts the words of a line that are not numbers.
func countNames(l *lines.Line) int {
	n := l.Tokens()
	for i := range l.Words {
		if w := &l.Words[i]; !w.Glued && unicode.IsDigit(unicodes.First(w.Text)) {
			n--
		}
	}
	return n
}

// isStack reports whether lines are each a name or a few words of their own, as in an
// address. No longer line shows that they end early.
func isStack(ls []*lines.Line) bool {
	const maxWords = 4
	// One full stop at the end is a sentence in a narrow column.
	stops := patterns.EndsSentence(ls[len(ls)-1].Text)
	return every(ls, func(l *lines.Line) bool {
		first := unicodes.First(l.Text)
		return (l.Tokens() <= maxWords || l.Tokens() <= 2*maxWords && countNames(l) < maxWords) && (!stops || patterns.EndsSentence(l.Text)) && (unicode.IsUpper(first) || unicode.IsDigit(first) || first == '+' || patterns.HasAddress(l.Lead())) && !patterns.EndsOpen(l.Text) && !isMostlyFormula(l)
	}) && markerOf(ls[0]) == "" && !ls[0].Bold && patterns.Caption(ls[0].Text) == patterns.NoCaption
}

// hasTabGap reports whether a line has a wider space than justification makes.
func hasTabGap(l *lines.Line) bool {
	const minGap = 6 // ems
	for i := 1; i < len(l.Words); i++ {
		if spaceAt(l, i) > minGap*l.Size && l.Words[i].Formula == nil {
			return true
		}
	}
	return false
}

// isPrompt reports whether the sign that begins a line is a part of the code after it.
func (f *frame) isPrompt(l *lines.Line) bool {
	return len(l.Words) > 1 && l.Words[0].Font.Mono && l.Words[1].Font.Mono && !f.body.mono && !f.page.Layer.OldOCR && (l.Lead() == ">" || l.Lead() == "[1]")
}

// addText makes a block of lines first to end of a chain.
func (f *frame) addText(c chain, first, end int, starsAreNotes bool) {
	b := f.add(document.Paragraph, c.lines[first:end:end])
	head := b.lines[0]
	// Lines of code beside their description were left for a table, which didn't take them.
	isShortCode := func(l *lines.Line) bool { return l.Mono && l.Tokens() > 1 && l.Tokens() <= bodyLineWords }
	if len(b.lines) > 1 && !f.body.mono && !c.ocr && every(b.lines, isShortCode) {
		b.Type = document.Code
		return
	}
	if patterns.Caption(head.Text) != patterns.NoCaption {
		b.Type = document.Caption
	} else if marker := markerOf(head); marker != "" && (!starsAreNotes || !isStar(marker)) && !f.isPrompt(head) {
		b.Type, b.Marker = document.List, marker
	}
	// Lines of code that no listing took must not run together.
	typed := !f.body.mono && !c.ocr && every(b.lines, func(l *lines.Line) bool { return l.Mono && !patterns.HasAddress(l.Text) })
	stacked := isStack(b.lines)
	for i := first; i < end-1; i++ {
		if stacked || typed || f.pairs[c.lines[i]] || c.breaksAfter(i) {
			b.breakAfter(i - first)
		}
	}
	start, _ := c.columnEdges(first)
	b.Look = &document.Look{Indented: c.start(first)-start > minIndent*head.Size && b.Type != document.List}
	if end-first > 1 {
		b.Look.Indented = c.start(first)-c.start(first+1) > minIndent*head.Size
	}
	// The column's text ends here, though notes or a footer may follow in other type.
	if last := c.lines[end-1]; (end == len(c.lines) || end-first > 1 && !lines.SameSize(last.Size, c.lines[end].Size)) && last.Tokens() > 2 && (!stacked || end-first == 1) {
		_, edge := c.columnEdges(end - 1)
		b.Look.Open = edge-c.end(end-1) < max(2*wordSlack*last.Size, 0.12*last.Box.Width()) && (len(c.lines) > 1 || last.Tokens() > 7)
	}
}
