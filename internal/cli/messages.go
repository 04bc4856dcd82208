package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/pipeline"
)

// describeResult gives a line for each thing that went wrong with a document, or
// else one that says where it went.
func describeResult(d documentReport, doc *document.Document, withWarnings bool) (lines []string) {
	if doc == nil {
		return []string{d.Path + ": " + d.Error}
	}
	type trouble struct{ label, cause string }
	var order []trouble
	pages := map[trouble][]int{}
	note := func(page *document.Page, t trouble) {
		if pages[t] == nil {
			order = append(order, t)
		}
		pages[t] = append(pages[t], page.Number)
	}
	for _, page := range doc.Pages {
		if page.Cause != "" {
			note(page, trouble{" " + string(page.Status), page.Cause})
		} else if withWarnings {
			for _, warning := range page.Warnings {
				note(page, trouble{": warning", warning})
			}
		}
	}
	for _, t := range order {
		lines = append(lines, fmt.Sprintf("%s: %s%s: %s", d.Path, describePages(pages[t]), t.label, t.cause))
	}
	if len(d.Outputs) > 0 && d.Status != document.StatusFailed {
		count := plural(len(doc.Pages), "page")
		if len(doc.Pages) < doc.PageCount {
			count = fmt.Sprintf("%d of %d pages", len(doc.Pages), doc.PageCount)
		}
		lines = append(lines, fmt.Sprintf("%s -> %s (%s)", d.Path, strings.Join(d.Outputs, ", "), count))
	}
	return lines
}

// describePages writes rising numbers as --pages takes them.
func describePages(numbers []int) string {
	var ranges []string
	for start, i := 0, 1; i <= len(numbers); i++ {
		if i < len(numbers) && numbers[i] == numbers[i-1]+1 {
			continue
		}
		text := strconv.Itoa(numbers[start])
		if i-start > 1 {
			text += "-" + strconv.Itoa(numbers[i-1])
		}
		ranges, start = append(ranges, text), i
	}
	if len(numbers) == 1 {
		return "page " + ranges[0]
	}
	return "pages " + strings.Join(ranges, ",")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func summarize(r runReport) string {
	pages := map[document.Status]int{}
	for _, d := range r.Documents {
		for status, n := range d.Pages {
			pages[status] += n
		}
	}
	line := fmt.Sprintf("%s%s, %s%s in %.1f s", plural(len(r.Documents), "document"), byStatus(countStatuses(r.Documents)),
		plural(r.Pages, "page"), byStatus(pages), r.Seconds)
	if len(r.Skipped) > 0 {
		line += fmt.Sprintf("; skipped %s, such as %s", plural(len(r.Skipped), "other file"), r.Skipped[0])
	}
	return line
}

func byStatus(count map[document.Status]int) string {
	var parts []string
	for _, status := range []document.Status{document.StatusOK, document.StatusBlank, document.StatusDegraded, document.StatusFailed, statusStopped} {
		if count[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[status], status))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// describeUsage is the line of cost that ends a run.
func describeUsage(u pipeline.Usage) string {
	line := fmt.Sprintf("cost %s: %s, %d tokens in, %d out", describeCost(u.CostUSD, u.PriceKnown), plural(u.Requests, "request"), u.InputTokens, u.OutputTokens)
	unanswered := "unanswered, which may be billed too"
	if u.UnansweredCostUSD > 0 {
		unanswered = "unanswered, which may add " + describeCost(u.UnansweredCostUSD, true)
	}
	for _, part := range []struct {
		n    int
		text string
	}{
		{u.Retries, "retried"}, {u.Refused, "refused"}, {u.CacheHits, "from the cache"},
		{u.Remembered, "failed before and not sent again without --force"},
		{u.Unanswered, unanswered},
	} {
		if part.n > 0 {
			line += fmt.Sprintf("; %d %s", part.n, part.text)
		}
	}
	return line
}

func describeCost(usd float64, known bool) string {
	if !known {
		return "unknown (no --price)"
	}
	return fmt.Sprintf("$%.4f", usd)
}

// printEstimate is the result of a dry run.
func printEstimate(w io.Writer, r runReport) {
	row := func(name string, value any) { fmt.Fprintf(w, "%-24s %v\n", name, value) }
	row("pages", r.Pages)
	for _, route := range slices.Sorted(maps.Keys(r.Routes)) {
		row("  "+route, r.Routes[route])
	}
	if r.Model != "" {
		row("model", r.Model)
	}
	u := r.Usage
	row("requests", u.Requests)
	row("answers in the cache", u.CacheHits)
	row("input tokens", u.InputTokens)
	row("output tokens", u.OutputTokens)
	row("estimated cost", describeCost(u.CostUSD, u.PriceKnown))
	if u.PriceKnown && u.Requests > 0 {
		row("at most, without retries", describeCost(u.WorstCostUSD, true))
	}
}
