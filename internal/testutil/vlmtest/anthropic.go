package vlmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"regexp"
	"strings"
)

func (r *Request) parseAnthropic(body []byte) error {
	type block struct {
		Text   string
		Source *struct {
			MediaType string `json:"media_type"`
		}
	}
	var wire struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
		System    []block
		Messages  []struct{ Content []block }
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return err
	}
	if wire.MaxTokens == 0 {
		return errors.New("max_tokens: field required")
	}
	r.Model, r.MaxOutputTokens = wire.Model, wire.MaxTokens
	for _, b := range wire.System {
		r.System += b.Text
	}
	for _, message := range wire.Messages {
		for _, b := range message.Content {
			r.Prompt += b.Text
			if b.Source != nil {
				r.Images = append(r.Images, Image{MIMEType: b.Source.MediaType})
			}
		}
	}
	return nil
}

func (o outcome) anthropicBody(req Request) object {
	reasons := map[finish]string{whole: "end_turn", cutOff: "max_tokens", otherFinish: "pause_turn"}
	content := []object{}
	if o.ThinkingTokens > 0 {
		content = append(content, object{"type": "thinking", "thinking": "Let me look.", "signature": "s"})
	}
	if o.Text != "" {
		content = append(content, object{"type": "text", "text": o.Text})
	}
	body := object{
		"id": "msg", "type": "message", "role": "assistant", "model": req.Model,
		"content": content, "stop_reason": cmp.Or(reasons[o.finish], "refusal"),
	}
	if !o.noUsage {
		body["usage"] = object{
			"input_tokens": o.InputTokens, "output_tokens": o.OutputTokens + o.ThinkingTokens,
			"output_tokens_details": object{"thinking_tokens": o.ThinkingTokens},
		}
	}
	return body
}

func (f *failure) anthropicBody() object {
	types := map[int]string{
		http.StatusBadRequest: "invalid_request_error", http.StatusUnauthorized: "authentication_error",
		http.StatusNotFound: "not_found_error", http.StatusTooManyRequests: "rate_limit_error", 529: "overloaded_error",
	}
	return object{"type": "error", "error": object{"type": cmp.Or(types[f.status], "api_error"), "message": f.message}}
}

// anthropicItem makes a line of results. body is nil for an item that never ran.
func anthropicItem(key string, body object) string {
	result := object{"type": "succeeded", "message": body}
	if body == nil {
		result = object{"type": "expired"}
	} else if body["error"] != nil {
		result = object{"type": "errored", "error": body}
	}
	return marshal(object{"custom_id": key, "result": result}) + "\n"
}

var customID = regexp.MustCompile(`^[\w-]{1,64}$`)

func (s *Server) serveAnthropicBatch(c *call) {
	switch {
	case c.path == "/messages/batches" && c.r.Method == http.MethodPost:
		var wire struct{ Requests []json.RawMessage }
		if json.Unmarshal(c.body, &wire) != nil || len(wire.Requests) == 0 {
			c.write(badRequest("requests: at least one is required").render(c.format))
			return
		}
		var lines [][]byte
		for _, line := range wire.Requests {
			if key, _, _ := parseItem(c.format, "", line); !customID.MatchString(key) {
				c.write(badRequest("custom_id: does not match its pattern").render(c.format))
				return
			}
			lines = append(lines, line)
		}
		s.runJob(c, &job{}, "", lines, s.anthropicJob)
	case c.path == "/messages/batches":
		c.write(response{body: object{"data": s.listJobs(s.anthropicJob), "has_more": false}})
	case strings.HasSuffix(c.path, "/results"):
		file := ""
		s.count(func(*Tally) {
			for _, j := range s.jobs {
				if j.id == path.Base(path.Dir(c.path)) {
					file = j.output
				}
			}
		})
		s.serveFile(c, file)
	default:
		s.pollJob(c, path.Base(c.path), s.anthropicJob)
	}
}

func (s *Server) anthropicJob(j job) object {
	status, counts := "in_progress", object{"processing": j.items}
	if s.ended(j) {
		status, counts = "ended", object{"succeeded": j.items}
	}
	return object{"id": j.id, "type": "message_batch", "created_at": j.created, "processing_status": status, "request_counts": counts}
}
