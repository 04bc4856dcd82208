// Package xmltree parses XML into a tree that is searched by local names, so that the
// Strict and Transitional forms of a format read alike. Start with [Parse].
package xmltree

import (
	"iter"
	"strconv"
	"strings"
)

// Node is an element, or text if it has no Name. A nil Node is empty, so lookups can be chained.
type Node struct {
	Name     string
	Text     string
	Attrs    []Attr
	Children []*Node
}

// Attr is an attribute. Its Name has no namespace prefix.
type Attr struct {
	Name, Value string
	Prefixed    bool
}

// Lookup returns the first attribute with that name.
func (n *Node) Lookup(name string) (value string, found bool) {
	if n != nil {
		for _, a := range n.Attrs {
			if a.Name == name {
				return a.Value, true
			}
		}
	}
	return "", false
}

// Attr returns an attribute's value, or "".
func (n *Node) Attr(name string) string {
	value, _ := n.Lookup(name)
	return value
}

// PrefixedAttr finds r:id on an element that has a plain id too.
func (n *Node) PrefixedAttr(name string) string {
	if n != nil {
		for _, a := range n.Attrs {
			if a.Prefixed && a.Name == name {
				return a.Value
			}
		}
	}
	return ""
}

// Int returns an attribute as a 32-bit number, or the fallback if it is none.
func (n *Node) Int(name string, fallback int) int {
	if text := n.Attr(name); text != "" {
		if value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil {
			return int(value)
		}
	}
	return fallback
}

// Bool reports whether an attribute is true.
func (n *Node) Bool(name string) bool {
	value := n.Attr(name)
	return value == "1" || value == "true" || value == "on"
}

// Val returns the val attribute of a child, which is how Office Open XML stores a property.
func (n *Node) Val(path ...string) string { return n.Child(path...).Attr("val") }

// On reports whether an Office Open XML switch is present and not turned off.
func (n *Node) On() bool {
	_, hasValue := n.Lookup("val")
	return n != nil && (!hasValue || n.Bool("val"))
}

// Child follows a path of names, taking the first match at each step.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		var next *Node
		for next = range n.All(name) {
			break
		}
		n = next
	}
	return n
}

// Elements yields the children that are not text.
func (n *Node) Elements() iter.Seq[*Node] { return n.All("") }

// All yields the child elements with that name, or all of them if it is empty.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, child := range n.Children {
			if child.Name != "" && (name == "" || child.Name == name) && !yield(child) {
				return
			}
		}
	}
}

// Descendants yields the outermost elements with that name, in document order.
func (n *Node) Descendants(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.search(name, yield) }
}

func (n *Node) search(name string, yield func(*Node) bool) bool {
	for child := range n.Elements() {
		if child.Name == name && !yield(child) || child.Name != name && !child.search(name, yield) {
			return false
		}
	}
	return true
}

// Find returns the first descendant with that name.
func (n *Node) Find(name string) *Node {
	for found := range n.Descendants(name) {
		return found
	}
	return nil
}

// Index maps the children with that name by the value of an attribute.
func (n *Node) Index(name, attr string) map[string]*Node {
	index := map[string]*Node{}
	for child := range n.All(name) {
		index[child.Attr(attr)] = child
	}
	return index
}

// Content joins all the text below the node.
func (n *Node) Content() string {
	switch {
	case n == nil:
		return ""
	case len(n.Children) == 0:
		return n.Text
	case len(n.Children) == 1:
		return n.Children[0].Content()
	}
	var out strings.Builder
	for _, child := range n.Children {
		out.WriteString(child.Content())
	}
	return out.String()
}
