package discover

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadList reads paths, one to a line, or separated by NULs as find -print0 writes
// them. It takes a list as Windows saves it too: CRLF, a byte order mark, UTF-16,
// and the quotes of "Copy as path".
func ReadList(r io.Reader) ([]string, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	text := string(data)
	if strings.Contains(text, "\x00") {
		return strings.FieldsFunc(text, func(r rune) bool { return r == 0 }), nil
	}
	var paths []string
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		// Spaces and quotes may be part of a name, if there is such a file.
		if _, err := os.Lstat(line); err != nil {
			line = strings.Trim(strings.TrimSpace(line), `"`)
		}
		if line == Stdin {
			line = "./" + line
		}
		if line != "" {
			paths = append(paths, line)
		}
	}
	return paths, nil
}
