package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	// A heading is short. A title in large type may run to a few lines, and so may
	// a statement in bold that heads the text about it.
	maxHeadingLines   = 2
	maxHeadingWords   = 16
	maxTitleLines     = 4
	maxCentredLines   = 6
	maxTitleWords     = 30
	maxStatementWords = 55
	// briefWords is the length of most headings.
	briefWords = 10
	// In ems of the body: type that is plainly larger, and a step larger.
	titleSize  = 1.35
	largerSize = 1.09
	// minHeadingScore takes one strong sign, or two weak ones, and nothing against.
	minHeadingScore = 3
	// headingReach, in ems, is how far under a heading its text may begin.
	headingReach = 6
)

// headingFeatures describes a block that could be a heading.
type headingFeatures struct {
	// size is in ems of the body.
	size float64
	// Its type.
	tagged, bold, italic, otherFont, colored, upper, smallCaps, underlined bool
	// Its words.
	numbered, subsection, labelled, brief, long, titleCase           bool
	startsLower, endsInStop, endsInComma, endsInColon, quoted, wordy bool
	// pullQuote is a quotation of several lines. onlyWords has no signs, digits or code.
	pullQuote, onlyWords bool
	// Its place.
	centred, headsText, setApart, slideTitle, statement     bool
	crowded, underCaption, overCaption, headsNothing, inRow bool
}

// score adds up the signs for a heading, less those against.
func (x headingFeatures) score() int {
	// A line in the body's weight needs the place of a heading and more.
	standsAlone := x.headsText && x.setApart && x.brief && !x.bold && !x.endsInStop && !x.endsInColon
	// A slide's title may well be a sentence.
	if x.slideTitle && (x.bold || x.size >= largerSize) {
		x.endsInStop, x.headsNothing, x.wordy = false, false, false
	}
	return weigh(
		term{3, x.tagged}, term{3, x.bold}, term{2, x.slideTitle},
		term{1, x.size >= 1.03 && x.size < largerSize && x.otherFont && !x.bold},
		term{2, x.size >= largerSize}, term{1, x.size >= 1.18}, term{1, x.size >= titleSize},
		term{1, !x.bold && (x.otherFont || x.italic)}, term{1, x.colored}, term{1, x.upper}, term{1, x.smallCaps}, term{2, x.underlined},
		term{1, x.numbered}, term{1, x.subsection && x.brief}, term{1, x.labelled && (standsAlone || x.centred)},
		term{1, standsAlone}, term{1, standsAlone && (x.upper || x.otherFont && !x.italic && x.size > smallType && x.onlyWords)}, term{1, standsAlone && x.italic && !x.centred}, term{1, x.centred && (standsAlone && x.titleCase || x.labelled && x.brief)},

		term{-1, x.size < smallType && (!x.headsText && !x.centred || !x.setApart || !x.bold && !x.upper)},
		term{-1, x.long && !x.statement}, term{-3, x.startsLower}, term{-3, x.endsInComma}, term{-1, x.endsInColon && !x.bold},
		term{-2, x.endsInStop && !x.statement && (!x.brief || !x.numbered && !x.bold)}, term{-1, x.endsInStop && !x.statement && !x.numbered},
		term{-2, x.quoted}, term{-3, x.pullQuote}, term{-2, x.wordy && !x.statement},
		term{-2, x.crowded}, term{-3, x.underCaption}, term{-1, x.overCaption && x.size < largerSize && !x.numbered},
		term{-1, x.headsNothing && x.size < titleSize}, term{-3, x.inRow && x.size < titleSize},
	)
}

// headingFeatures reports false for a block that can't be a heading.
func (f *frame) headingFeatures(b *block, index blockIndex) (x headingFeatures, ok bool) {
	if len(b.lines) > maxCentredLines || f.pairs[b.lines[0]] || f.terms[b.lines[0]] {
		return x, false
	}
	main, text := mainLine(b.lines), b.text()
	words := 0
	for _, l := range b.lines {
		words += l.Tokens()
	}
	f.readHeadingType(&x, b, text)
	letters, _ := patterns.Letters(text)
	if letters < 2 || 2*letters < main.Chars-6 || patterns.HasLeader(text) || patterns.IsSourceNote(text) || patterns.HasAddress(text) ||
		x.size < 0.85 && !x.tagged || b.Marker != "" && !patterns.IsEnumerator(b.Marker) && x.size < titleSize || patterns.SectionDepth(text) > 0 || isMostlyFormula(main) && !x.bold && x.size < largerSize {
		return x, false
	}
	if patterns.IsAdmonition(text) && x.size < titleSize || (beginsTheorem(text) || isOption(text)) && x.size < largerSize || endsInShortLeader(text) {
		return x, false
	}
	readHeadingWords(&x, b, text, words)
	f.readHeadingPlace(&x, b, index)
	x.statement = x.statement && x.bold && (x.endsInStop || strings.HasSuffix(text, ".")) && words > 6 && words <= maxStatementWords && patterns.IsOneSentence(text) && !patterns.IsField(text)
	// A statement's or a paper's title: several centred lines in bold.
	isTitle := x.bold && x.centred && x.titleCase && x.setApart && words <= maxTitleWords
	x.long = x.long && !isTitle
	tooLong := words > maxTitleWords || x.size < titleSize && !x.tagged && (words > maxHeadingWords+4 || len(b.lines) > maxHeadingLines+1)
	if len(b.lines) > maxTitleLines && !isTitle {
		return x, false
	}
	x.pullQuote = x.quoted && len(b.lines) > 1 && !strings.HasPrefix(text, "(")
	atFoot := x.headsNothing && b.Box.Y0 > (1-outerMargin)*f.bounds.Y1
	return x, (!tooLong || x.statement || isTitle) && (!atFoot || x.tagged)
}

