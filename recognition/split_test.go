package recognition_test

import (
	"context"
	"strings"
	"testing"

	"vlmocr/document"
	. "vlmocr/internal/testutil/fakemodel"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

func TestALayoutModelSuppliesAScansCrops(t *testing.T) {
	model, client := NewModel("glm-ocr")
	client.Answer = func(_ int, req vlm.Request) (string, error) {
		if req.Prompt == strings.TrimSpace(model.Profile.Prompts.Formula) {
			return "E = mc^2", nil
		}
		return "Energy", nil
	}
	top := document.Box{X0: 72, Y0: 72, X1: 500, Y1: 200}
	page, _ := NewPage(Scan())
	recognize(t, page, recognition.Options{Model: model, Split: func(context.Context, *document.Page) ([]*document.Block, error) {
		return []*document.Block{
			{Type: document.Heading, Level: 2, Box: top},
			{Type: document.Figure, Box: document.Box{X0: 72, Y0: 220, X1: 500, Y1: 400}},
			{Type: document.Formula, Box: document.Box{X0: 72, Y0: 420, X1: 500, Y1: 600}},
		}, nil
	}})
	expectRequests(t, client, 2)
	expect(t, page, document.StatusOK, "heading2: Energy", "figure:", "formula: m‹E = mc^2›")
	if page.Blocks[0].Box != top || len(page.Warnings) > 0 {
		t.Error(page.Blocks[0].Box, page.Warnings)
	}
}
