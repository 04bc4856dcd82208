package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/memblob"

	"vlmocr/internal/job/discover"
)

func TestParse(t *testing.T) {
	here, _ := os.Getwd()
	for text, want := range map[string]string{
		"out/":                     filepath.Join(here, "out"),
		"file:///mnt/out/":         "/mnt/out",
		"s3://b":                   "s3://b",
		"s3://b/a//c/?z=1&region=": "s3://b/a/c?region=&z=1",
		"-":                        "standard stream",
		"s3://me:secret@b/a":       "credentials",
		"s3:///a":                  "names no bucket",
		"s3://b?prefix=a/":         "as the address's path",
		"s3://b/%zz":               "malformed",
	} {
		got, err := Parse(text)
		if err == nil && string(got) != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}

func open(t *testing.T, address Address, files map[string]string) Store {
	p, err := Open(t.Context(), blob.DefaultURLMux(), address)
	for key, content := range files {
		err = errors.Join(err, p.Write(t.Context(), key, []byte(content)))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func walk(t *testing.T, p Store, output Address) (files []discover.File) {
	for file, err := range p.Walk(t.Context(), output) {
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b discover.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func TestBucketAndFolderWalksAgree(t *testing.T) {
	const pdf = "%PDF-1.4\n"
	files := map[string]string{
		"a.pdf": pdf, "a.png": "", "B.pdf": pdf, "b.pdf": pdf, "bare": pdf, "notes": "text", "a.md": pdf, "empty": "",
		"x/y/a.pdf": pdf, "x/a b#%.pdf": pdf, ".hidden.pdf": pdf, ".git/c.pdf": pdf, ".vlmocr/d.pdf": pdf,
		"a.assets/page-1-figure-1.png": "", "theirs.assets/e.png": "", "out/f.pdf": pdf,
	}
	dir := Address(t.TempDir())
	want := walk(t, open(t, dir, files), dir.Join("out"))
	if !slices.Contains(want, discover.File{Path: "a.png", Name: "a.png"}) || !slices.Contains(want, discover.File{Path: "x/y/a.pdf", Name: "x/y/a"}) {
		t.Fatalf("the folder has %v", want)
	}
	for _, address := range []Address{"mem://b", "mem://b/some/where"} {
		if got := walk(t, open(t, address, files), address.Join("out")); !slices.Equal(got, want) {
			t.Errorf("%s has\n%v, and the folder\n%v", address, got, want)
		}
	}
}

func forEachBackend(t *testing.T, test func(t *testing.T, ctx context.Context, root Address)) {
	t.Run("folder", func(t *testing.T) { test(t, t.Context(), Address(t.TempDir())) })
	t.Run("bucket", func(t *testing.T) { test(t, t.Context(), "mem://b/in") })
}

func TestStoreCanBeASingleFile(t *testing.T) {
	forEachBackend(t, func(t *testing.T, ctx context.Context, root Address) {
		p := open(t, root.Join("book.pdf"), map[string]string{"": "content"})
		if got := walk(t, p, ""); !slices.Equal(got, []discover.File{{Name: "book"}}) {
			t.Errorf("found %v", got)
		}
		first, releaseFirst, err := p.Fetch(ctx, "", 100)
		second, releaseSecond, _ := p.Fetch(ctx, "", 100)
		releaseFirst()
		data, _ := os.ReadFile(second)
		if err != nil || first != second || filepath.Base(first) != "book.pdf" || string(data) != "content" {
			t.Errorf("%v: %s and %s hold %q", err, first, second, data)
		}
		releaseSecond()
		if _, err := os.Stat(second); (err == nil) != filepath.IsAbs(string(root)) {
			t.Errorf("only a copy is removed, but: %v", err)
		}
	})
}

func TestClearKeepsTheNamedSubfolder(t *testing.T) {
	forEachBackend(t, func(t *testing.T, ctx context.Context, root Address) {
		kept := map[string]string{"jobs/a/1": "yes", "jobs/ab/1": "", "jobs/b/c/1": "", "jobs2/1": "yes"}
		p := open(t, root, kept)
		if err := errors.Join(p.Clear(ctx, "jobs", "a"), p.Clear(ctx, "none", ""), p.Remove(ctx, "none")); err != nil {
			t.Fatal(err)
		}
		for key, want := range kept {
			if _, err := p.Stat(ctx, key); errors.Is(err, fs.ErrNotExist) != (want == "") {
				t.Errorf("%s: %v", key, err)
			}
		}
	})
}
