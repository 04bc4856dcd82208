package vlmtest

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

func (o outcome) render(req Request) response {
	switch {
	case o.raw != nil:
		return *o.raw
	case o.failure != nil:
		return o.failure.render(req.Format)
	case req.Format.isGoogle():
		return response{body: o.geminiBody(req)}
	case req.Format == Anthropic:
		return response{body: o.anthropicBody(req)}
	}
	return response{body: o.openAIBody(req)}
}

func (o outcome) geminiBody(req Request) object {
	reasons := map[finish]string{
		whole: "STOP", cutOff: "MAX_TOKENS", recitation: "RECITATION", safety: "SAFETY",
		modelRefusal: "PROHIBITED_CONTENT", otherFinish: "OTHER",
	}
	if req.Format == Vertex {
		reasons[safety] = "MODEL_ARMOR"
	}
	candidate := object{"finishReason": reasons[o.finish]}
	if o.Text != "" {
		candidate["content"] = object{"role": "model", "parts": []object{{"text": o.Text}}}
	}
	if o.Scenario == "continuation" {
		candidate["finishReason"], candidate["continuationToken"] = "CONTINUATION", []byte("more")
	}
	body := object{"candidates": []object{candidate}}
	if o.finish == promptBlocked {
		body = object{"promptFeedback": object{"blockReason": "PROHIBITED_CONTENT"}}
	}
	if !o.noUsage {
		usage := object{
			"promptTokenCount": o.InputTokens, "candidatesTokenCount": o.OutputTokens, "thoughtsTokenCount": o.ThinkingTokens,
			"totalTokenCount": o.InputTokens + o.OutputTokens + o.ThinkingTokens,
		}
		if req.Format == Gemini {
			usage["serviceTier"] = o.tier(req, "standard")
		} else if usage["trafficType"] = "ON_DEMAND"; o.halfPrice(req) {
			usage["trafficType"] = "ON_DEMAND_FLEX"
		}
		body["usageMetadata"] = usage
	}
	return body
}

func (o outcome) openAIBody(req Request) object {
	reasons := map[finish]string{
		whole: "stop", cutOff: "length", recitation: "content_filter", safety: "content_filter",
		promptBlocked: "content_filter", modelRefusal: "stop", otherFinish: "tool_calls",
	}
	message := object{"role": "assistant", "content": o.Text}
	if o.finish == modelRefusal {
		message["content"], message["refusal"] = nil, "I can't help with that."
	}
	body := object{
		"object": "chat.completion", "model": req.Model, "service_tier": o.tier(req, "default"),
		"choices": []object{{"index": 0, "message": message, "finish_reason": reasons[o.finish]}},
	}
	if output := o.OutputTokens + o.ThinkingTokens; !o.noUsage {
		body["usage"] = object{
			"prompt_tokens": o.InputTokens, "completion_tokens": output, "total_tokens": o.InputTokens + output,
			"completion_tokens_details": object{"reasoning_tokens": o.ThinkingTokens},
			"prompt_tokens_details":     object{"cache_write_tokens": o.cacheWrites},
		}
	}
	return body
}

func (o outcome) tier(req Request, usual string) string {
	if req.Flex && !o.fullPrice {
		return "flex"
	}
	return usual
}

// failure is an error, apart from its wire format.
type failure struct {
	status        int
	code, message string
	// quota is Gemini's name for the limit that was hit.
	quota     string
	delay     time.Duration
	inSuccess bool
}

const invalidKey = "invalid_api_key"

func badKey(key string) *failure {
	return &failure{status: http.StatusUnauthorized, code: invalidKey, message: "Incorrect key provided: " + key}
}

func badRequest(message string) *failure {
	return &failure{status: http.StatusBadRequest, message: message}
}

func notFound() *failure { return &failure{status: http.StatusNotFound, message: "Not found."} }

func rateLimit(delay time.Duration) *failure {
	return &failure{
		status: http.StatusTooManyRequests, code: "rate_limit_exceeded", message: "Rate limit reached.",
		quota: "GenerateRequestsPerMinutePerProjectPerModel", delay: delay,
	}
}

// contextExceeded has llama.cpp's words, which Ollama passes on.
func contextExceeded(tokens, context int) *failure {
	return badRequest(fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens), try increasing it", tokens, context))
}

// dailyQuota states a short delay, as Gemini's does, which a client must not trust.
func dailyQuota() *failure {
	f := rateLimit(34 * time.Second)
	f.quota, f.message = "GenerateRequestsPerDayPerProjectPerModel-FreeTier", "Rate limit reached on requests per day (RPD)."
	return f
}

func (f *failure) render(format Format) response {
	r := f.openAI()
	switch format {
	case Gemini, Vertex:
		r = f.gemini(format)
	case Anthropic:
		r.body = f.anthropicBody()
	}
	if f.inSuccess {
		r.status = http.StatusOK
	}
	return r
}

func (f *failure) openAI() response {
	e := object{"message": f.message, "type": "api_error", "code": f.code}
	if f.inSuccess {
		e["code"] = f.status // As OpenRouter has it.
	}
	r := response{status: f.status, body: object{"error": e}}
	if f.delay > 0 {
		r.header = map[string]string{
			"Retry-After":    fmt.Sprint(math.Ceil(f.delay.Seconds())),
			"Retry-After-Ms": strconv.FormatInt(f.delay.Milliseconds()+1, 10),
		}
	}
	return r
}

func (f *failure) gemini(format Format) response {
	const rpc = "type.googleapis.com/google.rpc."
	status, message, details := f.status, f.message, []object{}
	if f.code == invalidKey && format == Gemini {
		status = http.StatusBadRequest
		details = append(details, object{"@type": rpc + "ErrorInfo", "reason": "API_KEY_INVALID"})
	}
	if f.delay > 0 {
		message = "You exceeded your current quota."
		details = append(details,
			object{"@type": rpc + "QuotaFailure", "violations": []object{{"quotaId": f.quota}}},
			object{"@type": rpc + "RetryInfo", "retryDelay": fmt.Sprintf("%.3fs", f.delay.Seconds())})
	}
	names := map[int]string{
		http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusNotFound: "NOT_FOUND",
		http.StatusPaymentRequired: "RESOURCE_EXHAUSTED", http.StatusTooManyRequests: "RESOURCE_EXHAUSTED",
	}
	return response{status: status, body: object{"error": object{
		"code": status, "status": names[status], "message": message, "details": details,
	}}}
}
