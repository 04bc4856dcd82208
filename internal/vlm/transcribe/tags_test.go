package transcribe

import (
	"errors"
	"testing"

	"vlmocr/vlm"
)

// Both answers are granite-docling's through llama-server, without --special and with it.
func TestAnswerWithoutItsTagsStopsTheRun(t *testing.T) {
	const text = "<loc_42><loc_117><loc_195><loc_153>Notice to all boat owners"
	a := New(&vlm.Model{Profile: vlm.Profile{Format: vlm.FormatDocTags}}, 0)
	if _, err := a.validateReply(text+"\n", false, Request{}, evidence{}); !errors.Is(err, errLostTags) {
		t.Errorf("without tags: %v", err)
	}
	if reply, err := a.validateReply("<doctag><text>"+text+"</text>\n", false, Request{}, evidence{}); err != nil || len(reply.Blocks) != 1 {
		t.Errorf("with tags: %v, %d blocks", err, len(reply.Blocks))
	}
}
