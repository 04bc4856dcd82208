package discover

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// candidate is a file, and how much of its path the output's name keeps.
type candidate struct {
	path, absolute string
	folders        int
	extension      bool
}

func (c *candidate) base() string { return filepath.Base(c.absolute) }

func (c *candidate) name() string {
	start := len(c.absolute)
	for range c.folders + 1 {
		start = max(0, strings.LastIndexByte(c.absolute[:start], os.PathSeparator))
	}
	name := c.absolute[start+1:]
	if extension := filepath.Ext(name); !c.extension && extension != c.base() {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// assignNames gives each of the files of one level a name of its own, and drops any that
// is listed twice. Those that would share an output keep more of their paths: the
// extension where that differs, and otherwise one more folder. Names that differ only
// in case are told apart too, as some file systems don't. A file also keeps its extension
// if its output would otherwise replace an input, as notes.md's would in its own folder.
func assignNames(paths []string, depth int, reserved map[string]bool, replacesInput func(name string) bool) []File {
	candidates := make([]*candidate, 0, len(paths))
	seen := make(map[string]bool, len(paths))
	here, _ := os.Getwd()
	for _, path := range paths {
		absolute := filepath.Clean(path)
		if path == Stdin {
			absolute = filepath.FromSlash("/stdin")
		} else if !filepath.IsAbs(path) {
			absolute = filepath.Join(cmp.Or(here, "/"), path)
		}
		if !seen[absolute] {
			seen[absolute] = true
			c := &candidate{path: path, absolute: absolute, folders: depth}
			c.extension = replacesInput(c.name())
			candidates = append(candidates, c)
		}
	}
	for changed := true; changed; {
		changed = false
		sharing := make(map[string][]*candidate, len(candidates))
		for _, c := range candidates {
			key := strings.ToLower(c.name())
			sharing[key] = append(sharing[key], c)
		}
		for _, group := range sharing {
			changed = len(group) > 1 && disambiguate(group) || changed
		}
	}
	files := make([]File, len(candidates))
	for i, c := range candidates {
		name := c.name()
		for n := 2; reserved[name] || replacesInput(name); n++ {
			name = c.name() + "-" + strconv.Itoa(n)
		}
		if c.folders > depth {
			reserved[name] = true
		}
		files[i] = File{Path: c.path, Name: name}
	}
	return files
}

// Names gives the documents of one folder the names that a walk would. Their paths
// are from the input's root, which need not be on this machine.
func Names(paths []string) []File {
	if len(paths) == 0 {
		return nil
	}
	files := assignNames(paths, strings.Count(path.Clean("/"+paths[0]), "/")-1, map[string]bool{}, func(string) bool { return false })
	for i := range files {
		files[i].Name = filepath.ToSlash(files[i].Name)
	}
	return files
}

// disambiguate keeps more of the path in names that collide.
func disambiguate(group []*candidate) (changed bool) {
	differs := func(key func(*candidate) string) bool {
		return slices.ContainsFunc(group, func(c *candidate) bool { return !strings.EqualFold(key(c), key(group[0])) })
	}
	byExtension := differs((*candidate).base)
	// Paths that differ only in case exist on this file system, so their names can too.
	byFolder := slices.ContainsFunc(group, func(c *candidate) bool { return filepath.Dir(c.absolute) != filepath.Dir(group[0].absolute) })
	for _, c := range group {
		switch {
		case !c.extension && (byExtension || !byFolder):
			c.extension, changed = true, true
		case !byExtension && byFolder && c.folders+1 < strings.Count(c.absolute, string(os.PathSeparator)):
			c.folders, changed = c.folders+1, true
		}
	}
	return changed
}
