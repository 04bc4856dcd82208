package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReferenceIsCurrent(t *testing.T) {
	if stored, err := os.ReadFile("../../../docs/commands.md"); err != nil || string(stored) != reference() {
		t.Errorf("docs/commands.md is not what --help says (%v); run make docs", err)
	}
}

func TestLinksInTheDocsResolve(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	var (
		link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
		code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
		heading = regexp.MustCompile(`(?m)^#+ (.*)`)
		noise   = regexp.MustCompile(`[^\w\- ]`)
	)
	for _, page := range append(pages, "../../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(string(text), ""), -1) {
			path := page
			if m[1] != "" {
				path = filepath.Join(filepath.Dir(page), m[1])
			}
			_, err := os.Stat(path)
			target, _ := os.ReadFile(path)
			found := err == nil && m[2] == ""
			for _, h := range heading.FindAllStringSubmatch(string(target), -1) {
				found = found || strings.ReplaceAll(noise.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}
			if !found {
				t.Errorf("%s: %s is a broken link", page, m[0])
			}
		}
	}
}
