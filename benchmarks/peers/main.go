// Peers times vlmocr beside other converters, and prints a Markdown table for each
// workload. scripts/bench-peers.sh installs them and runs it. Start with [compare].
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vlmocr/internal/eval"
)

func main() {
	var t tools
	flag.StringVar(&t.vlmocr, "vlmocr", "bin/vlmocr", "the vlmocr binary")
	flag.StringVar(&t.floor, "floor", "bin/floor", "the binary of benchmarks/floor")
	flag.StringVar(&t.venv, "venv", "", "the Python environment that has the peers")
	flag.StringVar(&t.driver, "driver", "benchmarks/peers/drive.py", "the script that runs the Python libraries")
	corpus := flag.String("corpus", "", "a folder with the sets pages, olmocr-bench, filings, long and office")
	runs := flag.Int("runs", 5, "timed runs of each converter")
	ocr := flag.Bool("ocr", false, "compare the OCR engines, on pages only")
	skip := flag.String("skip", "", "converters to leave out, comma-separated")
	only := flag.String("only", "", "run only the workload with this name, such as office")
	chart := flag.String("chart", "", "write an SVG chart to this file")
	flag.Parse()
	log.SetFlags(0)

	workloads, err := findWorkloads(*corpus)
	if err != nil || *runs < 1 {
		log.Fatalf("usage: peers -corpus DIR -venv DIR [-runs N]: %v", err)
	}
	converters := t.textConverters()
	if *ocr {
		converters, workloads = t.ocrConverters(), workloads[:1]
	}
	skipped := func(c converter) bool { return slices.Contains(strings.Split(*skip, ","), c.name) }
	converters = slices.DeleteFunc(converters, skipped)
	var tables []table
	for _, w := range workloads {
		if *only != "" && w.name != *only {
			continue
		}
		chosen := converters
		if w.name == officeWorkload {
			chosen = slices.DeleteFunc(t.officeConverters(), skipped)
		}
		result, err := compare(w, chosen, *runs)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.markdown())
		tables = append(tables, result)
	}
	if *chart != "" {
		if err := os.WriteFile(*chart, []byte(svg(tables)), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

const officeWorkload = "office"

// workload is some files that are converted by one command.
type workload struct {
	name  string
	files []string
	// set is the folder with their ground truth, if they have any.
	set string
}

// findWorkloads gives the pages, the arXiv pages, the filings, each long book, and the Office files.
func findWorkloads(corpus string) ([]workload, error) {
	pages, _ := filepath.Glob(filepath.Join(corpus, "pages", "docs", "*.pdf"))
	if len(pages) == 0 {
		return nil, fmt.Errorf("%s has no pages/docs/*.pdf", corpus)
	}
	workloads := []workload{{"pages", pages, filepath.Join(corpus, "pages")}}
	for _, w := range []struct{ name, folder string }{{"arxiv", "olmocr-bench/docs/arxiv_math"}, {"filings", "filings/docs"}} {
		if files, _ := filepath.Glob(filepath.Join(corpus, w.folder, "*.pdf")); len(files) > 0 {
			workloads = append(workloads, workload{name: w.name, files: files})
		}
	}
	books, _ := filepath.Glob(filepath.Join(corpus, "long", "docs", "*.pdf"))
	for _, book := range books {
		workloads = append(workloads, workload{name: filepath.Base(book), files: []string{book}})
	}
	office := workload{name: officeWorkload, set: filepath.Join(corpus, "office")}
	for _, pattern := range []string{"*.docx", "*.pptx", "*.xlsx"} {
		files, _ := filepath.Glob(filepath.Join(corpus, "office", "docs", pattern))
		office.files = append(office.files, files...)
	}
	if len(office.files) > 0 {
		workloads = append(workloads, office)
	}
	return workloads, nil
}

// compare runs the converters in turn, so that background load affects all equally. The
// first round warms the file cache, samples the memory and is scored.
func compare(w workload, converters []converter, runs int) (table, error) {
	result := table{workload: w.name, rows: make([]row, len(converters))}
	for round := range 1 + runs {
		for i, c := range converters {
			if result.rows[i].name = c.name; len(result.rows[i].wall) == runs {
				continue
			}
			if err := result.rows[i].add(w, c, round == 0); err != nil {
				return result, fmt.Errorf("%s on %s: %w", c.name, w.name, err)
			}
		}
	}
	return result, nil
}

// longRun is so long that the first round can be timed too.
const longRun = 10 * time.Second

func (r *row) add(w workload, c converter, first bool) error {
	scratch, err := os.MkdirTemp("", "vlmocr-peers-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	in, out := filepath.Join(scratch, "in"), filepath.Join(scratch, "out")
	files, err := copyInputs(w.files, in, out)
	if err != nil {
		return err
	}
	m, err := measure(c.command(job{in, out, files, w.set != ""}), c.allowedExit, first)
	if err != nil {
		return err
	}
	if !first || m.wall > longRun {
		r.wall, r.cpu = append(r.wall, m.wall), append(r.cpu, m.cpu)
	}
	if !first {
		return nil
	}
	r.memory = m.memory
	if written, _ := filepath.Glob(filepath.Join(out, "*.md")); !c.silent && len(written) != len(files) {
		return fmt.Errorf("it wrote %d of %d files", len(written), len(files))
	}
	if w.set == "" || c.silent {
		return nil
	}
	report, err := eval.Run(context.Background(), w.set, out)
	if err == nil {
		r.score = fmt.Sprintf("%.3f", report.Means()[0].Value)
	}
	return err
}

// copyInputs puts the files in a folder of their own, as some converters take only a folder.
func copyInputs(files []string, in, out string) (copies []string, err error) {
	for _, dir := range []string{in, out} {
		if err := os.Mkdir(dir, 0o777); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		copies = append(copies, filepath.Join(in, filepath.Base(file)))
		if err := os.WriteFile(copies[len(copies)-1], data, 0o666); err != nil {
			return nil, err
		}
	}
	return copies, nil
}
