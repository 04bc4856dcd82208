package rules_test

import (
	"fmt"
	"testing"

	"vlmocr/document"
)

const headY, footY = 36, 745

func TestMarginLinesNeedEvidence(t *testing.T) {
	for _, test := range []struct {
		name string
		face typeface
		y    float64
		text string
		// number is printed at the other edge of the page, and beside at the right of the line.
		number, beside string
		want           document.Omission
	}{
		{name: "page number", face: plainType, y: footY, text: "17", want: document.OmitPageNumber},
		{name: "worded page number", face: smallType, y: footY, text: "Page 1 of 1", want: document.OmitPageNumber},
		{name: "beside a page number", face: smallType, y: headY, text: "Tides and Dues", beside: "17", want: document.OmitRunningHead},
		{name: "with a Roman page number", face: smallType, y: headY, text: "xiv Notes on the tides and dues", want: document.OmitRunningHead},
		{name: "on an inner page", face: smallType, y: headY, text: "Tides and Dues", number: "17", want: document.OmitRunningHead},
		{name: "with a page number and a bar", face: smallType, y: footY, text: "Tides and Dues | 17", want: document.OmitRunningHead},
		{name: "with a page number after a long title", face: smallType, y: footY, text: "A History of the Tides and Dues 17", want: document.OmitRunningHead},
		{name: "Roman page of a total", face: smallType, y: footY, text: "Page ii of iii", want: document.OmitPageNumber},
		{name: "copyright", face: smallType, y: footY, text: "© 2020 Harbour Press", want: document.OmitRunningHead},
		{name: "DOI", face: smallType, y: footY, text: "doi:10.1000/182", want: document.OmitRunningHead},
		{name: "citation", face: smallType, y: headY, text: "Coastal Studies 12 (2019) 88–95", want: document.OmitRunningHead},

		{name: "position alone", face: smallType, y: headY, text: "Mill Lane Stores"},
		{name: "position on a first page", face: smallType, y: headY, text: "Mill Lane Stores", number: "Page 1 of 1"},
		{name: "amount", face: smallType, y: footY, text: "Balance 1,204.50", number: "17"},
		{name: "amount beside a page number", face: smallType, y: footY, text: "To pay: €120", beside: "2"},
		{name: "identifier", face: smallType, y: headY, text: "Order No. 4417", number: "17"},
		{name: "number after its label", face: smallType, y: headY, text: "Invoice number", beside: "4417"},
		{name: "field", face: smallType, y: headY, text: "Sold by: Mill Lane Stores", beside: "1"},
		{name: "heading", face: largeType, y: headY, text: "Harbour Works", number: "17"},
		{name: "numbered heading", face: boldType, y: headY, text: "2.1 Harbour Works", number: "17"},
		{name: "code", face: monoType, y: footY, text: "tar -cf ledger.tar ledger/", number: "17"},
		{name: "sentence", face: smallType, y: footY, text: "Do not open the sluice at high water.", number: "17"},
		{name: "sentence with a citation", face: plainType, y: footY, text: "This was first shown by Moss et al. in the north basin.", number: "17"},
		{name: "mail address", face: smallType, y: headY, text: "clerk@example.org"},
		{name: "street number", face: smallType, y: headY, text: "18 Mill Lane"},
		{name: "number after a noun", face: smallType, y: footY, text: "Berth 14"},
		{name: "long address", face: smallType, y: footY, text: "The Old Custom House, North Quay, Box 412"},
		{name: "volume of a bottle", face: smallType, y: footY, text: "Volume 250 ml"},
		{name: "field on an inner page", face: smallType, y: headY, text: "Allergy: iodine", number: "Page 1 of 2"},
		{name: "beside the only page's number", face: smallType, y: footY, text: "Drawn by Moss", beside: "Page 1 of 1"},
		{name: "year", face: plainType, y: footY, text: "2024"},
		{name: "fiscal year", face: smallType, y: footY, text: "FY2024"},
		{name: "gas", face: smallType, y: footY, text: "CO2"},
		{name: "word like a numeral", face: smallType, y: footY, text: "pill"},
		{name: "word like a DOI", face: smallType, y: footY, text: "Keep doing well"},
		{name: "caption", face: smallType, y: footY, text: "Figure 3: The Outer Wall", number: "17"},
		{name: "source note", face: smallType, y: footY, text: "Source: Harbour Board", number: "17"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSheet().paragraph(120, 30).write(test.face, 72, test.y, test.text).
				write(smallType, 520, test.y, test.beside).centre(plainType, headY+footY-test.y, test.number)
			if got := s.blockWith(t, test.text).Omitted; got != test.want {
				t.Errorf("%q is omitted as %q, want %q", test.text, got, test.want)
			}
			if test.beside == "4417" && s.blockWith(t, test.beside).Omitted != "" {
				t.Error("the label's value is omitted")
			}
		})
	}
}

func TestContentsEntryKeepsItsNumbers(t *testing.T) {
	for page, want := range map[string]document.Omission{"15": "", "7": document.OmitPageNumber} {
		s := newSheet().write(smallType, 72, headY, "6").write(smallType, 95, headY, "Tides and Dues").write(smallType, 520, headY, page).paragraph(120, 30)
		if got := s.blockWith(t, page).Omitted; got != want {
			t.Errorf("%s is omitted as %q, want %q", page, got, want)
		}
	}
}

