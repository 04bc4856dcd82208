package transcribe

import (
	"cmp"
	"strings"

	"vlmocr/document"
)

// Inherit gives a block that was read alone what only the whole page could say of
// the block that it replaces: that it is a heading, say, and how deep.
func Inherit(read, old *document.Block) {
	read.Continues, read.Caption = old.Continues, old.Caption
	switch old.Type {
	case document.Heading, document.List, document.Caption, document.Footnote:
		if read.Type != document.Paragraph && read.Type != old.Type {
			return
		}
		if read.Marker == "" && old.Marker != "" && len(read.Text) > 0 && !read.Text[0].Math {
			dropMarker(read, old.Marker)
		}
		read.Type, read.Level, read.Marker = old.Type, old.Level, cmp.Or(read.Marker, old.Marker)
	case document.Formula:
		if read.Type == document.Formula {
			read.Marker = cmp.Or(old.Marker, read.Marker)
		}
	}
	if read.Type == old.Type {
		read.Look = old.Look
	}
}

// dropMarker takes a bullet or a note's mark off the start of a text.
func dropMarker(b *document.Block, marker string) {
	first := &b.Text[0]
	if rest, ok := strings.CutPrefix(first.Text, marker+" "); ok && rest != "" {
		first.Text = rest
	} else if strings.TrimSpace(first.Text) == marker && len(b.Text) > 1 {
		b.Text = b.Text[1:]
		b.Text[0].Text = strings.TrimLeft(b.Text[0].Text, " ")
	}
}
