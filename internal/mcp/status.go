package mcp

import (
	"fmt"
	"strings"

	"vlmocr/document"
)

const (
	// maxCauseChars keeps a page's status a small part of the smallest answer.
	maxCauseChars = 200
	// maxRanges bounds a list of pages.
	maxRanges = 200
)

// describeProblems has a line for each kind of page that was not read in full.
func describeProblems(pages []*document.Page) string {
	var lines strings.Builder
	for _, status := range []document.Status{document.StatusFailed, document.StatusDegraded} {
		var numbers []int
		cause := ""
		for _, page := range pages {
			if page.Status == status {
				if numbers = append(numbers, page.Number); len(numbers) == 1 {
					cause = page.Cause
				}
			}
		}
		if len(numbers) > 0 {
			fmt.Fprintf(&lines, "These pages are %s, so their text may be missing here: %s (page %d: %.*s)\n", status, formatPages(numbers), numbers[0], maxCauseChars, cause)
		}
	}
	return lines.String()
}

// formatPages writes ascending numbers as the pages argument takes them.
func formatPages(numbers []int) string {
	var ranges []string
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		switch {
		case len(ranges) == maxRanges:
			return strings.Join(ranges, ",") + " and later ones"
		case numbers[i] == first:
			ranges = append(ranges, fmt.Sprint(first))
		default:
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, numbers[i]))
		}
	}
	return strings.Join(ranges, ",")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
