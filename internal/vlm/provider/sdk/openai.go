package sdk

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"vlmocr/vlm"
)

type openAI struct {
	options Options
	sdk     *openai.Client
	// native says that OpenAI's own models answer, not a server that mimics its API.
	native bool
}

var openAIModel = regexp.MustCompile(`^(gpt-\d|o\d|chatgpt)`)

func newOpenAI(o Options, address Address) *openAI {
	t := &transport{next: o.Transport, address: address, keyHeader: "Authorization"}
	if o.APIKey != "" {
		t.keyValue = "Bearer " + o.APIKey
	}
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = address.Base, t.client()
	native := o.Provider == OpenAI && (address.Base == DefaultBaseURL(OpenAI) ||
		strings.HasSuffix(address.Host, ".azure.com") || openAIModel.MatchString(o.Model))
	return &openAI{options: o, sdk: openai.NewClientWithConfig(config), native: native}
}

func (o *openAI) generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error) {
	request := openai.ChatCompletionRequest{
		Model:           o.options.Model,
		Messages:        o.messages(req, x.placeholders),
		Stop:            o.options.Sampling.Stop,
		ReasoningEffort: o.options.Sampling.Thinking,
	}
	if o.options.Flex {
		request.ServiceTier = openai.ServiceTierFlex
	}
	x.fields = o.fields(req)
	resp, err := o.sdk.CreateChatCompletion(ctx, request)
	if err != nil {
		return vlm.Reply{}, err
	}
	return o.reply(resp)
}

func (o *openAI) messages(req vlm.Request, images []placeholder) []openai.ChatCompletionMessage {
	var parts []openai.ChatMessagePart
	for _, image := range images {
		parts = append(parts, openai.ChatMessagePart{
			Type:     openai.ChatMessagePartTypeImageURL,
			ImageURL: &openai.ChatMessageImageURL{URL: "data:" + image.mimeType + ";base64," + image.encodedToken(), Detail: o.detail()},
		})
	}
	if req.Prompt != "" {
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: req.Prompt})
	}
	var messages []openai.ChatCompletionMessage
	if req.System != "" {
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: req.System})
	}
	return append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, MultiContent: parts})
}

// detail is always set for OpenAI's models, whose default puts no bound on an
// image's tokens. The API has no medium.
func (o *openAI) detail() openai.ImageURLDetail {
	switch detail := o.options.Sampling.Detail; {
	case detail == "low":
		return openai.ImageURLDetailLow
	case detail != "", o.native, o.options.Provider == OpenRouter:
		return openai.ImageURLDetailHigh
	}
	return ""
}

// fields are those that the SDK lacks, drops when zero, or refuses by guessing
// from the model's name.
func (o *openAI) fields(req vlm.Request) map[string]any {
	s := o.options.Sampling
	fields := map[string]any{}
	maps.Copy(fields, s.Extra)
	// The cost cap and the parser rely on these.
	for _, name := range []string{"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens", "service_tier"} {
		delete(fields, name)
	}
	if s.Temperature != nil {
		fields["temperature"] = *s.Temperature
	}
	if s.TopP != nil {
		fields["top_p"] = *s.TopP
	}
	// OpenAI's models refuse the old name, and Ollama knows no other.
	if req.MaxOutputTokens > 0 && o.native {
		fields["max_completion_tokens"] = req.MaxOutputTokens
	} else if req.MaxOutputTokens > 0 {
		fields["max_tokens"] = req.MaxOutputTokens
	}
	return fields
}

func (o *openAI) reply(resp openai.ChatCompletionResponse) (vlm.Reply, error) {
	u := resp.Usage
	reply := vlm.Reply{
		// Some servers count thinking in the total only.
		Usage:     vlm.Usage{InputTokens: u.PromptTokens, OutputTokens: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)},
		HalfPrice: o.options.Flex && (resp.ServiceTier == "" || resp.ServiceTier == openai.ServiceTierFlex),
	}
	if u.CompletionTokensDetails != nil {
		reply.Usage.ThinkingTokens = u.CompletionTokensDetails.ReasoningTokens
	}
	if len(resp.Choices) == 0 {
		return reply, errNoAnswer
	}
	choice := resp.Choices[0]
	reply.Text = choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		reply.Text += part.Text
	}
	reply.Detail = cmp.Or(string(choice.FinishReason), "no finish reason")
	switch {
	case choice.Message.Refusal != "":
		reply.Finish, reply.Detail = vlm.FinishBlocked, "refusal"
	case choice.FinishReason == openai.FinishReasonStop:
		reply.Finish, reply.Detail = vlm.FinishStop, ""
	case choice.FinishReason == openai.FinishReasonLength:
		reply.Finish = vlm.FinishLength
	case choice.FinishReason == openai.FinishReasonContentFilter:
		reply.Finish = vlm.FinishBlocked
	default:
		reply.Finish = vlm.FinishOther
	}
	return reply, nil
}
