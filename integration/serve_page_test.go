//go:build integration

package integration

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

// awaitTimeout only ends a wait that has failed.
const awaitTimeout = time.Minute

// drop drops files on the middle of the window, which is the review page's frame once there is one.
func (b tab) drop(paths ...string) {
	b.t.Helper()
	x, y := b.centre("main")
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: x, Y: y, Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
}

func (b tab) choose(paths ...string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), paths))
}

func (b tab) await(what string, condition func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(awaitTimeout); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("still waiting for %q; the page says:\n%.1000s", what, evaluate[string](b, "document.body.innerText"))
		}
	}
}

func (b tab) awaitText(selector, part string) {
	b.t.Helper()
	b.await(part, func() bool { return strings.Contains(evaluate[string](b, textOf(selector)), part) })
}

func (b tab) awaitMessage(part string) {
	b.t.Helper()
	b.awaitText("#message", part)
	b.expect(textOf("#message")+`.includes("--")`, "false")
}

func (b tab) awaitMetric(line string) {
	b.t.Helper()
	b.await(line, func() bool {
		return strings.Contains(evaluate[string](b, `fetch("metrics").then(r => r.text())`), line)
	})
}

// review drives the review page's frame.
func (b tab) review() tab {
	b.t.Helper()
	b.await("the frame's focus", func() bool { return evaluate[string](b, focused) == "review" })
	return b.attach(evaluate[string](b, `document.getElementById("review").src`))
}

// download clicks a link, and returns the file that the browser saves.
func (b tab) download(format, name string) (content string) {
	b.t.Helper()
	folder := b.t.TempDir()
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}); err != nil {
		b.t.Fatal(err)
	}
	b.click(fmt.Sprintf("[data-format=%s]", format))
	b.await(name, func() bool {
		data, _ := os.ReadFile(filepath.Join(folder, name))
		content = string(data)
		return content != ""
	})
	return content
}

// attach drives the frame or the tab whose address begins so.
func (b tab) attach(prefix string) tab {
	b.t.Helper()
	var id target.ID
	b.await(prefix, func() bool {
		targets, _ := chromedp.Targets(b.ctx)
		if i := slices.IndexFunc(targets, func(t *target.Info) bool { return strings.HasPrefix(t.URL, prefix) }); i >= 0 {
			id = targets[i].TargetID
		}
		return id != ""
	})
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithTargetID(id))
	b.t.Cleanup(cancel)
	other := tab{b.t, ctx}
	other.do(chromedp.WaitReady(chromedp.CSS("script")))
	return other
}

// pagesPDF has a page for each text, and a scan for an empty one.
func pagesPDF(texts ...string) []byte {
	pdf := pdftest.New()
	for i, text := range texts {
		if text == "" {
			pdf.ScanPage(50, "Scanned page", "The model read this text from the picture.")
		} else {
			pdf.Page().Lines(72, 200+40*float64(i), text)
		}
	}
	return pdf.Bytes()
}

// webPage is a tab with the page of a server of its own.
type webPage struct {
	tab
	server serverProcess
	model  *vlmtest.Server
}

