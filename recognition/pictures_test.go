package recognition

import (
	"testing"

	"vlmocr/document"
)

func TestOnlyALargeBorderlessTableInAPictureStaysATable(t *testing.T) {
	for rows, want := range map[int]document.BlockType{3: document.Paragraph, minFullRows: document.TableBlock} {
		filled := &document.Cell{Lines: []document.Line{{Words: []document.Word{{Text: "12", Font: &document.Font{}}}}}}
		b := &document.Block{Type: document.TableBlock, Table: &document.Table{Confidence: 0.6}}
		for range rows {
			b.Table.Rows = append(b.Table.Rows, []*document.Cell{filled, filled, filled, {}, {}, {}, {}})
		}
		if isFilledTable(b) != (want == document.TableBlock) {
			t.Errorf("%d sparse rows are a filled table: %v", rows, isFilledTable(b))
		}
		if keepRowsOnly(b); b.Type != want {
			t.Errorf("%d rows became a %s", rows, b.Type)
		}
	}
}
