package sdk

import "strings"

// The providers.
const (
	Gemini     = "gemini"
	OpenAI     = "openai"
	OpenRouter = "openrouter"
	Ollama     = "ollama"
	Anthropic  = "anthropic"
	Vertex     = "vertex"
)

// Provider describes a service.
type Provider struct {
	Name, BaseURL string
	// KeyNames are the variables that may hold its key, best first.
	KeyNames []string
	// Flex and Batch are the half-price tiers that it can be used with.
	Flex, Batch bool
}

// Providers lists the services in the order in which messages name them.
var Providers = []Provider{
	{Name: Gemini, BaseURL: "https://generativelanguage.googleapis.com", KeyNames: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, Flex: true, Batch: true},
	{Name: OpenAI, BaseURL: "https://api.openai.com/v1", KeyNames: []string{"OPENAI_API_KEY"}, Flex: true, Batch: true},
	{Name: OpenRouter, BaseURL: "https://openrouter.ai/api/v1", KeyNames: []string{"OPENROUTER_API_KEY"}},
	{Name: Anthropic, BaseURL: "https://api.anthropic.com", KeyNames: []string{"ANTHROPIC_API_KEY"}, Batch: true},
	// Vertex AI's batches read from Cloud Storage or BigQuery only.
	{Name: Vertex, BaseURL: "https://aiplatform.googleapis.com", KeyNames: []string{"VERTEX_API_KEY", "GOOGLE_API_KEY"}, Flex: true},
	{Name: Ollama, BaseURL: "http://localhost:11434/v1", KeyNames: []string{"OLLAMA_API_KEY"}},
}

// Lookup returns the zero Provider for an unknown name.
func Lookup(name string) Provider {
	for _, p := range Providers {
		if p.Name == name {
			return p
		}
	}
	return Provider{}
}

// KeyList names the key's variables for a message.
func (p Provider) KeyList() string { return strings.Join(p.KeyNames, " or ") }
