// Package fakemodel has the fakes with which recognition and correction are tested.
// Start with [NewPage] and [NewModel].
package fakemodel

import (
	"context"
	"fmt"
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"vlmocr/document"
	"vlmocr/internal/vlm/profiles"
	"vlmocr/vlm"
)

// DPI keeps the tests' pictures small.
const DPI = 30

// Client stands for a decorated client: it loads the images, and refuses what the
// request's Check does.
type Client struct {
	// Answer is given each request, and its number from 0.
	Answer func(n int, req vlm.Request) (string, error)
	// Cached answers without loading anything.
	Cached bool

	mu       sync.Mutex
	Requests []vlm.Request
}

// Generate implements [vlm.Client].
func (c *Client) Generate(ctx context.Context, req vlm.Request) (vlm.Reply, error) {
	for range 2 { // as a retry would
		if c.Cached {
			break
		}
		if _, _, err := req.Images[0].Load(ctx); err != nil {
			return vlm.Reply{}, fmt.Errorf("load: %w", err)
		}
	}
	c.mu.Lock()
	c.Requests = append(c.Requests, req)
	text, err := c.Answer(len(c.Requests)-1, req)
	c.mu.Unlock()
	reply := vlm.Reply{Text: text, Finish: vlm.FinishStop, Cached: c.Cached}
	if err == nil {
		if refusal := req.Check(reply); refusal != nil {
			return vlm.Reply{}, &vlm.RefusedError{Reply: reply, Reason: refusal.Error()}
		}
	}
	return reply, err
}

// NewModel has the built-in profile that fits its name. It gives the answers in
// turn, and then the last one again; each is a string or an error.
func NewModel(name string, answers ...any) (*vlm.Model, *Client) {
	client := &Client{Answer: func(n int, _ vlm.Request) (string, error) {
		answer := answers[min(n, len(answers)-1)]
		text, _ := answer.(string)
		err, _ := answer.(error)
		return text, err
	}}
	models, _ := profiles.Load("")
	profile, _ := models.Profile("", name, "", time.Time{})
	return &vlm.Model{Name: name, Client: client, Profile: profile}, client
}

// Pixels renders white paper with rows of marks.
type Pixels struct {
	Blank   bool
	Renders atomic.Int32
}

// ID implements [document.Rasterizer].
func (*Pixels) ID() (string, error) { return "page", nil }

// Render implements [document.Rasterizer].
func (p *Pixels) Render(_ context.Context, v document.View) (image.Image, error) {
	p.Renders.Add(1)
	img := image.NewGray(image.Rect(0, 0, v.Width, v.Height))
	for i := range img.Pix {
		if p.Blank || i%v.Width%8 != 0 || i/v.Width%16 > 11 {
			img.Pix[i] = 0xff
		}
	}
	return img, nil
}

// NewPage sets blocks one under another on a Letter page, as detection would.
func NewPage(blocks ...*document.Block) (*document.Page, *Pixels) {
	page, pixels := document.NewPage(1), &Pixels{}
	page.Width, page.Height, page.Layer, page.Pixels = 612, 792, &document.Layer{}, pixels
	for i, b := range blocks {
		b.Box = document.Box{X0: 72, Y0: 130 + 50*float64(i), X1: 540, Y1: 170 + 50*float64(i)}
		setWords(b.Lines, b.Box)
		if b.Table != nil {
			width, height := b.Box.Width()/float64(b.Table.Columns), b.Box.Height()/float64(len(b.Table.Rows))
			for r, row := range b.Table.Rows {
				for c, cell := range row {
					x, y := b.Box.X0+float64(c)*width, b.Box.Y0+float64(r)*height
					setWords(cell.Lines, document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height})
				}
			}
		}
		if b.Type == document.Unread {
			b.Box = page.Bounds()
		}
		page.Blocks = append(page.Blocks, b)
	}
	return page, pixels
}

// setWords gives words boxes in an area, each as wide as the next.
func setWords(lines []document.Line, area document.Box) {
	const pitch, width, height = 30, 28, 4
	for i, line := range lines {
		for j := range line.Words {
			x, y := area.X0+pitch*float64(j), area.Y0+height*float64(i)
			line.Words[j].Box = document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height}
			lines[i].Box = lines[i].Box.Union(line.Words[j].Box)
		}
	}
}

// Scan is the block of a scanned page.
func Scan() *document.Block { return &document.Block{Type: document.Unread, Doubt: document.DoubtScan} }

// Paragraph is a [Block] without any doubt.
func Paragraph(text string) *document.Block { return Block(document.Paragraph, "", text) }

// Block has lines but no text yet. A word that starts with ¤ is in a garbled font.
func Block(kind document.BlockType, doubt document.Doubt, text string) *document.Block {
	return &document.Block{Type: kind, Doubt: doubt, Lines: lines(text)}
}

// Table has a row for each string, with bars between the cells.
func Table(doubt document.Doubt, rows ...string) *document.Block {
	table := &document.Table{}
	for _, row := range rows {
		var cells []*document.Cell
		for text := range strings.SplitSeq(row, "|") {
			cells = append(cells, &document.Cell{RowSpan: 1, ColSpan: 1, Lines: lines(text)})
		}
		table.Rows, table.Columns = append(table.Rows, cells), len(cells)
	}
	return &document.Block{Type: document.TableBlock, Doubt: doubt, Table: table}
}

func lines(text string) (out []document.Line) {
	for line := range strings.Lines(text) {
		var words []document.Word
		for word := range strings.FieldsSeq(line) {
			word, garbled := strings.CutPrefix(word, "¤")
			words = append(words, document.Word{Text: word, Spaced: len(words) > 0, Font: &document.Font{Garbled: garbled}})
		}
		out = append(out, document.Line{Words: words})
	}
	return out
}

// Outline gives a line for each block: its type with its level, marker and reason
// for being omitted, and then its text with a mark for each style.
func Outline(blocks []*document.Block) string {
	var out []string
	for _, b := range blocks {
		head := string(b.Type)
		if b.Level > 0 {
			head += fmt.Sprint(b.Level)
		}
		for _, part := range []string{b.Marker, b.Language, b.Description, string(b.Omitted)} {
			if part != "" {
				head += " [" + part + "]"
			}
		}
		out = append(out, strings.TrimSpace(head+": "+marked(b.Text)+grid(b.Table)))
	}
	return strings.Join(out, "\n")
}

func marked(text document.Text) (out string) {
	for _, s := range text {
		for _, style := range []struct {
			on   bool
			mark string
		}{{s.Math, "m"}, {s.Bold, "b"}, {s.Italic, "i"}, {s.Code, "c"}, {s.Struck, "s"}, {s.Sup && !s.Note, "^"}, {s.Sub, "_"}, {s.Note, "n"}, {s.Link != "", s.Link}} {
			if style.on {
				s.Text = style.mark + "‹" + s.Text + "›"
			}
		}
		out += s.Text
	}
	return out
}

func grid(table *document.Table) string {
	if table == nil {
		return ""
	}
	var rows []string
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row {
			text := marked(cell.Text)
			if cell.RowSpan > 1 || cell.ColSpan > 1 {
				text += fmt.Sprintf("(%dx%d)", cell.RowSpan, cell.ColSpan)
			}
			cells = append(cells, text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " / ")
}
