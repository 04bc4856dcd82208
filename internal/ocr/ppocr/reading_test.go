package ppocr

import (
	"image"
	"strings"
	"testing"

	"vlmocr/internal/imaging/raster"
)

// readingOf sets text at a pitch in pixels. Each character has the score 1, and a mark of its own;
// an underscore is a mark that was not read.
func readingOf(text string, pitch int) reading {
	runes := []rune(text)
	r := reading{box: lineBox{length: float64(pitch * len(runes)), height: lineHeight}, size: fullSize}
	for i, c := range runes {
		if c != ' ' {
			r.marks = append(r.marks, span{i*pitch + 1, (i+1)*pitch - 1})
		}
		if c != '_' {
			r.chars = append(r.chars, character{text: string(c), x: i*pitch + pitch/2, score: 1})
		}
	}
	return r
}

func (r reading) text() string {
	var text strings.Builder
	for _, c := range r.chars {
		text.WriteString(c.text)
	}
	return text.String()
}

func TestPageScriptDecidesOnCJK(t *testing.T) {
	const prose = "The harbour board met in March and heard the report."
	for _, c := range []struct{ page, line, want string }{
		{prose, "a 十 b 二 c 一 d（1）", "a + b = c — d(1)"},
		{prose, "日", ""},
		{prose, "Beijing (北京) and 十二月", "Beijing (北京) and 十二月"},
		{prose, "the sign 水 means water", "the sign 水 means water"},
		{"市议会审议了明年的预算草案", "十二（一）", "十二（一）"},
		{"", "北京 十二", "北京 十二"},
	} {
		page := []reading{readingOf(c.page, 20), readingOf(c.line, 20)}
		if replaceStrayCJK(page); page[1].text() != c.want || page[0].text() != c.page {
			t.Errorf("%q became %q", c.line, page[1].text())
		}
	}
}

func TestUnsureCJKGivesWayToTheNextLikeliest(t *testing.T) {
	line := readingOf("the value of", 20)
	line.chars = append(line.chars, decode([]float32{0.05, 0.3, 0.55, 0.1}, []string{"", "x", "化", "文"})...)
	page := []reading{line}
	if replaceStrayCJK(page); page[0].text() != "the value ofx" || page[0].chars[12].score > 0.5 {
		t.Errorf("%+v", page[0].chars)
	}
}

func TestLinesWithUnreadLettersAreIllegible(t *testing.T) {
	for text, want := range map[string]bool{
		"_________ _____ 15 _____ 2024 ____.":    true,
		"chi phí s_a ch_a đư_ng sá, trư_ng h_c":  true,
		"The council met on 15 March, as usual.": false,
		"_____":                                  false, // a logo or a signature
		"α + β = γ for all small values of δ":    false,
	} {
		if got := readingOf(text, 18).isIllegible(); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestLeadersAndRulesAreNoMarks(t *testing.T) {
	crop := paint(raster.NewPlane(200, lineHeight, 1), 255, image.Rect(0, 0, 200, lineHeight))
	paint(crop, 0, image.Rect(10, 12, 30, 36), image.Rect(50, 31, 55, 36), image.Rect(70, 31, 75, 36), image.Rect(100, 22, 190, 25))
	if marks := findMarks(crop, inkedColumns(crop)); len(marks) != 1 || marks[0] != (span{10, 30}) {
		t.Error(marks)
	}
}

func TestCrowdedLinesAndDoubtfulDigitsAreReadAtFullSize(t *testing.T) {
	doubtful, crowdedNumber := readingOf("paid 1,250 in all", 16), readingOf("the total comes to ", 16)
	doubtful.chars[7].score = 0.5
	for i, c := range "1000" {
		crowdedNumber.chars = append(crowdedNumber.chars, character{text: string(c), x: 320 + 10*i, score: 1})
	}
	for i, r := range []reading{readingOf("all is well", 10), doubtful, crowdedNumber} {
		if !r.needsFullSize() {
			t.Errorf("line %d is not read again", i)
		}
	}
	if readingOf("paid 1,250 in all", 16).needsFullSize() || (reading{}).needsFullSize() {
		t.Error("a clear line is read twice")
	}
}

func TestSmallCapitalsAreMendedOnlyWhereInDoubt(t *testing.T) {
	alphabet := []string{"", "s", "S"}
	doubtful, sure := decode([]float32{0, 0.6, 0.4}, alphabet)[0], decode([]float32{0.02, 0.97, 0.01}, alphabet)[0]
	for _, c := range []struct {
		text, want string
		s          character
	}{{"an OFFENsE.", "an OFFENSE.", doubtful}, {"two PDFs", "two PDFs", sure}, {"Rise, IDs", "Rise, IDs", doubtful}} {
		r := readingOf(c.text, 20)
		r.chars[strings.Index(c.text, "s")] = c.s
		if strings.Count(c.text, "s") > 1 {
			r.chars[strings.LastIndex(c.text, "s")] = c.s
		}
		if mendCapitals(r.chars); r.text() != c.want {
			t.Error(r.text())
		}
	}
}

func TestOnlyWidePrintIsNarrowed(t *testing.T) {
	const prose, chinese = "the harbour board met in March", "市议会审议了明年的预算草案并批准"
	for _, c := range []struct {
		sample []reading
		want   float64
	}{
		{[]reading{readingOf(prose, 24), readingOf(prose, 22)}, 0.7},
		{[]reading{readingOf(prose, 24), readingOf(prose, 14)}, quickSize.scale},
		{[]reading{readingOf(prose, 24)}, quickSize.scale},
		{[]reading{readingOf(chinese, 36), readingOf(chinese, 36)}, quickSize.scale},
	} {
		if got := narrowed(quickSize, c.sample).scale; got != c.want {
			t.Errorf("got %g, want %g", got, c.want)
		}
	}
}
