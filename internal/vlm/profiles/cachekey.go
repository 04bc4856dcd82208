package profiles

import (
	"reflect"

	"vlmocr/vlm"
)

// KeySettings are the settings of a profile that go into the cache key.
type KeySettings struct {
	Sampling        vlm.Sampling `yaml:"sampling"`
	MaxOutputTokens int          `yaml:"max_output_tokens"`
}

// EarlierMaxPixels returns the picture size that a profile's models got before a
// release made it smaller, or 0 if none did.
func EarlierMaxPixels(p vlm.Profile) int {
	if p.Name != ollamaProfile {
		return 0
	}
	return Generic().Image.MaxPixels
}

// KeySettingsOf returns the profile's own settings, unless it is a built-in one that
// a release has tuned. That one keeps its first settings in the key, so that stored
// answers and running batch jobs are not paid for again. A user's change to those
// settings makes a new key.
func KeySettingsOf(p vlm.Profile) KeySettings {
	own := KeySettings{p.Sampling, p.MaxOutputTokens}
	first := builtin().Profiles[p.Name].CachedAs
	if first == nil {
		return own
	}
	shipped, _ := builtinCatalog().resolve(p.Name) // a test checks that it is valid
	if !reflect.DeepEqual(own, KeySettings{shipped.Sampling, shipped.MaxOutputTokens}) {
		return own
	}
	return *first
}
