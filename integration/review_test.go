//go:build integration

package integration

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"vlmocr/internal/testutil/docxtest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// browserDeadline only ends a hang: the test takes seconds.
const browserDeadline = 10 * time.Minute

const scriptInText = `</script><img src=x onerror="window.attacked=1">`

// shortPDF has five pages, of which the second and the fourth are scans that fail.
func shortPDF() *pdftest.PDF {
	pdf := pdftest.New()
	for i := range 5 {
		if i%2 == 1 {
			pdf.ScanPage(50, "Only a picture.")
		} else {
			pdf.Page().Lines(72, 200+30*float64(i), scriptInText).Lines(72, 400, "A second paragraph stands here.")
		}
	}
	return pdf
}

// longPDF has pages whose 24 blocks are far taller than their picture. Page 9 has a large
// picture, which may hold text.
func longPDF() *pdftest.PDF {
	pdf := pdftest.New()
	for i := range 12 {
		page := pdf.Page()
		if i == 8 {
			page.Lines(72, 110, pdftest.Sentences(i, 8)...).Image(pdftest.Scan(50, pdftest.Sentences(i, 30)...), 72, 300, 540, 700)
			continue
		}
		for j, sentence := range pdftest.Sentences(i, 24) {
			page.Lines(72, 100+26*float64(j), sentence)
		}
	}
	return pdf
}

// writeReviewPage returns the URL of a document's review page.
func writeReviewPage(t *testing.T, path string) string {
	p, err := pipeline.New(pipeline.Options{Recognizer: "text", Output: output.Options{Formats: []output.Format{output.HTML}}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	job := pipeline.Job{Path: path, To: output.Destination{Base: filepath.Join(t.TempDir(), "review")}}
	err = p.Run(t.Context(), slices.Values([]pipeline.Job{job}), func(r pipeline.Result) {
		if r.Err != nil {
			t.Errorf("%+v", r)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: job.To.Base + output.HTML.Extension()}).String()
}

func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH; scripts/setup-chromium.sh installs it")
	}
	ctx, cancel := context.WithTimeout(context.Background(), browserDeadline)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(browserDeadline), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// tab drives one open page.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// evaluate waits for two frames first, so that what came before has been laid out.
func evaluate[T any](b tab, expression string) T {
	b.t.Helper()
	script := "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))).then(() => " + expression + ")"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	if got := evaluate[string](b, "Promise.resolve("+expression+").then(String)"); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) centre(selector string) (x, y float64) {
	b.t.Helper()
	at := evaluate[[2]float64](b, fmt.Sprintf("(r => [r.x + r.width/2, r.y + r.height/2])(document.querySelector(%q).getBoundingClientRect())", selector))
	return at[0], at[1]
}

func (b tab) hover(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.centre(selector)))
}

func (b tab) tap(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	for _, event := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event); err != nil {
			b.t.Fatal(err)
		}
	}
}

const (
	lit     = `[...document.querySelectorAll(".lit")].map(e => e.id)`
	focused = `document.activeElement.id`
	// topPage is the page just below the bar.
	topPage = `document.elementFromPoint(innerWidth/2, document.querySelector(".bar").offsetHeight + 30).closest(".page").id`
)

// expectVisible checks that the element is what a click on its centre would hit.
func (b tab) expectVisible(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.expect(fmt.Sprintf("Boolean(document.elementFromPoint(%f, %f)?.closest(%q))", x, y, selector), "true")
}

// settle waits until the page's script has stopped scrolling.
func (b tab) settle() {
	b.t.Helper()
	for range 4 {
		evaluate[int](b, "0")
	}
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
	b.settle()
}

// pressShortcut sends a key whose character the page can suppress. chromedp.KeyEvent always types it.
func (b tab) pressShortcut(key string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key}); err != nil {
		b.t.Fatal(err)
	}
}

func textOf(selector string) string {
	return fmt.Sprintf(`document.querySelector(%q).textContent.replace(/\s+/g, " ").trim()`, selector)
}

