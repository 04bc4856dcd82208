package main

import (
	"os"
	"path/filepath"
	"slices"
)

// tools are the paths of what is run.
type tools struct{ vlmocr, floor, venv, driver string }

// job is one run: every file of the folder in becomes Markdown in the folder out.
type job struct {
	in, out string
	files   []string
	// scored says that the output is compared with ground truth that includes running heads.
	scored bool
}

type converter struct {
	name    string
	command func(job) []string
	// allowedExit is a non-zero exit code that is not a failure.
	allowedExit int
	// silent says that it writes nothing.
	silent bool
}

// Ours, as the tables and the chart name it.
const ours = "vlmocr"

// textConverters run with their defaults, but for OCR, which is off in all.
func (t tools) textConverters() []converter {
	return []converter{
		t.ours(ours, "--recognizer", "text"),
		{name: "LiteParse", command: func(j job) []string {
			const everyPage = "1000000"
			return []string{filepath.Join(t.venv, "bin", "lit"), "batch-parse", j.in, j.out, "--format", "markdown", "--no-ocr", "--quiet", "--max-pages", everyPage}
		}},
		t.python("pdf-inspector", "pdf-inspector"),
		t.python("pymupdf4llm", "pymupdf4llm"),
		{name: "pdftotext", command: func(j job) []string {
			const loop = `for f; do name=${f##*/}; pdftotext "$f" "$0/${name%.pdf}.md" || exit; done`
			return slices.Concat([]string{"sh", "-c", loop, j.out}, j.files)
		}},
		{name: "MuPDF alone", silent: true, command: func(j job) []string { return slices.Concat([]string{t.floor}, j.files) }},
	}
}

// officeConverters read DOCX, PPTX and XLSX.
func (t tools) officeConverters() []converter {
	return []converter{t.ours(ours, "--recognizer", "text"), t.python("anydoc", "anydoc"), t.python("markitdown", "markitdown")}
}

func (t tools) ocrConverters() []converter {
	return []converter{
		t.ours(ours, "--recognizer", "ocr", "--ocr-engine", "ppocr", "--device", "cpu"),
		t.python("RapidOCR", "rapidocr"),
		t.ours(ours+" with Tesseract", "--recognizer", "ocr", "--ocr-engine", "tesseract"),
	}
}

func (t tools) ours(name string, flags ...string) converter {
	const exitPartial = 3
	return converter{name: name, allowedExit: exitPartial, command: func(j job) []string {
		command := slices.Concat([]string{t.vlmocr, "convert", j.in, "-o", j.out, "--images", "none", "--offline", "--config", os.DevNull}, flags)
		if j.scored {
			command = append(command, "--keep-headers")
		}
		return command
	}}
}

func (t tools) python(name, peer string) converter {
	return converter{name: name, command: func(j job) []string {
		return slices.Concat([]string{filepath.Join(t.venv, "bin", "python"), t.driver, peer, j.out}, j.files)
	}}
}
