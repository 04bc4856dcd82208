package rules_test

import (
	"testing"

	"vlmocr/document"
)

func TestHeadingsBetweenParagraphs(t *testing.T) {
	for _, test := range []struct {
		face             typeface
		text             string
		centred, heading bool
	}{
		{face: boldType, text: "Harbour Works", heading: true},
		{face: largeType, text: "Harbour works", heading: true},
		{face: slantType, text: "Repairs to the quay", heading: true},
		{face: slantType, text: "eBay sales", heading: true},
		{face: plainType, text: "2.3 Repairs to the quay", heading: true},
		{face: plainType, text: "Item 7. Harbour Works", heading: true},
		{face: plainType, text: "II. BACKGROUND", centred: true, heading: true},
		{face: plainType, text: "FURTHER READING", heading: true},
		{face: typeface{size: 10, font: &document.Font{Name: "Serif-SmallCaps"}}, text: "Related work", heading: true},
		{face: plainType, text: "Example 15", centred: true, heading: true},
		{face: boldType, text: "A rise in the price of fuel could reduce the number of calls.", heading: true},

		{face: plainType, text: "Repairs to the quay"},
		{face: plainType, text: "KEEP THE GATE SHUT."},
		{face: plainType, text: "3. Bring a coat"},
		{face: plainType, text: "Section 4 shows the dues"},
		{face: plainType, text: "12 boats stayed"},
		{face: slantType, text: "The clerk wrote this in May."},
		{face: slantType, text: "(In millions)", centred: true},
		{face: boldType, text: "Warning: never open the sluice while the tide is high."},
		{face: boldType, text: "The gate is shut. Nobody may open it before the morning."},
		{face: boldType, text: "Tip"},
		{face: boldType, text: "Dear members,"},
		{face: boldType, text: "Total: 1,204"},
		{face: boldType, text: "www.example.org"},
	} {
		s := newSheet().paragraph(200, 5)
		if test.centred {
			s.centre(test.face, 272, test.text)
		} else {
			s.write(test.face, 72, 272, test.text)
		}
		s.paragraph(278+test.face.size, 5)
		if got := s.blockWith(t, test.text).Type; (got == document.Heading) != test.heading {
			t.Errorf("%q is a %s", test.text, got)
		}
	}
}

func TestHeadingsByTheirPlace(t *testing.T) {
	const title = "Harbour Works"
	slide := newSheet()
	slide.Width, slide.Height = 720, 405
	slide.write(typeface{size: 11, font: serifFont}, 30, 15, title)
	for i := range 3 {
		slide.write(plainType, 50, 100+40*float64(i), "• The quay was faced with new stone in the spring")
	}
	underlined := newSheet().write(plainType, 72, 272, title)
	for i := range underlined.Layer.Words {
		underlined.Layer.Words[i].Underlined = true
	}
	underlined.paragraph(200, 5).paragraph(284, 5)
	for name, test := range map[string]struct {
		page    sheet
		heading bool
	}{
		"slide":            {slide, true},
		"over its unit":    {newSheet().centre(boldType, 150, title).centre(boldType, 162, "(in millions of pounds)").paragraph(200, 5), true},
		"underlined":       {underlined, true},
		"after its number": {newSheet().paragraph(200, 5).write(boldType, 72, 272, "Item 7.").write(boldType, 125, 272, title).paragraph(288, 5), true},
		"beside an amount": {newSheet().paragraph(200, 5).write(boldType, 72, 272, title).write(plainType, 480, 272, "1,204"), false},
		"in a list of names": {newSheet().paragraph(200, 5).write(boldType, 72, 280, "Mill Lane").write(boldType, 72, 310, title).
			write(boldType, 72, 340, "North Quay"), false},
		"author": {newSheet().centre(typeface{size: 20, font: serifFont}, 150, "Notes on Dues").centre(boldType, 190, title).
			centre(plainType, 204, "Department of Tides").paragraph(260, 8), false},
		"at the foot": {newSheet().paragraph(200, 20).write(boldType, 72, 750, title), false},
	} {
		if got := test.page.blockWith(t, title).Type; (got == document.Heading) != test.heading {
			t.Errorf("%s: it is a %s", name, got)
		}
	}
}

func TestNumberJoinsItsHeading(t *testing.T) {
	s := newSheet().paragraph(200, 5).write(boldType, 72, 272, "Item 7.").write(boldType, 125, 272, "Harbour Works").paragraph(288, 5)
	if got := s.blockWith(t, "Works").PlainText(); got != "Item 7. Harbour Works" {
		t.Error(got)
	}
}

func TestTitleInTwoWeights(t *testing.T) {
	const company = "Harbour Board"
	bold := typeface{size: 12, bold: true, font: boldType.font}
	for second, test := range map[string]struct {
		size   float64
		joined bool
	}{"Statement of Dues and Tolls": {12, true}, "Ada Moss and Thomas Reed": {10, false}, "(In Thousands of Pounds)": {12, false}} {
		s := newSheet().centre(bold, 130, company).centre(typeface{size: test.size, font: serifFont}, 144, second).paragraph(175, 8)
		if b := s.blockWith(t, company); b.Type != document.Heading || (len(b.Lines) == 2) != test.joined {
			t.Errorf("over %q, the title is the %s %q", second, b.Type, b.PlainText())
		}
	}
}
