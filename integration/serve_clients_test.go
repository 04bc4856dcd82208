//go:build integration

package integration

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// recipe returns the Python code under a heading of the manual, pointed at the test's server.
func recipe(t *testing.T, heading, url string) string {
	manual, err := os.ReadFile("../docs/integrations.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	code := regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(section)
	if code == nil {
		t.Fatalf("the manual has no Python under %q", heading)
	}
	script := strings.ReplaceAll(code[1], "http://127.0.0.1:8080", url)
	if strings.Contains(script, "Mistral(") && !strings.Contains(script, `server_url="`+url) {
		t.Fatal("the recipe would not use the test's server")
	}
	return writeFile(t, t.TempDir(), "recipe.py", []byte(script))
}

func TestRealClients(t *testing.T) {
	python := os.Getenv("TEST_CLIENTS_PYTHON")
	if python == "" {
		t.Skip("TEST_CLIENTS_PYTHON is not set; scripts/test-integration.sh installs the clients")
	}
	built, folder := buildCommand(t, vlmtest.New(vlmtest.Options{})), t.TempDir()
	built.env = append(built.env, "VLMOCR_SERVE_TOKEN=open-sesame")
	server := built.serve(t)
	env := append(slices.Clip(built.env), "PATH="+filepath.Dir(built.path), "SERVER_URL="+server.url, "EXTERNAL_DOCUMENT_LOADER_URL="+server.url,
		// The commands that the recipes start get no key, and so use no model.
		"OPENAI_API_KEY=",
		// Importing Open WebUI's loader also loads its settings.
		"FROM_INIT_PY=true", "DATA_DIR="+t.TempDir(), "STATIC_DIR="+t.TempDir(), "WEBUI_SECRET_KEY=test", "VECTOR_DB=none", "ENABLE_DB_MIGRATIONS=false", "OFFLINE_MODE=true")

	pdf := pdftest.New()
	pdf.Page().Text(pdftest.Bold, 16, 72, 120, docxtest.Heading).Lines(72, 160, append(pdftest.Sentences(1, 5), docxtest.Text)...).
		Image(pdftest.Scan(10, "Logo"), 72, 300, 216, 400).Grid(500, []float64{72, 200, 330}, []string{"Item", "Count"}, []string{"Ropes", "7"}, []string{"Sails", "9"})
	locked, err := os.ReadFile("../cmd/vlmocr/testdata/locked.pdf")
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{
		"Bücher 1.pdf": pdf.Bytes(), "minutes.docx": docxtest.Sample(), "cut.pdf": pdf.Bytes()[:40], "locked.pdf": locked,
		"tree/2024/a.pdf": pdf.Bytes(), "tree/2025/a.pdf": pdf.Bytes(), "tree/b.docx": docxtest.Sample(),
	} {
		_ = os.MkdirAll(filepath.Join(folder, filepath.Dir(name)), 0o700) // a failure shows in writeFile
		writeFile(t, folder, name, content)
	}
	scripts, _ := filepath.Abs("testdata/clients")
	// run gives the script each key of wants, and checks that its output has each of the value's parts.
	run := func(t *testing.T, script string, wants map[string][]string) {
		t.Parallel()
		arguments := slices.Sorted(maps.Keys(wants))
		cmd := exec.CommandContext(t.Context(), python, slices.Concat([]string{filepath.Join(scripts, "run_each.py"), script}, arguments)...)
		var stderr strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = folder, env, &stderr
		stdout, err := cmd.Output()
		var outputs []string
		if err != nil || json.Unmarshal(stdout, &outputs) != nil {
			t.Fatalf("%v:\n%s\n%s", err, stdout, &stderr)
		}
		for i, argument := range arguments {
			for _, part := range wants[argument] {
				if !strings.Contains(outputs[i], part) {
					t.Errorf("%s: %q is missing from:\n%s\n%s", argument, part, outputs[i], &stderr)
				}
			}
		}
	}
	const cutShort = "the PDF file is cut short; fetch or export it again"
	converted := []string{"# " + docxtest.Heading, docxtest.Text}
	overHTTP := map[string][]string{"Bücher 1.pdf": converted, "minutes.docx": converted, "cut.pdf": {"raised ", cutShort}}

	t.Run("Mistral", func(t *testing.T) { run(t, recipe(t, "Mistral's clients", server.url), overHTTP) })
	t.Run("Mistral's options", func(t *testing.T) {
		run(t, filepath.Join(scripts, "mistral_options.py"), map[string][]string{
			"Bücher 1.pdf": {"blocks: title text image table", "images: data:image/png;base64,", "tables: <table>"},
			"locked.pdf":   {"blocks: "},
		})
	})
	t.Run("Open WebUI", func(t *testing.T) { run(t, filepath.Join(scripts, "open_webui_loader.py"), overHTTP) })
	t.Run("LangChain", func(t *testing.T) { run(t, recipe(t, "LangChain", server.url), overHTTP) })
	t.Run("LlamaIndex", func(t *testing.T) {
		run(t, recipe(t, "LlamaIndex", server.url), map[string][]string{"tree": {"2024/a.pdf", "2025/a.pdf", "b.docx", docxtest.Text}})
	})
	t.Run("MCP", func(t *testing.T) {
		read := append([]string{"Pages: 1", "#1 " + docxtest.Heading}, converted...)
		run(t, recipe(t, "MCP", server.url), map[string][]string{"Bücher 1.pdf": read, "minutes.docx": read, "cut.pdf": {"error: " + cutShort}})
	})
	t.Run("MCP's other tools", func(t *testing.T) {
		run(t, filepath.Join(scripts, "mcp_tools.py"), map[string][]string{"Bücher 1.pdf": {
			"tools: get_outline list_documents read_document search_document view_page", "minutes.docx (", "Pages with all of the words: 1", "image/png",
		}})
	})
}
