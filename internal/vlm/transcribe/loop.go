package transcribe

import (
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/repetition"
	"vlmocr/internal/text/worddiff"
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
)

func hasShortRepeat(answer string) bool {
	_, found := repetition.Find(answer, maxShortPeriod, func(unit string, length int) bool {
		return length >= minShortRepeatBytes && strings.TrimSpace(unit) != ""
	})
	return found
}

func loops(prose string) bool {
	_, found := repetition.Find(prose, maxLoopPeriod, func(unit string, length int) bool {
		return length >= max(minLoopBytes, minLoopRepeats*len(unit)) && worddiff.IsAlphanumeric(unit)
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
