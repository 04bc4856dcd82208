package output_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"vlmocr/document"
	"vlmocr/output"
)

func TestChunkSizeInTokens(t *testing.T) {
	const limit = 40
	tokenizer := codec.NewCl100kBase()
	for _, sentence := range []string{"The harbour was calm that day. ", "Гавань была спокойна. ", "港は静かだ。", "1,204.50 316.75 "} {
		source := strings.Repeat(sentence, 60)
		joined, largest := "", 0
		for line := range strings.Lines(encode(t, documentOf([]*document.Block{block(document.Paragraph, source)}), output.Chunks, output.Options{ChunkTokens: limit})) {
			var c chunk
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			tokens, _ := tokenizer.Count(c.Text)
			joined, largest = joined+c.Text, max(largest, tokens)
		}
		if largest > limit || largest < limit*2/3 || squeeze(joined) != squeeze(source) {
			t.Errorf("%q: the largest chunk has %d tokens, and together they are:\n%s", sentence, largest, joined)
		}
	}
}
