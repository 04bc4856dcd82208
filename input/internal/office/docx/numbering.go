package docx

import (
	"cmp"
	"strconv"
	"strings"

	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/text/patterns"
)

// numbering counts list items as Word does: lists that share a definition share its counters.
type numbering struct {
	styles                 *styles
	instances, definitions map[string]*xmltree.Node
	lists                  map[string]*list
	counters               map[*xmltree.Node]*counters
}

type list struct {
	levels   [outlineLevels]*xmltree.Node
	counters *counters
	// restarts holds, until a level is first used, the number that it starts again at.
	restarts [outlineLevels]*xmltree.Node
	starts   [outlineLevels]int
}

type counters [outlineLevels]struct {
	value   int
	started bool
}

func newNumbering(root *xmltree.Node, styles *styles) *numbering {
	return &numbering{
		styles: styles, instances: root.Index("num", "numId"), definitions: root.Index("abstractNum", "abstractNumId"),
		lists: map[string]*list{}, counters: map[*xmltree.Node]*counters{},
	}
}

func (n *numbering) list(id string) *list {
	if l := n.lists[id]; l != nil || n.instances[id] == nil {
		return l
	}
	definition := n.definitions[n.instances[id].Val("abstractNumId")]
	if link := definition.Val("numStyleLink"); link != "" {
		definition = n.definitions[n.instances[n.styles.get(link).list].Val("abstractNumId")]
	}
	if n.counters[definition] == nil {
		n.counters[definition] = &counters{}
	}
	l := &list{counters: n.counters[definition]}
	levels, overrides := definition.Index("lvl", "ilvl"), n.instances[id].Index("lvlOverride", "ilvl")
	for i := range l.levels {
		override := overrides[strconv.Itoa(i)]
		l.levels[i], l.restarts[i] = cmp.Or(override.Child("lvl"), levels[strconv.Itoa(i)]), override.Child("startOverride")
		l.starts[i] = cmp.Or(l.restarts[i], l.levels[i].Child("start")).Int("val", 0)
	}
	n.lists[id] = l
	return l
}

// next counts a paragraph, and returns its marker and its depth from 1. The marker is empty if it is in no list.
func (n *numbering) next(s style) (marker string, depth int) {
	l := n.list(s.list)
	if l == nil {
		return "", 0
	}
	level := min(max(s.level, 0), outlineLevels-1)
	for i, definition := range l.levels {
		if s.level < 0 && s.id != "" && definition.Val("pStyle") == s.id {
			level = i
		}
	}
	l.count(level)
	return l.marker(level), level + 1
}

func (l *list) count(level int) {
	for i := range l.counters {
		switch c := &l.counters[i]; {
		case i > level:
			// lvlRestart names the deepest level, from 1, after which this one starts again.
			c.started = c.started && level >= l.levels[i].Child("lvlRestart").Int("val", i)
		case !c.started || i == level && l.restarts[i] != nil:
			c.value, c.started, l.restarts[i] = l.starts[i], true, nil
		case i == level:
			c.value++
		}
	}
}

func (l *list) marker(level int) string {
	const maxPatternBytes = 200
	definition := l.levels[level]
	marker := definition.Val("lvlText")
	switch {
	case patterns.IsTickBox(marker):
		return marker
	case definition == nil || definition.Val("numFmt") == "bullet" || len(marker) > maxPatternBytes:
		return content.Bullet
	}
	for i, c := range l.counters[:level+1] {
		format := cmp.Or(l.levels[i].Child("numFmt").Attr("format"), l.levels[i].Val("numFmt"))
		if definition.Child("isLgl").On() {
			format = "decimal"
		}
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), numeral(c.value, format))
	}
	return content.Plain(marker).String()
}

// numeral takes the name of a format, or a custom one such as "001, 002, 003, ...".
func numeral(n int, format string) string {
	sample, _, _ := strings.Cut(format, ",")
	switch format {
	case "none", "bullet":
		return ""
	case "lowerLetter":
		sample = "a"
	case "upperLetter":
		sample = "A"
	case "lowerRoman":
		sample = "i"
	case "upperRoman":
		sample = "I"
	case "decimalZero":
		sample = "01"
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese":
		sample = "①"
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand":
		sample = "一"
	case "ordinal":
		sample = "1st"
	case "cardinalText":
		sample = "One"
	case "ordinalText":
		sample = "First"
	case "russianLower":
		sample = "а"
	case "russianUpper":
		sample = "А"
	case "ideographTraditional":
		sample = "甲"
	case "aiueo", "aiueoFullWidth":
		sample = "ア"
	case "ganada":
		sample = "가"
	case "chicago":
		sample = "*"
	}
	return content.Numeral(n, sample)
}
