package vlmtest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
)

// parseRequest reads a body. model is from the URL, where Gemini has it.
func parseRequest(format Format, model string, body []byte) (Request, error) {
	req := Request{Format: format, Model: model}
	marker, parse := ";base64,", req.parseOpenAI
	switch format {
	case Gemini, Vertex:
		marker, parse = `"data":"`, req.parseGemini
	case Anthropic:
		marker, parse = `"data":"`, req.parseAnthropic
	}
	body, images, err := cutImages(body, marker)
	if err != nil {
		return req, err
	}
	if err := errors.Join(json.Unmarshal(body, &req.Body), parse(body)); err != nil {
		return req, err
	}
	if len(images) != len(req.Images) {
		return req, errors.New("an image has no data")
	}
	for i := range images {
		req.Images[i].Data = images[i]
	}
	return req, nil
}

// cutImages takes out the base64 that follows each marker. The JSON parser would
// spend most of the server's time on it.
func cutImages(body []byte, marker string) (rest []byte, images [][]byte, err error) {
	for {
		before, after, found := bytes.Cut(body, []byte(marker))
		end := bytes.IndexByte(after, '"')
		if !found || end < 0 {
			return append(rest, body...), images, nil
		}
		data, err := base64.StdEncoding.AppendDecode(nil, after[:end])
		if err != nil {
			return nil, nil, err
		}
		rest, images, body = append(append(rest, before...), marker...), append(images, data), after[end:]
	}
}

func (r *Request) parseGemini(body []byte) error {
	type content struct {
		Parts []struct {
			Text       string
			InlineData *struct{ MIMEType string }
		}
	}
	var wire struct {
		Contents          []content
		SystemInstruction content
		GenerationConfig  struct{ MaxOutputTokens int }
		ServiceTier       string
		Store             *bool
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return err
	}
	if r.Format == Vertex && (wire.Store != nil || wire.ServiceTier != "") {
		return errors.New("unknown name store or serviceTier")
	}
	r.MaxOutputTokens, r.Flex = wire.GenerationConfig.MaxOutputTokens, wire.ServiceTier == "flex"
	for _, part := range wire.SystemInstruction.Parts {
		r.System += part.Text
	}
	for _, content := range wire.Contents {
		for _, part := range content.Parts {
			r.Prompt += part.Text
			if part.InlineData != nil {
				r.Images = append(r.Images, Image{MIMEType: part.InlineData.MIMEType})
			}
		}
	}
	return nil
}

func (r *Request) parseOpenAI(body []byte) error {
	var wire struct {
		Model    string
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		MaxTokens           int    `json:"max_tokens"`
		MaxCompletionTokens int    `json:"max_completion_tokens"`
		ServiceTier         string `json:"service_tier"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return err
	}
	r.Model, r.MaxOutputTokens, r.Flex = wire.Model, max(wire.MaxTokens, wire.MaxCompletionTokens), wire.ServiceTier == "flex"
	for _, message := range wire.Messages {
		var text string
		var parts []struct {
			Text     string
			ImageURL *struct{ URL string } `json:"image_url"`
		}
		if json.Unmarshal(message.Content, &text) != nil {
			if err := json.Unmarshal(message.Content, &parts); err != nil {
				return err
			}
		}
		for _, part := range parts {
			text += part.Text
			if part.ImageURL != nil {
				mimeType, _, _ := strings.Cut(strings.TrimPrefix(part.ImageURL.URL, "data:"), ";")
				r.Images = append(r.Images, Image{MIMEType: mimeType})
			}
		}
		if message.Role == "system" {
			r.System += text
		} else {
			r.Prompt += text
		}
	}
	return nil
}
