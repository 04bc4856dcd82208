package main

import (
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
)

func shell(name, script string) converter {
	return converter{name: name, command: func(j job) []string { return []string{"sh", "-c", script, j.out} }}
}

func TestCompare(t *testing.T) {
	w := workload{name: "one", files: []string{pdftest.New().File(t)}}
	result, err := compare(w, []converter{shell(ours, `echo text >"$0/a.md"`)}, 3)
	if err != nil || len(result.rows[0].wall) != 3 || !strings.Contains(svg([]table{result}), "one: median wall time") {
		t.Errorf("got %+v, %v", result, err)
	}
	// A converter that fails must not win by being quick.
	for script, want := range map[string]string{"true": "wrote 0 of 1", "echo broken; exit 1": "broken"} {
		if _, err := compare(w, []converter{shell("peer", script)}, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
