package rules_test

import (
	"strings"
	"testing"

	"vlmocr/document"
)

// entries draws each term and then its description, whose lines "\n" separates.
func (s sheet) entries(face typeface, y float64, rows ...[2]string) sheet {
	for _, row := range rows {
		s.write(face, 72, y, row[0])
		for line := range strings.SplitSeq(row[1], "\n") {
			s.write(plainType, 140, y, line)
			y += 12
		}
	}
	return s
}

const longDescription = "Read the tide tables for the year from the named file, and check each of the\nheights against the gauge on the north quay before any of them is printed\nor sent to the pilots."

func TestTermsStayWithTheirDescriptions(t *testing.T) {
	for name, terms := range map[string][4]string{
		"options": {"-c", "-i", "-l", "--file"},
		"words":   {"Ebb", "Flood", "Neap", "Spring"},
	} {
		rows := [][2]string{
			{terms[0], longDescription},
			{terms[1], "Ask before each table is printed, and wait for the answer of the harbour master."},
			{terms[2], "List the tables that were printed before, with the date and the name of each."},
			{terms[3], strings.Replace(longDescription, "Read", "Take", 1)},
		}
		s := newSheet().paragraph(100, 6).entries(boldType, 200, rows...)
		for _, row := range rows {
			want := row[0] + " " + strings.Join(strings.Fields(row[1]), " ")
			if b := s.blockWith(t, want); b.Type == document.Heading || len(strings.Fields(b.PlainText())) != len(strings.Fields(want)) {
				t.Errorf("%s: got the %s %q", name, b.Type, b.PlainText())
			}
		}
	}
}

func TestWrappedSideHeadingIsNoListOfTerms(t *testing.T) {
	first, rest, _ := strings.Cut(longDescription, "\n")
	s := newSheet().paragraph(100, 6).entries(boldType, 200, [2]string{"Tide", first}, [2]string{"Tables", rest})
	if got := s.blockWith(t, "Tide Tables").PlainText(); strings.Contains(got, "Read") {
		t.Errorf("got %q", got)
	}
}
