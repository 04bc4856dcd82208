package inputs

import (
	"path/filepath"
	"slices"
	"strings"
)

// candidate is a file's absolute path, and how much of it the output's name keeps.
type candidate struct {
	parts     []string
	folders   int
	extension bool
}

func (c candidate) base() string { return c.parts[len(c.parts)-1] }

func (c candidate) name() string {
	name := filepath.Join(c.parts[len(c.parts)-1-c.folders:]...)
	if extension := filepath.Ext(c.base()); !c.extension && extension != c.base() {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// uniqueNames lets the files that would share an output keep more of their paths:
// the extension where that differs, and otherwise one more folder. Names that
// differ only in case are told apart too, as some file systems don't.
func uniqueNames(candidates []candidate) []string {
	for changed := true; changed; {
		changed = false
		sharing := map[string][]*candidate{}
		for i := range candidates {
			key := strings.ToLower(candidates[i].name())
			sharing[key] = append(sharing[key], &candidates[i])
		}
		for _, group := range sharing {
			changed = len(group) > 1 && lengthen(group) || changed
		}
	}
	names := make([]string, len(candidates))
	for i, c := range candidates {
		names[i] = c.name()
	}
	return names
}

func lengthen(group []*candidate) (changed bool) {
	differs := func(key func(*candidate) string) bool {
		return slices.ContainsFunc(group, func(c *candidate) bool { return !strings.EqualFold(key(c), key(group[0])) })
	}
	byExtension := differs((*candidate).base)
	byFolder := differs(func(c *candidate) string { return filepath.Join(c.parts...) })
	for _, c := range group {
		switch {
		case !c.extension && (byExtension || !byFolder):
			c.extension, changed = true, true
		case !byExtension && byFolder && c.folders < len(c.parts)-1:
			c.folders, changed = c.folders+1, true
		}
	}
	return changed
}
