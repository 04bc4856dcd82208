package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// roots are the folders that may be read, by their paths with links resolved.
type roots []*os.Root

func openRoots(folders []string) (opened roots, err error) {
	if len(folders) == 0 {
		return nil, errors.New("name the folders that the agent may read, as in: vlmocr mcp --root ~/papers")
	}
	for _, folder := range folders {
		root, err := openRoot(folder)
		if err != nil {
			opened.close()
			return nil, fmt.Errorf("--root %s is not a folder that can be read: %w", folder, err)
		}
		opened = append(opened, root)
	}
	return opened, nil
}

func openRoot(folder string) (*os.Root, error) {
	if folder == "" { // as an unset variable gives, which must not mean the working directory
		return nil, fs.ErrNotExist
	}
	path, err := filepath.Abs(folder)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(path)
}

func (r roots) close() {
	for _, root := range r {
		_ = root.Close()
	}
}

func (r roots) paths() (paths []string) {
	for _, root := range r {
		paths = append(paths, root.Name())
	}
	return paths
}

// location is a file or a folder under a root. It is only opened through the root, so a
// link that is put in its place later can't lead outside.
type location struct {
	root *os.Root
	name string
	info fs.FileInfo
}

func (l location) path() string { return filepath.Join(l.root.Name(), l.name) }

// find resolves a path that is absolute, or relative to one of the roots. What is missing
// and what is outside the roots get the same error, so that neither reveals other files.
func (r roots) find(path string) (location, error) {
	for _, base := range r {
		candidate := path
		if !filepath.IsAbs(path) {
			candidate = filepath.Join(base.Name(), path)
		}
		resolved, err := filepath.EvalSymlinks(candidate)
		if err != nil {
			continue
		}
		for _, root := range r {
			name, err := filepath.Rel(root.Name(), resolved)
			if err != nil || !filepath.IsLocal(name) {
				continue
			}
			if info, err := root.Stat(name); err == nil {
				return location{root, name, info}, nil
			}
		}
	}
	return location{}, fmt.Errorf("%.300q is not under the folders that may be read (%s); list_documents shows what is", path, strings.Join(r.paths(), ", "))
}
