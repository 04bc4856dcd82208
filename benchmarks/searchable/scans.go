package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/popplertest"
	"vlmocr/internal/text/worddiff"
)

// benchScans lists the pages of olmocr-bench that are pictures, with or without old OCR.
func (b *bench) benchScans(ctx context.Context) (scans []string, _ error) {
	paths, _ := filepath.Glob(filepath.Join(b.corpus, "olmocr-bench/docs/*/*.pdf"))
	for _, path := range paths {
		if page, err := b.firstPage(ctx, path); err == nil && page.Layer.Scan {
			scans = append(scans, path)
		}
	}
	if len(scans) == 0 {
		return nil, fmt.Errorf("%s has no scan of olmocr-bench", b.corpus)
	}
	return everyNth(scans, b.every), nil
}

func (b *bench) firstPage(ctx context.Context, path string) (*document.Page, error) {
	file, err := b.opener.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	page := document.NewPage(1)
	return page, file.ReadPage(ctx, page)
}

// checkScans checks each output's structure, pixels and words.
func (b *bench) checkScans(ctx context.Context) error {
	traps, _ := filepath.Glob(filepath.Join(b.corpus, "scan-traps/docs/*"))
	scans, err := b.benchScans(ctx)
	if err != nil {
		return err
	}
	fmt.Println("| Set | Files | Pass qpdf | Same pixels | Words | Found | Size |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, set := range []struct {
		name  string
		paths []string
	}{{"scan-traps", traps}, {"olmocr-bench", scans}} {
		var given, copied tally
		byFolder := map[string][]string{}
		for _, path := range set.paths {
			folder := filepath.Base(filepath.Dir(path))
			byFolder[folder] = append(byFolder[folder], path)
		}
		for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
			out := filepath.Join(b.work, set.name, folder)
			if _, err := b.convert(out, byFolder[folder]...); err != nil {
				return err
			}
			for _, path := range byFolder[folder] {
				if err := b.checkFile(ctx, path, filepath.Join(out, stem(path)), &given, &copied); err != nil {
					return err
				}
			}
		}
		given.print(set.name + ", given text")
		copied.print(set.name + ", left as they are")
	}
	fmt.Println()
	return nil
}

type tally struct {
	files, valid, alike, words, found int
	before, after                     int64
}

func (t tally) print(name string) {
	fmt.Printf("| %s | %d | %d | %d | %d | %s | %+.1f%% |\n", name, t.files, t.valid, t.alike, t.words, percent(t.found, t.words), 100*float64(t.after-t.before)/float64(max(t.before, 1)))
}

var pageRemark = regexp.MustCompile(`(?m)^\[page \d+ (degraded|failed): .*$`)

// wordsOf returns the Markdown's words, which the text format has without markup.
func wordsOf(base string) (worddiff.Bag, error) {
	text, err := os.ReadFile(base + ".txt")
	return popplertest.Bag(pageRemark.ReplaceAllString(string(text), "")), err
}

func (b *bench) checkFile(ctx context.Context, source, base string, given, copied *tally) error {
	pdf := base + ".pdf"
	before, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	after, err := os.ReadFile(pdf)
	t := given
	if bytes.Equal(before, after) {
		t = copied
	}
	if t.files++; err != nil {
		fmt.Fprintln(os.Stderr, err)
		return nil
	}
	t.before, t.after = t.before+int64(len(before)), t.after+int64(len(after))
	if err := popplertest.Check(pdf); err == nil {
		t.valid++
	} else {
		fmt.Fprintf(os.Stderr, "%.300s\n", err)
	}
	if same, err := b.samePixels(ctx, source, pdf); same && err == nil {
		t.alike++
	} else {
		fmt.Fprintln(os.Stderr, pdf, "looks different", err)
	}
	want, err := wordsOf(base)
	if err != nil {
		return err
	}
	found, err := popplertest.Found(want, pdf)
	if t.words, t.found = t.words+want.Len(), t.found+found; b.verbose {
		fmt.Fprintf(os.Stderr, "%s: %d of %d words, copied: %t\n", pdf, found, want.Len(), t == copied)
	}
	return err
}

// samePixels uses Poppler for a PDF. Only MuPDF draws both a picture and a PDF.
func (b *bench) samePixels(ctx context.Context, source, pdf string) (bool, error) {
	if filepath.Ext(source) == ".pdf" {
		return popplertest.SamePixels(source, pdf)
	}
	before, err := b.render(ctx, source)
	if err != nil {
		return false, err
	}
	after, err := b.render(ctx, pdf)
	return bytes.Equal(before, after), err
}

func (b *bench) render(ctx context.Context, path string) (pixels []byte, _ error) {
	file, err := b.opener.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for n := range file.Pages() {
		page := document.NewPage(n + 1)
		if err := file.ReadPage(ctx, page); err != nil {
			return nil, err
		}
		scale := cmp.Or(page.Layer.MaxDPI/document.PointsPerInch, 1) // pixel for pixel
		img, err := page.Pixels.Render(ctx, document.View{Region: page.Bounds(), Width: int(scale*page.Width + 0.5), Height: int(scale*page.Height + 0.5)})
		if err != nil {
			return nil, err
		}
		pixels = append(pixels, raster.PlaneOf(img).Pix...)
	}
	return pixels, nil
}

// comparePeer runs both programs on a sample of the scans that have no text, a file at a time.
func (b *bench) comparePeer(ctx context.Context) error {
	scans, err := b.benchScans(ctx)
	if err != nil {
		return err
	}
	var bare []string
	for _, path := range scans {
		if page, err := b.firstPage(ctx, path); err == nil && !page.Layer.OldOCR {
			bare = append(bare, path)
		}
	}
	sample := everyNth(bare, b.peerEvery)
	if err := os.RemoveAll(filepath.Join(b.work, "peer")); err != nil {
		return err
	}
	var (
		cpu          [2]time.Duration
		size         [2]int64
		words, found [2]int
		sourceSize   int64
		wanted       int
	)
	for i, path := range sample {
		out := filepath.Join(b.work, "peer", fmt.Sprint(i))
		pdfs := [2]string{filepath.Join(out, stem(path)+".pdf"), filepath.Join(out, "ocrmypdf.pdf")}
		var took [2]time.Duration
		if took[0], err = b.convert(out, path); err != nil {
			return err
		}
		if took[1], err = b.convertWithPeer(path, pdfs[1]); err != nil {
			return err
		}
		want, err := wordsOf(filepath.Join(out, stem(path)))
		if err != nil {
			return err
		}
		sourceSize, wanted = sourceSize+sizeOf(path), wanted+want.Len()
		for j, pdf := range pdfs {
			text, err := popplertest.Run("pdftotext", pdf, "-")
			if err != nil {
				return err
			}
			n, _ := popplertest.Found(want, pdf) // it has just been read
			cpu[j], size[j], words[j], found[j] = cpu[j]+took[j], size[j]+sizeOf(pdf), words[j]+popplertest.Bag(string(text)).Len(), found[j]+n
		}
	}
	fmt.Printf("%d scans of %d KB\n\n| | CPU a page | Size | Words | Of vlmocr's Markdown |\n|---|--:|--:|--:|--:|\n", len(sample), sourceSize/1000)
	for j, name := range []string{"vlmocr", "OCRmyPDF"} {
		fmt.Printf("| %s | %.1f s | %d KB | %d | %s |\n", name, cpu[j].Seconds()/float64(max(len(sample), 1)), size[j]/1000, words[j], percent(found[j], wanted))
	}
	fmt.Println()
	return nil
}
