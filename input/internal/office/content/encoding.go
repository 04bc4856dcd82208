package content

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"vlmocr/internal/sys/problem"
)

// Decoded is a file's text in UTF-8.
type Decoded struct {
	Text string
	// assumed says that the text was read as Windows-1252, which a web browser assumes too.
	assumed bool
}

// Decode reads text in the encoding that its byte order mark or its HTML declares.
func Decode(data []byte) (Decoded, error) {
	contentType := ""
	if utf8.Valid(data) && !strings.Contains(string(data), "\x1b$") { // ISO-2022 is valid UTF-8 too
		contentType = "text/plain; charset=utf-8" // the library looks at the first kilobyte only
	}
	encoding, name, _ := charset.DetermineEncoding(data, contentType)
	text, err := encoding.NewDecoder().Bytes(data)
	if err != nil {
		return Decoded{}, problem.Damaged.Errorf("the text is not valid %s; save it as UTF-8", name)
	}
	return Decoded{strings.TrimPrefix(string(text), "\ufeff"), name == "windows-1252"}, nil
}

// CheckEncoding degrades the page if its text does not look as it would in the right encoding.
func (b *Builder) CheckEncoding(d Decoded) {
	// No Western word has this many accented letters in a row; other scripts read as Windows-1252 do.
	const foreignRun = 4
	if strings.ContainsRune(d.Text, utf8.RuneError) {
		b.Warn("some characters are not valid in the file's encoding")
	}
	if !d.assumed {
		return
	}
	run, previous := 0, rune(0)
	for _, r := range d.Text {
		if r < utf8.RuneSelf || unicode.IsSpace(r) {
			run = 0
		} else if r != previous {
			run++
		}
		if previous = r; run >= foreignRun {
			b.Degrade("the text is not in UTF-8 or Windows-1252 and names no other encoding, so it is garbled; save it as UTF-8")
			return
		}
	}
	b.Warn("the text is not in UTF-8, and was read as Windows-1252")
}
