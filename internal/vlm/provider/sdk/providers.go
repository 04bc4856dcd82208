package sdk

import "strings"

// DefaultBaseURL is where a provider lives, or "" for an unknown one.
func DefaultBaseURL(provider string) string {
	switch provider {
	case Gemini:
		return "https://generativelanguage.googleapis.com"
	case OpenAI:
		return "https://api.openai.com/v1"
	case OpenRouter:
		return "https://openrouter.ai/api/v1"
	case Ollama:
		return "http://localhost:11434/v1"
	}
	return ""
}

// KeyNames lists the variables that may hold a provider's key, best first.
func KeyNames(provider string) []string {
	if provider == Gemini {
		return []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}
	}
	return []string{strings.ToUpper(provider) + "_API_KEY"}
}

func keyList(provider string) string { return strings.Join(KeyNames(provider), " or ") }
