// Package profiles holds what is known about models: each provider's default,
// prices, and the profiles that say how to talk to them. The facts are in
// profiles.yaml, and a user's file in the same form overrides them. Start with
// [Load].
package profiles

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"vlmocr/vlm"
)

//go:embed profiles.yaml
var builtinYAML []byte

const (
	baseProfile    = "base"
	genericProfile = "generic"
	ollamaProfile  = "ollama/generic"
)

// builtin is parsed on first use, so that a run without a model never pays for it.
var builtin = sync.OnceValue(func() *file {
	f, err := parseFile(builtinYAML)
	if err != nil {
		panic("profiles: profiles.yaml: " + err.Error())
	}
	return f
})

// Catalog is the built-in facts with a user's overrides. It never changes.
type Catalog struct {
	// files has the one that wins last.
	files []*file
}

func builtinCatalog() *Catalog { return &Catalog{files: []*file{builtin()}} }

// Load reads the user's file, if one is named.
func Load(userFile string) (*Catalog, error) {
	c := builtinCatalog()
	if userFile == "" {
		return c, nil
	}
	data, err := os.ReadFile(userFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the profiles: %w", err)
	}
	user, err := parseFile(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", userFile, err)
	}
	c.files = append(c.files, user)
	for _, name := range c.Names() {
		if _, err := c.resolve(name); err != nil {
			return nil, fmt.Errorf("%s: %w", userFile, err)
		}
	}
	return c, nil
}

// Generic is the built-in profile for a general model that nothing is known of.
func Generic() vlm.Profile { return generic() }

var generic = sync.OnceValue(func() vlm.Profile {
	profile, _ := builtinCatalog().resolve(genericProfile) // a test checks that it is valid
	return profile
})

// DefaultModel is the model to use when the user names none; "" for an unknown provider.
func (c *Catalog) DefaultModel(provider string) string {
	for _, f := range slices.Backward(c.files) {
		if model := f.Defaults[provider]; model != "" {
			return model
		}
	}
	return ""
}

// Names lists the profiles, sorted.
func (c *Catalog) Names() []string {
	var names []string
	for _, f := range c.files {
		names = slices.AppendSeq(names, maps.Keys(f.Profiles))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Profile gives the named profile, or with no name the one that fits the model.
// Its price is the model's at that provider on the day of now.
func (c *Catalog) Profile(provider, model, profileName string, now time.Time) (vlm.Profile, error) {
	if profileName == "" {
		var matched entry
		if profileName, matched = c.match(provider, model); matched.Unsupported != "" {
			return vlm.Profile{}, fmt.Errorf("%s %s; choose another --model, or name a profile with --model-profile", model, matched.Unsupported)
		}
		// A picture size that the user chose for all models outranks the default for Ollama.
		if profileName == ollamaProfile {
			if generic, _ := c.resolve(genericProfile); generic.Image.MaxPixels != Generic().Image.MaxPixels {
				profileName = genericProfile
			}
		}
	}
	profile, err := c.resolve(profileName)
	if err != nil {
		return vlm.Profile{}, err
	}
	profile.Price = c.price(provider, model, now)
	return profile, nil
}

// match picks the profile with the longest pattern that fits, the user's first.
func (c *Catalog) match(provider, model string) (string, entry) {
	model = path.Base(strings.ToLower(model))
	for _, f := range slices.Backward(c.files) {
		best, longest := "", 0
		for _, name := range slices.Sorted(maps.Keys(f.Profiles)) {
			if only := f.Profiles[name].Providers; len(only) > 0 && !slices.Contains(only, provider) {
				continue
			}
			for _, pattern := range f.Profiles[name].Match {
				if fits, _ := path.Match(path.Base(strings.ToLower(pattern)), model); fits && len(pattern) > longest {
					best, longest = name, len(pattern)
				}
			}
		}
		if best != "" {
			return best, f.Profiles[best]
		}
	}
	return genericProfile, entry{}
}

// resolve merges a profile with its ancestors.
func (c *Catalog) resolve(name string) (vlm.Profile, error) {
	ancestry, err := c.ancestry(name)
	if err != nil {
		return vlm.Profile{}, err
	}
	profile := vlm.Profile{Name: name}
	for _, ancestor := range slices.Backward(ancestry) {
		for _, f := range c.files {
			if node, ok := f.nodes[ancestor]; ok {
				if err := node.Decode(&profile); err != nil {
					return vlm.Profile{}, fmt.Errorf("profile %s: %w", ancestor, err)
				}
			}
		}
	}
	switch size := profile.Image; {
	case !slices.Contains([]vlm.Format{vlm.FormatMarkdown, vlm.FormatGrounded, vlm.FormatDocTags}, profile.Format):
		err = fmt.Errorf("profile %s: unknown format %q; use markdown, grounded or doctags", name, profile.Format)
	case !(size.DPI > 0) || size.MaxPixels <= 0 || size.MaxSide <= 0 || profile.MaxOutputTokens <= 0:
		err = fmt.Errorf("profile %s: dpi, max_pixels, max_side and max_output_tokens must be above 0", name)
	}
	return profile, err
}

// ancestry lists a profile and those that it extends, ending with the base.
func (c *Catalog) ancestry(name string) ([]string, error) {
	var ancestry []string
	for name != baseProfile {
		if slices.Contains(ancestry, name) {
			return nil, fmt.Errorf("profile %s extends itself", name)
		}
		ancestry = append(ancestry, name)
		parent, known := baseProfile, false
		for _, f := range c.files {
			entry, ok := f.Profiles[name]
			known = known || ok
			if entry.Extends != "" {
				parent = entry.Extends
			}
		}
		if !known {
			return nil, fmt.Errorf("unknown profile %q; there are %s", name, strings.Join(c.Names(), ", "))
		}
		name = parent
	}
	return append(ancestry, baseProfile), nil
}
