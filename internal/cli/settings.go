package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vlmocr/internal/vlm/provider"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const variablePrefix = "VLMOCR_"

// perRunFlags apply to one run only, so the environment and the config file can't set them.
var perRunFlags = []string{"output", "input", "files-from", "config", "help"}

func registerConfig(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "config", "", "read settings from this YAML `FILE` (default: vlmocr/config.yaml in your config folder)")
}

// applySettings sets each flag that isn't on the command line from the environment, falling
// back to the config file. It returns a function that looks up API keys in the same order.
func applySettings(flags *pflag.FlagSet, configPath string) (lookupKey func(string) string, err error) {
	file, err := readConfig(cmp.Or(configPath, os.Getenv(variablePrefix+"CONFIG")))
	if err != nil {
		return nil, err
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || err != nil || slices.Contains(perRunFlags, flag.Name) {
			return
		}
		origin := variablePrefix + variableName(flag.Name)
		value := os.Getenv(origin)
		if s := file.settings[variableName(flag.Name)]; value == "" {
			value, origin = s.value, fmt.Sprintf("%s: line %d: %s", file.path, s.line, flag.Name)
		}
		if flag.Value.Type() == "bool" {
			value = cmp.Or(map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(value)], value)
		}
		if value != "" && flags.Set(flag.Name, value) != nil {
			err = fmt.Errorf("%s can't be %q; it takes %s", origin, value, describeType(flag))
		}
	})
	return func(name string) string { return cmp.Or(os.Getenv(name), file.settings[name].value) }, err
}

func describeType(flag *pflag.Flag) string {
	return cmp.Or(map[string]string{
		"bool": "true or false", "int": "a whole number", "int64": "a whole number", "size": "a size, such as 500MB",
		"float64": "a number, such as 2.5", "duration": "a time, such as 90s or 5m",
	}[flag.Value.Type()], "text")
}

// variableName normalizes max-cost, max_cost and MAX_COST to one name.
func variableName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }

type config struct {
	path     string
	settings map[string]setting
}

type setting struct {
	value string
	line  int
}

// readConfig reads the named file or, if none is named, the default file if it exists.
func readConfig(named string) (config, error) {
	c := config{path: named, settings: map[string]setting{}}
	if named == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return c, nil // with no home there is no file
		}
		c.path = filepath.Join(folder, "vlmocr", "config.yaml")
	}
	data, err := os.ReadFile(c.path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err != nil {
		return c, fmt.Errorf("cannot read the config file %s: %w", c.path, errors.Unwrap(err))
	}
	// A file may contain several YAML documents, as when an editor leaves empty ones.
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return c, fmt.Errorf("%s: %s", c.path, strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if err := c.add(root.Content[0]); err != nil {
			return c, fmt.Errorf("%s: %w", c.path, err)
		}
	}
}

func (c config) add(top *yaml.Node) error {
	if top.Tag == "!!null" {
		return nil
	}
	if top.Kind != yaml.MappingNode {
		return errors.New("write one setting per line, as in \"max-cost: 2\"")
	}
	known := newServeCommand().Flags() // serve has convert's flags and its own
	for i := 0; i < len(top.Content); i += 2 {
		key, node := top.Content[i], top.Content[i+1]
		name := variableName(key.Value)
		flagName := strings.ToLower(strings.ReplaceAll(name, "_", "-"))
		if !slices.Contains(provider.Variables(), name) && (known.Lookup(flagName) == nil || slices.Contains(perRunFlags, flagName)) {
			return fmt.Errorf("line %d: there is no setting %q; settings have the same names as the flags of vlmocr convert", key.Line, key.Value)
		}
		if earlier, twice := c.settings[name]; twice {
			return fmt.Errorf("line %d: %s is set on line %d already", key.Line, key.Value, earlier.line)
		}
		value, ok := flagValue(node)
		if !ok {
			return fmt.Errorf("line %d: %s takes a value or a list of values", key.Line, key.Value)
		}
		c.settings[name] = setting{value, key.Line}
	}
	return nil
}

// flagValue returns a YAML value in flag syntax. A list becomes comma-separated.
func flagValue(node *yaml.Node) (string, bool) {
	node = cmp.Or(node.Alias, node)
	if node.Tag == "!!null" {
		return "", true
	}
	if node.Kind != yaml.SequenceNode {
		return node.Value, node.Kind == yaml.ScalarNode
	}
	var values []string
	for _, item := range node.Content {
		if item.Kind != yaml.ScalarNode {
			return "", false
		}
		values = append(values, item.Value)
	}
	return strings.Join(values, ","), true
}
