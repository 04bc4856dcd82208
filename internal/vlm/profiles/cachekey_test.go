package profiles

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"vlmocr/vlm"
)

// keyDigest covers all that a profile contributes to cache keys.
func keyDigest(p vlm.Profile) string {
	data, _ := json.Marshal([]any{KeySettingsOf(p), p.Image, p.Prompts, p.YFirst})
	return fmt.Sprintf("%.4x", sha256.Sum256(data))
}

// The digests are those of release 0.1's profiles. Changing one bills its users again.
func TestCacheKeysAreThoseOfTheFirstRelease(t *testing.T) {
	c, _ := Load("")
	for model, want := range map[string]string{
		"qwen2.5vl":                  "ef4b21de",
		"anthropic/claude-haiku-5-5": "ef4b21de",
		"gemini-3.5-flash-lite":      "ae4f3256",
		"gemini-3.8-flash":           "4f9604df",
		"gemini-4-carbon":            "cbe27daf",
		"gemini-flash-latest":        "cbe27daf",
		"gemini-pro-latest":          "cbe27daf",
		"gpt-5.6":                    "0a7436d5",
		"gpt-5.6-terra":              "0a7436d5",
		"gpt-6-luna":                 "6f5c0105",
		"gpt-6.1-sol":                "05272601",
		"paddleocr-vl":               "aebf48c9",
		"glm-ocr":                    "6bc047da",
		"deepseek-ocr":               "51f49c03",
		"lightonocr-2":               "a34fe080",
		"lightonocr-3-4b":            "b307ee39",
		"granite-docling-258m":       "ba669396",
	} {
		p, err := c.Profile("openrouter", model, "", today)
		if !p.Crops {
			p.Prompts.Table = "" // release 0.1 sent such a model no table on its own
		}
		if err != nil || keyDigest(p) != want {
			t.Errorf("%s: digest %s, %v; want %s", model, keyDigest(p), err, want)
		}
	}
}

func TestTunedSettingsAreSent(t *testing.T) {
	c, _ := Load("")
	for model, want := range map[string]string{
		"gemini-4-carbon": `"thinking":"low"`, "gemini-flash-latest": `"thinking":"low"`, "gpt-5.6-terra": `"thinking":"none"`,
		"glm-ocr": `"repeat_penalty":1.1,"repetition_penalty":1.1`, "lightonocr-3-4b": `"MaxOutputTokens":12288`,
		"deepseek-ocr": `"vllm_xargs":{"ngram_size":30,"whitelist_token_ids":[128821,128822],"window_size":90}`,
	} {
		p, _ := c.Profile("openai", model, "", today)
		if sent, _ := json.Marshal(KeySettings{p.Sampling, p.MaxOutputTokens}); !strings.Contains(string(sent), want) {
			t.Errorf("%s is sent %s, want %s", model, sent, want)
		}
	}
}

func TestUsersChangeToATunedProfileChangesTheKey(t *testing.T) {
	c, _ := load(t, "profiles: {glm-ocr: {sampling: {temperature: 0.5}}}")
	p, _ := c.Profile("openai", "glm-ocr", "", today)
	if got := KeySettingsOf(p).Sampling.Temperature; *got != 0.5 {
		t.Errorf("the key has temperature %v", *got)
	}
}
