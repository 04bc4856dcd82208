package sdk_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

func request(prompt string, images ...[]byte) vlm.Request {
	req := vlm.Request{Prompt: prompt, MaxOutputTokens: 99}
	for _, data := range images {
		req.Images = append(req.Images, vlm.Image{Load: func(context.Context) ([]byte, string, error) { return data, "image/png", nil }})
	}
	return req
}

func newClient(t testing.TB, o sdk.Options) *sdk.Client {
	o.Transport = &http.Transport{}
	client, err := sdk.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestRequestBodies(t *testing.T) {
	for _, c := range []struct {
		provider, model, prompt string
		sampling                vlm.Sampling
		has, lacks              []string
	}{
		{
			sdk.Gemini, "gemini-3.8-flash", "Read.", vlm.Sampling{Thinking: "low", ThinkingBudget: new(5), Detail: "high"},
			[]string{`}},{"text":"Read."}]`, `"thinkingLevel":"LOW"`, `MEDIA_RESOLUTION_HIGH`, `"maxOutputTokens":99`, `"store":false`},
			[]string{"temperature", "thinkingBudget", "systemInstruction"},
		},
		{
			sdk.Gemini, "gemini-2.5-flash-lite", "", vlm.Sampling{Temperature: new(0.0), ThinkingBudget: new(0)},
			[]string{`"temperature":0`, `"thinkingBudget":0`}, []string{`"text"`},
		},
		{
			sdk.OpenAI, "gpt-6-luna", "Read.", vlm.Sampling{Thinking: "none", Temperature: new(0.0)},
			[]string{`"image_url"},{"text":"Read."`, `"max_completion_tokens":99`, `"detail":"high"`, `"temperature":0`, `"reasoning_effort":"none"`,
				`"store":false`, `"prompt_cache_options":{"mode":"explicit"}`},
			[]string{`"max_tokens"`, `"system"`},
		},
		{
			sdk.Ollama, "o1-lookalike", "", vlm.Sampling{Extra: map[string]any{"top_k": 1, "max_tokens": 9999, "n": 5}},
			[]string{`"max_tokens":99,`, `"top_k":1`, `"temperature":0,`}, []string{`"text"`, "detail", "store", `"n"`},
		},
		{sdk.Ollama, "warm", "", vlm.Sampling{Temperature: new(0.2)}, []string{`"temperature":0.2`}, nil},
		{sdk.OpenAI, "local", "", vlm.Sampling{}, nil, []string{"temperature", "store", "prompt_cache_options"}},
		{sdk.OpenAI, "gpt-5.5", "", vlm.Sampling{Detail: "original"}, []string{`"detail":"original"`, `"store":false`}, []string{"prompt_cache_options"}},
		{sdk.OpenAI, "gpt-5.6-luna", "", vlm.Sampling{Extra: map[string]any{"store": true}}, []string{"prompt_cache_options", `"store":true`}, nil},
		{sdk.Vertex, "gemini-4-neon", "Read.", vlm.Sampling{Thinking: "low"}, []string{`"thinkingLevel":"LOW"`}, []string{"store"}},
		{
			sdk.Anthropic, "claude-haiku-5-5", "Read.", vlm.Sampling{Thinking: "none", Stop: []string{"END"}},
			[]string{`"type":"image"},{"text":"Read."`, `"max_tokens":99`, `"thinking":{"type":"disabled"}`, `"stop_sequences":["END"]`},
			[]string{"temperature", "system", "output_config"},
		},
		{sdk.Anthropic, "claude-opus-5-5", "", vlm.Sampling{Thinking: "low"}, []string{`"output_config":{"effort":"low"}`}, []string{"thinking", `"text"`}},
		{sdk.Anthropic, "claude-haiku-4-5", "", vlm.Sampling{Temperature: new(1.0), ThinkingBudget: new(1024)}, []string{`"temperature":1`, `"budget_tokens":1024`}, nil},
	} {
		t.Run(c.model, func(t *testing.T) {
			server := vlmtest.New(vlmtest.Options{Reply: func(r vlmtest.Request) vlmtest.Reply {
				return vlmtest.Reply{Text: fmt.Sprintf("%s", r.Images)}
			}})
			defer server.Close()
			client := newClient(t, sdk.Options{Provider: c.provider, BaseURL: server.BaseURL(c.provider), Model: c.model, Sampling: c.sampling})
			reply, err := client.Generate(t.Context(), request(c.prompt, []byte("first"), []byte("second")))
			if err != nil || reply.Text != "[{image/png first} {image/png second}]" {
				t.Fatalf("got %+v, %v", reply, err)
			}
			body, _ := json.Marshal(server.Tally().Requests[0].Body)
			for i, part := range append(c.has, c.lacks...) {
				if want := i < len(c.has); strings.Contains(string(body), part) != want {
					t.Errorf("holds %s: want %t in %s", part, want, body)
				}
			}
		})
	}
}

func TestEnvironmentChangesNothingAndNothingIsLogged(t *testing.T) {
	server, other := vlmtest.New(vlmtest.Options{}), vlmtest.New(vlmtest.Options{})
	defer server.Close()
	defer other.Close()
	for name, value := range map[string]string{
		"GOOGLE_GENAI_USE_VERTEXAI": "1", "GOOGLE_GENAI_USE_ENTERPRISE": "0", "GOOGLE_GENAI_API_VERSION": "v1",
		"GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_GEMINI_BASE_URL": other.URL, "GOOGLE_VERTEX_BASE_URL": other.URL,
		"GEMINI_API_KEY": "stray", "GOOGLE_API_KEY": "stray", "GOOGLE_CLOUD_LOCATION": "eu",
		"ANTHROPIC_API_KEY": "stray", "ANTHROPIC_AUTH_TOKEN": "stray", "ANTHROPIC_BASE_URL": other.URL, "ANTHROPIC_PROFILE": "none",
	} {
		t.Setenv(name, value)
	}
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	for provider, version := range map[string]string{sdk.Gemini: "/v1beta/", sdk.Vertex: "/v1beta1/", sdk.Anthropic: "/v1/"} {
		before, req := len(server.Tally().Requests), request("Read.")
		req.MaxOutputTokens = 32768 // Anthropic's SDK wants such a request streamed.
		_, err := newClient(t, sdk.Options{Provider: provider, BaseURL: server.URL + version, Model: "m"}).Generate(t.Context(), req)
		if sent := server.Tally().Requests[before:]; err != nil || len(sent) != 1 || sent[0].Key != "" || logged.Len() > 0 {
			t.Errorf("%s: error %v, requests %+v, log %q", provider, err, sent, &logged)
		}
	}
}

func TestCredentialsInTheAddressAreSentAndNeverShown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintln(user, password, r.URL.Query().Get("token")), http.StatusBadRequest)
	}))
	defer server.Close()
	for _, provider := range []string{sdk.Gemini, sdk.OpenAI, sdk.Anthropic, sdk.Vertex} {
		address := strings.Replace(server.URL, "//", "//alice:Hunter22@", 1) + "/v1?token=Opensesame"
		_, err := newClient(t, sdk.Options{Provider: provider, BaseURL: address, Model: "m"}).Generate(t.Context(), request("Read."))
		if !strings.HasSuffix(fmt.Sprint(err), "400: [redacted] [redacted] [redacted]") {
			t.Errorf("%s: error = %v", provider, err)
		}
	}
}

