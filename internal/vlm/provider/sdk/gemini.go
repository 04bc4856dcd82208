package sdk

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log"
	"os"
	"strings"
	"sync"

	"google.golang.org/genai"

	"vlmocr/vlm"
)

// geminiVersion is not the SDK's default, v1, which lacks aliases and previews.
const geminiVersion = "v1beta"

type gemini struct {
	options Options
	sdk     func() (*genai.Client, error)
}

func newGemini(o Options, address Address) *gemini {
	return &gemini{options: o, sdk: lazyGenAI(o, address, genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{APIVersion: geminiVersion},
	})}
}

// lazyGenAI completes the configuration, and makes the SDK's client on first use.
// The SDK takes whatever is left unset from the environment.
func lazyGenAI(o Options, address Address, config genai.ClientConfig) func() (*genai.Client, error) {
	t := &transport{next: o.Transport, address: address, keyHeader: "X-Goog-Api-Key", keyValue: o.APIKey}
	config.APIKey, config.HTTPClient = "set-by-the-transport", t.client()
	config.HTTPOptions.BaseURL = strings.TrimSuffix(address.Base, "/"+config.HTTPOptions.APIVersion)
	return sync.OnceValues(func() (*genai.Client, error) {
		defer muteKeyWarning()()
		return genai.NewClient(context.Background(), &config)
	})
}

func (g *gemini) generate(ctx context.Context, req vlm.Request, x *exchange) (vlm.Reply, error) {
	sdk, err := g.sdk()
	if err != nil {
		return vlm.Reply{}, err
	}
	var parts []*genai.Part
	for _, image := range x.placeholders {
		parts = append(parts, genai.NewPartFromBytes(image.token, image.mimeType))
	}
	if req.Prompt != "" {
		parts = append(parts, genai.NewPartFromText(req.Prompt))
	}
	contents := []*genai.Content{genai.NewContentFromParts(parts, genai.RoleUser)}
	resp, err := sdk.Models.GenerateContent(ctx, g.options.Model, contents, g.config(req))
	if err != nil {
		return vlm.Reply{}, err
	}
	return g.reply(resp)
}

func (g *gemini) config(req vlm.Request) *genai.GenerateContentConfig {
	s := g.options.Sampling
	config := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(req.MaxOutputTokens),
		StopSequences:   s.Stop,
		// Otherwise the SDK sends further requests, which are billed and not counted.
		AutomaticContinuation: new(false),
	}
	if req.System != "" {
		config.SystemInstruction = &genai.Content{Parts: []*genai.Part{genai.NewPartFromText(req.System)}}
	}
	if s.Temperature != nil {
		config.Temperature = new(float32(*s.Temperature))
	}
	if s.TopP != nil {
		config.TopP = new(float32(*s.TopP))
	}
	// The API refuses a level and a budget together.
	if s.Thinking != "" {
		config.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(s.Thinking))}
	} else if s.ThinkingBudget != nil {
		config.ThinkingConfig = &genai.ThinkingConfig{ThinkingBudget: new(int32(*s.ThinkingBudget))}
	}
	if s.Detail != "" {
		config.MediaResolution = genai.MediaResolution("MEDIA_RESOLUTION_" + strings.ToUpper(s.Detail))
	}
	// Vertex AI refuses both fields.
	if g.options.Provider == Gemini {
		config.Store = new(false) // Or a project with logging on keeps the pages.
		if g.options.Flex {
			config.ServiceTier = genai.ServiceTierFlex
		}
	}
	return config
}

func (g *gemini) reply(resp *genai.GenerateContentResponse) (vlm.Reply, error) {
	var reply vlm.Reply
	if u := resp.UsageMetadata; u != nil && PlausibleCounts(u.PromptTokenCount, u.CandidatesTokenCount, u.ThoughtsTokenCount) {
		reply.Usage = vlm.Usage{
			InputTokens:    int(u.PromptTokenCount),
			OutputTokens:   int(u.CandidatesTokenCount + u.ThoughtsTokenCount),
			ThinkingTokens: int(u.ThoughtsTokenCount),
		}
		reply.HalfPrice = g.options.Flex && (u.ServiceTier == "" || u.ServiceTier == genai.ServiceTierFlex)
		if g.options.Provider == Vertex {
			reply.HalfPrice = u.TrafficType == genai.TrafficTypeOnDemandFlex
		}
	}
	if feedback := resp.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		reply.Finish, reply.Detail = vlm.FinishBlocked, string(feedback.BlockReason)
		return reply, nil
	}
	if len(resp.Candidates) == 0 || resp.Candidates[0] == nil {
		return reply, errNoAnswer
	}
	candidate := resp.Candidates[0]
	if candidate.Content != nil {
		// Not resp.Text, which logs.
		for _, part := range candidate.Content.Parts {
			if part != nil && !part.Thought {
				reply.Text += part.Text
			}
		}
	}
	reply.Finish = geminiFinish(string(candidate.FinishReason))
	if reply.Finish != vlm.FinishStop {
		reply.Detail = cmp.Or(string(candidate.FinishReason), "no finish reason")
	}
	return reply, nil
}

func geminiFinish(reason string) vlm.Finish {
	switch strings.TrimPrefix(reason, "IMAGE_") {
	case "STOP":
		return vlm.FinishStop
	case "MAX_TOKENS", "CONTINUATION":
		return vlm.FinishLength
	case "RECITATION", "SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR":
		return vlm.FinishBlocked
	}
	return vlm.FinishOther
}

var logMu sync.Mutex

// muteKeyWarning drops the one line that genai.NewClient logs. The line names a
// key that we may not be using, and no option turns it off.
func muteKeyWarning() (restore func()) {
	if os.Getenv("GEMINI_API_KEY") == "" || os.Getenv("GOOGLE_API_KEY") == "" {
		return func() {}
	}
	logMu.Lock()
	out := log.Writer()
	log.SetOutput(withoutKeyWarning{out})
	return func() {
		log.SetOutput(out)
		logMu.Unlock()
	}
}

type withoutKeyWarning struct{ io.Writer }

func (w withoutKeyWarning) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("Both GOOGLE_API_KEY and GEMINI_API_KEY")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}
