package proofread

import (
	"strconv"
	"strings"
	"testing"

	"vlmocr/document"
)

var page = document.Box{X1: 4000, Y1: 800}

// words lays out a line. "|" separates places 100 points wide, whose words share the place.
func words(line string, y float64) (all []document.Word) {
	for i, place := range strings.Split(line, "|") {
		fields := strings.Fields(place)
		for j, text := range fields {
			width := 90 / float64(len(fields))
			x := 100*float64(i) + width*float64(j)
			all = append(all, document.Word{Text: text, Size: 10, Spaced: true, OldOCR: true, Box: document.Box{X0: x, Y0: y, X1: x + width - 3, Y1: y + 10}})
		}
	}
	return all
}

// readings is words, each with a score of 1 or the one after its "@".
func readings(line string, y float64) (all []Reading) {
	for _, w := range words(line, y) {
		r := Reading{Word: w, Score: 1, LineScore: 0.98}
		if text, score, ok := strings.Cut(w.Text, "@"); ok {
			r.Text = text
			r.Score, _ = strconv.ParseFloat(score, 64)
		}
		all = append(all, r)
	}
	return all
}

func textOf(r Result) string {
	var texts []string
	for _, w := range r.Words {
		texts = append(texts, w.Text)
	}
	return strings.Join(texts, " ")
}

func TestCorrect(t *testing.T) {
	const agreed = "of|the|harbour|board|"
	for _, c := range []struct{ name, old, read, want string }{
		{"words run together", "ofthe", "of the@0.6", "of the"},
		{"a misread letter", "composltion", "composition", "composition"},
		{"a misread digit", "198a", "1984", "1984"},
		{"a stray sign", "bo^rd", "board@0.6", "board"},
		{"a lost hyphen", "har", "har-", "har-"},
		{"a split word that the page has", "har bour", "harbour", "harbour"},
		{"an unsure reading", "dues", "does@0.7", "dues"},
		{"a word that the page confirms", "board", "beard", "board"},
		{"a missed space", "quay side", "quayside", "quay side"},
		{"a number and a letter", "17 B", "178", "17 B"},
		{"an omitted letter", "fillers", "illers", "fillers"},
		{"an omitted stop", "normal.", "normal", "normal."},
		{"a letter that the recognizer lacks", "Việt", "Viet", "Việt"},
		{"old-style figures", "1890", "189o", "1890"},
		{"a letter in a year", "19O5", "1905", "1905"},
		{"a letter in a code", "Al2O3", "A1203", "Al2O3"},
		{"a rare sign", "5‰", "5%", "5‰"},
		{"an approximate number", "~50", "-50", "~50"},
		{"a minus sign", "-12.5", "12.6", "-12.5"},
		{"a minus sign before a stray letter", "−1O5", "105", "−1O5"},
		{"a decimal point", "12.5^", "125", "12.5^"},
		{"a currency sign", "$50", "550", "$50"},
		{"a loss in brackets", "(125)", "1125)", "(125)"},
		{"a speck beside a number", "^12.5", "12.5", "12.5"},
		{"a dash for a stray sign", "1914^18", "1914-18", "1914-18"},
		{"half of a damaged phrase", "quay^side", "quay", "quay^side"},
		{"a part of a damaged number", "1,234^5", "1,234", "1,234^5"},
		{"spaced capitals", "DUES", "D U E S", "DUES"},
		{"curly quotes", "“dues”", `"dues"`, "“dues”"},
		{"nothing read", "dues", "", "dues"},
		{"a speck", "", "|l", ""},
	} {
		got := Correct(words(agreed+c.old, 100), readings(agreed+c.read, 100), page)
		if want := strings.TrimSpace("of the harbour board " + c.want); textOf(got) != want || len(got.Scores) != len(got.Words) || (got.Changed > 0) != (c.want != c.old) {
			t.Errorf("%s: %q, with %d changes", c.name, textOf(got), got.Changed)
		}
	}
}

func TestARecognizerThatIsWrongElsewhereIsNotBelieved(t *testing.T) {
	got := Correct(words("the|the|event|ofthe|of", 100), readings("the|thc|cvent|of the|of", 100), page)
	if textOf(got) != "the the event of the of" {
		t.Error(textOf(got))
	}
}

func TestALayerBesideItsInkIsKept(t *testing.T) {
	lines := []string{"the|pilots|brought|each|ship|over|the|bar|at|dawn", "and|masters|paid|the|dues|when|they|had|the|money"}
	// The scan is one line lower than the layer from line shiftedFrom on.
	for _, shiftedFrom := range []int{0, 6} {
		var old []document.Word
		var read []Reading
		for i := range 8 {
			y := 100 + 12*float64(i)
			old = append(old, words(lines[i%2], y)...)
			if i >= shiftedFrom {
				y += 12
			}
			read = append(read, readings(lines[i%2], y)...)
		}
		got, want := textOf(Correct(old, read, page)), textOf(Result{Words: old})
		if !strings.HasPrefix(got, want) || shiftedFrom == 0 && got != want {
			t.Errorf("shifted from line %d: %s", shiftedFrom, got)
		}
	}
}

func TestMissedLinesAreAddedAndVisibleTextIsKept(t *testing.T) {
	stamp := words("Recieved", 100)
	stamp[0].OldOCR = false
	got := Correct(stamp, append(readings("Received", 100), readings("A|missed|line", 200)...), page)
	if textOf(got) != "Recieved A missed line" || got.Changed != 3 {
		t.Error(textOf(got), got.Changed)
	}
}

func TestHasErrors(t *testing.T) {
	for line, want := range map[string]bool{
		"the golf ball|and a golfball|or one golfball":                     true,
		"bo^rd met|in 19o5":                                                true,
		"it was subjected|and Subjected to|or Subjected to|then subjected": true,
		"one bo^rd is not enough":                                          false,
		"see www.example.org/~ada|or a1b@example.org|H2O in 1905 ; so ;":   false,
		"the Suez canal|and the Suez route|go into|or in to|into":          false,
	} {
		if HasErrors(words(line, 100)) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
