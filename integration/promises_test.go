//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// firstRelease is the commit of release 0.1.
const firstRelease = "abfb48b"

// release is a folder with the two commands of one version.
type release string

// run runs a command with none of the developer's settings, and returns all that it prints.
func (r release) run(home string, args ...string) (string, error) {
	cmd := exec.Command(filepath.Join(string(r), args[0]), args[1:]...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "OPENAI_API_KEY=key", "GEMINI_API_KEY=key"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r release) mustRun(t *testing.T, home string, args ...string) string {
	t.Helper()
	out, err := r.run(home, args...)
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return out
}

func TestPromisesToTheFirstRelease(t *testing.T) {
	if _, err := shellIn(t, "..", "git cat-file -e "+firstRelease); err != nil {
		t.Skip("the history lacks release 0.1")
	}
	folder := t.TempDir()
	mustPrint(t, folder, `mkdir source; git -C "$ROOT" archive `+firstRelease+` | tar x -C source
		go build -C source -o "$PWD/old/" ./cmd/...; go build -C "$ROOT" -o "$PWD/new/" ./cmd/...`, "")
	old, current := release(filepath.Join(folder, "old")), release(filepath.Join(folder, "new"))

	for _, provider := range []string{"openai", "gemini"} {
		t.Run("nothing is paid for again with "+provider, func(t *testing.T) { testStoredAnswers(t, old, current, provider) })
	}
	t.Run("JSON gives the same Markdown", func(t *testing.T) {
		home := t.TempDir()
		sample, _ := filepath.Abs("../examples/sample.pdf")
		old.mustRun(t, home, "vlmocr", "convert", sample, "-o", "out", "--offline", "--images", "none", "--format", "markdown,json")
		want, _ := os.ReadFile(filepath.Join(home, "out", "sample.md"))
		if got := current.mustRun(t, home, "vlmocr", "convert", "out/sample.json", "--quiet"); got != string(want) || !strings.Contains(got, sampleHeading) {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
	t.Run("commands and flags are accepted", func(t *testing.T) {
		if checked := testFlags(t, old, current, "vlmocr") + testFlags(t, old, current, "vlmocr-fleet"); checked < 200 {
			t.Errorf("only %d flags were found in the help", checked)
		}
	})
	t.Run("routes are accepted", func(t *testing.T) {
		spec, _ := os.ReadFile(filepath.Join(folder, "source", "internal", "server", "openapi.yaml"))
		routes := regexp.MustCompile(`(?m)^  (/\S*):\n    (\w+):`).FindAllStringSubmatch(string(spec), -1)
		if len(routes) == 0 {
			t.Fatal("no routes were found")
		}
		server := builtCommand{path: filepath.Join(string(current), "vlmocr"), env: []string{"HOME=" + t.TempDir()}, flags: []string{"--offline"}}.serve(t)
		sample, _ := os.ReadFile("../examples/sample.pdf")
		for _, route := range routes {
			request, _ := http.NewRequestWithContext(t.Context(), strings.ToUpper(route[2]), server.url+route[1], strings.NewReader(string(sample)))
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != http.StatusOK {
				t.Errorf("%s %s gave %s", route[2], route[1], response.Status)
			}
		}
	})
}

// testStoredAnswers has the old release leave a config file, a cache, checkpoints and records.
func testStoredAnswers(t *testing.T, old, current release, provider string) {
	const pages, quota = 4, 2
	lines := pdftest.Sentences(1, 8)
	pdf := pdftest.New()
	for n := range pages {
		pdf.ScanPage(float64(100+n), lines...)
	}
	start := func(options vlmtest.Options) (home string, sent func() int) {
		options.Text = strings.Join(lines, "\n")
		model, home := vlmtest.New(options), t.TempDir()
		t.Cleanup(model.Close)
		writeFile(t, home, "scans.pdf", pdf.Bytes())
		writeFile(t, home, "config.yaml", []byte("provider: "+provider+"\nbase-url: "+model.BaseURL(provider)+"\nprice: 1,4\nconcurrency: 1\n"))
		return home, func() int { return len(model.Tally().Requests) }
	}
	convert := func(flags ...string) []string {
		return slices.Concat([]string{"vlmocr", "convert", "scans.pdf", "--config", "config.yaml"}, flags)
	}

	home, sent := start(vlmtest.Options{})
	old.mustRun(t, home, convert("-o", "out/")...)
	current.mustRun(t, home, convert("-o", "out/", "--no-cache")...)
	if got := current.mustRun(t, home, convert()...); sent() != pages || strings.Count(got, lines[3]) != pages {
		t.Errorf("%d requests for %d pages, with the record and the cache:\n%s", sent(), pages, got)
	}

	home, _ = start(vlmtest.Options{DailyQuota: quota})
	if out, err := old.run(home, convert("-o", "out/", "--no-cache")...); err == nil {
		t.Fatalf("the quota did not stop the run:\n%s", out)
	}
	if plan := current.mustRun(t, home, convert("-o", "out/", "--no-cache", "--dry-run")...); !regexp.MustCompile(fmt.Sprintf(`\nrequests +%d\n`, pages-quota)).MatchString(plan) {
		t.Errorf("after %d of %d pages, the checkpoints leave:\n%s", quota, pages, plan)
	}
}

var (
	flagInHelp    = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[a-z0-9-]+) `)
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+) +\S`)
)

// testFlags compares the help of a command and of those under it, and counts the flags.
func testFlags(t *testing.T, old, current release, command ...string) (checked int) {
	args := append(slices.Clone(command), "--help")
	before, after := old.mustRun(t, t.TempDir(), args...), current.mustRun(t, t.TempDir(), args...)
	for _, flag := range flagInHelp.FindAllStringSubmatch(before, -1) {
		if checked++; !strings.Contains(after, flag[1]+" ") {
			t.Errorf("%q has lost %s", command, flag[1])
		}
	}
	_, list, _ := strings.Cut(before, "Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, sub := range commandInHelp.FindAllStringSubmatch(list, -1) {
		if !strings.Contains(after, "\n  "+sub[1]+" ") {
			t.Errorf("%q has lost %s", command, sub[1])
		}
		checked += testFlags(t, old, current, append(slices.Clone(command), sub[1])...)
	}
	return checked
}
