package profiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"vlmocr/vlm"
)

// file is one YAML file of profiles.
type file struct {
	Defaults map[string]string       `yaml:"defaults"`
	Prices   map[string][]datedPrice `yaml:"prices"`
	Retired  map[string]time.Time    `yaml:"retired"`
	Profiles map[string]entry        `yaml:"profiles"`

	// nodes keep the profiles as written, to tell a key left out from a zero.
	nodes map[string]yaml.Node
}

type entry struct {
	Extends string   `yaml:"extends"`
	Match   []string `yaml:"match"`
	// Providers, if set, limits Match to those providers.
	Providers []string `yaml:"providers"`
	// Unsupported says why the models that match can't be used.
	Unsupported string `yaml:"unsupported"`
	// CachedAs is read from the built-in file only. See [KeySettingsOf].
	CachedAs    *KeySettings `yaml:"cached_as"`
	vlm.Profile `yaml:",inline"`
}

func parseFile(data []byte) (*file, error) {
	f := &file{}
	strict := yaml.NewDecoder(bytes.NewReader(data))
	strict.KnownFields(true)
	if err := strict.Decode(f); err != nil && !errors.Is(err, io.EOF) {
		return nil, simplifyYAMLError(err)
	}
	var written struct {
		Profiles map[string]yaml.Node `yaml:"profiles"`
	}
	if err := yaml.Unmarshal(data, &written); err != nil {
		return nil, simplifyYAMLError(err)
	}
	f.nodes = written.Profiles
	return f, f.validate()
}

func (f *file) validate() error {
	for name, e := range f.Profiles {
		for _, pattern := range e.Match {
			if _, err := path.Match(pattern, ""); err != nil {
				return fmt.Errorf("profile %s: match %q: %w", name, pattern, err)
			}
		}
	}
	for key, prices := range f.Prices {
		if !strings.Contains(key, "/") {
			return fmt.Errorf("price %s: name it as PROVIDER/MODEL", key)
		}
		for _, p := range prices {
			if !(p.Input >= 0 && p.Output >= 0) {
				return fmt.Errorf("price %s: must not be below 0", key)
			}
		}
	}
	return nil
}

// simplifyYAMLError gives the first error on one line, without Go's type names.
func simplifyYAMLError(err error) error {
	var typeErr *yaml.TypeError
	if !errors.As(err, &typeErr) || len(typeErr.Errors) == 0 {
		return err
	}
	message := typeErr.Errors[0]
	if head, _, unknown := strings.Cut(message, " not found in type "); unknown {
		return errors.New(strings.Replace(head, "field ", "unknown key ", 1))
	}
	if head, _, mistyped := strings.Cut(message, " into "); mistyped {
		return errors.New(strings.Replace(head, "cannot unmarshal !!", "wrong kind of value: ", 1))
	}
	return errors.New(message)
}
