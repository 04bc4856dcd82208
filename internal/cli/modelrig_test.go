package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/testutil/vlmtest"
	"vlmocr/internal/vlm/provider"
)

const modelKey = "sk-test-0123456789abcdef"

// modelRig runs the command against a loopback server, in one provider's format.
type modelRig struct {
	*testing.T
	provider, dir string
	server        *vlmtest.Server
}

// withEachProvider covers the two oldest wire formats, which is enough for what lies above them.
func withEachProvider(t *testing.T, test func(r *modelRig)) {
	withProviders(t, test, "gemini", "openai")
}

// withEveryFormat is for what an adapter could get wrong.
func withEveryFormat(t *testing.T, test func(r *modelRig)) {
	withProviders(t, test, "gemini", "openai", "anthropic", "vertex")
}

// withProviders hides the developer's own keys, settings, cache and OCR engines.
func withProviders(t *testing.T, test func(r *modelRig), providers ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix) || slices.Contains(provider.Variables(), name) {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	for _, name := range []string{"GEMINI", "OPENAI", "OPENROUTER", "ANTHROPIC", "OLLAMA"} {
		t.Setenv(name+"_API_KEY", modelKey)
	}
	t.Setenv("GORACE", "atexit_sleep_ms=0") // for the workers
	for _, name := range providers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(&modelRig{T: t, provider: name, dir: t.TempDir()})
		})
	}
}

func (r *modelRig) serve(options vlmtest.Options) *vlmtest.Server {
	options.Key = modelKey
	r.server = vlmtest.New(options)
	r.Cleanup(r.server.Close)
	if r.provider == "vertex" {
		r.write("config.yaml", []byte("google_application_credentials: "+r.write("account.json", r.server.ServiceAccount(""))))
	}
	return r.server
}

func (r *modelRig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *modelRig) write(name string, data []byte) string {
	r.Helper()
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(r.path(name), data, 0o600); err != nil {
		r.Fatal(err)
	}
	return r.path(name)
}

func (r *modelRig) read(name string) string {
	data, _ := os.ReadFile(r.path(name)) // a missing file fails the comparison that follows
	return string(data)
}

// modelRun is how one command ended.
type modelRun struct {
	code           int
	stdout, stderr string
	report         runReport
	// sent are the requests that the server got meanwhile.
	sent []vlmtest.Request
}

// arguments make a point of the page a pixel of its picture, and a token cost 1 and 4 millionths.
func (r *modelRig) arguments(args ...string) []string {
	if r.provider == "vertex" {
		args = append([]string{"--config", r.path("config.yaml")}, args...)
	}
	return slices.Concat([]string{
		"convert", "--provider", r.provider, "--base-url", r.server.BaseURL(r.provider), "--price", "1,4", "--dpi", "72",
		"--workers", "1", "--cache-dir", r.path("cache"), "--report", r.path("report.json"),
	}, args)
}

func (r *modelRig) convert(wantCode int, args ...string) modelRun {
	r.Helper()
	return r.command(r.Context(), wantCode, r.arguments(args...)...)
}

func (r *modelRig) command(ctx context.Context, wantCode int, args ...string) modelRun {
	r.Helper()
	var stdout, stderr bytes.Buffer
	_ = os.Remove(r.path("report.json"))
	before := len(r.server.Tally().Requests)
	got := modelRun{code: run(ctx, args, strings.NewReader(""), &stdout, &stderr)}
	got.stdout, got.stderr, got.sent = stdout.String(), stderr.String(), r.server.Tally().Requests[before:]
	report := r.read("report.json")
	_ = json.Unmarshal([]byte(report), &got.report) // not every command writes one
	if got.code != wantCode {
		r.Fatalf("exit %d, want %d:\n%s", got.code, wantCode, got.stderr)
	}
	r.lacks("the output", got.stdout+got.stderr+report, modelKey)
	return got
}

func (r *modelRig) has(what, text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func (r *modelRig) lacks(what, text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.Errorf("%s has %q:\n%s", what, part, text)
		}
	}
}

func (r *modelRig) equal(what string, got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// billed checks that the runs' reports add up to the server's own tally.
func (r *modelRig) billed(runs ...modelRun) {
	r.Helper()
	reported := 0.0
	for _, run := range runs {
		reported += run.report.Usage.CostUSD
	}
	if tally := r.server.Tally().Cost(1, 4); tally == 0 || math.Abs(reported-tally) > 1e-9 {
		r.Errorf("the reports say %v USD, and the server %v", reported, tally)
	}
}

func (m modelRun) renders() int {
	for _, span := range m.report.Spans {
		if span.Name == "mupdf render" {
			return span.Calls
		}
	}
	return 0
}

// A slip is a small page, which is quick to render. Its width is its number, so
// that the server knows which one it is shown.
const slipWidth, slipHeight = 420, 170

// slipLines are on every slip, and slipText is their Markdown.
var (
	slipLines = pdftest.Sentences(1, 5)
	slipText  = strings.Join(slipLines[:3], " ") + "\n\n" + strings.Join(slipLines[3:], " ")
	slipScan  = pdftest.Scan(72, slipLines...)
)

func addSlip(d *pdftest.PDF, n int) *pdftest.Page {
	page := d.Page()
	page.Entries = fmt.Sprintf("/MediaBox[0 %d %d %d]", pdftest.Height-slipHeight, slipWidth+n, pdftest.Height)
	return page
}

func addPrintedSlip(d *pdftest.PDF, n int) {
	addSlip(d, n).Lines(40, 50, slipLines[:3]...).Lines(40, 104, slipLines[3:]...)
}

func addScannedSlip(d *pdftest.PDF, n int) { addSlipImage(d, n, slipScan) }

func addSlipImage(d *pdftest.PDF, n int, scan *image.Gray) {
	addSlip(d, n).Image(pdftest.Crop(scan, 55, 35, slipWidth+n, slipHeight), 0, 0, float64(slipWidth+n), slipHeight)
}

// coarseScan has marks that are too coarse to be counted as letters, so an answer of any length passes for it.
var coarseScan = sync.OnceValue(func() *image.Gray {
	coarse := image.NewGray(slipScan.Rect)
	for i := range coarse.Pix {
		if x, y := i%coarse.Stride, i/coarse.Stride; x%16 > 9 || y%16 > 7 || y < 80 || y > 160 {
			coarse.Pix[i] = 0xff
		}
	}
	return coarse
})

// scans writes a document of coarse slips, which are numbered from 1.
func (r *modelRig) scans(pages int) string {
	d := pdftest.New()
	for n := range pages {
		addSlipImage(d, n+1, coarseScan())
	}
	return r.write("scans.pdf", d.Bytes())
}

func slipNumber(req vlmtest.Request) int {
	config, _, _ := image.DecodeConfig(bytes.NewReader(req.Images[0].Data))
	return config.Width - slipWidth
}

func numberedText(n int) string { return fmt.Sprintf("This is what slip %d says.", n) }

func numberedReply(req vlmtest.Request) vlmtest.Reply {
	return vlmtest.Reply{Text: numberedText(slipNumber(req))}
}

// numberedOutput is the Markdown of those slips.
func numberedOutput(numbers ...int) string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, numberedText(n))
	}
	return strings.Join(texts, "\n\n") + "\n"
}

func slipsUpTo(last int) (numbers []int) {
	for n := range last {
		numbers = append(numbers, n+1)
	}
	return numbers
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return Run(ctx, NewRootCommand(), args, stdin, stdout, stderr)
}
