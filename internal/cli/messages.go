package cli

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
)

// logResult logs a line for each problem with a document, and one with its output paths. An
// unchanged document is mentioned only if it is the single input.
func logResult(console *console, d documentReport, s engine.Summary, withWarnings, single bool) {
	if d.Pages == nil {
		console.log(slog.LevelError, d.Path+": "+d.Error, "path", d.Path, "status", d.Status, "error", d.Error)
		return
	}
	for _, t := range s.Troubles {
		level, label := slog.LevelWarn, " "+string(t.Status)
		switch {
		case t.Status == document.StatusFailed:
			level = slog.LevelError
		case t.Status == document.StatusOK && !withWarnings:
			continue
		case t.Status == document.StatusOK:
			level, label = slog.LevelInfo, ": warning"
		}
		console.log(level, fmt.Sprintf("%s: %s%s: %s", d.Path, describePages(t.Pages), label, t.Message),
			"path", d.Path, "pages", t.Pages, "status", t.Status, "cause", t.Message)
	}
	if s.NoPDF != "" {
		console.log(slog.LevelWarn, d.Path+": no PDF is written: "+s.NoPDF, "path", d.Path, "status", d.Status, "cause", s.NoPDF)
	}
	for _, note := range s.Notes {
		if !d.Unchanged {
			console.log(slog.LevelInfo, d.Path+": "+note, "path", d.Path, "note", note)
		}
	}
	if len(d.Outputs) == 0 || d.Status == document.StatusFailed || d.Unchanged && !single {
		return
	}
	detail := plural(sum(s.Pages), "page")
	switch {
	case d.Unchanged:
		detail = "unchanged; --force converts it again"
	case sum(s.Pages) < s.PageCount:
		detail = fmt.Sprintf("%d of %d pages", sum(s.Pages), s.PageCount)
	}
	console.log(slog.LevelInfo, fmt.Sprintf("%s -> %s (%s)", d.Path, strings.Join(d.Outputs, ", "), detail),
		"path", d.Path, "status", d.Status, "outputs", d.Outputs, "pages", s.Pages, "unchanged", d.Unchanged)
}

// describePages formats ascending page numbers in the syntax of --pages.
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

// logSummary logs the summary of a run over several documents.
func logSummary(console *console, r runReport) {
	t := r.Totals
	line := fmt.Sprintf("%s%s, %s%s in %.1f s", plural(r.found, "document"), byStatus(t.Documents), plural(sum(t.Pages), "page"), byStatus(t.Pages), r.Seconds)
	sources := map[engine.PageReader]int{}
	for route, n := range r.Routes {
		sources[route.Reader] += n
	}
	var parts []string
	for _, source := range []engine.PageReader{engine.ByText, engine.ByOCR, engine.ByVLM, engine.ByJSON} {
		if sources[source] > 0 {
			parts = append(parts, fmt.Sprintf("%d from %s", sources[source], source))
		}
	}
	if parts != nil {
		line += "; pages read: " + strings.Join(parts, ", ")
	}
	if t.Unchanged > 0 {
		line += "; " + plural(t.Unchanged, "document") + " unchanged"
	}
	if t.Skipped > 0 {
		line += fmt.Sprintf("; skipped %s, such as %s", plural(t.Skipped, "other file"), r.Skipped[0])
	}
	console.log(slog.LevelInfo, line, "totals", t, "routes", r.Routes, "seconds", r.Seconds, "cost_usd", r.Usage.CostUSD)
	for _, c := range r.causes {
		where := c.path
		if c.documents > 1 {
			where += fmt.Sprintf(" and %d more", c.documents-1)
		}
		console.log(slog.LevelInfo, fmt.Sprintf("not read in full (%s): %s", where, c.message), "cause", c.message, "documents", c.documents)
	}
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

// describeUsage returns the cost line that ends a run.
func describeUsage(u engine.Usage) string {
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

// printEstimate prints the result of a dry run.
func printEstimate(w io.Writer, r runReport) {
	row := func(name string, value any) { fmt.Fprintf(w, "%-24s %v\n", name, value) }
	row("pages", r.Pages)
	for _, route := range slices.SortedFunc(maps.Keys(r.Routes), func(a, b engine.Route) int { return strings.Compare(a.String(), b.String()) }) {
		row("  "+route.String(), r.Routes[route])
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
