package content

import (
	"bytes"
	"mime"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"vlmocr/internal/sys/problem"
)

// Decoded is a file's text in UTF-8.
type Decoded struct {
	Text string
	// western says that the text was read as Windows-1252, as it is if it declares nothing and is not UTF-8.
	western bool
	// lossy says that some bytes were not valid in the encoding.
	lossy bool
}

// declaration finds an encoding's name in a meta tag or an XML declaration. The library looks in the first kilobyte only.
var declaration = regexp.MustCompile(`(?i)<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?([\w-]+)`)

// Decode reads text in the encoding that its byte order mark or its markup declares.
func Decode(data []byte) (Decoded, error) { return DecodeAs(data, "") }

// DecodeAs is Decode for text whose encoding may be named outside it, as in a MIME header.
func DecodeAs(data []byte, label string) (Decoded, error) {
	const declarationBytes = 64 << 10
	// ISO-2022's escapes and UTF-16's zeros are valid UTF-8 too.
	if utf8.Valid(data) && !bytes.Contains(data, []byte("\x1b$")) && !strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return Decoded{Text: strings.TrimPrefix(string(data), "\ufeff")}, nil
	}
	if found := declaration.FindSubmatch(data[:min(len(data), declarationBytes)]); label == "" && found != nil && !bytes.HasPrefix(bytes.ToLower(found[1]), []byte("utf-16")) {
		label = string(found[1])
	}
	encoding, name, _ := charset.DetermineEncoding(data, mime.FormatMediaType("text/plain", map[string]string{"charset": label}))
	text, err := encoding.NewDecoder().String(string(data))
	if err != nil {
		return Decoded{}, problem.Damaged.Errorf("the text is not valid %s; save it as UTF-8", name)
	}
	return Decoded{strings.TrimPrefix(text, "\ufeff"), name == "windows-1252", strings.ContainsRune(text, utf8.RuneError)}, nil
}

// CheckEncoding degrades the page if its text does not look as it would in the right encoding.
func (b *Builder) CheckEncoding(d Decoded) {
	switch {
	case d.lossy || d.western && isGarbled(d.Text):
		b.Degrade("some letters are garbled, as the file's encoding is not declared or not kept to; save it as UTF-8")
	case d.western:
		b.Warn("the text is not in UTF-8, and was read as Windows-1252")
	}
}

// isGarbled looks for what Western text never has: a run of different accented letters,
// which other scripts turn into, or a pair such as "Ã©", which UTF-8 turns into.
func isGarbled(text string) bool {
	const foreignRun = 4
	run, previous := 0, rune(0)
	for _, r := range text {
		if r < utf8.RuneSelf || unicode.IsSpace(r) {
			run = 0
		} else if r != previous {
			run++
		}
		if run >= foreignRun || previous == 'Ã' && r > '\u00a0' && r < 'À' || previous == 'â' && r == '€' {
			return true
		}
		previous = r
	}
	return false
}