func TestReviewPageInChromium(t *testing.T) {
	ctx, short, long := startChromium(t), writeReviewPage(t, shortPDF().File(t)), writeReviewPage(t, longPDF().File(t))
	test := func(name, address string, steps func(b tab)) {
		t.Run(name, func(t *testing.T) {
			b := tab{t, ctx}
			b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate("about:blank"), chromedp.Navigate(address))
			steps(b)
		})
	}
	test("shows each page beside its result", short, func(b tab) {
		b.expect(`document.querySelector(".preview").getBoundingClientRect().right <= document.querySelector(".result").getBoundingClientRect().left`, "true")
		b.expect(`Promise.all([...document.querySelectorAll("image")].map(e => {
			const picture = Object.assign(new Image(), {src: e.href.baseVal});
			return picture.decode().then(() => picture.height > picture.width);
		}))`, "true,true,true,true,true")
		b.expect(`performance.getEntriesByType("resource").length`, "0")
	})
	test("runs no script but its own", short, func(b tab) {
		b.expect(textOf("#block-1-1 .content"), scriptInText)
		b.expect(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.attacked = 1"})), window.attacked)`, "undefined")
	})
	test("links a block and its box", short, func(b tab) {
		b.hover("#box-1-2 rect")
		b.expect(lit, "box-1-2,block-1-2")
		b.hover("#block-1-1")
		b.expect(lit, "box-1-1,block-1-1")
		b.hover("h1")
		b.expect(lit, "")
		b.click("#box-1-1 rect")
		b.expect(focused, "block-1-1")
		b.press(kb.Tab)
		b.expect(lit, "box-1-2,block-1-2")
	})
	test("jumps between pages", short, func(b tab) {
		for _, step := range [][2]string{{"n", "page-2"}, {"n", "page-4"}, {"n", "page-2"}, {"p", "page-4"}, {"j", "page-5"}, {"k", "page-4"}, {"k", "page-3"}} {
			b.press(step[0])
			b.expect(topPage, step[1])
			b.expect(focused, step[1])
		}
		b.click("#next-doubt")
		b.expect(topPage, "page-4")
		b.click(".jumps a")
		b.expect(topPage, "page-2")
	})
	test("hides the boxes", short, func(b tab) {
		b.click("#show-boxes")
		b.expect(`getComputedStyle(document.querySelector(".box")).opacity`, "0")
	})
	test("n goes to the doubtful page after Tab", long, func(b tab) {
		b.press(strings.Repeat(kb.Tab, 9))
		b.expect(`document.activeElement.matches(".block")`, "true")
		b.press("n")
		b.expect(topPage, "page-9")
	})
	test("a click on a low box shows its own block", long, func(b tab) {
		b.expect(`void (document.querySelector(".preview").scrollTop = 1000)`, "undefined")
		b.hover("#box-1-22 rect")
		b.click("#box-1-22 rect")
		b.settle()
		b.expect(lit+".sort()", "block-1-22,box-1-22")
		b.expectVisible("#block-1-22")
		b.expectVisible("#box-1-22")
	})
	test("on a phone a block, its box and the controls are in reach", long, func(b tab) {
		b.do(chromedp.EmulateViewport(390, 700, chromedp.EmulateMobile, chromedp.EmulateTouch))
		b.settle()
		b.expect(`void document.getElementById("block-1-20").scrollIntoView({block: "end"})`, "undefined")
		b.tap("#block-1-20")
		b.settle()
		b.expect(lit, "box-1-20,block-1-20")
		for _, selector := range []string{"#box-1-20", "#block-1-20", "#go-to", "#next-doubt", "#show-boxes", "#show-omitted"} {
			b.expectVisible(selector)
		}
		b.expect(`document.documentElement.scrollWidth`, "390")
	})
	test("goes to a page by its number, and back to the bar", long, func(b tab) {
		b.pressShortcut("g")
		b.press("11" + kb.Enter)
		b.expect(topPage, "page-11")
		b.press(kb.Tab + kb.Escape)
		b.expect(focused, "go-to")
		b.press("150" + kb.Enter)
		b.expect(`document.getElementById("go-to").validationMessage`, "There is no page 150 here. The last is 12.")
		b.expect(topPage, "page-11")
	})
	test("says in one sentence why a page is doubtful", long, func(b tab) {
		b.press("n")
		b.expect(textOf("#page-9 h2"), "Page 9 doubtful")
		b.expect(`document.querySelectorAll("#page-9 .warnings li").length`, "1")
		b.expect(textOf("#page-9 .block.unsure .notice"), "This picture may hold text that was not read.")
		b.expect(`[document.querySelectorAll("#page-9 .box.unsure").length, document.body.innerText.includes("text layer kept")]`, "1,false")
	})
	test("draws the formula of a document without pages", writeReviewPage(t, writeFile(t, t.TempDir(), "a.docx", docxtest.Sample())), func(b tab) {
		b.expect(`(([a, b]) => a.getBoundingClientRect().bottom <= b.getBoundingClientRect().top)(document.querySelector("mfrac").children)`, "true")
		b.expect(`[document.querySelector(".preview"), performance.getEntriesByType("resource").length]`, ",0")
		b.click("#block-1-2")
		b.expect(lit, "block-1-2")
	})
}