func (f *frame) readHeadingType(x *headingFeatures, b *block, text string) {
	main := mainLine(b.lines)
	letters, capitals := patterns.Letters(text)
	x.size, x.upper = main.Size/f.body.size, capitals == letters && letters > 3
	if letters == capitals {
		// Small capitals are often made by shrinking all but the initials.
		initial := slices.MaxFunc(main.Words, func(a, b document.Word) int { return cmp.Compare(a.Size, b.Size) }).Size
		x.size, x.smallCaps = initial/f.body.size, x.upper && initial > largerSize*main.Size
	}
	if f.page.Layer.OldOCR {
		x.size, x.smallCaps = 1+(x.size-1)/2, false // OCR guesses sizes from the ink
	}
	font := main.Main.Font
	x.tagged = main.Main.Tag.Heading > 0
	x.bold = every(b.lines, func(l *lines.Line) bool { return l.Bold }) && !f.body.bold
	x.italic = every(b.lines, func(l *lines.Line) bool { return l.Italic }) && !f.body.italic
	x.otherFont = every(b.lines, isUniform) && font.Name != f.body.font && !main.Mono && !font.Math && !f.page.Layer.OldOCR
	x.smallCaps = x.smallCaps || x.otherFont && isSmallCapsFont(font.Name)
	x.colored = main.Main.Color != f.body.color && main.Main.Link == "" && b.lines[0].Words[0].Color == main.Main.Color && isVivid(main.Main.Color)
	x.underlined = every(b.lines, isUnderlined) && !strings.HasSuffix(b.Marker, ")")
}

// isUnderlined reports whether all the words of a line are, but for a number at its start.
func isUnderlined(l *lines.Line) bool {
	plain := func(w document.Word) bool { return !w.Underlined || w.Link != "" }
	return !plain(*l.Main) && !slices.ContainsFunc(l.Words[1:], plain)
}

func readHeadingWords(x *headingFeatures, b *block, text string, words int) {
	lead := b.lines[0].Lead()
	depth := patterns.SectionDepth(lead)
	x.labelled = patterns.HeadingLabel(text) != ""
	hasNumber := depth > 0 && words > 1 && !patterns.StartsLower(strings.TrimPrefix(text, lead+" "))
	// "3. Bring a coat" is an item of a list, unless its type says otherwise.
	x.numbered = x.labelled || hasNumber && (depth > 1 || b.Marker == "" || x.upper || x.italic || x.bold || x.smallCaps)
	x.subsection = hasNumber && depth > 1
	x.brief, x.long = words <= briefWords, len(b.lines) > maxHeadingLines || words > maxHeadingWords
	x.onlyWords = len(b.lines) == 1 && unicode.IsUpper(unicodes.First(text)) && !b.lines[0].Words[0].Font.Mono &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' && r != '-' })
	x.titleCase = patterns.IsTitleCase(text)
	x.startsLower = patterns.StartsLower(text) && !patterns.IsEnumerator(lead) && !patterns.HasInnerCapital(lead) && !isIdentifier(text, x.size)
	x.endsInStop = strings.HasSuffix(text, ".") && !patterns.EndsInAbbreviation(text) || strings.HasSuffix(text, "。")
	x.endsInComma, x.endsInColon = strings.ContainsRune(",;。，；", unicodes.Last(text)), strings.HasSuffix(text, ":")
	x.quoted = strings.ContainsRune("(“\"", unicodes.First(text)) && strings.ContainsRune(")”\"", unicodes.Last(text)) && b.Marker == ""
	_, value, isField := strings.Cut(text, ": ")
	x.wordy = strings.Contains(text, "=") || strings.Count(text, ",") > 2 && !x.labelled || isField && patterns.IsNumeric(value) || words <= 4 && endsInPrice(text)
}

// isIdentifier knows the name of a function in large type, which keeps its lower case as a title.
func isIdentifier(text string, size float64) bool {
	return size >= largerSize && !strings.Contains(text, " ") && (strings.Contains(text, "_") || strings.HasSuffix(text, "()"))
}

// endsInPrice knows a total such as "Due £1,542.00".
func endsInPrice(text string) bool {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	return unicode.Is(unicode.Sc, unicodes.First(last)) && strings.LastIndexAny(last, ".,") == len(last)-len(".00")
}

