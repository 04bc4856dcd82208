package xmltree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"html"
	"io"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"vlmocr/internal/sys/problem"
)

const (
	// MaxDepth bounds the readers' recursion. Browsers stop at the same depth.
	MaxDepth = 512
	// maxNodes bounds a tree to about a gigabyte. A book of 5,000 pages has a third as many.
	maxNodes = 10_000_000
	// pieceBytes is how much is read at a time. A piece grows until it has an end tag.
	pieceBytes, maxPieceBytes = 16 << 10, 256 << 20
	// cancelInterval is how many tokens are read between checks of the context.
	cancelInterval = 1 << 14
)

var (
	// ErrMalformed says that the data is not well-formed XML.
	ErrMalformed = problem.Damaged.Errorf("the file's XML is damaged; fetch or export it again")
	// ErrTooDeep says that elements are nested more than MaxDepth deep.
	ErrTooDeep = problem.Limit.Errorf("elements are nested more than %d deep; export the file again", MaxDepth)
)

// Hook sees each element when it ends. If it reports the element as consumed, the tree
// does not keep it, so a long sheet can be read a row at a time.
type Hook func(parent, n *Node) (consumed bool, err error)

// Parse returns the root element of UTF-8 XML. The hook may be nil. Entities that the
// document declares itself are never expanded.
func Parse(ctx context.Context, r io.Reader, hook Hook) (*Node, error) {
	p := parser{open: []element{{node: &Node{}}}, hook: hook, names: map[string]string{}}
	pieces := bufio.NewScanner(fullReader{r})
	pieces.Buffer(make([]byte, pieceBytes), maxPieceBytes)
	pieces.Split(splitBeforeEndTag)
	for pieces.Scan() {
		if err := p.piece(ctx, pieces.Bytes()); err != nil {
			return nil, err
		}
	}
	if errors.Is(pieces.Err(), bufio.ErrTooLong) {
		return nil, problem.Limit.Errorf("an XML element has more than %d bytes; export the file again", maxPieceBytes)
	}
	root := p.open[0].node.Child("")
	if root == nil || len(p.open) > 1 || pieces.Err() != nil {
		return nil, ErrMalformed
	}
	return root, nil
}

// fullReader fills each buffer. A Scanner searches all that it holds after every read,
// which with short reads takes quadratic time in a long piece.
type fullReader struct{ io.Reader }

func (r fullReader) Read(buffer []byte) (total int, err error) {
	for total < len(buffer) && err == nil {
		var n int
		n, err = r.Reader.Read(buffer[total:])
		total += n
	}
	return total, err
}

// splitBeforeEndTag cuts XML into pieces for the lexer, which needs its input in memory.
// "</" can be something other than an end tag only in a comment or in CDATA.
func splitBeforeEndTag(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	end := bytes.LastIndex(data, []byte("</"))
	for _, section := range [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}} {
		if before := data[:max(end, 0)]; bytes.Contains(before, []byte(section[0])) &&
			!bytes.Contains(before[bytes.LastIndex(before, []byte(section[0])):], []byte(section[1])) {
			return 0, nil, nil
		}
	}
	if end <= 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func (p *parser) piece(ctx context.Context, data []byte) error {
	input := parse.NewInputBytes(data)
	defer input.Restore() // it puts a zero after the data
	lexer := xml.NewLexer(input)
	for tokens := 0; ; tokens++ {
		if tokens%cancelInterval == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		kind, _ := lexer.Next()
		switch {
		case kind != xml.ErrorToken:
			if err := p.token(kind, lexer); err != nil {
				return err
			}
		case errors.Is(lexer.Err(), io.EOF):
			return nil
		default:
			return ErrMalformed
		}
	}
}

type parser struct {
	open  []element
	attrs []Attr
	hook  Hook
	// names holds one copy of each name.
	names map[string]string
	nodes int
}

// element is an open element, and the number of nodes before it.
type element struct {
	node        *Node
	nodesBefore int
}

func (p *parser) token(kind xml.TokenType, lexer *xml.Lexer) error {
	current := p.open[len(p.open)-1].node
	switch kind {
	case xml.StartTagToken:
		name, _ := p.localName(lexer.Text())
		if name == "" {
			return ErrMalformed
		}
		if len(p.open) > MaxDepth {
			return ErrTooDeep
		}
		p.open, p.attrs = append(p.open, element{&Node{Name: name}, p.nodes}), p.attrs[:0]
		p.nodes++
	case xml.AttributeToken:
		if value := lexer.AttrVal(); len(value) >= len(`""`) && !bytes.HasPrefix(lexer.Text(), []byte("xmlns")) {
			name, prefixed := p.localName(lexer.Text())
			p.attrs = append(p.attrs, Attr{name, unescape(value[1 : len(value)-1]), prefixed})
		}
	case xml.StartTagCloseToken:
		current.Attrs = slices.Clone(p.attrs)
	case xml.StartTagCloseVoidToken:
		current.Attrs = slices.Clone(p.attrs)
		return p.closeElement()
	case xml.EndTagToken:
		if name, _ := p.localName(lexer.Text()); name != current.Name {
			return ErrMalformed
		}
		return p.closeElement()
	case xml.TextToken:
		current.Children = append(current.Children, &Node{Text: unescape(lexer.Text())})
		p.nodes++
	case xml.CDATAToken:
		current.Children = append(current.Children, &Node{Text: string(lexer.Text())})
		p.nodes++
	}
	if p.nodes+len(p.attrs) > maxNodes {
		return problem.Limit.Errorf("the document has more than %d elements; split it", maxNodes)
	}
	return nil
}

func (p *parser) closeElement() error {
	last := len(p.open) - 1
	if last == 0 {
		return ErrMalformed
	}
	closed, parent := p.open[last], p.open[last-1].node
	p.open = p.open[:last]
	if closed.node.Name == "AlternateContent" {
		// Office writes newer content twice: the choice, and a fallback for old readers.
		if choice := closed.node.Child(""); choice != nil {
			parent.Children = append(parent.Children, choice.Children...)
		}
		return nil
	}
	if p.hook != nil {
		if consumed, err := p.hook(parent, closed.node); consumed || err != nil {
			p.nodes = closed.nodesBefore
			return err
		}
	}
	parent.Children = append(parent.Children, closed.node)
	return nil
}

func (p *parser) localName(qualified []byte) (name string, prefixed bool) {
	local := qualified[bytes.IndexByte(qualified, ':')+1:]
	name, known := p.names[string(local)]
	if !known {
		name = string(local)
		p.names[name] = name
	}
	return name, len(local) < len(qualified)
}

// unescape knows HTML's entities too, which XHTML uses.
func unescape(text []byte) string { return html.UnescapeString(string(text)) }
