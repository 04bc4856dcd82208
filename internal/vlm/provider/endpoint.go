package provider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// The providers' names.
const (
	Gemini     = sdk.Gemini
	OpenAI     = sdk.OpenAI
	OpenRouter = sdk.OpenRouter
	Ollama     = sdk.Ollama
	Anthropic  = sdk.Anthropic
	Vertex     = sdk.Vertex
)

// guessable are the providers that a key alone picks, in order. The list must not
// grow: an upgrade would then send pages to a provider that the user never chose.
var guessable = []string{Gemini, OpenAI, OpenRouter}

// Names lists the providers.
func Names() []string {
	var names []string
	for _, p := range sdk.Providers {
		names = append(names, p.Name)
	}
	return names
}

// Variables lists the names that [Resolve] may look up.
func Variables() []string {
	names := []string{sdk.CredentialsVariable, sdk.ProjectVariable, sdk.LocationVariable}
	for _, p := range sdk.Providers {
		names = append(names, p.KeyNames...)
	}
	return names
}

// Endpoint is a server, and the key for it.
type Endpoint struct {
	Provider, BaseURL, APIKey string
	// Guessed says that the user named no provider, and a key happened to be set.
	Guessed bool
	// Cloud is for Vertex AI.
	Cloud sdk.Cloud
}

// Host is the part of the address that is safe to show.
func (e Endpoint) Host() string {
	address, _ := sdk.ParseAddress(e.baseURL())
	return address.Host
}

// Custom says that the endpoint is not at its provider's own address.
func (e Endpoint) Custom() bool {
	return strings.TrimRight(e.baseURL(), "/") != e.defaultBaseURL()
}

// String holds no secret, so that printing an Endpoint is safe.
func (e Endpoint) String() string { return e.Provider + " at " + e.Host() }

func (e Endpoint) baseURL() string { return cmp.Or(e.BaseURL, e.defaultBaseURL()) }

func (e Endpoint) defaultBaseURL() string {
	if e.Provider == Vertex {
		return sdk.VertexBaseURL(e.Cloud.Location)
	}
	return sdk.Lookup(e.Provider).BaseURL
}

// Price adjusts a model's list price to the endpoint. An unknown price stays unknown.
func (e Endpoint) Price(list *vlm.Price) *vlm.Price {
	// Vertex AI charges a tenth more outside its global endpoint.
	const regionalFactor = 1.1
	if list == nil || cmp.Or(e.Cloud.Location, sdk.GlobalLocation) == sdk.GlobalLocation {
		return list
	}
	return &vlm.Price{Input: list.Input * regionalFactor, Output: list.Output * regionalFactor}
}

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
		candidates = guessable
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
	if ep.Provider == Vertex {
		ep.resolveCloud(lookupKey)
	}
	ep.BaseURL = ep.baseURL()
	if err := ep.validate(); err != nil {
		return Endpoint{}, false, err
	}
	return ep, true, nil
}

// resolveCloud prefers a credentials file to a key, which may be meant for the Gemini API.
func (e *Endpoint) resolveCloud(lookupKey func(string) string) {
	lookup := func(name string) string { return strings.TrimSpace(lookupKey(name)) }
	e.Cloud = sdk.Cloud{
		CredentialsFile: lookup(sdk.CredentialsVariable), Project: lookup(sdk.ProjectVariable), Location: lookup(sdk.LocationVariable),
	}
	if e.Cloud.CredentialsFile != "" {
		e.APIKey = ""
	}
}

func firstKey(provider string, lookupKey func(string) string) string {
	for _, name := range sdk.Lookup(provider).KeyNames {
		// A key read from a file often ends in a newline.
		if key := strings.TrimSpace(lookupKey(name)); key != "" {
			return key
		}
	}
	return ""
}

func (e Endpoint) validate() error {
	if !slices.Contains(Names(), e.Provider) {
		return fmt.Errorf("unknown provider %q; choose one of %s", e.Provider, strings.Join(Names(), ", "))
	}
	// The location becomes part of the host's name.
	if strings.Trim(e.Cloud.Location, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fmt.Errorf("%q is not a valid location; set %s to one such as global or europe-west4", e.Cloud.Location, sdk.LocationVariable)
	}
	if e.Cloud.CredentialsFile == "" && e.Cloud.Project == "" && cmp.Or(e.Cloud.Location, sdk.GlobalLocation) != sdk.GlobalLocation {
		return fmt.Errorf("%s needs a project; set %s", sdk.LocationVariable, sdk.ProjectVariable)
	}
	if _, err := sdk.ParseAddress(e.baseURL()); err != nil {
		return err
	}
	names := sdk.Lookup(e.Provider).KeyList()
	switch {
	case e.APIKey != "", e.Cloud.CredentialsFile != "", e.Provider == Ollama, e.Custom():
	case e.Provider == Vertex:
		return fmt.Errorf("--provider vertex needs credentials; set %s to a credentials file, or %s to a key", sdk.CredentialsVariable, names)
	default:
		return fmt.Errorf("--provider %s needs a key; set %s", e.Provider, names)
	}
	if strings.ContainsFunc(e.APIKey, unicode.IsControl) {
		return fmt.Errorf("the key for %s holds a line break or a control character; check %s", e.Provider, names)
	}
	return nil
}
