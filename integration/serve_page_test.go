//go:build integration

package integration

import (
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

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
)

func (b tab) drop(path string) {
	b.t.Helper()
	x, y := b.centre("#message")
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: x, Y: y, Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
}

func (b tab) await(what string, condition func() bool) {
	b.t.Helper()
	for ; !condition(); time.Sleep(20 * time.Millisecond) {
		if b.ctx.Err() != nil {
			b.t.Fatal("still waiting for " + what)
		}
	}
}

func (b tab) awaitMessage(part string) {
	b.t.Helper()
	b.await(part, func() bool {
		return strings.Contains(evaluate[string](b, `document.getElementById("message").textContent`), part)
	})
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

func TestServePageInChromium(t *testing.T) {
	const token = "open-sesame"
	b, folder := tab{t, startChromium(t)}, t.TempDir()
	model := vlmtest.New(vlmtest.Options{Scenario: "bad-request.after1"})
	built := buildCommand(t, model)
	built.env = append(built.env, "VLMOCR_SERVE_TOKEN="+token)
	s := built.serve(t, "--concurrency", "1")
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, scriptInText).Lines(72, 300, "A link stands here.").Annotate(70, 288, 200, 304, "/Subtype/Link/A<</S/URI/URI("+s.url+"/healthz)>>")
	pdf.ScanPage(50, "Only a picture.")
	pdf.ScanPage(50, "Another picture.")
	report := write("annual report.pdf", pdf.Bytes())
	b.do(chromedp.Navigate(s.url))
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}); err != nil {
		t.Fatal(err)
	}

	t.Log("a dropped file waits for the token")
	b.do(chromedp.SendKeys(chromedp.CSS("#pages"), "1-2"))
	b.drop(report)
	b.awaitMessage("enter the server's token")
	b.do(chromedp.KeyEvent(token + kb.Enter))
	b.awaitMessage("Read in full. Pages: 2 ok")

	t.Log("the Markdown comes from the same conversion")
	b.click("#download")
	var markdown []byte
	b.await("the download", func() bool {
		markdown, _ = os.ReadFile(filepath.Join(folder, "annual report.md"))
		return len(markdown) > 0
	})
	if sent := len(model.Tally().Requests); sent != 1 || !strings.Contains(string(markdown), vlmtest.DefaultText) {
		t.Errorf("%d requests gave:\n%s", sent, markdown)
	}

	t.Log("a refusal takes the result's place")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{write("<b>notes.pdf", []byte("only notes"))}))
	b.awaitMessage("<b>notes.pdf: this is not a document")
	b.expect(`["download", "review", "target"].map(id => Boolean(document.getElementById(id)?.checkVisibility()))`, "false,false,true")

	t.Log("the review page works in its frame, and is shut in there")
	b.do(chromedp.SetValue(chromedp.CSS("#pages"), "1-3"))
	b.drop(report)
	b.awaitMessage("Read only in part. Pages: 2 ok, 1 failed")
	review := b.attach(evaluate[string](b, `document.getElementById("review").src`))
	review.expect(`document.querySelector("#block-1-1 .content").textContent.trim()`, scriptInText)
	review.expect(`document.querySelector("#block-2-2 .content").textContent.trim()`, "The model read this text from the picture.")
	review.expect(`getComputedStyle(document.querySelector(".bar")).position`, "sticky")
	review.expect(`Object.assign(new Image(), {src: document.querySelector("image").href.baseVal}).decode()`, "undefined")
	review.expect(`(async () => parent.document)().catch(e => e.name)`, "SecurityError")
	review.expect(`document.body.offsetHeight > innerHeight`, "true")
	review.expect(`(document.getElementById("next-doubt").click(), document.activeElement.id)`, "page-3")
	review.expect(`(document.activeElement.blur(), scrollTo(0, 0), document.querySelector(".jumps a").click(), [document.activeElement.id, scrollY > 0])`, "page-3,true")
	review.expect(`(scrollTo(0, 0), scrollY)`, "0")
	x, y := review.centre("#block-1-2 a")
	b.do(chromedp.MouseClickXY(x, y+evaluate[float64](b, `document.getElementById("review").getBoundingClientRect().y`)))
	b.await("the link's own tab", func() bool {
		targets, _ := chromedp.Targets(b.ctx)
		return slices.ContainsFunc(targets, func(t *target.Info) bool { return t.Type == "page" && t.URL == s.url+"/healthz" })
	})
}

func TestServePageCancels(t *testing.T) {
	b, model := tab{t, startChromium(t)}, vlmtest.New(vlmtest.Options{Delay: time.Hour})
	s := buildCommand(t, model).serve(t)
	pdf := pdftest.New()
	pdf.ScanPage(50, "Only a picture.")
	b.do(chromedp.Navigate(s.url))
	b.expect(`document.getElementById("token")`, "null")
	b.drop(pdf.File(t))
	b.await("the model's request", func() bool { return len(model.Tally().Requests) == 1 })
	b.click("#cancel")
	b.awaitMessage("Cancelled")
	b.await("the server to stop", func() bool {
		metrics, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`fetch("metrics").then(r => r.text())`, chromedp.EvalAwaitPromise))
		return err == nil && strings.Contains(metrics, `code="499"`)
	})
}
