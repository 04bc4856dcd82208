package compattest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root, module, listing = "../../..", "vlmocr/", "testdata/api.txt"

// hidden matches a type that a caller can't name: one that is unexported, or from a package
// that [loader] skips.
var hidden = regexp.MustCompile(`invalid type|[ *.\[\](][a-z]\w*\.[a-z]`)

func TestExportedNamesAreKept(t *testing.T) {
	current := exportedAPI(t)
	recorded := strings.Split(strings.TrimSpace(string(Read(t, listing))), "\n")
	if os.Getenv("UPDATE_GOLDEN") != "" {
		recorded = slices.Compact(slices.Sorted(slices.Values(append(recorded, current...))))
		if err := os.WriteFile(listing, []byte(strings.Join(recorded, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("removed or changed, which breaks callers: %s", line)
		}
	}
	for _, line := range current {
		if hidden.MatchString(line) {
			t.Errorf("a caller can't name a type in: %s", line)
		} else if !slices.Contains(recorded, line) {
			t.Errorf("new; to commit to supporting it, run with UPDATE_GOLDEN=1: %s", line)
		}
	}
}

// exportedAPI returns a line for each exported name of each package that another module can import.
func exportedAPI(t *testing.T) (lines []string) {
	// importer.Default needs a GOROOT, which a test built with -trimpath lacks.
	exportData := func(path string) (io.ReadCloser, error) {
		file, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			t.Fatalf("go list %s: %v", path, err)
		}
		return os.Open(strings.TrimSpace(string(file)))
	}
	files := token.NewFileSet()
	l := &loader{importer.ForCompiler(files, "gc", exportData), files, map[string]*types.Package{}}
	err := fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return err
		}
		if name := entry.Name(); name == "internal" || name == "testdata" || name[0] == '.' {
			return fs.SkipDir
		}
		source, err := build.ImportDir(filepath.Join(root, dir), 0)
		if _, empty := errors.AsType[*build.NoGoError](err); empty || source.IsCommand() {
			return nil
		}
		pkg, err := l.Import(module + dir)
		if err != nil {
			return err
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				lines = append(lines, describe(dir+"."+name, pkg.Scope().Lookup(name))...)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// loader type-checks only the declarations of this module's public packages, so nothing is compiled.
type loader struct {
	standard types.Importer
	files    *token.FileSet
	loaded   map[string]*types.Package
}

func (l *loader) Import(path string) (*types.Package, error) {
	dir, inModule := strings.CutPrefix(path, module)
	switch {
	case !inModule && strings.Contains(path, "."), strings.Contains(path, "/internal/"):
		return nil, errors.New("left out")
	case !inModule:
		return l.standard.Import(path)
	case l.loaded[path] != nil:
		return l.loaded[path], nil
	}
	source, err := build.ImportDir(filepath.Join(root, dir), 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range source.GoFiles {
		file, err := parser.ParseFile(l.files, filepath.Join(source.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Importer: l, IgnoreFuncBodies: true, Error: func(error) {}}
	l.loaded[path], _ = config.Check(path, l.files, files, nil) // types from skipped packages become invalid types
	return l.loaded[path], nil
}

func describe(name string, object types.Object) (lines []string) {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, typeString(object.Type()), object.Val())}
	case *types.Var:
		return []string{name + " var " + typeString(object.Type())}
	case *types.Func:
		return []string{name + " " + typeString(object.Type())}
	}
	typ := object.Type()
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		lines = []string{name + " type struct"}
		for i := range fields.NumFields() {
			// An embedded unexported field promotes its own fields.
			if f := fields.Field(i); f.Exported() || f.Embedded() {
				kind := map[bool]string{false: "field", true: "embedded"}[f.Embedded()]
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s %s", name, f.Name(), kind, typeString(f.Type()), fields.Tag(i))))
			}
		}
	} else {
		// An interface is one line, because adding a method would break its implementations.
		lines = []string{name + " type " + typeString(typ.Underlying())}
	}
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if m := method.Obj(); m.Exported() {
			kind := map[bool]string{false: "method", true: "pointer method"}[types.NewMethodSet(typ).Lookup(m.Pkg(), m.Name()) == nil]
			lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, m.Name(), kind, typeString(m.Type())))
		}
	}
	return lines
}

// No caller depends on parameter names, or on the parentheses around a named result.
var (
	parameterName = regexp.MustCompile(`(\(|, )\w+ `)
	soleResult    = regexp.MustCompile(`\) \(([^,()]+|func\(\))\)`)
)

func typeString(typ types.Type) string {
	return soleResult.ReplaceAllString(parameterName.ReplaceAllString(types.TypeString(typ, (*types.Package).Name), "$1"), ") $1")
}
