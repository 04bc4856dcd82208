package replyparse

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
)

// docTagsScale is the width and the height of the picture in DocTags' locations.
const docTagsScale = 500

var (
	lazyDocTag = lazy(`<(/?)(title|section_header_level_\d|text|paragraph|caption|footnote|formula|code|list_item|page_header|page_footer|` +
		`picture|chart|otsl|document_index|reference|handwritten_text|(?:key|value)_\d+|checkbox_selected|checkbox_unselected|(?:un)?ordered_list)>((?:\s*<loc_\d+>)*)`)
	lazyDocTagNoise  = lazy(`</?(?:doctag|page_break|inline|group|form|key_value_region|smiles|end_of_utterance|(?:loc|link)_\d+|\|end_of_text\|)>`)
	lazyCodeLanguage = lazy(`^\s*<_([\w+#]+)_>`)
	lazyPictureClass = lazy(`^(?:\s*<[a-z_]+>)*`)
	// An item's text may start with its printed number or bullet. This matches in any case.
	lazyItemMarker   = lazy(`^(?:(\d{1,3}[.)]) |[·∙•◦▪‣] ?)?`)
	lazyInnerCaption = lazy(`(?s)(<otsl>(?:\s*<loc_\d+>)*)((?:[^<]|<[^/]|</[^o])*?)(<caption>.*?</caption>)`)
)

// LostDocTags reports whether a server took the elements, which are special
// tokens, out of an answer in DocTags. A table's cells then run together.
func LostDocTags(answer string) bool {
	return strings.HasPrefix(strings.TrimSpace(answer), "<loc_") && !lazyDocTag().MatchString(answer)
}

// docTagsToHTML rewrites DocTags: an element for each block, which opens with four
// location tokens. An answer without them is left as it is.
func docTagsToHTML(answer string) string {
	if !strings.Contains(answer, "<doctag>") && !strings.Contains(answer, "<loc_") {
		return answer
	}
	answer = lazyInnerCaption().ReplaceAllString(answer, "$3$1$2")
	var out strings.Builder
	var indents listIndents
	texts := lazyDocTag().Split(answer, -1)
	out.WriteString(lazyDocTagNoise().ReplaceAllString(texts[0], ""))
	for i, tag := range lazyDocTag().FindAllStringSubmatch(answer, -1) {
		closing, name, text := tag[1] != "", tag[2], strings.Trim(lazyDocTagNoise().ReplaceAllString(texts[i+1], ""), "\n")
		switch {
		case strings.HasSuffix(name, "ordered_list"):
			fmt.Fprintf(&out, "<%s%cl>\n%s", tag[1], name[0], text)
			indents = nil
		case closing:
			out.WriteString(text)
		case name == "list_item":
			marker := lazyItemMarker().FindStringSubmatch(text)
			fmt.Fprintf(&out, `<li data-marker="%s" data-indent="%d">%s<p>%s</p></div></li>`+"\n",
				marker[1], indents.depth(tag[3]), openDiv("", docTagsBox(tag[3])), text[len(marker[0]):])
		default:
			out.WriteString(openDiv(name, docTagsBox(tag[3])) + docTagsBody(name, text) + "\n</div>")
		}
	}
	return out.String()
}

// listIndents holds the left edge of each level of a list, as the model seldom nests its tags.
type listIndents []int

// depth returns how many levels an item is indented, given its locations.
func (l *listIndents) depth(locations string) int {
	// An indent is more than a number's extra digit, and less than a column.
	const minIndent, maxIndent = 8, 50
	left, err := strconv.Atoi(lazyNumber().FindString(locations))
	if err != nil {
		return 0
	}
	*l = slices.DeleteFunc(*l, func(edge int) bool { return left < edge+minIndent })
	if len(*l) > 0 && left > (*l)[len(*l)-1]+maxIndent {
		*l = nil
	}
	*l = append(*l, left)
	return len(*l) - 1
}

func docTagsBody(name, text string) string {
	switch name {
	case "otsl", "document_index":
		return cmp.Or(otslToHTML(strings.TrimSpace(text)), "<table></table>")
	case "picture", "chart": // its class, and then any text or data
		cells := len(text)
		if at := lazyOTSLToken().FindStringIndex(text); at != nil {
			cells = at[0]
		}
		return lazyPictureClass().ReplaceAllString(text[:cells], "") + otslToHTML(text[cells:])
	case "formula":
		return "$$" + text + "$$"
	case "code":
		language := ""
		if found := lazyCodeLanguage().FindStringSubmatch(text); found != nil {
			language, text = strings.TrimPrefix(strings.ToLower(found[1]), "unknown"), text[len(found[0]):]
		}
		return `<pre><code class="language-` + language + `">` + html.EscapeString(text) + "</code></pre>"
	case "checkbox_selected":
		text = "[x] " + text
	case "checkbox_unselected":
		text = "[ ] " + text
	}
	element := "p"
	if level, ok := strings.CutPrefix(name, "section_header_level_"); ok {
		element = "h" + strconv.Itoa(min(int(level[0]-'0')+1, 6)) // the title is the first level
	}
	return "<" + element + ">" + text + "</" + element + ">"
}

func docTagsBox(locations string) string {
	edges := lazyNumber().FindAllString(locations, 4)
	for i, edge := range edges {
		n, _ := strconv.Atoi(edge)
		edges[i] = strconv.Itoa(min(n, docTagsScale) * Scale / docTagsScale)
	}
	return strings.Join(edges, ",")
}