func TestServePageInChromium(t *testing.T) {
	ctx, built, folder := startChromium(t), buildCommand(t, vlmtest.New(vlmtest.Options{})), t.TempDir()
	tab{t, ctx}.do(chromedp.Navigate("about:blank")) // the browser must outlive the first subtest's tab
	// Settings are flags, and environment variables.
	open := func(t *testing.T, behaviour vlmtest.Options, settings ...string) webPage {
		model, command := vlmtest.New(behaviour), built
		t.Cleanup(model.Close)
		flags := []string{"--base-url", model.BaseURL("openai"), "--retries", "0"}
		for _, setting := range settings {
			if strings.HasPrefix(setting, "--") {
				flags = append(flags, setting)
			} else {
				command.env = append(slices.Clip(command.env), setting)
			}
		}
		tabCtx, closeTab := chromedp.NewContext(ctx)
		p := webPage{tab{t, tabCtx}, command.serve(t, flags...), model}
		t.Cleanup(closeTab)
		p.do(chromedp.Navigate(p.server.url))
		return p
	}
	five := writeFile(t, folder, "five.pdf", pagesPDF("Apples.", "Beans.", "Corn.", "Dates.", "Eggs."))
	other := writeFile(t, folder, "other.pdf", pagesPDF("Figs.", "Grapes.", "Hops.", "Ices."))
	mixed := writeFile(t, folder, "annual report.pdf", pagesPDF("Apples.", "", "Corn."))
	scan := writeFile(t, folder, "scan.pdf", pagesPDF(""))
	never := vlmtest.Options{Delay: time.Hour}

	t.Run("shows progress by page", func(t *testing.T) {
		p := open(t, never)
		p.drop(mixed)
		p.awaitMessage("2 of 3 pages done")
		p.expect(`(e => [e.checkVisibility(), e.value, e.max])(document.getElementById("progress"))`, "true,2,3")
		p.expect(`document.body.innerText.includes("Drop")`, "false")
	})
	t.Run("offers every format from one conversion", func(t *testing.T) {
		p := open(t, vlmtest.Options{})
		p.drop(mixed)
		p.awaitMessage("Read in full. Pages: 3 ok")
		p.review().expect(textOf("#block-2-2 .from-vlm"), "vlm")
		for format, extension := range map[string]string{"markdown": ".md", "text": ".txt", "json": ".json", "chunks": ".chunks.jsonl", "html": ".html"} {
			if got := p.download(format, "annual report"+extension); !strings.Contains(got, "The model read this text") {
				t.Errorf("%s is:\n%.300s", format, got)
			}
		}
		if got := p.download("pdf", "annual report.searchable.pdf"); !strings.Contains(got, "GlyphLessFont") {
			t.Errorf("the PDF has no text layer:\n%.300q", got)
		}
		if got := p.download("xlsx", "annual report.xlsx"); !strings.HasPrefix(got, "PK") {
			t.Errorf("the workbook is:\n%.300q", got)
		}
		p.expect(`(a => [a.ariaDisabled, a.hasAttribute("href"), a.title])(document.querySelector("[data-format=csv]"))`, "true,false,No table was found")
		if sent := len(p.model.Tally().Requests); sent != 1 {
			t.Errorf("the model had %d requests", sent)
		}
		p.awaitMetric("vlmocr_jobs 0")
	})
	t.Run("names a range, and clears it for another file", func(t *testing.T) {
		p := open(t, never)
		p.do(chromedp.SendKeys(chromedp.CSS("#pages"), "3-5"))
		p.choose(five)
		p.awaitMessage("five.pdf: Read pages 3-5 of 5: 3 ok")
		p.choose(other)
		p.awaitMessage("other.pdf: Read in full. Pages: 4 ok")
		p.expect(`document.getElementById("pages").value`, "")
	})
	t.Run("converts all files that are dropped on a result", func(t *testing.T) {
		p := open(t, never)
		p.drop(five)
		p.awaitMessage("Read in full")
		p.review().expectVisible("#box-1-1")
		p.drop(other, writeFile(t, folder, "<b>notes.pdf", []byte("only notes")), writeFile(t, folder, "minutes.docx", docxtest.Sample()))
		p.awaitText("#files", "five.pdf: doneother.pdf: done<b>notes.pdf: failedminutes.docx: done")
		p.click("#files li:nth-child(3) button")
		p.awaitMessage("<b>notes.pdf: this is not a document")
		p.click("#files li:nth-child(4) button")
		if got := p.download("markdown", "minutes.md"); !strings.Contains(got, docxtest.Text) {
			t.Errorf("minutes.md is:\n%s", got)
		}
		p.expect(`document.querySelector("[data-format=pdf]").title.startsWith("No PDF: only PDFs and pictures")`, "true")
	})
	t.Run("keeps the result after a mistake, and when the server stops", func(t *testing.T) {
		p := open(t, never)
		p.drop(five)
		p.awaitMessage("Read in full")
		p.review()
		p.do(chromedp.SendKeys(chromedp.CSS("#pages"), "3..5"+kb.Enter))
		p.awaitMessage(`"3..5" is not a page or a range of pages`)
		p.expectVisible("#review")
		_ = p.server.Process.Kill()
		_, _ = p.server.wait()
		p.choose(other)
		p.awaitMessage("other.pdf: the server can't be reached")
		p.expectVisible("#review")
		if got := p.download("markdown", "five.md"); !strings.Contains(got, "Eggs.") {
			t.Errorf("five.md is:\n%s", got)
		}
	})
	t.Run("says that a token is wrong", func(t *testing.T) {
		p := open(t, never, "VLMOCR_SERVE_TOKEN=open-sésame")
		p.drop(five, other)
		p.awaitMessage("Enter the server's token")
		for i, wrong := range []string{"guess", "пароль"} {
			p.do(chromedp.KeyEvent(wrong + kb.Enter))
			p.awaitMetric(fmt.Sprintf(`code="401",route="/v1/jobs"} %d`, i+2))
			p.awaitMessage("That token is wrong")
		}
		p.do(chromedp.KeyEvent("open-sésame" + kb.Enter))
		p.awaitText("#files", "five.pdf: doneother.pdf: done")
	})
	t.Run("asks for the password of a locked file", func(t *testing.T) {
		p := open(t, never)
		locked, _ := filepath.Abs("../cmd/vlmocr/testdata/locked.pdf")
		p.expect(`document.getElementById("password").checkVisibility()`, "false")
		p.drop(locked)
		p.awaitMessage("this file is locked; enter its password")
		p.do(chromedp.KeyEvent("guess" + kb.Enter))
		p.awaitMessage("that password is wrong")
		p.do(chromedp.KeyEvent("anchor" + kb.Enter))
		p.awaitMessage("Read in full")
	})
	t.Run("stays cancelled after a double click", func(t *testing.T) {
		p := open(t, never)
		p.drop(scan)
		p.await("the model's request", func() bool { return len(p.model.Tally().Requests) == 1 })
		p.awaitMessage("0 of 1")
		x, y := p.centre("#cancel")
		p.do(chromedp.MouseClickXY(x, y))
		p.awaitMessage("Cancelled")
		p.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
		p.awaitMetric("vlmocr_documents_held 0")
		p.expect(textOf("#message"), "scan.pdf: Cancelled")
	})
	t.Run("cancels when the page is left", func(t *testing.T) {
		p := open(t, never)
		p.drop(scan)
		p.awaitMessage("0 of 1")
		p.do(chromedp.Reload())
		p.awaitMetric("vlmocr_documents_held 0")
	})
	t.Run("shows what was corrected in a model's reading", func(t *testing.T) {
		const line = "The harbour due is %s a tonne for each ship that calls here."
		p := open(t, vlmtest.Options{Reply: func(vlmtest.Request) vlmtest.Reply { return vlmtest.Reply{Text: fmt.Sprintf(line, "7.60")} }}, "--recognizer=vlm")
		p.drop(writeFile(t, folder, "dues.pdf", pagesPDF(fmt.Sprintf(line, "7.50"))))
		p.awaitMessage("Pages: 1 ")
		review := p.review()
		review.expect(textOf("#block-1-1 .content"), fmt.Sprintf(line, "7.50"))
		review.expect(textOf(".changed .corrections"), "text layer 7.60 → 7.50")
		review.expect(textOf(".jumps"), "1")
	})
	t.Run("explains each error of the server", func(t *testing.T) {
		p := open(t, vlmtest.Options{Scenario: "server-error"}, "--file-size-limit=1MiB")
		p.drop(writeFile(t, folder, "large.pdf", make([]byte, 2<<20)))
		p.awaitMessage("large.pdf: the file is larger than 1.0 MiB; split it")
		p.drop(scan)
		p.awaitMessage("scan.pdf: no page could be read; page 1:")

		p = open(t, vlmtest.Options{Scenario: "daily-quota"})
		p.drop(scan)
		p.awaitMessage("is used up; try again later")

		p = open(t, never, "--queue=1")
		p.expect(fmt.Sprintf(`fetch("v1/jobs", {method: "POST", body: Uint8Array.from(atob(%q), c => c.charCodeAt(0))}).then(r => r.status)`, base64.StdEncoding.EncodeToString(pagesPDF(""))), "202")
		p.drop(five)
		p.awaitMessage("five.pdf: the queue is full; try again shortly")
	})
	t.Run("confines the review page, whose keys reach the downloads", func(t *testing.T) {
		p := open(t, vlmtest.Options{Scenario: "bad-request"})
		pdf := pdftest.New()
		pdf.Page().Lines(72, 200, scriptInText).Lines(72, 300, "A link stands here.").Annotate(70, 288, 200, 304, "/Subtype/Link/A<</S/URI/URI("+p.server.url+"/healthz)>>")
		pdf.ScanPage(50, "Only a picture.")
		p.drop(pdf.File(t))
		p.awaitMessage("Read only in part. Pages: 1 ok, 1 failed")
		review := p.review()
		review.expect(textOf("#block-1-1 .content"), scriptInText)
		review.expect(`getComputedStyle(document.querySelector(".bar")).position`, "sticky")
		review.expect(`Object.assign(new Image(), {src: document.querySelector("image").href.baseVal}).decode()`, "undefined")
		review.expect(`(async () => parent.document)().catch(e => e.name)`, "SecurityError")
		p.pressShortcut("g")
		p.press("2" + kb.Enter)
		review.expect(topPage, "page-2")
		p.press("k" + kb.Escape)
		p.await("the focus on Download", func() bool { return evaluate[string](p.tab, focused) == "download" })
		x, y := review.centre("#block-1-2 a")
		p.do(chromedp.MouseClickXY(x, y+evaluate[float64](p.tab, `document.getElementById("review").getBoundingClientRect().y`)))
		p.await("the link's own tab", func() bool {
			targets, _ := chromedp.Targets(p.ctx)
			return slices.ContainsFunc(targets, func(t *target.Info) bool { return t.Type == "page" && t.URL == p.server.url+"/healthz" })
		})
	})
}
