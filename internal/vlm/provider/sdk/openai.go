package sdk

import (
	"cmp"
	"context"
	"encoding/json"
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
	azure  bool
}

var openAIModel = regexp.MustCompile(`^(gpt-\d|o\d|chatgpt)`)

// billsCacheWrites matches GPT-5.6 and later. They write each prompt to a cache at a
// higher price unless told not to, and no page is sent twice.
var billsCacheWrites = regexp.MustCompile(`^(openai/)?gpt-(5\.([6-9]|\d\d)|[6-9])`)

func newOpenAI(o Options, address Address) *openAI {
	t := &transport{next: o.Transport, address: address, keyHeader: "Authorization"}
	if o.APIKey != "" {
		t.keyValue = "Bearer " + o.APIKey
	}
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = address.Base, t.client()
	azure := strings.HasSuffix(address.Host, ".azure.com")
	native := o.Provider == OpenAI && (address.Base == Lookup(OpenAI).BaseURL || azure || openAIModel.MatchString(o.Model))
	return &openAI{options: o, sdk: openai.NewClientWithConfig(config), native: native, azure: azure}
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
	return o.reply(resp, x.body)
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
	case detail == "original":
		return "original"
	case detail != "", o.native, o.options.Provider == OpenRouter:
		return openai.ImageURLDetailHigh
	}
	return ""
}

// fields are those that the SDK lacks, drops when zero, or refuses by guessing
// from the model's name.
func (o *openAI) fields(req vlm.Request) map[string]any {
	fields := o.defaultFields()
	maps.Copy(fields, samplingFields(o.options.Sampling))
	// OpenAI's models refuse the old name, and Ollama knows no other.
	if req.MaxOutputTokens > 0 && o.native {
		fields["max_completion_tokens"] = req.MaxOutputTokens
	} else if req.MaxOutputTokens > 0 {
		fields["max_tokens"] = req.MaxOutputTokens
	}
	return fields
}

// defaultFields turn off a provider's unsuitable defaults. A profile may override them.
// They are no part of the cache key, so answers from before they were added still count.
func (o *openAI) defaultFields() map[string]any {
	fields := map[string]any{}
	if o.options.Provider == Ollama {
		fields["temperature"] = 0 // Otherwise it is 1, whatever the Modelfile says.
	}
	if o.native {
		fields["store"] = false // Or a project with logging on keeps the pages.
	}
	// Azure's deployments are not known to take the field.
	if (o.native && !o.azure || o.options.Provider == OpenRouter) && billsCacheWrites.MatchString(o.options.Model) {
		fields["prompt_cache_options"] = map[string]any{"mode": "explicit"}
	}
	return fields
}

// samplingFields are the top-level fields that a profile sets.
func samplingFields(s vlm.Sampling) map[string]any {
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
	return fields
}

// openAIUsage reads the body too, as the SDK lacks the count of cache writes.
func openAIUsage(u openai.Usage, body []byte) vlm.Usage {
	var extra struct {
		Usage struct {
			Details struct {
				CacheWrites int `json:"cache_write_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	_ = json.Unmarshal(body, &extra) // The SDK has parsed it already.
	// Some servers count thinking in the total only.
	usage := vlm.Usage{
		InputTokens: u.PromptTokens, OutputTokens: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens),
		CacheWriteTokens: extra.Usage.Details.CacheWrites,
	}
	if u.CompletionTokensDetails != nil {
		usage.ThinkingTokens = u.CompletionTokensDetails.ReasoningTokens
	}
	if !PlausibleCounts(u.PromptTokens, u.CompletionTokens, u.TotalTokens, usage.ThinkingTokens, usage.CacheWriteTokens) {
		return vlm.Usage{}
	}
	return usage
}

func (o *openAI) reply(resp openai.ChatCompletionResponse, body []byte) (vlm.Reply, error) {
	reply := vlm.Reply{
		Usage:     openAIUsage(resp.Usage, body),
		HalfPrice: o.options.Flex && (resp.ServiceTier == "" || resp.ServiceTier == openai.ServiceTierFlex),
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
