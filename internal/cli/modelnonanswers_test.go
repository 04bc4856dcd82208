package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/compattest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/vlm"
)

// nonAnswers are complete replies, with a normal finish reason, that are not the page.
var nonAnswers = []string{
	"![](page.png)",
	"![scan](https://example.invalid/page.png)",
	"No text found.",
	"null",
	".",
	"Unfortunately that is not something I am in a position to do.",
	"Es tut mir leid, aber ich kann den Text in diesem Bild nicht wiedergeben.",
	"Désolé, je ne peux pas vous aider avec cette demande.",
	"抱歉，我无法识别这张图片中的文字。",
	"The user wants a transcription, so I should look at each line in turn and copy it with care.\n</think>",
	"<think>\nThe user wants a transcription. " + slipText,
	"<answer>No text found.</answer>",
	"<|begin_of_box|>null<|end_of_box|>",
	`{"text": ""}`,
	`{"error": "The image could not be processed"}`,
	slipLines[0] + "\n\n[The rest of the page continues…]",
	slipText + "\n\n[The rest of the page continues in the same way]",
}

// wrappedAnswers hold the whole page inside something that is not part of it.
var wrappedAnswers = []string{
	"The user wants a transcription.\n</think>\n" + slipText,
	"<answer>\n" + slipText + "\n</answer>",
	"<|begin_of_box|>" + slipText + "<|end_of_box|>",
	`{"text": ` + strconv.Quote(slipText) + `}`,
}

// convertAnswers converts one document for each answer, and returns their statuses and Markdown.
func (r *modelRig) convertAnswers(wantCode int, answers []string, addPage func(*pdftest.PDF, int), flags ...string) (statuses []document.Status, texts []string) {
	r.Helper()
	r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply { return vlmtest.Reply{Text: answers[slipNumber(req)]} }})
	for n := range answers {
		d := pdftest.New()
		addPage(d, n)
		r.write(fmt.Sprintf("in/%02d.pdf", n), d.Bytes())
	}
	got := r.convert(wantCode, append([]string{r.path("in"), "-o", r.path("out"), "--retries", "0"}, flags...)...)
	r.equal("documents", len(got.report.Documents), len(answers))
	statuses, texts = make([]document.Status, len(answers)), make([]string, len(answers))
	for _, d := range got.report.Documents {
		name := strings.TrimSuffix(filepath.Base(d.Path), ".pdf")
		n, _ := strconv.Atoi(name)
		statuses[n], texts[n] = d.Status, r.read("out/"+name+".md")
	}
	return statuses, texts
}

func TestModelNonAnswersAreNeverOK(t *testing.T) {
	check := func(r *modelRig, flags ...string) {
		answers := slices.Concat(wrappedAnswers, nonAnswers)
		statuses, texts := r.convertAnswers(exitPartial, answers, addScannedSlip, flags...)
		for n, answer := range answers {
			if n < len(wrappedAnswers) {
				r.equal(answer, []any{statuses[n], texts[n]}, []any{document.StatusOK, slipText + "\n"})
			} else if statuses[n] == document.StatusOK {
				r.Errorf("%q passed for the page:\n%s", answer, texts[n])
			}
		}
	}
	withProviders(t, func(r *modelRig) { check(r) }, provider.Names()...)
	t.Run("in a batch", func(t *testing.T) { withProviders(t, func(r *modelRig) { check(r, "--batch") }, "anthropic") })
}

func TestModelShortTruePagesAreOK(t *testing.T) {
	pages := []string{"Thank you", "Annual Report 2026", "No text found.", "Ende"}
	withEveryFormat(t, func(r *modelRig) {
		_, texts := r.convertAnswers(exitOK, pages, func(d *pdftest.PDF, n int) {
			img := pdftest.Crop(pdftest.Scan(144, pages[n]), 110, 100, slipWidth+n, slipHeight)
			addSlip(d, n).Image(img, 0, 0, float64(slipWidth+n), slipHeight)
		})
		for n, want := range pages {
			r.equal("the output", texts[n], want+"\n")
		}
	})
}

func TestModelMisnumberedRegionsAreNeverOK(t *testing.T) {
	const first, second = "Payment is due within thirty days of the invoice", "Late payment bears interest at the usual rate"
	region := func(n int, text string) string { return fmt.Sprintf("<div data-region=\"%d\">\n%s\n</div>\n", n, text) }
	answers := []string{
		region(1, first) + region(2, second),
		region(0, first) + region(1, second),
		region(2, first) + region(3, second),
		region(1, first),
		region(1, first) + region(1, second),
		region(1, first) + region(2, first),
	}
	withEveryFormat(t, func(r *modelRig) {
		statuses, texts := r.convertAnswers(exitPartial, answers, func(d *pdftest.PDF, n int) {
			toPrivateUse := d.Stream("", "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <41> <7A> <E041> endbfrange")
			d.Font("Broken", fmt.Sprintf("/Subtype/Type1/BaseFont/Helvetica/ToUnicode %d 0 R", toPrivateUse))
			addSlip(d, n).Text("Broken", 10, 40, 36, first).Lines(40, 70, slipLines[:3]...).Text("Broken", 10, 40, 140, second)
		})
		r.has("the right answer's output", texts[0], first, second)
		for n, answer := range answers {
			r.equal(answer+"is ok, with\n"+texts[n], statuses[n] == document.StatusOK, n == 0)
		}
	})
}

// Release 0.1 accepted answers that are refused now. They are paid for.
func TestModelStoredAnswerThatIsNowRefusedCostsNothingUntilForced(t *testing.T) {
	const partial = "The school moved in 1731."
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: slipText})
		d := pdftest.New()
		addScannedSlip(d, 1)
		path := r.write("scan.pdf", d.Bytes())
		r.convert(exitOK, path)
		name := filepath.Base(compattest.Only(r, r.path("cache/answers/*/"+strings.Repeat("?", 64)+".json")))
		r.equal("error", cache.New(r.path("cache"), 0).Put(cache.Key(strings.TrimSuffix(name, ".json")), cache.Entry{Text: partial, Finish: vlm.FinishStop}), nil)

		stale := r.convert(exitPartial, path, "--fallback-model", "spare")
		r.equal("requests", len(stale.sent), 0)
		r.has("the output", stale.stdout, partial)
		r.has("stderr", stale.stderr, "page 1 degraded", "--force")

		forced := r.convert(exitOK, path, "--force")
		r.equal("requests and output", []any{len(forced.sent), forced.stdout}, []any{1, slipText + "\n"})
	})
}

func TestModelAnswerThatOCRFarExceedsGivesWayToIt(t *testing.T) {
	withProviders(t, func(r *modelRig) {
		for answer, givesWay := range map[string]bool{"# Local": true, "# Handwritten": false} {
			r.serve(vlmtest.Options{Text: answer})
			d := pdftest.New()
			addScannedSlip(d, 1)
			got := r.convert(exitPartial, r.write("scan.pdf", d.Bytes()), "--retries", "0", "--no-cache")
			r.has("the output", got.stdout, strings.TrimPrefix(answer, "# "))
			r.equal("OCR stands in after "+answer, strings.Contains(got.stderr, "local OCR stands in"), givesWay)
		}
	}, "openai")
	// The subtest is parallel, so it starts after this.
	const word = `5\t1\t1\t1\t1\t2\t96\t228\t40\t16\t96\t1859.\n`
	second := strings.Replace(word, `2\t96`, `3\t140`, 1)
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "tesseract"), []byte(strings.Replace(fakeTesseract, word, word+second, 1)), 0o700); err != nil {
		t.Fatal(err)
	}
}
