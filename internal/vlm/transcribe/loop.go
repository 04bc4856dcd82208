package transcribe

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/text/repetition"
	"vlmocr/internal/text/worddiff"
	"vlmocr/internal/vlm/replyparse"
)

const (
	// A short repeat is a few bytes over and over, for longer than any rule or leader.
	maxShortPeriod, minShortRepeatBytes = 8, 1500
	// A loop is a phrase or a paragraph that comes minLoopRepeats times in a row and
	// fills minLoopBytes. A refrain comes fewer times, and a ditto is shorter.
	maxLoopPeriod, minLoopRepeats, minLoopBytes = 600, 10, 400
	// maxEqualRows is more rows than a page holds. Up to there a table may repeat
	// itself, as timetables and empty forms do.
	maxEqualRows = 100
	// minBeforeLoop characters, a line or so, are worth keeping.
	minBeforeLoop = 40
)

// parseWithoutLoop parses an answer, less the loop that it may end in. A loop
// elsewhere, or after next to nothing, is errLoop. The text layer may confirm one.
func (a *Client) parseWithoutLoop(answer string, cutOff bool, q Request, layer worddiff.Bag) (Result, error) {
	parse := func(answer string) (reply replyparse.Reply, ok bool) {
		if hasShortRepeat(answer) {
			return reply, false
		}
		reply = a.parse(answer, q)
		return reply, !slices.ContainsFunc(reply.Blocks, hasLoopingRows) && !loops(prose(reply.Blocks)) ||
			worddiff.NewBag(worddiff.Words(reply.Blocks...)).ShareIn(layer) >= confirmedShare
	}
	if !cutOff {
		if reply, ok := parse(answer); ok {
			return Result{Reply: reply}, nil
		}
	}
	if head := beforeLoop(answer); head != "" {
		if reply, ok := parse(head); ok && countCharacters(reply.Blocks) >= minBeforeLoop {
			return Result{Reply: reply, looped: true}, nil
		}
	}
	return Result{}, errLoop
}

var locationToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<loc_\d+>`) })

// beforeLoop returns an answer up to the first repeat of the loop that it ends in,
// or "" if it ends in none or is nothing else.
func beforeLoop(answer string) string {
	// A loop in DocTags has new locations each time round.
	locations := locationToken().FindAllStringIndex(answer, -1)
	text := locationToken().ReplaceAllString(answer, "")
	loop, found := repetition.AtEnd(text)
	if !found {
		const maxClosingBytes = 40 // of tags that the model closed after it
		loop, found = repetition.Find(text, maxLoopPeriod, isLoop)
		found = found && len(text)-loop.End <= loop.Period+maxClosingBytes
	}
	if !found || loop.Start < minBeforeLoop {
		return ""
	}
	end := loop.Start + loop.Period
	if wordEnd := strings.IndexAny(text[end:min(len(text), end+loop.Period)], " \n<"); wordEnd >= 0 {
		end += wordEnd
	}
	if tag := strings.LastIndexAny(text[:end], "<>"); tag >= loop.Start && text[tag] == '<' {
		end = tag
	}
	for _, at := range locations {
		if at[0] < end {
			end += at[1] - at[0]
		}
	}
	return strings.ToValidUTF8(answer[:end], "")
}

func isLoop(unit string, length int) bool {
	return length >= max(minLoopBytes, minLoopRepeats*len(unit))
}

func hasShortRepeat(answer string) bool {
	_, found := repetition.Find(answer, maxShortPeriod, func(unit string, length int) bool {
		return length >= minShortRepeatBytes && strings.TrimSpace(unit) != ""
	})
	return found
}

func loops(prose string) bool {
	_, found := repetition.Find(prose, maxLoopPeriod, func(unit string, length int) bool {
		return isLoop(unit, length) && worddiff.IsAlphanumeric(unit)
	})
	return found
}

// prose leaves out what repeats by nature: tables, listings and matrices.
func prose(blocks []*document.Block) string {
	var out strings.Builder
	for _, b := range blocks {
		if b.Type != document.Code && b.Type != document.Formula {
			out.WriteString(b.Text.String() + " ")
		}
	}
	return out.String()
}

func hasLoopingRows(b *document.Block) bool {
	if b.Table == nil {
		return false
	}
	last, equal := "", 0
	for row := range strings.SplitSeq(b.Table.String(), "\n") {
		if row != last {
			last, equal = row, 0
		}
		if equal++; equal > maxEqualRows {
			return true
		}
	}
	return false
}
