package transcribe

import (
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

const (
	// A stutter is a few bytes over and over, for longer than any rule or leader.
	maxStutterPeriod, minStutterBytes = 8, 1500
	// A loop is a phrase or a paragraph that comes minLoopTurns times in a row and
	// fills minLoopBytes. A refrain comes fewer times, and a ditto is shorter.
	maxLoopPeriod, minLoopTurns, minLoopBytes = 600, 10, 400
	// maxEqualRows is more rows than a page holds. Up to there a table may repeat
	// itself, as timetables and empty forms do.
	maxEqualRows = 100
)

func stutters(answer string) bool {
	return repeats(answer, maxStutterPeriod, func(unit string, length int) bool {
		return length >= minStutterBytes && strings.TrimSpace(unit) != ""
	})
}

func loops(prose string) bool {
	return repeats(prose, maxLoopPeriod, func(unit string, length int) bool {
		return length >= max(minLoopBytes, minLoopTurns*len(unit)) && worddiff.IsAlphanumeric(unit)
	})
}

// repeats reports whether s has a stretch that is one unit over and over, and
// that tooLong finds so.
func repeats(s string, maxPeriod int, tooLong func(unit string, length int) bool) bool {
	for period := 1; period <= min(maxPeriod, len(s)/2); period++ {
		run := 0
		for i := period; i <= len(s); i++ {
			if i < len(s) && s[i] == s[i-period] {
				run++
				continue
			}
			if run >= period && tooLong(s[i-period:i], run+period) {
				return true
			}
			run = 0
		}
	}
	return false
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