func TestSideStamps(t *testing.T) {
	for text, want := range map[string]document.Omission{
		"Downloaded from example.org": document.OmitRunningHead,
		"Tonnes landed":               "",
		"Account 55120934":            "",
	} {
		s := newSheet().paragraph(120, 30)
		s.Layer.Words = append(s.Layer.Words, document.Word{Text: text, Box: document.Box{X0: 20, Y0: 200, X1: 28, Y1: 320}, Size: 8, Font: serifFont, Turn: 3})
		if got := s.blockWith(t, text).Omitted; got != want {
			t.Errorf("%q is omitted as %q, want %q", text, got, want)
		}
	}
}

func TestContentsLink(t *testing.T) {
	const title = "Table of Contents"
	if newSheet().write(boldType, 72, 20, title).paragraph(60, 20).blockWith(t, title).Omitted == "" {
		t.Error("the link over a page of prose stays")
	}
	s := newSheet().write(boldType, 72, 20, title)
	for i := range 10 {
		s.write(plainType, 72, 60+14*float64(i), fmt.Sprint("Harbour works .......... ", 3+i))
	}
	if s.blockWith(t, title).Omitted != "" {
		t.Error("the title of the contents is omitted")
	}
}

func TestNumberUnderTheText(t *testing.T) {
	for name, test := range map[string]struct {
		page sheet
		want document.Omission
	}{
		"centred":      {newSheet().paragraph(120, 10).centre(plainType, 270, "42"), document.OmitPageNumber},
		"at the left":  {newSheet().paragraph(120, 10).write(plainType, 72, 270, "42"), ""},
		"an answer":    {newSheet().paragraph(120, 10).write(plainType, 72, 250, "The count was:").centre(plainType, 280, "42"), ""},
		"in mid-text":  {newSheet().paragraph(120, 10).centre(plainType, 270, "42").paragraph(300, 5), ""},
		"in huge type": {newSheet().paragraph(120, 10).centre(largeType, 270, "42"), ""},
	} {
		if got := test.page.blockWith(t, "42").Omitted; got != test.want {
			t.Errorf("%s: omitted as %q, want %q", name, got, test.want)
		}
	}
}

func TestFinePrint(t *testing.T) {
	const terms = "No part of this leaflet may be copied or sold."
	for first, want := range map[string]document.Omission{"Published by the Harbour Press": document.OmitRunningHead, "Terms of Sale": ""} {
		s := newSheet().paragraph(120, 30).write(tinyType, 72, footY, first).write(tinyType, 72, footY+7, terms)
		if got := s.blockWith(t, terms).Omitted; got != want {
			t.Errorf("under %q, it is omitted as %q, want %q", first, got, want)
		}
	}
}

func TestLineNumbersNeedRunningText(t *testing.T) {
	const prose, item = "and the pilots brought the ships in over the bar on each tide", "Rope and tar"
	for name, test := range map[string]struct {
		first, step, rows int
		x                 float64
		text, cell        string
		omitted           bool
	}{
		"manuscript":          {first: 1, step: 1, rows: 25, x: 40, text: prose, omitted: true},
		"later page":          {first: 212, step: 1, rows: 25, x: 40, text: prose, omitted: true},
		"right margin":        {first: 1, step: 1, rows: 25, x: 560, text: prose, omitted: true},
		"list":                {first: 1, step: 1, rows: 25, x: 40, text: item},
		"rows of a table":     {first: 1, step: 1, rows: 25, x: 40, text: prose, cell: "4.50"},
		"too few":             {first: 1, step: 1, rows: 5, x: 40, text: prose},
		"uneven values":       {first: 3, step: 7, rows: 25, x: 560, text: prose},
		"years":               {first: 1990, step: 1, rows: 12, x: 30, text: prose},
		"prices in fives":     {first: 5, step: 5, rows: 12, x: 560, text: prose},
		"a page-long list":    {first: 1, step: 1, rows: 42, x: 40, text: "Check the ropes and the fenders."},
		"a page of questions": {first: 1, step: 1, rows: 42, x: 40, text: "Which of the pilots brought in the first ship?"},
	} {
		s := newSheet()
		for i := range test.rows {
			y := 110 + 14*float64(i)
			s.write(plainType, test.x, y, fmt.Sprint(test.first+i*test.step)).write(plainType, 72, y, test.text).write(plainType, 480, y, test.cell)
		}
		omitted := false
		for _, b := range s.detect(t) {
			omitted = omitted || b.Omitted == document.OmitLineNumber
		}
		if omitted != test.omitted {
			t.Errorf("%s: omitted is %v", name, omitted)
		}
	}
}

func TestTitleOfATableIsNoRunningHead(t *testing.T) {
	const title = "Dues by Berth"
	for top, want := range map[float64]document.Omission{headY + 12: "", headY + 40: document.OmitRunningHead} {
		s := newSheet().write(smallType, 72, headY, title).paragraph(300, 20).centre(plainType, footY, "17")
		for i := range 4 {
			y := top + 16*float64(i)
			if s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: 70, Y0: y, X1: 300, Y1: y}); i < 3 {
				s.write(plainType, 72, y+3, "Quay").write(plainType, 200, y+3, "120")
			}
		}
		if got := s.blockWith(t, title).Omitted; got != want {
			t.Errorf("over a table at %v, it is omitted as %q", top, got)
		}
	}
}
