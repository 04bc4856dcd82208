package replyparse

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
)

// scope is what an element passes down to what it holds.
type scope struct {
	style document.Style
	// kind is the type that the markup gives; label is the one that the model
	// named, which counts where the markup says nothing.
	kind, label document.BlockType
	level       int
	marker      *string
	region      *int
	box         document.Box
	// inCell keeps everything in one text.
	inCell bool
}

// walker turns a tree of HTML into blocks.
type walker struct {
	placeholders []placeholder
	reply        Reply
	// text is the block being gathered, and began is the scope of its first words.
	text  document.Text
	began scope
}

func (w *walker) walk(n *html.Node, s scope) {
	if n.Type == html.TextNode {
		w.addText(n.Data, s)
		return
	}
	if n.Type == html.ElementNode {
		switch n.Data {
		case "script", "style", "head", "template":
			return
		case "br":
			w.addSpan("\n", s)
			return
		case "img":
			w.addFigure(n, s)
			return
		case "code", "tt", "pre":
			w.addCode(n, s)
			return
		case "table":
			if !s.inCell {
				w.addTable(n, s)
				return
			}
		}
		if !restyle(n, &s.style) {
			w.endBlock(s)
			defer w.endBlock(s)
			s = w.enter(n, s)
		}
	}
	for child := range n.ChildNodes() {
		w.walk(child, s)
	}
}

// enter gives the scope inside an element that is a block.
func (w *walker) enter(n *html.Node, s scope) scope {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		s.kind, s.level, s.marker = document.Heading, int(n.Data[1]-'0'), nil
	case "li":
		if s.kind != document.List {
			s.level = 0
		}
		s.kind, s.marker = document.List, new(itemMarker(n))
		const maxIndent = 8
		indent, _ := strconv.Atoi(attribute(n, "data-indent"))
		s.level += 1 + min(max(0, indent), maxIndent)
	case "header":
		s.label = document.Header
	case "footer":
		s.label = document.Footer
	case "caption", "figcaption":
		s.label = document.Caption
	case "div":
		if label := attribute(n, "data-label"); label != "" {
			s.label = typeOfLabel(label)
			if s.label == document.Heading && strings.Contains(strings.ToLower(label), "s") {
				s.level = 2 // a section's heading or a subtitle, under the title
			}
		}
		if box, ok := parseBox(attribute(n, "data-bbox")); ok {
			s.box = box
		}
		if region, err := strconv.Atoi(attribute(n, "data-region")); err == nil {
			s.region = &region
			if w.reply.Regions == nil {
				w.reply.Regions = map[int][]*document.Block{}
			}
			w.reply.RepeatsRegion = w.reply.RepeatsRegion || w.reply.Regions[region] != nil
			w.reply.Regions[region] = append([]*document.Block{}, w.reply.Regions[region]...)
		}
		if s.label == document.Figure && attribute(n, "data-label") != "" && !holds(n, "img") {
			w.emit(&document.Block{Type: document.Figure}, s)
		}
	}
	return s
}

func itemMarker(item *html.Node) string {
	if marker := attribute(item, "data-marker"); lazyItemNumber().FindString(marker) == marker && marker != "" {
		return marker
	}
	if item.Parent.Data != "ol" {
		return "-"
	}
	number, err := strconv.Atoi(attribute(item.Parent, "start"))
	if err != nil || number < 0 {
		number = 1
	}
	for sibling := item.PrevSibling; sibling != nil; sibling = sibling.PrevSibling {
		if sibling.Type == html.ElementNode {
			number++
		}
	}
	return strconv.Itoa(number) + "."
}

func (w *walker) endBlock(s scope) {
	if !s.inCell {
		w.flush()
	} else if len(w.text) > 0 && !strings.HasSuffix(w.text[len(w.text)-1].Text, "\n") {
		w.addSpan("\n", s)
	}
}

var lazyLetteredItem = lazy(`^(\(?(?:[a-zA-Z]|[ivx]{2,5}|\d{1,3})\)|(?:[a-z]|[ivx]{2,5}|\d{1,3}\.[a-z])\.|[•◦▪‣]) `)

