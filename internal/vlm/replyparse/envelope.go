package replyparse

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

var (
	lazyThinkOpen  = lazy(`(?m)^\s*(?:<(?:think|thinking|reasoning)>|◁think▷|\[THINK\])`)
	lazyThinkTag   = lazy(`<(?:think|thinking|reasoning)>`)
	lazyThinkClose = lazy(`</(?:think|thinking|reasoning)>|◁/think▷|\[/THINK\]`)
	lazyAnswerTags = lazy(`(?s)^<(?:answer|output|response|result|transcription|markdown)>(.*?)(?:</(?:answer|output|response|result|transcription|markdown)>)?$`)
	lazyBoxTokens  = lazy(`(?s)<\|begin_of_box\|>(.*?)(?:<\|end_of_box\|>|$)`)
	lazyLastToken  = lazy(`(?:\s*<[|｜][\w▁]*(?i:end|eo[st])[\w▁]*[|｜]>)+$`)
	// olmOCR opens with its fields in YAML.
	lazyFrontMatter = lazy(`^---\n(?:[a-z_]+: .*\n)*[a-z]+_[a-z_]+: .*\n(?:[a-z_]+: .*\n)*---(?:\n|$)`)
	lazyObjectStart = lazy(`^(?:\[\s*)?\{\s*"[\w -]+"\s*:`)
	lazyJSONFence   = lazy("(?s)^```(?:json)?\n(.*)\n```$")
)

// dropReasoning removes a model's thinking. A chat template may hold the opening
// tag, and a model may stop before the closing one.
func dropReasoning(answer string) string {
	open, end := lazyThinkOpen().FindStringIndex(answer), lazyThinkClose().FindStringIndex(answer)
	switch {
	case end == nil && open != nil:
		return answer[:open[0]]
	case end != nil && (open != nil && open[0] == 0 || !lazyThinkTag().MatchString(answer[:end[0]])):
		return answer[end[1]:]
	}
	return answer // the page itself speaks of these tags
}

// dropEnvelope removes the reasoning, tags and JSON around an answer.
func dropEnvelope(answer string) string {
	answer = strings.TrimSpace(dropReasoning(answer))
	answer = lazyLastToken().ReplaceAllString(answer, "")
	answer = strings.TrimSpace(lazyAnswerTags().ReplaceAllString(answer, "$1"))
	// Some models box only a part of the page, so what is outside stays.
	answer = strings.TrimSpace(lazyBoxTokens().ReplaceAllString(answer, "$1"))
	answer = lazyFrontMatter().ReplaceAllString(answer, "")
	return strings.TrimSpace(clean(fromJSON(answer)))
}

// textKeys are the JSON fields in which models put a page's text.
var textKeys = []string{"text", "natural_text", "markdown", "md", "content", "transcription", "answer", "response", "result", "output"}

// fromJSON returns the text in a JSON envelope, which may be none. JSON in a code
// fence may be a listing on the page, and stays unless it is mostly one of textKeys.
func fromJSON(answer string) string {
	body := lazyJSONFence().ReplaceAllString(answer, "$1")
	fenced := body != answer
	if slices.Contains([]string{"null", "{}", "[]", `""`}, body) {
		return ""
	}
	if !lazyObjectStart().MatchString(body) {
		return answer
	}
	var value any
	var found jsonStrings
	if json.Unmarshal([]byte(body), &value) == nil {
		found.collect("", value)
	}
	text := strings.Join(found.texts, "\n\n")
	switch {
	case text != "" && (!fenced || 2*len(text) > found.bytes):
		return text
	case strings.Contains(found.longest, "\n") && 2*len(found.longest) > found.bytes:
		return found.longest
	case fenced || value == nil && !strings.ContainsAny(body[len(body)-1:], "}]"):
		return answer
	}
	return ""
}

type jsonStrings struct {
	texts   []string
	longest string
	bytes   int
}

func (j *jsonStrings) collect(key string, value any) {
	switch value := value.(type) {
	case string:
		if j.bytes += len(value); len(value) > len(j.longest) {
			j.longest = value
		}
		if slices.Contains(textKeys, strings.ToLower(key)) && value != "" {
			j.texts = append(j.texts, value)
		}
	case []any:
		for _, item := range value {
			j.collect(key, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			j.collect(key, value[key])
		}
	}
}
