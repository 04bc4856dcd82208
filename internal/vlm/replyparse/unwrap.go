package replyparse

import "strings"

var (
	// Both name the task, as a page too may begin "Here is the agenda:".
	lazyPreamble = lazy(`(?i)^(?:(?:sure|certainly|of course|okay|ok|absolutely)[,.!]\s*)?(?:here(?:['’]s| is| are)|below is|the following is|i(?:['’]ve| have) (?:transcribed|converted|extracted))` +
		`[^\n]{0,60}\b(?:transcri\w+|markdown|ocr|extracted|converted|(?:text|content|page|image|document)(?: (?:of|from|in|on) (?:the|this|your)(?: \w+)? (?:page|image|picture|document|scan))?[:.])[^\n]{0,60}\n+(?:---\n+)?`)
	lazySignOff = lazy(`(?i)\n\n(?:---\n+)?(?:please )?(?:let me know if|i hope this helps|would you like me to)[^\n]{0,80}\b(?:transcri\w+|markdown|formatting|ocr)[^\n]{0,60}$`)
	lazyCode    = lazy(`(?m)[;{}]\s*$|^(?: {2,}|\t)[^\s*+\d<|-]|^\s*(?:def|func|class|import|return|#include|#!|\$) |\w\(.*\):?$|^\s*[\w.]+ :?= `)
)

// Unwrap takes off what a chatty model puts around its answer: its thinking, tags or
// JSON, an introduction, a sign-off, and a code fence. A fence around a listing stays.
func Unwrap(answer string) string {
	answer = dropEnvelope(strings.TrimSpace(clean(answer)))
	introduced := lazyPreamble().MatchString(answer)
	answer = lazySignOff().ReplaceAllString(lazyPreamble().ReplaceAllString(answer, ""), "")

	first, body, _ := strings.Cut(answer, "\n")
	fence := fenceAfter("", first)
	if fence == "" {
		return answer
	}
	info := strings.ToLower(strings.TrimSpace(strings.TrimLeft(first, fence[:1]+" ")))
	declared := info == "markdown" || info == "md"
	if end := strings.LastIndex("\n"+body, "\n"+fence); end >= 0 {
		// After a fence that was plainly a wrapper, one more line is chat.
		after := strings.TrimSpace(strings.TrimLeft(body[end:], fence[:1]))
		if isChat := (declared || introduced) && !strings.Contains(after, "\n") && strings.Count(body, fence) == 1; after != "" && !isChat {
			return answer
		}
		body = body[:end]
	}
	if declared || isWrapper(info, body) {
		return strings.TrimSpace(body)
	}
	return answer
}

// isWrapper reports whether a fence holds a page, and not a page's listing.
func isWrapper(info, body string) bool {
	switch info {
	case "html":
		return strings.HasPrefix(body, "<table") || strings.HasPrefix(body, "<div data-")
	case "latex", "tex":
		return strings.HasPrefix(body, "$") || strings.HasPrefix(body, `\[`)
	case "", "text", "txt", "plaintext":
		// Listings have a sign of code on at least every third line.
		const linesPerSign = 3
		lines := strings.FieldsFunc(body, func(r rune) bool { return r == '\n' })
		return linesPerSign*len(lazyCode().FindAllStringIndex(body, -1)) < max(1, len(lines))
	}
	return false
}