// flush ends the block being gathered.
func (w *walker) flush() {
	text, s := trim(w.text), w.began
	w.text = nil
	if len(text) == 0 {
		return
	}
	b := &document.Block{Type: cmp.Or(s.kind, s.label, document.Paragraph), Text: text}
	if s.label == document.Header || s.label == document.Footer {
		b.Type = s.label
	}
	if s.marker != nil { // only the first block of an item has it
		b.Marker, *s.marker = *s.marker, ""
	}
	switch b.Type {
	case document.Heading:
		b.Level = max(1, s.level)
	case document.List:
		b.Level = max(1, s.level)
		if lead := lazyLetteredItem().FindStringSubmatch(text[0].Text); lead != nil && !text[0].Math && (b.Marker == "-" || s.marker == nil) {
			text[0].Text = text[0].Text[len(lead[0]):]
			b.Marker, b.Text = lead[1], trim(text)
		}
		if b.Marker == "" {
			b.Type, b.Level = document.Paragraph, 0
		}
	case document.Footnote:
		if b.Marker == "" && text[0].Sup && len(text) > 1 {
			b.Marker, b.Text = text[0].Text, trim(text[1:])
		}
	case document.Header, document.Footer:
		markRunningHead(b)
	case document.Formula, document.TableBlock, document.Figure:
		b.Type = document.Paragraph // the label promised more than the text holds
	}
	if b.Type == document.Paragraph && w.joinsFormula(b, s) {
		return
	}
	w.emit(b, s)
}

// joinsFormula takes a paragraph that is all formula, or the number of the
// formula before it.
func (w *walker) joinsFormula(b *document.Block, s scope) bool {
	if len(b.Text) != 1 {
		return false
	}
	span := b.Text[0]
	if span.Math && s.label == document.Formula {
		w.addFormula(span.Text, s)
		return true
	}
	if n := len(w.reply.Blocks); n > 0 && latex.IsNumber(span.Text) {
		if last := w.reply.Blocks[n-1]; last.Type == document.Formula && last.Marker == "" {
			last.Marker = span.Text
			return true
		}
	}
	return false
}

// maxRunningHead is the length in bytes beyond which a model's "header" is body
// text that it mislabelled, and would be lost.
const maxRunningHead = 300

var lazyPageNumber = lazy(`(?i)^[-–\s]*(page\s*)?(\d+|[ivxlc]+)(\s*(of|/)\s*\d+)?[-–\s]*$`)

func markRunningHead(b *document.Block) {
	switch text := b.Text.String(); {
	case len(text) > maxRunningHead:
		b.Type = document.Paragraph
	case lazyPageNumber().MatchString(text):
		b.Omitted = document.OmitPageNumber
	default:
		b.Omitted = document.OmitRunningHead
	}
}

func (w *walker) emit(b *document.Block, s scope) {
	b.Source, b.Box = document.SourceVLM, s.box
	w.reply.Blocks = append(w.reply.Blocks, b)
	if s.region != nil {
		w.reply.Regions[*s.region] = append(w.reply.Regions[*s.region], b)
	}
}

func (w *walker) addFormula(formula string, s scope) {
	w.flush()
	formula, number := latex.CutNumber(formula)
	if formula = latex.Safe(formula); formula != "" {
		text := document.Text{{Text: formula, Style: document.Style{Math: true}}}
		w.emit(&document.Block{Type: document.Formula, Text: text, Marker: number}, s)
	}
}

var lazyLanguage = lazy(`^language-([\w+#.-]{1,24})$`)

func (w *walker) addCode(n *html.Node, s scope) {
	code := asWritten(textOf(n), w.placeholders)
	if n.Data != "pre" || s.inCell {
		s.style.Code = true
		w.addSpan(strings.ReplaceAll(code, "\n", " "), s)
		return
	}
	b := &document.Block{Type: document.Code, Text: document.Plain(strings.Trim(code, "\n"))}
	if n.FirstChild != nil {
		if language := lazyLanguage().FindStringSubmatch(attribute(n.FirstChild, "class")); language != nil {
			b.Language = language[1]
		}
	}
	switch w.flush(); {
	case b.Language == "math":
		w.addFormula(code, s)
	case strings.TrimSpace(code) != "":
		w.emit(b, s)
	}
}

// addFigure keeps an image's words and box, and never its address.
func (w *walker) addFigure(n *html.Node, s scope) {
	if s.inCell {
		return
	}
	w.flush()
	if box, ok := parseBox(attribute(n, "src")); ok {
		s.box = box
	}
	description := lazyAnyTag().ReplaceAllString(asWritten(attribute(n, "alt"), w.placeholders), " ")
	w.emit(&document.Block{Type: document.Figure, Description: strings.Join(strings.Fields(description), " ")}, s)
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var out strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			out.WriteString(d.Data)
		}
	}
	return out.String()
}

func holds(n *html.Node, element string) bool {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && d.Data == element {
			return true
		}
	}
	return false
}