func (f *frame) readHeadingPlace(x *headingFeatures, b *block, index blockIndex) {
	em := mainLine(b.lines).Size
	above, below := index.above(b.Box), index.below(b.Box)
	spaceAbove, spaceBelow := math.Inf(1), math.Inf(1)
	if above != nil {
		spaceAbove = (b.Box.Y0 - above.Box.Y1) / em
		x.crowded = spaceAbove < 0.25 && above.Type != document.Caption && !patterns.EndsSentence(above.text()) && lines.SameSize(em, sizeOf(above)) &&
			(!x.bold || len(above.lines) > 0 && above.lines[len(above.lines)-1].Bold)
		x.underCaption = above.Type == document.Caption && spaceAbove < 1 && len(above.lines) == 1 && above.lines[0].Tokens() <= 3
	}
	if below != nil {
		spaceBelow = (below.Box.Y0 - b.Box.Y1) / em
		x.overCaption = below.Type == document.Caption
	}
	x.headsNothing = spaceBelow > headingReach
	x.setApart = (spaceAbove > 0.45+f.body.leading || above.Table != nil) && spaceBelow < spaceAbove+0.35
	if !x.headsNothing && len(below.lines) > 0 {
		first := below.lines[0]
		isProse := (below.Type == document.Paragraph || below.Type == document.List) && (len(below.lines) > 1 || first.Tokens() > briefWords || strings.HasSuffix(first.Text, ":") && first.Tokens() > 3) &&
			(!patterns.StartsLower(first.Text) || below.Marker != "" || patterns.HasInnerCapital(first.Lead()))
		inset := b.Box.X0 - below.Box.X0
		x.centred = inset > 2*em && math.Abs(b.Box.CenterX()-below.Box.CenterX()) < em || inset > 4*em && math.Abs(b.Box.CenterX()-f.bounds.CenterX()) < em
		subtitled := isParenthesis(below.text()) && math.Abs(b.Box.CenterX()-below.Box.CenterX()) < em/2
		x.centred = x.centred || subtitled
		x.headsText = isProse && spaceBelow < 3 && (x.centred || inset < 3*em || b.lines[0].RightToLeft) && (!x.italic || !first.Italic) ||
			below.Table != nil && spaceBelow < 2 && (x.italic || x.size >= largerSize) && inset < em ||
			subtitled && (x.bold || x.upper)
		x.statement = isProse && x.setApart && spaceBelow < 2 && math.Abs(inset) < 3*em && !first.Bold && lines.SameSize(first.Size, em) && b.Marker == ""
	}
	underNavigation := above != nil && above.Type == document.Paragraph && sizeOf(above) < 0.7*em
	x.slideTitle = f.bounds.X1 > f.bounds.Y1 && (above == nil || underNavigation) && below != nil && below.Table == nil && b.Box.Y1 < farMargin*f.bounds.Y1 && x.size > smallType && spaceBelow > 1
	x.inRow = !x.headsText && isTableLabel(b, index.rowOf(b, f.bounds.X1))
}

// isTableLabel reports whether a block has numbers or several more labels beside it.
func isTableLabel(b *block, row []*block) bool {
	labels := 0
	for _, o := range row {
		l := o.lines[0]
		if patterns.IsNumeric(l.Text) && !patterns.IsDate(l.Text) && o.Box.X0 > b.Box.X1 {
			return true
		}
		if l.Tokens() <= 3 && lines.SameSize(l.Size, sizeOf(b)) {
			labels++
		}
	}
	return labels >= 2
}

// beginsTheorem knows "Lemma 2.1", after whose statement the section around it goes on.
func beginsTheorem(text string) bool {
	switch label, number, _ := strings.Cut(text, " "); label {
	case "Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Remark":
		return unicode.IsDigit(unicodes.First(number))
	}
	return false
}

// endsInShortLeader knows an entry of a table of contents whose title leaves room for only a few dots.
func endsInShortLeader(text string) bool {
	title := strings.TrimRight(text, "0123456789")
	return title != text && strings.HasSuffix(title, " . . ")
}

func isParenthesis(text string) bool {
	return strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")")
}

func isMostlyFormula(l *lines.Line) bool {
	width := 0.0
	for i := range l.Words {
		if l.Words[i].Formula != nil {
			width += l.Words[i].Box.Width()
		}
	}
	return width > l.Box.Width()/2
}

// isVivid tells a colour from the greys that body text comes in.
func isVivid(color uint32) bool {
	r, g, b := int(color>>16&0xFF), int(color>>8&0xFF), int(color&0xFF)
	return max(r, g, b)-min(r, g, b) > 40
}

func isSmallCapsFont(name string) bool {
	return strings.Contains(name, "CSC") || strings.Contains(name, "Caps") || strings.HasSuffix(name, "SC") && !strings.Contains(name, "Noto") || strings.HasPrefix(name, "SFCC")
}
