package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"vlmocr/internal/vlm/provider/sdk"
)

// The providers' names.
const (
	Gemini     = sdk.Gemini
	OpenAI     = sdk.OpenAI
	OpenRouter = sdk.OpenRouter
	Ollama     = sdk.Ollama
)

// Endpoint is a server, and the key for it.
type Endpoint struct {
	Provider, BaseURL, APIKey string
	// Guessed says that the user named no provider, and a key happened to be set.
	Guessed bool
}

// Host is the part of the address that is safe to show.
func (e Endpoint) Host() string {
	address, _ := sdk.ParseAddress(e.baseURL())
	return address.Host
}

// Custom says that the endpoint is not at its provider's own address.
func (e Endpoint) Custom() bool {
	return strings.TrimRight(e.baseURL(), "/") != sdk.DefaultBaseURL(e.Provider)
}

// String holds no secret, so that printing an Endpoint is safe.
func (e Endpoint) String() string { return e.Provider + " at " + e.Host() }

func (e Endpoint) baseURL() string { return cmp.Or(e.BaseURL, sdk.DefaultBaseURL(e.Provider)) }

// Resolve picks the endpoint. With no provider named it takes the first that
// has a key, and found is false if none has. lookupKey is given the name of an
// environment variable.
func Resolve(provider, baseURL string, lookupKey func(envName string) string) (ep Endpoint, found bool, err error) {
	ep = Endpoint{Provider: provider, BaseURL: baseURL, Guessed: provider == ""}
	candidates := []string{provider}
	if ep.Guessed {
		if baseURL != "" {
			return Endpoint{}, false, errors.New("--base-url needs --provider, so that no key goes to a host by accident; " +
				"most servers take --provider openai")
		}
		candidates = []string{Gemini, OpenAI, OpenRouter}
	}
	for _, candidate := range candidates {
		if ep.APIKey = firstKey(candidate, lookupKey); ep.APIKey != "" {
			ep.Provider = candidate
			break
		}
	}
	if ep.Provider == "" {
		return Endpoint{}, false, nil
	}
	ep.BaseURL = ep.baseURL()
	if err := ep.validate(); err != nil {
		return Endpoint{}, false, err
	}
	return ep, true, nil
}

func firstKey(provider string, lookupKey func(string) string) string {
	for _, name := range sdk.KeyNames(provider) {
		// A key read from a file often ends in a newline.
		if key := strings.TrimSpace(lookupKey(name)); key != "" {
			return key
		}
	}
	return ""
}

func (e Endpoint) validate() error {
	if sdk.DefaultBaseURL(e.Provider) == "" {
		return fmt.Errorf("unknown provider %q; choose gemini, openai, openrouter or ollama", e.Provider)
	}
	if _, err := sdk.ParseAddress(e.baseURL()); err != nil {
		return err
	}
	names := strings.Join(sdk.KeyNames(e.Provider), " or ")
	if e.APIKey == "" && e.Provider != Ollama && !e.Custom() {
		return fmt.Errorf("--provider %s needs a key; set %s", e.Provider, names)
	}
	if strings.ContainsFunc(e.APIKey, unicode.IsControl) {
		return fmt.Errorf("the key for %s holds a line break or a control character; check %s", e.Provider, names)
	}
	return nil
}
