// Package edit reads a proofreading model's edits and makes the small ones. Start
// with [Parse] and [Apply].
package edit

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/replyparse"
	"vlmocr/vlm"
)

// Edit changes some words of a block, or its type.
type Edit struct {
	// Block counts from 1.
	Block   int    `json:"block"`
	Find    string `json:"find"`
	Replace string `json:"replace"`

	Type  document.BlockType `json:"type"`
	Level int                `json:"level"`
}

var errNoEdits = errors.New("the answer is neither a list of edits nor the page's text")

// minRewriteShare of the page's words make an answer in Markdown the page again.
const minRewriteShare = 0.5

// Parse reads the edits that an answer lists. If the model wrote the page out
// afresh instead, its changed words are the edits.
func Parse(answer string, blocks []*document.Block) ([]Edit, error) {
	if start := strings.IndexAny(answer, "{["); start >= 0 {
		var list struct {
			Edits []Edit `json:"edits"`
		}
		var target any = &list
		if answer[start] == '[' {
			target = &list.Edits
		}
		err := json.NewDecoder(strings.NewReader(answer[start:])).Decode(target)
		// A page's own "[ ]" is no list of edits.
		if err == nil && list.Edits != nil && (answer[start] == '{' || len(list.Edits) > 0 || strings.Trim(answer, "`json[] \n") == "") {
			return list.Edits, nil
		}
	}
	ours, theirs := worddiff.Words(blocks...), worddiff.Words(replyparse.Parse(replyparse.Unwrap(answer), vlm.FormatMarkdown).Blocks...)
	if worddiff.NewBag(ours).ShareIn(worddiff.NewBag(theirs)) < minRewriteShare {
		return nil, errNoEdits
	}
	var edits []Edit
	for i, j := range worddiff.Match(ours, theirs).OfA {
		if j == worddiff.None || ours[i].Container == nil || ours[i].Key == theirs[j].Key {
			continue
		}
		// The word before tells this place from others like it.
		context := ""
		if i > 0 && ours[i-1].Container == ours[i].Container && !ours[i-1].Math {
			context = ours[i-1].Text.String() + ours[i].Space
		}
		edits = append(edits, Edit{
			Block: slices.Index(blocks, ours[i].Block) + 1,
			Find:  context + ours[i].Text.String(), Replace: context + theirs[j].Text.String(),
		})
	}
	slices.Reverse(edits) // so that each still finds the word before it unchanged
	return edits, nil
}
