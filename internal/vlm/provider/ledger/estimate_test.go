package ledger

import (
	"testing"

	"vlmocr/vlm"
)

func TestImageTokens(t *testing.T) {
	for _, c := range []struct {
		model, detail       string
		width, height, want int
	}{
		{"gemini-3.8-flash", "", 1700, 2200, 1120},
		{"google/gemini-3.8-flash", "low", 1700, 2200, 280},
		{"gemini-4-neon", "medium", 100, 100, 560},
		{"gpt-6-luna", "", 1024, 1024, 1229},
		{"openai/gpt-6-luna", "", 1700, 2200, 3000},
		{"gpt-6-luna", "original", 3200, 3200, 12000},
		{"gpt-4o", "", 2048, 4096, 1105},
		{"gpt-4o-mini", "", 1024, 1024, 25501},
		{"qwen3-vl", "", 280, 560, 200},
	} {
		e := Predict(c.model, vlm.Sampling{Detail: c.detail}, vlm.Request{Images: []vlm.Image{{Width: c.width, Height: c.height}}})
		if e.Likely.InputTokens != c.want || e.Worst.InputTokens < c.want {
			t.Errorf("%+v: got %+v", c, e)
		}
	}
}