func TestOtherServersErrors(t *testing.T) {
	elsewhere := vlmtest.New(vlmtest.Options{})
	defer elsewhere.Close()
	for _, c := range []struct {
		status             int
		header, body, want string
	}{
		{402, "", `{"error":{"code":402,"message":"Insufficient credits"}}`, "stop: add credit"},
		{402, "Retry-After 2", `{"error":{"code":402,"message":"In-flight budget"}}`, "kind 1 after 2s"},
		{200, "", `{"error":{"code":429,"message":"Upstream"}}`, "kind 1 after 0s"},
		{200, "", `{"choices":[{"finish_reason":"error","error":{"code":502,"message":"x"}}]}`, "kind 0 after 0s"},
		{429, "", `{"error":{"message":"Quota exceeded, limit: 0"}}`, "stop: daily quota"},
		{404, "", `{"error":"model 'x' not found"}`, "stop: model 'x' not found"},
		{400, "", `{"object":"error","message":"x is not a multimodal model","code":400}`, "stop: takes no images"},
		{400, "", `{"error":{"code":"content_filter","message":"Filtered"}}`, "blocked"},
		{400, "", `{"type":"error","error":{"type":"invalid_request_error","message":"Output blocked by content filtering policy"}}`, "blocked"},
		{400, "", `{"type":"error","error":{"type":"invalid_request_error","message":"temperature is deprecated for this model."}}`, "stop: refuses a setting"},
		{400, "", `{"error":{"message":"This model's maximum context length is 8192 tokens. However, you requested 9000"}}`, "kind 3 after 0s"},
		{413, "", `Too large`, "kind 3 after 0s"},
		{307, "Location " + elsewhere.URL + "/v1/chat/completions", "", "stop: redirects"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if name, value, ok := strings.Cut(c.header, " "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		reply, err := newClient(t, sdk.Options{Provider: sdk.OpenRouter, BaseURL: server.URL, Model: "m"}).Generate(t.Context(), request("Read."))
		server.Close()
		got := string(reply.Finish)
		if e, ok := errors.AsType[*sdk.Error](err); ok {
			got = fmt.Sprintf("kind %d after %s", e.Kind, e.Delay)
		} else if _, ok := errors.AsType[*vlm.StopError](err); ok && strings.Contains(err.Error(), strings.TrimPrefix(c.want, "stop: ")) {
			got = c.want
		}
		if got != c.want {
			t.Errorf("%d %s: got %q (%v), want %q", c.status, c.body, got, err, c.want)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for _, provider := range []string{sdk.Gemini, sdk.OpenAI, sdk.Anthropic} {
		b.Run(provider, func(b *testing.B) {
			server := vlmtest.New(vlmtest.Options{})
			defer server.Close()
			client := newClient(b, sdk.Options{Provider: provider, BaseURL: server.BaseURL(provider), Model: "m"})
			req := request("Read.", make([]byte, 300<<10))
			for b.Loop() {
				if _, err := client.Generate(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
