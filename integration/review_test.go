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
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// browserDeadline only ends a hang: the test takes seconds.
const browserDeadline = 3 * time.Minute

const scriptInText = `</script><img src=x onerror="window.attacked=1">`

// writeReviewPage converts five pages, of which the second and the fourth are scans that fail.
func writeReviewPage(t *testing.T) string {
	pdf := pdftest.New()
	for i := range 5 {
		if i%2 == 1 {
			pdf.ScanPage(50, "Only a picture.")
		} else {
			pdf.Page().Lines(72, 200+30*float64(i), scriptInText).Lines(72, 400, "A second paragraph stands here.")
		}
	}
	p, err := pipeline.New(pipeline.Options{Recognizer: "text", Output: output.Options{Formats: []output.Format{output.HTML}}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	job := pipeline.Job{Path: pdf.File(t), To: output.Destination{Base: filepath.Join(t.TempDir(), "review")}}
	err = p.Run(t.Context(), slices.Values([]pipeline.Job{job}), func(r pipeline.Result) {
		if r.Err != nil || r.Document.Status() != document.StatusDegraded {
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

func TestReviewPageInChromium(t *testing.T) {
	const (
		lit     = `[...document.querySelectorAll(".lit")].map(e => e.id)`
		focused = `document.activeElement.id`
		inView  = `document.elementFromPoint(innerWidth/2, 100).closest(".page").id`
	)
	ctx, address := startChromium(t), writeReviewPage(t)
	test := func(name string, steps func(b tab)) {
		t.Run(name, func(t *testing.T) {
			b := tab{t, ctx}
			b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
			steps(b)
		})
	}
	test("shows each page beside its result", func(b tab) {
		b.expect(`document.querySelector(".sheet").getBoundingClientRect().right <= document.querySelector(".result").getBoundingClientRect().left`, "true")
		b.expect(`Promise.all([...document.querySelectorAll("image")].map(e => {
			const picture = Object.assign(new Image(), {src: e.href.baseVal});
			return picture.decode().then(() => picture.height > picture.width);
		}))`, "true,true,true,true,true")
		b.expect(`performance.getEntriesByType("resource").length`, "0")
	})
	test("runs no script but its own", func(b tab) {
		b.expect(`document.querySelector("#block-1-1 .content").textContent.trim()`, scriptInText)
		b.expect(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.attacked = 1"})), window.attacked)`, "undefined")
	})
	test("links a block and its box", func(b tab) {
		b.hover("#box-1-2 rect")
		b.expect(lit, "box-1-2,block-1-2")
		b.hover("#block-1-1")
		b.expect(lit, "box-1-1,block-1-1")
		b.hover("h1")
		b.expect(lit, "")
		b.click("#box-1-1 rect")
		b.expect(focused, "block-1-1")
		b.do(chromedp.KeyEvent(kb.Tab))
		b.expect(lit, "box-1-2,block-1-2")
	})
	test("jumps between pages", func(b tab) {
		for _, step := range [][2]string{{"n", "page-2"}, {"n", "page-4"}, {"n", "page-2"}, {"p", "page-4"}, {"j", "page-5"}, {"k", "page-4"}, {"k", "page-3"}} {
			b.do(chromedp.KeyEvent(step[0]))
			b.expect(inView, step[1])
			b.expect(focused, step[1])
		}
		b.click("#next-doubt")
		b.expect(inView, "page-4")
		b.click(".jumps a")
		b.expect(inView, "page-2")
	})
	test("hides the boxes", func(b tab) {
		b.click("#show-boxes")
		b.expect(`getComputedStyle(document.querySelector(".box")).opacity`, "0")
	})
}
