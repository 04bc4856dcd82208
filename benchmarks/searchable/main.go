// Searchable measures vlmocr's searchable PDFs, beside OCRmyPDF's. scripts/bench-searchable.sh
// runs it, and docs/searchable.md has the method and the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vlmocr/input"
)

type bench struct {
	corpus, vlmocr, ocrmypdf, work string
	modelsDir, runtime, engine     string
	every, peerEvery, generated    int
	verbose                        bool
	opener                         *input.Opener
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.corpus, "corpus", "", "the `folder` that has scan-traps and olmocr-bench")
	flag.StringVar(&b.vlmocr, "vlmocr", "bin/vlmocr", "the `program`")
	flag.StringVar(&b.ocrmypdf, "ocrmypdf", "", "OCRmyPDF's `program`, if it is to be compared")
	flag.StringVar(&b.work, "keep", "", "keep the files in this `folder`; a second run then checks them without converting again")
	flag.StringVar(&b.modelsDir, "models-dir", "", "as vlmocr's flag")
	flag.StringVar(&b.runtime, "onnxruntime", "", "as vlmocr's flag")
	flag.StringVar(&b.engine, "ocr-engine", "ppocr", "as vlmocr's flag")
	flag.IntVar(&b.every, "every", 1, "convert every `N`th scan of olmocr-bench")
	flag.IntVar(&b.peerEvery, "peer-every", 10, "compare OCRmyPDF on every `N`th of those")
	flag.IntVar(&b.generated, "generated", 12, "make `N` scans with known word boxes")
	flag.BoolVar(&b.verbose, "v", false, "print a line for each file")
	parts := flag.String("parts", "scans,peer,boxes,ink", "the `parts` to run")
	flag.Parse()
	if err := b.run(strings.Split(*parts, ",")); err != nil {
		log.Fatal("searchable: ", err)
	}
}

func (b *bench) run(parts []string) (err error) {
	if b.corpus == "" || b.every < 1 || b.peerEvery < 1 {
		return errors.New("name the corpus with -corpus, and keep -every and -peer-every above 0")
	}
	if b.work == "" {
		if b.work, err = os.MkdirTemp("", "vlmocr-searchable-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.work)
	}
	b.opener = input.NewOpener(input.Options{})
	defer b.opener.Close()
	ctx := context.Background()
	if slices.Contains(parts, "scans") {
		err = b.checkScans(ctx)
	}
	if err == nil && slices.Contains(parts, "peer") && b.ocrmypdf != "" {
		err = b.comparePeer(ctx)
	}
	if withOCR := slices.Contains(parts, "boxes"); err == nil && (withOCR || slices.Contains(parts, "ink")) {
		err = b.checkBoxes(ctx, withOCR)
	}
	return err
}

// convert has vlmocr write each input as a PDF and as text, and returns its CPU time.
func (b *bench) convert(out string, inputs ...string) (time.Duration, error) {
	args := []string{"convert", "-o", out, "--format", "pdf,text", "--images", "none", "--offline", "--no-cache", "--ocr-engine", b.engine}
	if b.modelsDir != "" {
		args = append(args, "--models-dir", b.modelsDir)
	}
	if b.runtime != "" {
		args = append(args, "--onnxruntime", b.runtime)
	}
	const somePagesDegraded = 3
	return timed(exec.Command(b.vlmocr, append(args, inputs...)...), somePagesDegraded)
}

// convertWithPeer gives OCRmyPDF the same task: to keep the pages' look, and to replace old OCR.
func (b *bench) convertWithPeer(in, out string) (time.Duration, error) {
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return 0, err
	}
	cmd := exec.Command(b.ocrmypdf, "--redo-ocr", "--output-type", "pdf", "--optimize", "0", "--jobs", "1", in, out)
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	return timed(cmd, 0)
}

// timed returns the CPU time of a command and its children.
func timed(cmd *exec.Cmd, allowedExit int) (time.Duration, error) {
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != allowedExit {
		return 0, fmt.Errorf("%s: %w\n%s", cmd.Path, err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func everyNth(paths []string, n int) (some []string) {
	for i := 0; i < len(paths); i += n {
		some = append(some, paths[i])
	}
	return some
}
