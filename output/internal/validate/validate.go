// Package validate checks that imported JSON satisfies the invariants that the stages
// guarantee, so that the output formats can rely on them. Start with [Document].
package validate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"vlmocr/document"
)

const (
	// maxLevel limits a list's indentation, which every line of an item repeats.
	maxLevel = 100
	// maxColumns is the width of a worksheet.
	maxColumns = 16384
	// A file may have one table grid position per byte, plus extraPositions. A span takes a
	// few bytes however large it is, but each position costs memory.
	extraPositions = 1 << 20
	// maxCoordinate is twice the largest that MuPDF can give.
	maxCoordinate = 2 * math.MaxFloat32
)

var (
	statuses = []document.Status{document.StatusOK, document.StatusBlank, document.StatusDegraded, document.StatusFailed}
	sources  = []document.Source{document.SourceText, document.SourceOCR, document.SourceVLM}
	types    = []document.BlockType{
		document.Heading, document.Paragraph, document.List, document.TableBlock, document.Figure, document.Caption,
		document.Formula, document.Code, document.Footnote, document.Header, document.Footer, document.Comment, document.Unread,
	}
)

type validator struct{ positionsLeft int }

// Document returns the first error in a document that was decoded from size bytes. It also
// drops empty spans and neutralizes markup in formulas.
func Document(doc *document.Document, size int) error {
	v := validator{positionsLeft: size + extraPositions}
	for i, mark := range doc.Bookmarks {
		if mark.Level < 0 {
			return fmt.Errorf("bookmark %d: level is below 0", i+1)
		}
	}
	last := 0
	for i, page := range doc.Pages {
		if page == nil {
			return fmt.Errorf("entry %d of pages is null", i+1)
		}
		if page.Number <= last {
			return fmt.Errorf("entry %d of pages has the number %d; numbers rise from 1", i+1, page.Number)
		}
		if err := v.page(page); err != nil {
			return fmt.Errorf("page %d: %w", page.Number, err)
		}
		last = page.Number
	}
	return nil
}

func (v *validator) page(page *document.Page) error {
	switch {
	case !slices.Contains(statuses, page.Status):
		return fmt.Errorf("unknown status %.40q", page.Status)
	case page.Width < 0 || page.Height < 0 || !inRange(page.Bounds()):
		return errors.New("width or height is out of range")
	case page.Blocks == nil && page.Status != document.StatusBlank:
		return errors.New("blocks is null or missing")
	}
	page.Warnings, page.Blocks = append([]string{}, page.Warnings...), append([]*document.Block{}, page.Blocks...)
	for i, b := range page.Blocks {
		if err := v.block(b); err != nil {
			return fmt.Errorf("block %d: %w", i+1, err)
		}
	}
	return nil
}

func (v *validator) block(b *document.Block) error {
	switch {
	case b == nil:
		return errors.New("it is null")
	case !slices.Contains(types, b.Type):
		return fmt.Errorf("unknown type %.40q", b.Type)
	case !slices.Contains(sources, b.Source):
		return fmt.Errorf("unknown source %.40q", b.Source)
	case !inRange(b.Box):
		return errors.New("bbox is out of range")
	case b.Level < 0 || b.Level > maxLevel:
		return fmt.Errorf("level must be from 0 to %d", maxLevel)
	case b.Image != "" && !IsEmbeddedImage(b.Image) && !isRelativePath(b.Image):
		return errors.New("image must be a relative path, or a data URL of a PNG or JPEG")
	case (b.Type == document.TableBlock) != (b.Table != nil):
		return errors.New(`"table" goes with the type table, and with no other`)
	case b.Table != nil:
		return v.table(b.Table)
	}
	return text(&b.Text)
}

func inRange(b document.Box) bool {
	return max(math.Abs(b.X0), math.Abs(b.Y0), math.Abs(b.X1), math.Abs(b.Y1)) <= maxCoordinate
}

func (v *validator) table(t *document.Table) error {
	if t.Columns < min(1, len(t.Rows)) || t.Columns > maxColumns {
		return fmt.Errorf("columns must be from 1 to %d", maxColumns)
	}
	if t.HeaderRows < 0 || t.HeaderRows > len(t.Rows) {
		return errors.New("header_rows must be from 0 to the number of rows")
	}
	if v.positionsLeft -= t.Columns * len(t.Rows); v.positionsLeft < 0 {
		return errors.New("the tables are too large for their cells")
	}
	// freeFrom holds, for each column, the first row that no cell covers yet.
	freeFrom := make([]int, t.Columns)
	for r, row := range t.Rows {
		if err := placeRow(row, r, len(t.Rows), freeFrom); err != nil {
			return fmt.Errorf("row %d: %w", r+1, err)
		}
	}
	return nil
}

func placeRow(row []*document.Cell, r, rows int, freeFrom []int) error {
	column := 0
	for _, cell := range row {
		for column < len(freeFrom) && freeFrom[column] > r {
			column++
		}
		switch {
		case cell == nil:
			return errors.New("a cell is null")
		case cell.RowSpan < 1 || cell.ColSpan < 1:
			return errors.New("rowspan and colspan must be 1 or more")
		case cell.RowSpan > rows-r || cell.ColSpan > len(freeFrom)-column:
			return errors.New("a cell reaches outside the table")
		case slices.Max(freeFrom[column:column+cell.ColSpan]) > r:
			return errors.New("two cells overlap")
		case !inRange(cell.Box):
			return errors.New("bbox is out of range")
		}
		for end := column + cell.ColSpan; column < end; column++ {
			freeFrom[column] = r + cell.RowSpan
		}
		if err := text(&cell.Text); err != nil {
			return err
		}
	}
	if slices.Min(freeFrom) <= r {
		return errors.New("it has too few cells")
	}
	return nil
}

func text(t *document.Text) error {
	*t = slices.DeleteFunc(*t, func(s document.Span) bool { return s.Text == "" })
	for i, s := range *t {
		if s.Link != "" && !IsSafeLink(s.Link) {
			return fmt.Errorf("the link %.40q is not http, https, ftp, mailto or tel", s.Link)
		}
		if s.Math {
			(*t)[i].Text = defuse(s.Text)
		}
	}
	return nil
}
