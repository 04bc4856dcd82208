package textlayer

import (
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// comment is a reviewer's annotation, before the text that it refers to is known.
type comment struct {
	document.Annotation
	// note says that it is a sticky note, which lies beside its text and not on it.
	note   bool
	marked []document.Box
}

// maxQuotedWords keeps the quotation of a long passage, or of a whole page, short.
const maxQuotedWords = 40

func cleanText(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(strings.ToValidUTF8(text, "")))
}

// addComment reads one of the records of a comment.
func (b *builder) addComment(r *display.Record, text string) {
	switch last := len(b.comments) - 1; {
	case r.Kind == display.Comment:
		b.comments = append(b.comments, comment{Annotation: document.Annotation{Box: b.box(r), Text: cleanText(text)}, note: r.Flags != 0})
	case last < 0:
	case r.Kind == display.Detail:
		b.comments[last].Author = cleanText(text)
	default:
		b.comments[last].marked = append(b.comments[last].marked, b.box(r))
	}
}

// addAnnotations gives the layer its comments, each with the words that it refers to.
func (b *builder) addAnnotations() {
	if len(b.comments) == 0 {
		return
	}
	words := b.layer.Words
	index := geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
	for _, c := range b.comments {
		if c.Text == "" || b.ctx.Err() != nil {
			continue
		}
		areas := c.marked
		if len(areas) == 0 && !c.note {
			areas = []document.Box{c.Box}
		}
		var quoted []int
		for _, area := range areas {
			for i := range index.Touching(area) {
				if w := words[i].Box; words[i].Hidden == "" && area.OverlapY(w) > w.Height()/2 && area.OverlapX(w) > min(w.Width(), area.Width())/3 {
					quoted = append(quoted, i)
				}
			}
		}
		if len(quoted) == 0 {
			quoted = b.lineBeside(index, c.Box)
		}
		slices.Sort(quoted)
		c.Quote = quote(words, slices.Compact(quoted))
		b.layer.Annotations = append(b.layer.Annotations, c.Annotation)
	}
}

// lineBeside lists the words of the line that is nearest to a box on its row.
func (b *builder) lineBeside(index *geometry.Index, box document.Box) (line []int) {
	words := b.layer.Words
	nearest := -1
	distance := func(i int) float64 {
		w := words[i].Box
		return max(-w.OverlapX(box), 0) + max(w.CenterY()-box.CenterY(), box.CenterY()-w.CenterY())
	}
	for i := range index.Touching(document.Box{X1: b.page.X1, Y0: box.Y0, Y1: box.Y1}) {
		if words[i].Hidden == "" && (nearest < 0 || distance(i) < distance(nearest)) {
			nearest = i
		}
	}
	if nearest < 0 {
		return nil
	}
	first := nearest
	for first > 0 && follows(&words[first-1], &words[first]) {
		first--
	}
	for i := first; i == first || i < len(words) && follows(&words[i-1], &words[i]); i++ {
		line = append(line, i)
	}
	return line
}

// quote joins words that are listed in the order drawn.
func quote(words []document.Word, quoted []int) string {
	// Right-to-left lines are held from the left.
	for start, i := 0, 1; i <= len(quoted); i++ {
		if i == len(quoted) || !follows(&words[quoted[i-1]], &words[quoted[i]]) {
			if unicodes.RightToLeft(unicodes.First(words[quoted[start]].Text)) || unicodes.RightToLeft(unicodes.First(words[quoted[i-1]].Text)) {
				slices.Reverse(quoted[start:i])
			}
			start = i
		}
	}
	var text strings.Builder
	for k, i := range quoted {
		w := &words[i]
		if k >= maxQuotedWords/2 && k < len(quoted)-maxQuotedWords/2 {
			if k == maxQuotedWords/2 {
				text.WriteString(" …")
			}
			continue
		}
		if k > 0 && (w.Spaced || !follows(&words[quoted[k-1]], w) || w.Box.X0-words[quoted[k-1]].Box.X1 > wordGap*w.Size) {
			text.WriteByte(' ')
		}
		text.WriteString(w.Text)
	}
	return text.String()
}
