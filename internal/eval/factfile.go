package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/dlclark/regexp2"

	"vlmocr/internal/eval/markup"
)

// A fact is one line of facts.jsonl. Unknown fields are allowed, since
// olmOCR-Bench's files carry ids and sources.
type fact struct {
	PDF      string `json:"pdf"`
	Type     string `json:"type"`
	MaxDiffs int    `json:"max_diffs"`
	Group    string `json:"group"`

	Text          string `json:"text"`
	CaseSensitive bool   `json:"case_sensitive"`
	FirstN        int    `json:"first_n"`
	LastN         int    `json:"last_n"`
	Times         *int   `json:"times"`

	Before string `json:"before"`
	After  string `json:"after"`

	Cell        *string `json:"cell"`
	Up          string  `json:"up"`
	Down        string  `json:"down"`
	Left        string  `json:"left"`
	Right       string  `json:"right"`
	TopHeading  string  `json:"top_heading"`
	LeftHeading string  `json:"left_heading"`

	// Cells are a row's label and its amounts.
	Cells []string `json:"cells"`

	Pattern string `json:"pattern"`
	Absent  bool   `json:"absent"`

	// file and line say where the fact is written.
	file   string
	line   int
	regexp *regexp2.Regexp
}

func readFacts(path string) ([]*fact, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	var facts []*fact
	for i, line := range strings.Split(strings.TrimPrefix(content, "\ufeff"), "\n") {
		if markup.IsBlank(line) {
			continue
		}
		f, err := parseFact(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		f.file, f.line = filepath.Base(path), i+1
		if category, _, nested := strings.Cut(f.PDF, "/"); nested && f.file != factsFile {
			f.Group = cmp.Or(f.Group, category)
		}
		facts = append(facts, f)
	}
	return facts, nil
}

func parseFact(line string) (*fact, error) {
	f := &fact{CaseSensitive: true}
	if err := json.Unmarshal([]byte(line), f); err != nil {
		return nil, explainJSONError(err)
	}
	if err := f.validate(); err != nil {
		return nil, err
	}
	if f.Type == "regex" {
		var err error
		if f.regexp, err = compilePythonRegexp(f.Pattern); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func explainJSONError(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	want := "a string"
	switch mismatch.Type.Kind() {
	case reflect.Struct:
		return errors.New("each line must be one JSON object")
	case reflect.Int:
		want = "a whole number"
	case reflect.Slice:
		want = "a list of strings"
	case reflect.Bool:
		want = "true or false"
	}
	return fmt.Errorf("%q must be %s", mismatch.Field, want)
}

func (f *fact) validate() error {
	type field struct {
		name  string
		given bool
	}
	required := []field{{"pdf", f.PDF != ""}}
	switch f.Type {
	case "present", "absent":
		required = append(required, field{"text", f.Text != ""})
	case "count":
		required = append(required, field{"text", f.Text != ""}, field{"times", f.Times != nil})
	case "order":
		required = append(required, field{"before", f.Before != ""}, field{"after", f.After != ""})
	case "table":
		required = append(required, field{"cell", f.Cell != nil})
	case "regex":
		required = append(required, field{"pattern", f.Pattern != ""})
	case "row":
		required = append(required, field{"cells", len(f.Cells) > 0})
	case "math", "baseline": // see unscored
	case "":
		required = append(required, field{"type", false})
	default:
		return fmt.Errorf("unknown fact type %q; use present, absent, order, count, table, row or regex", f.Type)
	}
	for _, r := range required {
		if !r.given {
			return fmt.Errorf("field %q is missing or empty", r.name)
		}
	}
	if min(f.MaxDiffs, f.FirstN, f.LastN) < 0 || f.Times != nil && *f.Times < 0 {
		return errors.New("max_diffs, first_n, last_n and times can't be negative")
	}
	return nil
}

// unscored reports whether the fact is one that only olmOCR-Bench's own package can check.
func (f *fact) unscored() bool { return f.Type == "math" || f.Type == "baseline" }

// excerpt summarizes the fact in one short line.
func (f *fact) excerpt() string {
	switch f.Type {
	case "order":
		return quoteShort(f.Before) + " before " + quoteShort(f.After)
	case "count":
		return fmt.Sprintf("%s %d times", quoteShort(f.Text), *f.Times)
	case "table":
		return "cell " + quoteShort(*f.Cell)
	case "row":
		return quoteShort(strings.Join(f.Cells, " | "))
	case "regex":
		if f.Absent {
			return "no match of " + quoteShort(f.Pattern)
		}
		return quoteShort(f.Pattern)
	}
	return quoteShort(f.Text)
}

func quoteShort(s string) string {
	const limit = 50
	runes := []rune(markup.CollapseSpace(s))
	if len(runes) > limit {
		runes = append(runes[:limit], '…')
	}
	return `"` + string(runes) + `"`
}
