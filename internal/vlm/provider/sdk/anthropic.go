package sdk

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"vlmocr/vlm"
)

type anthropicAPI struct {
	options Options
	// sdk is the one service in use. The SDK's whole client would also read the environment.
	sdk anthropic.MessageService
}

func newAnthropic(o Options, address Address) *anthropicAPI {
	t := &transport{next: o.Transport, address: address, keyHeader: "X-Api-Key", keyValue: o.APIKey}
	return &anthropicAPI{options: o, sdk: anthropic.NewMessageService(
		option.WithBaseURL(strings.TrimSuffix(address.Base, "/v1")),
		option.WithHTTPClient(t.client()),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
		// The caller's context has the real timeout. Without one, the SDK refuses large output limits.
		option.WithRequestTimeout(24*time.Hour),
	)}
}

func (a *anthropicAPI) generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, image := range x.placeholders {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.mimeType, image.encodedToken()))
	}
	if req.Prompt != "" {
		blocks = append(blocks, anthropic.NewTextBlock(req.Prompt))
	}
	s := a.options.Sampling
	params := anthropic.MessageNewParams{
		Model: a.options.Model, MaxTokens: int64(req.MaxOutputTokens), StopSequences: s.Stop,
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(blocks...)},
	}
	if req.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: req.System}}
	}
	switch {
	case s.Thinking == "none":
		params.Thinking.OfDisabled = new(anthropic.NewThinkingConfigDisabledParam())
	case s.Thinking != "":
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(s.Thinking)
	case s.ThinkingBudget != nil && *s.ThinkingBudget > 0:
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(int64(*s.ThinkingBudget))
	}
	// The SDK has no temperature or top_p, as only older models take them.
	x.fields = samplingFields(s)
	message, err := a.sdk.New(ctx, params)
	if err != nil {
		return vlm.Reply{}, err
	}
	return anthropicReply(message)
}

func anthropicReply(message *anthropic.Message) (vlm.Reply, error) {
	var reply vlm.Reply
	if message == nil {
		return reply, errNoAnswer
	}
	u := message.Usage
	if PlausibleCounts(u.InputTokens, u.CacheCreationInputTokens, u.CacheReadInputTokens, u.OutputTokens, u.OutputTokensDetails.ThinkingTokens) {
		reply.Usage = vlm.Usage{
			InputTokens:      int(u.InputTokens + u.CacheCreationInputTokens + u.CacheReadInputTokens),
			OutputTokens:     int(u.OutputTokens),
			ThinkingTokens:   int(u.OutputTokensDetails.ThinkingTokens),
			CacheWriteTokens: int(u.CacheCreationInputTokens),
		}
	}
	if message.StopReason == "" && len(message.Content) == 0 {
		return reply, errNoAnswer
	}
	for _, block := range message.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	reply.Detail = cmp.Or(string(message.StopReason), "no finish reason")
	switch message.StopReason {
	case anthropic.StopReasonEndTurn, anthropic.StopReasonStopSequence:
		reply.Finish, reply.Detail = vlm.FinishStop, ""
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		reply.Finish = vlm.FinishLength
	case anthropic.StopReasonRefusal:
		reply.Finish = vlm.FinishBlocked
	default:
		reply.Finish = vlm.FinishOther
	}
	return reply, nil
}
