//go:build integration

package integration

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/integration/internal/tablegen"
	"vlmocr/pipeline"
)

var (
	tableSeed  = flag.Uint64("table-seed", 1, "the seed of the printed tables")
	tableCount = flag.Int("table-count", 40, "how many tables each program prints")
	tableDir   = flag.String("table-dir", "", "keep the printed tables in this folder, and use those that are there")
)

// minExactTables is the share of tables that must have every cell and span right.
const minExactTables = 0.9

func TestPrintedTables(t *testing.T) {
	tables := tablegen.New(*tableSeed, *tableCount)
	for _, printer := range []struct {
		extension string
		write     func([]*tablegen.Table) string
		// command prints NAME.extension as NAME.pdf.
		command []string
	}{
		{"html", tablegen.HTML, []string{
			"chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
			"--user-data-dir=PROFILE", "--no-pdf-header-footer", "--print-to-pdf=NAME.pdf", "NAME.html",
		}},
		{"fodt", tablegen.ODF, []string{"soffice", "-env:UserInstallation=file://PROFILE", "--headless", "--convert-to", "pdf", "NAME.fodt"}},
		{"tex", tablegen.LaTeX, []string{"pdflatex", "-interaction=nonstopmode", "NAME.tex"}},
	} {
		program := printer.command[0]
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skipf("%s is not installed", program)
			}
			dir, name := cmp.Or(*tableDir, t.TempDir()), fmt.Sprintf("%s-%d-%d", program, *tableSeed, *tableCount)
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path + ".pdf"); err != nil {
				if err := os.WriteFile(path+"."+printer.extension, []byte(printer.write(tables)), 0o600); err != nil {
					t.Fatal(err)
				}
				args := slices.Clone(printer.command[1:])
				for i, arg := range args {
					args[i] = strings.NewReplacer("NAME", name, "PROFILE", t.TempDir()).Replace(arg)
				}
				cmd := exec.CommandContext(t.Context(), program, args...)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
			}
			checkPrintedTables(t, path+".pdf", tables)
		})
	}
}

func checkPrintedTables(t *testing.T, path string, tables []*tablegen.Table) {
	pages := readTextLayer(t, path).Pages
	if len(pages) != len(tables) {
		t.Fatalf("%d tables were printed on %d pages", len(tables), len(pages))
	}
	var wrong, wrongDoubted, rightDoubted int
	for i, page := range pages {
		want, got := describeGenerated(tables[i]), describeFound(page)
		doubted := 0
		if slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Doubt == document.DoubtTable }) {
			doubted = 1
		}
		if slices.Equal(got, want) {
			rightDoubted += doubted
			continue
		}
		wrong, wrongDoubted = wrong+1, wrongDoubted+doubted
		row := 0
		for row < min(len(got), len(want)) && got[row] == want[row] {
			row++
		}
		t.Logf("page %d (%s, %s), row %d:\n got %q\nwant %q", page.Number, tables[i].Kind, tables[i].Style, row+1, got[row:min(row+1, len(got))], want[row:min(row+1, len(want))])
	}
	t.Logf("%d of %d tables are wrong; %d of those are doubted, and %d of the rest", wrong, len(tables), wrongDoubted, rightDoubted)
	if float64(len(tables)-wrong) < minExactTables*float64(len(tables)) {
		t.Error("too many tables are wrong")
	}
}

func readTextLayer(t *testing.T, path string) *document.Document {
	converter, err := pipeline.New(pipeline.Options{Recognizer: "text"})
	if err != nil {
		t.Fatal(err)
	}
	defer converter.Close()
	doc, err := converter.Convert(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// describeGenerated and describeFound give a string for each row, in which a
// spanning cell's text stands in each of its places.
func describeGenerated(table *tablegen.Table) (rows []string) {
	for _, row := range table.Places() {
		var texts []string
		for _, cell := range row {
			texts = append(texts, cell.Text)
		}
		rows = append(rows, describeRow(texts))
	}
	return rows
}

func describeFound(page *document.Page) (rows []string) {
	for _, b := range page.Blocks {
		if b.Table == nil {
			continue
		}
		for _, row := range b.Table.Grid() {
			var texts []string
			for _, cell := range row {
				texts = append(texts, cell.Text.String())
			}
			rows = append(rows, describeRow(texts))
		}
	}
	return rows
}

func describeRow(texts []string) string {
	return strings.ReplaceAll(strings.Join(texts, "|"), "$ ", "$")
}
