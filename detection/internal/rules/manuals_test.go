package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
)

func TestHeadingLookalikesInManuals(t *testing.T) {
	for text, isHeading := range map[string]bool{
		"--verbose": false, "−−dry−run": false, "9 Loops and conditions . . 43": false,
		"Verbose output": true, "-Interlude-": true, "9 Loops and conditions in 1943": true,
	} {
		s := newSheet().paragraph(100, 6).write(boldType, 72, 190, text).paragraph(205, 6)
		if got := s.blockWith(t, text).Type; got == document.Heading != isHeading {
			t.Errorf("%q is a %s", text, got)
		}
	}
}

func TestCodeInARuledCell(t *testing.T) {
	// The wall of a table's row ends soon. That between a page's columns runs on.
	for bottom, want := range map[float64]document.BlockType{300: document.TableBlock, 700: document.Code} {
		s := newSheet().rule(72, 400, 200).rule(72, 400, 220).
			write(plainType, 80, 205, "List").write(plainType, 210, 205, "Lists the tables.").
			write(plainType, 80, 225, "Query").write(plainType, 210, 225, "Prints one table, as in").
			write(plainType, 210, 237, "this short example:").write(monoType, 210, 262, "tides --year 1990").write(monoType, 210, 273, "tides --all")
		s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: 199.8, Y0: 200, X1: 200.2, Y1: bottom})
		if got := s.blockWith(t, "--year").Type; got != want {
			t.Errorf("with a wall down to %v, the code is in a %s", bottom, got)
		}
	}
}

func TestParametersKeepTheirLines(t *testing.T) {
	s := newSheet().write(plainType, 72, 200, "port: the name of the harbour whose tide tables are to be read from the archive").
		write(plainType, 72, 212, "year: the year").write(plainType, 72, 224, "unit: feet or metres, as in this").write(plainType, 72, 236, "example")
	if got := s.blockWith(t, "year:").Text.String(); strings.Count(got, blocktext.LineSeparator) != 1 || !strings.Contains(got, blocktext.LineSeparator+"unit:") {
		t.Errorf("got %q", got)
	}
}

func TestFunctionNameAsAHeading(t *testing.T) {
	for text, want := range map[string]document.BlockType{"read_tides": document.Heading, "read()": document.Heading, "tides": document.Paragraph} {
		face := boldType
		face.size = 11
		if got := newSheet().paragraph(100, 6).write(face, 72, 190, text).write(monoType, 72, 206, "int").write(plainType, 90, 206, "handle").paragraph(230, 6).blockWith(t, text).Type; got != want {
			t.Errorf("%q is a %s", text, got)
		}
	}
}

func TestWrappedItemsKeepTheirNumbers(t *testing.T) {
	s := newSheet()
	for i := range 8 {
		y := 110 + 40*float64(i)
		s.write(plainType, 40, y, fmt.Sprint(i+1)).write(plainType, 72, y, "Check the ropes and the fenders of each").write(plainType, 72, y+12, "boat at the quay")
	}
	s.blockWith(t, "8 Check the ropes")
}

func TestNumberedListing(t *testing.T) {
	numbered := func(rest string) sheet {
		s := newSheet().paragraph(100, 30)
		for i, code := range []string{"func main() {", "x := 1", "", "y := 2", "print(x + y)", "}"} {
			y := 650 + 12*float64(i)
			s.write(smallType, 72, y+0.8, fmt.Sprint(i+1)).write(monoType, 86, y, code).write(plainType, 200, y-0.8, rest)
		}
		return s
	}
	if b := numbered("").blockWith(t, "1 func main() { 2 x := 1 3 4 y := 2 5 print(x + y) 6 }"); b.Type != document.Code {
		t.Errorf("the listing is a %s", b.Type)
	}
	if b := numbered("Does one step").blockWith(t, "print(x + y)"); b.Type == document.Code {
		t.Errorf("numbered rows with descriptions are code: %q", b.PlainText())
	}
}
