package odf

import (
	"cmp"
	"strings"

	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/text/patterns"
)

// listLevels is how many levels a list style has.
const listLevels = 10

// list counts the items of a list and of the lists in it. Levels count from 0.
type list struct {
	style   *xmltree.Node
	values  [listLevels]int
	started [listLevels]bool
}

// lists has those that a later list can continue.
type lists struct {
	byID, byStyle map[string]*list
	outline       list
}

func (r *reader) list(n *xmltree.Node, l *list, level int) {
	if l == nil {
		l = r.startList(n)
	}
	for item := range n.Elements() {
		// An item that only holds a deeper list shows no number.
		first := true
		for child := range item.Elements() {
			switch {
			case r.Stopped():
				return
			case child.Name == "list":
				r.list(child, l, min(level+1, listLevels-1))
			case first && item.Name == "list-item" && (child.Name == "p" || child.Name == "h"):
				r.paragraph(child, l.next(level, item), level+1)
				first = false
			default:
				r.block(child)
			}
		}
	}
}

func (r *reader) startList(n *xmltree.Node) *list {
	name := cmp.Or(n.Attr("style-name"), r.styles.find("paragraph", n.Find("p").Attr("style-name"), func(_ string, style *xmltree.Node) string {
		return style.Attr("list-style-name")
	}))
	l := r.lists.byID[n.Attr("continue-list")]
	if l == nil && n.Bool("continue-numbering") {
		l = r.lists.byStyle[name]
	}
	if l == nil {
		l = &list{}
	}
	if l.style, r.lists.byStyle[name] = cmp.Or(r.styles.lists[name], l.style), l; n.Attr("id") != "" {
		r.lists.byID[n.Attr("id")] = l
	}
	return l
}

// outlineNumber counts a heading, and returns its number if headings are numbered.
func (r *reader) outlineNumber(heading *xmltree.Node, level int) string {
	unnumbered := r.styles.find("paragraph", heading.Attr("style-name"), func(_ string, style *xmltree.Node) string {
		if name, given := style.Lookup("list-style-name"); given {
			return cmp.Or(name, "none")
		}
		return ""
	}) == "none"
	if r.styles.outline == nil || unnumbered || heading.Bool("is-list-header") || level > listLevels {
		return ""
	}
	r.lists.outline.style = r.styles.outline
	return r.lists.outline.next(level-1, heading)
}

func (l *list) definition(level int) *xmltree.Node {
	for n := range l.style.Elements() {
		if n.Int("level", 0) == level+1 {
			return n
		}
	}
	return nil
}

// next counts an item and returns its marker, which is empty if the list shows none.
func (l *list) next(level int, item *xmltree.Node) string {
	for i := range level + 1 {
		if !l.started[i] {
			l.values[i], l.started[i] = l.definition(i).Int("start-value", 1), true
		} else if i == level {
			l.values[i]++
		}
	}
	l.values[level] = item.Int("start-value", l.values[level])
	clear(l.started[level+1:])
	definition := l.definition(level)
	if patterns.IsTickBox(definition.Attr("bullet-char")) {
		return definition.Attr("bullet-char")
	}
	if definition == nil || definition.Name == "list-level-style-bullet" || definition.Name == "list-level-style-image" {
		return content.Bullet
	}
	var numbers []string
	for i := max(level+1-definition.Int("display-levels", 1), 0); i <= level; i++ {
		if format, _, _ := strings.Cut(l.definition(i).Attr("num-format"), ","); format != "" {
			numbers = append(numbers, content.Numeral(l.values[i], format))
		}
	}
	if len(numbers) == 0 {
		return ""
	}
	return content.Plain(definition.Attr("num-prefix") + strings.Join(numbers, ".") + definition.Attr("num-suffix")).String()
}
