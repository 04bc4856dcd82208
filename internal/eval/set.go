package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const factsFile = "facts.jsonl"

// factFiles returns a set's facts.jsonl or, failing that, its files of olmOCR-Bench's tests:
// tests.jsonl, or one for each category beside pdfs/, as the benchmark is published.
func factFiles(dir string) []string {
	set := os.DirFS(dir)
	for _, name := range []string{factsFile, "tests.jsonl"} {
		if _, err := fs.Stat(set, name); !errors.Is(err, fs.ErrNotExist) {
			return []string{name}
		}
	}
	if _, err := fs.Stat(set, "pdfs"); err != nil {
		return nil
	}
	names, _ := fs.Glob(set, "*.jsonl") // the pattern is valid
	return names
}

// A task is one document with one kind of truth: a file to compare with, or facts.
type task struct {
	name    string
	outputs []string // candidate paths in the output folder, preferred first

	truthFile string
	compare   func(truth, output string) []Score

	facts []*fact
}

// loadSet also counts, by type, the facts that can't be scored.
func loadSet(dir string) (tasks []*task, unscored map[string]int, err error) {
	pages, err := fileTasks(filepath.Join(dir, "truth"), ".md", scorePage)
	if err != nil {
		return nil, nil, err
	}
	tables, err := fileTasks(filepath.Join(dir, "tables"), ".html", scoreCellPairs)
	if err != nil {
		return nil, nil, err
	}
	var facts []*fact
	for _, name := range factFiles(dir) {
		more, err := readFacts(filepath.Join(dir, name))
		if err != nil {
			return nil, nil, err
		}
		facts = append(facts, more...)
	}
	unscored = map[string]int{}
	facts = slices.DeleteFunc(facts, func(f *fact) bool {
		if f.unscored() {
			unscored[f.Type]++
		}
		return f.unscored()
	})
	tasks = append(append(pages, tables...), factTasks(facts)...)
	if len(tasks)+len(unscored) == 0 {
		return nil, nil, fmt.Errorf("%s holds no truth: it needs truth/NAME.md, tables/NAME.html or facts in %s", dir, factsFile)
	}
	allowFlatOutputs(tasks)
	return tasks, unscored, nil
}

func fileTasks(dir, extension string, compare func(truth, output string) []Score) ([]*task, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	var tasks []*task
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		if name, ok := strings.CutSuffix(file, extension); ok && !entry.IsDir() {
			tasks = append(tasks, &task{
				name: name, outputs: []string{name + ".md"},
				truthFile: filepath.Join(dir, file), compare: compare,
			})
		}
		return nil
	})
	return tasks, err
}

func factTasks(facts []*fact) []*task {
	var tasks []*task
	byDocument := map[string]*task{}
	for _, f := range facts {
		name := path.Clean(filepath.ToSlash(f.PDF))
		t := byDocument[name]
		if t == nil {
			source := name
			if !filepath.IsLocal(source) {
				source = path.Base(source)
			}
			// convert keeps the extension when two inputs would share an output.
			t = &task{name: name, outputs: []string{strings.TrimSuffix(source, path.Ext(source)) + ".md", source + ".md"}}
			byDocument[name] = t
			tasks = append(tasks, t)
		}
		t.facts = append(t.facts, f)
	}
	return tasks
}

// allowFlatOutputs also accepts a nested document's output at the top of the output folder,
// where other converters write it, unless the name is ambiguous.
func allowFlatOutputs(tasks []*task) {
	owner, shared := map[string]string{}, map[string]bool{}
	for _, t := range tasks {
		flat := path.Base(t.outputs[0])
		if other, ok := owner[flat]; ok && other != t.outputs[0] {
			shared[flat] = true
		}
		owner[flat] = t.outputs[0]
	}
	for _, t := range tasks {
		if flat := path.Base(t.outputs[0]); flat != t.outputs[0] && !shared[flat] {
			t.outputs = append(t.outputs, flat)
		}
	}
}

func (t *task) readOutput(dir string) (markdown string, found bool, err error) {
	for _, name := range t.outputs {
		markdown, err = readText(filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrNotExist) {
			return markdown, err == nil, err
		}
	}
	return "", false, nil
}

// readText returns a file as valid UTF-8 with "\n" for CRLF and CR.
func readText(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err == nil && !utf8.Valid(content) {
		content, err = unicode.UTF8.NewDecoder().Bytes(content)
	}
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(content), "\r\n", "\n"), "\r", "\n"), nil
}

func requireFolder(role, dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s folder %s does not exist", role, dir)
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file, but the %s must be a folder", dir, role)
	}
	return nil
}
