package document

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Style is how a run of text is formatted.
type Style struct {
	Bold   bool `json:"bold,omitempty"`
	Italic bool `json:"italic,omitempty"`
	Code   bool `json:"code,omitempty"`
	Struck bool `json:"struck,omitempty"`
	Sup    bool `json:"sup,omitempty"`
	Sub    bool `json:"sub,omitempty"`
	// Math marks LaTeX, without its delimiters.
	Math bool `json:"math,omitempty"`
	// Note marks a reference to the footnote whose Marker is the span's text.
	Note bool `json:"note,omitempty"`
	// Link is the address that the text leads to.
	Link string `json:"link,omitempty"`
}

// Span is a run of text in one style. Its Text is never markup.
type Span struct {
	Text string `json:"text"`
	Style
}

// Text is styled text. Until block correction has run, a newline in it is where
// a printed line ended; afterwards it is a break that the author meant.
type Text []Span

// Plain makes text without any style.
func Plain(s string) Text { return Text(nil).Append(Span{Text: s}) }

// Append adds spans and merges neighbours of one style. Like the built-in
// append, it may reuse t's memory.
func (t Text) Append(spans ...Span) Text {
	for _, s := range spans {
		switch last := len(t) - 1; {
		case s.Text == "":
		case last >= 0 && t[last].Style == s.Style && !s.Note:
			t[last].Text += s.Text
		default:
			t = append(t, s)
		}
	}
	return t
}

// String is the text without its styles.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Text
	}
	var b strings.Builder
	for _, s := range t {
		b.WriteString(s.Text)
	}
	return b.String()
}

// textJSON is how a Text appears inside a block or a cell: always as a plain
// string, and as spans too when some of it has a style.
type textJSON struct {
	Plain string `json:"text"`
	Spans Text   `json:"spans,omitempty"`
}

func (t Text) toJSON() textJSON {
	for _, s := range t {
		if s.Style != (Style{}) {
			return textJSON{t.String(), t}
		}
	}
	return textJSON{Plain: t.String()}
}

func (j textJSON) text() Text {
	if j.Spans != nil {
		return j.Spans
	}
	return Plain(j.Plain)
}

// marshal is json.Marshal without the escaping of <, > and &, which the
// caller's encoder adds if it wants it and could not take away.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return out.Bytes(), err
}
