package cli

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"sync"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

func TestModelRepliesOutOfOrderKeepPageOrder(t *testing.T) {
	const pages = 6
	withEachProvider(t, func(r *modelRig) {
		var later sync.WaitGroup
		later.Add(pages - 1)
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			if slipNumber(req) == 1 {
				later.Wait()
			} else if req.Attempt == 1 {
				later.Done()
			}
			return numberedReply(req)
		}})
		path := r.scans(pages)
		r.equal("the output", r.convert(exitOK, path).stdout, numberedOutput(slipsUpTo(pages)...))
		some := r.convert(exitOK, path, "--pages", "2,5-6")
		r.equal("the selection", some.stdout, numberedOutput(2, 5, 6))
		r.equal("requests, renders and cached answers", []int{len(some.sent), some.renders(), some.report.Usage.CacheHits}, []int{0, 0, 3})
	})
}

func TestModelIsSentOnlyWhatNeedsIt(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Scenario: "says-blank"})
		d := pdftest.New()
		addPrintedSlip(d, 1)
		d.ScanPage(40)
		r.write("in/doc.pdf", d.Bytes())
		for name, lines := range map[string][]string{"white": nil, "marks": {"O O O O"}} {
			var file bytes.Buffer
			_ = png.Encode(&file, pdftest.Scan(60, lines...))
			r.write("in/"+name+".png", file.Bytes())
		}
		got := r.convert(exitOK, r.path("in"), "-o", r.path("out"))
		r.equal("requests", len(got.sent), 1)
		r.equal("routes", got.report.Routes, map[string]int{"text": 1, "blank": 2, "vlm: scan": 1})
		r.has("stderr", got.stderr, "marks.png: page 1: warning: the model saw no text")
	})
}

func TestModelRepairsAreRecorded(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: slipText, Scenario: "digit-and-sentence"})
		d := pdftest.New()
		addPrintedSlip(d, 1)
		r.convert(exitOK, r.write("doc.pdf", d.Bytes()), "--recognizer", "vlm", "-o", r.path("out"), "--format", "markdown,json")
		r.equal("the output", r.read("out/doc.md"), slipText+"\n")
		r.has("the JSON", r.read("out/doc.json"), `"corrections"`, "2731", "every page is sent")
	})
}

func TestModelOptionsChangeTheOutput(t *testing.T) {
	const profiles = "profiles:\n  mine:\n    prompts: {page: Read it my way.}\n"
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply {
			for words, answer := range map[string]string{
				"block by block":     `<div data-bbox="100,100,500,500" data-label="heading">` + "\nA title\n</div>",
				"Describe each":      "![Sales by year.](100,100,900,900)\n\n| Year | Sales |\n|---|---|\n| 2020 | ~12 |",
				"was read once":      `<div data-region="1">` + "\nThe bridge opened in sprimg that year.\n</div>",
				"answer with JSON":   `{"edits": [{"block": 1, "find": "sprimg", "replace": "spring"}]}`,
				"Read it my way.":    "As you wish.",
				"language to expect": "Die Brücke.",
			} {
				if strings.Contains(req.Prompt, words) {
					return vlmtest.Reply{Text: answer}
				}
			}
			return vlmtest.Reply{Text: "The [illegible] opened in sprimg that year."}
		}})
		path := r.scans(1)
		for _, c := range []struct{ flags, want []string }{
			{[]string{"--block-correction"}, []string{"The bridge opened in sprimg"}},
			{[]string{"--block-correction", "--page-correction"}, []string{"The bridge opened in spring"}},
			{[]string{"--detector", "vlm", "--format", "json"}, []string{`"heading"`, "42.1", "210.5"}},
			{[]string{"--describe-figures", "--images", "embed"}, []string{"![Sales by year.](data:image/", "12 |"}},
			{[]string{"--lang", "de"}, []string{"Die Brücke."}},
			{[]string{"--profiles", r.write("profiles.yaml", []byte(profiles)), "--model-profile", "mine"}, []string{"As you wish."}},
		} {
			r.has(fmt.Sprint(c.flags), r.convert(exitOK, append(c.flags, path)...).stdout, c.want...)
		}
	})
}

func TestModelCorrectionThatFailsIsSaid(t *testing.T) {
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Reply: numberedReply, Scenario: "bad-request.only2"})
		got := r.convert(exitOK, r.scans(1), "--page-correction")
		r.equal("the output", got.stdout, numberedOutput(1))
		r.has("stderr", got.stderr, "page 1: warning: page correction was skipped")
	})
}

func TestModelForPlainTextGetsTheGarbledLine(t *testing.T) {
	const line = "Payment is due within thirty days of the invoice"
	withEachProvider(t, func(r *modelRig) {
		r.serve(vlmtest.Options{Text: `<div data-region="1">` + "\n" + line + "\n</div>"})
		d := pdftest.New()
		toControls := d.Stream("", "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <41> <7A> <E041> endbfrange")
		d.Font("Broken", fmt.Sprintf("/Subtype/Type1/BaseFont/Helvetica/ToUnicode %d 0 R", toControls))
		addSlip(d, 1).Lines(40, 50, slipLines[:3]...).Text("Broken", 10, 40, 120, line)
		got := r.convert(exitOK, r.write("doc.pdf", d.Bytes()), "--simple-model", "small")
		r.equal("the output", got.stdout, strings.Join(slipLines[:3], " ")+"\n\n"+line+"\n")
		r.equal("requests and model", []any{len(got.sent), got.sent[0].Model}, []any{1, "small"})
	})
}

func TestModelFormatsOfSelfHostedProfiles(t *testing.T) {
	const (
		otsl = "<fcel>Item<fcel>Price<nl><fcel>Tea<fcel>0.50<nl>"
		html = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Tea</td><td>0.50</td></tr></table>"
	)
	answers := map[string]string{
		"PaddleOCR-VL":    otsl,
		"GLM-OCR":         html,
		"DeepSeek-OCR":    "<|ref|>table<|/ref|><|det|>[[100, 100, 900, 900]]<|/det|>\n" + html,
		"LightOnOCR-2-1B": html,
		"granite-docling": "<doctag><otsl><loc_50><loc_50><loc_450><loc_450>" + otsl + "</otsl>",
	}
	withEachProvider(t, func(r *modelRig) {
		if r.provider != "openai" {
			r.Skip("self-hosted servers speak OpenAI's format")
		}
		r.serve(vlmtest.Options{Reply: func(req vlmtest.Request) vlmtest.Reply { return vlmtest.Reply{Text: answers[req.Model]} }})
		path := r.scans(1)
		for model := range answers {
			got := r.convert(exitOK, path, "--model", model)
			r.equal(model, got.stdout, "| Item | Price |\n| --- | --- |\n| Tea | 0.50 |\n")
			r.equal(model+": the system prompt", got.sent[0].System, "")
		}
	})
}
